"""Evaluates the PHP expressions of Moodle's calculated questions, without `eval`."""

import math
import operator
import re
from collections.abc import Callable, Mapping
from decimal import ROUND_HALF_UP, Decimal
from functools import cache, lru_cache

from django.utils.translation import gettext as _
from lark import Lark, LarkError, Token, Tree

from courses.authoring.importing.report import QuestionError

MAX_FORMULA_LENGTH = 2000
_NAME = r"[^\W\d_][\w\s-]*"
_WILDCARD = re.compile(rf"\{{({_NAME})\}}")
_FORMULA_IN_TEXT = re.compile(rf"\{{=((?:[^{{}}]|\{{{_NAME}\}})*+)\}}")
_GRAMMAR = rf"""
    ?start: equality | equality "?" start ":" start -> conditional
    ?equality: comparison | comparison EQUALS comparison -> binary
    ?comparison: sum | sum COMPARE sum -> binary
    ?sum: product | sum SIGN product -> binary
    ?product: unary | product TIMES unary -> binary
    ?unary: power | (SIGN | NOT) unary -> prefix
    ?power: atom | atom POWER unary -> binary
    ?atom: NUMBER | WILDCARD | "(" start ")" | FUNCTION "(" [start ("," start)*] ")" -> call
    EQUALS.2: "==" | "!=" | "<>"
    COMPARE: "<=" | ">=" | "<" | ">"
    SIGN: "+" | "-"
    NOT: "!"
    POWER.2: "**"
    TIMES: "*" | "/" | "%"
    NUMBER: /(\d+\.?\d*|\.\d+)(e[-+]?\d+)?/i
    WILDCARD: /\{{{_NAME}\}}/
    FUNCTION: /[a-z]\w*/i
    %ignore /\s+/
"""


def _round_decimal(value: float, decimals: float = 0) -> Decimal:
    """PHP rounds a half away from zero."""
    scale = max(-400, min(400, int(decimals)))
    return Decimal(f"{value:.15g}").scaleb(scale).to_integral_value(ROUND_HALF_UP).scaleb(-scale)


_OPERATORS: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": lambda dividend, divisor: math.fmod(int(dividend), int(divisor)),
    "**": math.pow,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<>": operator.ne,
}
_MATH_FUNCTION_NAMES = "acos acosh asin asinh atan atan2 atanh ceil cos cosh exp expm1 floor fmod log log10 log1p pow"
_FUNCTIONS: dict[str, Callable[..., float]] = {
    **{name: getattr(math, name) for name in f"{_MATH_FUNCTION_NAMES} sin sinh sqrt tan tanh".split()},
    "abs": abs,
    "min": min,
    "max": max,
    "pi": lambda: math.pi,
    "round": lambda *arguments: float(_round_decimal(*arguments)),
    "deg2rad": math.radians,
    "rad2deg": math.degrees,
    "is_finite": math.isfinite,
    "is_infinite": math.isinf,
    "is_nan": math.isnan,
    "bindec": lambda value: int(str(int(value)), 2),
    "octdec": lambda value: int(str(int(value)), 8),
    "decbin": lambda value: int(f"{int(value):b}"),
    "decoct": lambda value: int(f"{int(value):o}"),
}


def evaluate_formula(formula: str, values: Mapping[str, str]) -> float:
    try:
        if len(formula) <= MAX_FORMULA_LENGTH and math.isfinite(
            result := _evaluate_node(_parse_formula(formula), values)
        ):
            return result
    except LarkError, ArithmeticError, KeyError, TypeError, ValueError:
        pass
    raise QuestionError(_("The formula %(formula)s cannot be evaluated.") % {"formula": formula[:100]})


def substitute_values(text: str, values: Mapping[str, str], precision: tuple[int, bool] | None = None) -> str:
    """Fills `{=formula}` and `{name}`. `precision` is a digit count, and whether it counts decimals."""
    text = _FORMULA_IN_TEXT.sub(lambda match: _format_number(evaluate_formula(match[1], values), precision), text)
    return _WILDCARD.sub(lambda match: values.get(match[1], match[0]), text)


def _format_number(value: float, precision: tuple[int, bool] | None) -> str:
    if precision is None or not (value or precision[1]):
        return f"{value or 0:.14g}"
    digit_count, counts_decimals = precision
    if counts_decimals:
        return f"{_round_decimal(value, digit_count):.{digit_count}f}"
    digit_count = max(1, digit_count)
    rounded = _round_decimal(value, digit_count - 1 - Decimal(f"{value:.15g}").adjusted())
    if -3 <= (exponent := rounded.adjusted()) <= 3:
        return f"{rounded:.{max(0, digit_count - 1 - exponent)}f}"
    return f"{rounded.scaleb(-exponent):.{digit_count - 1}f}e{exponent}"


@cache
def _get_parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", maybe_placeholders=False)


@lru_cache(maxsize=1024)
def _parse_formula(formula: str) -> Tree[Token] | Token:
    return _get_parser().parse(formula)


def _evaluate_node(node: Tree[Token] | Token, values: Mapping[str, str]) -> float:
    if isinstance(node, Token):
        return float(values[node[1:-1]] if node.type == "WILDCARD" else node)
    match node.data, node.children:
        case "conditional", [condition, if_true, if_false]:
            return _evaluate_node(if_true if _evaluate_node(condition, values) else if_false, values)
        case "binary", [left, symbol, right]:
            return float(_OPERATORS[str(symbol)](_evaluate_node(left, values), _evaluate_node(right, values)))
        case "prefix", [symbol, operand]:
            value = _evaluate_node(operand, values)
            return float(not value) if symbol == "!" else -value if symbol == "-" else value
    name, *arguments = node.children
    return float(_FUNCTIONS[str(name).lower()](*(_evaluate_node(argument, values) for argument in arguments)))
