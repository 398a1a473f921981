"""Arithmetic, comparison and logic inside I() and other calls, with R's treatment of missing values."""

import numpy as np

from glmkit.errors import FormulaError
from glmkit.limits import MAX_SEQUENCE_LENGTH
from glmkit.variables.values import (
    Factor,
    Floats,
    Logical,
    Value,
    as_factor,
    as_numbers,
    as_scalar,
    collate_labels,
    get_common_length,
    is_missing,
)

ARITHMETIC: dict[str, np.ufunc] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "%%": np.mod,
    "%/%": np.floor_divide,
}
COMPARISONS: dict[str, np.ufunc] = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    ">": np.greater,
    "<=": np.less_equal,
    ">=": np.greater_equal,
}


def apply_unary(operator: str, operand: Value) -> Value:
    numbers = as_numbers(operand)
    if operator == "!":
        return Logical(np.where(np.isnan(numbers), np.nan, numbers == 0))
    return -numbers if operator == "-" else numbers


def apply_binary(operator: str, left: Value, right: Value) -> Value:
    if operator == "%in%":
        return _is_in(left, right)
    if operator == "||":  # R's scalar "or" is never what a formula means
        raise FormulaError("random-effect")
    if operator == ":":
        start, stop = as_scalar(left), as_scalar(right)
        return make_sequence(start, stop, 1 if stop >= start else -1)
    get_common_length(left, right)
    if operator in ARITHMETIC:
        return ARITHMETIC[operator](as_numbers(left), as_numbers(right))
    missing = is_missing(left) | is_missing(right)
    if operator in COMPARISONS:
        return Logical(np.where(missing, np.nan, COMPARISONS[operator](*_coerce_for_comparison(operator, left, right))))
    # FALSE determines an "and", and TRUE an "or", even where the other operand is missing.
    dominant = operator == "|"
    first, second = (np.abs(np.sign(as_numbers(side))) == dominant for side in (left, right))
    return Logical(np.where(first | second, dominant, np.where(missing, np.nan, not dominant)))


def make_sequence(start: float, stop: float, step: float) -> Floats:
    steps = (stop - start) / step if step else -1
    if not 0 <= steps < MAX_SEQUENCE_LENGTH:
        raise FormulaError("invalid-arguments")
    return start + step * np.arange(int(steps + 1e-10) + 1, dtype=float)


def _coerce_for_comparison(operator: str, left: Value, right: Value) -> tuple[np.ndarray, np.ndarray]:
    if not isinstance(left, Factor) and not isinstance(right, Factor):
        return as_numbers(left), as_numbers(right)
    first, second = as_factor(left), as_factor(right)
    if operator in ("==", "!="):
        levels = tuple(dict.fromkeys(first.levels + second.levels))
    elif first.is_ordered or second.is_ordered:
        levels = first.levels if first.is_ordered else second.levels
    elif all(side.is_text for side in (left, right) if isinstance(side, Factor)):
        levels = collate_labels(first.levels + second.levels)
    else:
        raise FormulaError("needs-numbers")
    return first.require_levels(levels).codes, second.require_levels(levels).codes


def _is_in(left: Value, right: Value) -> Logical:
    if isinstance(left, Factor) or isinstance(right, Factor):
        return Logical((as_factor(left).with_levels(as_factor(right).get_used_levels()).codes >= 0).astype(float))
    return Logical(np.isin(as_numbers(left), as_numbers(right)).astype(float))
