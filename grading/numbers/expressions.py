"""Arithmetic as a tree of plain values, so that it can be compared, rewritten and stored as JSON.

An expression is a number, `(operator or function, *arguments)`, or `("name", name, otherwise)`, which stands for the
value given for that name, or else for the expression `otherwise`.
"""

import math
import operator
from collections.abc import Callable, Iterator, Mapping
from statistics import NormalDist
from typing import Any

lazy from scipy.special import chdtrc, fdtrc

from grading.numbers import distributions

Expression = Any
_NODE_TYPES = (tuple, list)


def _plogis(x: float) -> float:
    return 1 / (1 + math.exp(-x)) if x >= 0 else math.exp(x) / (1 + math.exp(x))


def _remove_noise(x: float) -> float:
    """(1.96 * 10 / 2.8)^2 is 49, but exceeds it in floating point, which `ceiling` would turn into 50."""
    return float(f"{x:.14g}") if abs(x) < 1e9 else x


def _chi_squared_sf(statistic: float, df: float) -> float:

    return float(chdtrc(df, statistic))


def _f_sf(statistic: float, df: float, df_residual: float) -> float:

    return float(fdtrc(df, df_residual, statistic))


_OPERATIONS: dict[str, Callable[..., float]] = {
    **distributions.OPERATIONS,
    "exp": math.exp,
    "expm1": math.expm1,
    "log": math.log,
    "log1p": math.log1p,
    "log2": math.log2,
    "log10": math.log10,
    "sqrt": math.sqrt,
    "abs": abs,
    "plogis": _plogis,
    "qlogis": lambda p: math.log(p / (1 - p)),
    "pnorm": lambda z: math.erfc(-z / math.sqrt(2)) / 2,
    "qnorm": NormalDist().inv_cdf,
    "pow": math.pow,
    "min": min,
    "max": max,
    "round": lambda x, decimals: round(x, int(max(-20, min(20, decimals)))),
    "round_integer": lambda x: float(round(x)),
    "floor": lambda x: float(math.floor(_remove_noise(x))),
    "ceiling": lambda x: float(math.ceil(_remove_noise(x))),
    "factorial": lambda x: math.gamma(x + 1),
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": math.pow,
    "negate": operator.neg,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "and": lambda left, right: bool(left and right),
    "or": lambda left, right: bool(left or right),
    "not": operator.not_,
    "tan": math.tan,
    "atan": math.atan,
    "chi_squared_above": _chi_squared_sf,
    "f_above": _f_sf,
}


def evaluate(expression: Expression, names: Mapping[str, float] | None = None) -> float:
    """Raises OverflowError, ZeroDivisionError or ValueError, as `math` does."""
    if not isinstance(expression, _NODE_TYPES):
        return expression
    if expression[0] == "name":
        return names[expression[1]] if names and expression[1] in names else evaluate(expression[2], names)
    if len(expression) == 3:  # by far the commonest, and twice as fast without a list
        return _OPERATIONS[expression[0]](evaluate(expression[1], names), evaluate(expression[2], names))
    return _OPERATIONS[expression[0]](*[evaluate(argument, names) for argument in expression[1:]])


def evaluate_finite(expression: Expression, names: Mapping[str, float] | None = None) -> float | None:
    try:
        value = float(evaluate(expression, names))
    except ArithmeticError, ValueError, TypeError:
        return None
    return value if math.isfinite(value) else None


def substitute(expression: Expression, replacements: Mapping[Expression, Expression]) -> Expression:
    """Replace the largest subexpressions that are listed."""
    if not isinstance(expression, tuple):
        return expression
    if expression in replacements:
        return replacements[expression]
    return tuple([substitute(child, replacements) if isinstance(child, tuple) else child for child in expression])


def find_names(expression: Expression) -> Iterator[str]:
    if isinstance(expression, _NODE_TYPES):
        if expression[0] == "name":
            yield expression[1]
        for child in expression[1:]:
            yield from find_names(child)


def fold_constants(expression: Expression, free_names: set[str]) -> Expression:
    """`expression` with every subexpression evaluated that does not depend on `free_names`."""
    if isinstance(expression, str):
        return expression
    if free_names.isdisjoint(find_names(expression)):
        return evaluate(expression)
    return tuple(fold_constants(child, free_names) for child in expression)
