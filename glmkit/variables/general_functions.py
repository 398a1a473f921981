"""The functions that take values of any type: conversions, c() and ifelse()."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from glmkit.variables.calls import Call, Function
from glmkit.variables.values import (
    Factor,
    Logical,
    Value,
    as_factor,
    as_numbers,
    collate_labels,
    get_common_length,
    is_missing,
    make_text_factor,
)


def as_is(call: Call, x: Value) -> Value:
    return x


def offset(call: Call, object: Value) -> Value:
    return as_numbers(object)


def as_numeric(call: Call, x: Value) -> Value:
    """A factor gives its codes. So does text, unless every level parses as a number."""
    if isinstance(x, Factor):
        parsed = pd.to_numeric(pd.Series(x.levels), errors="coerce").to_numpy(dtype=float)
        by_level = parsed if x.is_text and not np.isnan(parsed).any() else np.arange(1.0, len(x.levels) + 1)
        x = np.append(by_level, np.nan)[x.codes]
    return np.trunc(as_numbers(x)) if call.node.value == "as.integer" else as_numbers(x)


def as_character(call: Call, x: Value) -> Value:
    coded = as_factor(x)
    return make_text_factor(coded.codes, coded.levels)


def as_logical(call: Call, x: Value) -> Value:
    return Logical(np.abs(np.sign(as_numbers(x))))


def is_na(call: Call, x: Value) -> Value:
    return Logical(is_missing(x).astype(float))


def combine_values(call: Call, *values: Value) -> Value:
    arrays, levels = _coerce_to_common_type(values)
    return _wrap_array(np.concatenate(arrays), levels, values)


def ifelse(call: Call, test: Value, yes: Value, no: Value) -> Value:
    get_common_length(test, yes, no)
    condition = as_numbers(test)
    arrays, levels = _coerce_to_common_type([yes, no])
    selected = np.where(condition != 0, arrays[0], arrays[1])
    return _wrap_array(np.where(np.isnan(condition), np.nan if levels is None else -1, selected), levels, [yes, no])


def _coerce_to_common_type(values: Sequence[Value]) -> tuple[list[np.ndarray], tuple[str, ...] | None]:
    """Numbers, or, if any value is text, codes into shared levels."""
    if not any(isinstance(value, Factor) for value in values):
        return [as_numbers(value) for value in values], None
    factors = [as_factor(value) for value in values]
    levels = collate_labels(level for coded in factors for level in coded.levels)
    return [coded.with_levels(levels).codes for coded in factors], levels


def _wrap_array(array: np.ndarray, levels: tuple[str, ...] | None, sources: Sequence[Value]) -> Value:
    if levels is not None:
        return Factor(array, levels, is_text=True)
    return Logical(array) if all(isinstance(source, Logical) for source in sources) else array


GENERAL_FUNCTIONS: dict[str, Function] = {
    **dict.fromkeys(["as.numeric", "as.double", "as.integer"], as_numeric),
    "I": as_is,
    "offset": offset,
    "as.character": as_character,
    "as.logical": as_logical,
    "is.na": is_na,
    "c": combine_values,
    "ifelse": ifelse,
}
