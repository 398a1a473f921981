"""Reads a pandas column as the type that R's read.csv() would give it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from glmkit.errors import FormulaError, UnknownColumnError, describe_choices
from glmkit.formula.syntax import format_number
from glmkit.variables.values import Factor, Logical, Value, as_factor, make_text_factor

NUMERIC_KINDS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}


def read_column(frame: pd.DataFrame, name: str) -> Value:
    if name not in frame.columns:
        raise UnknownColumnError("unknown-column", {"name": name, **describe_choices(name, map(str, frame.columns))})
    column = frame[name]
    if not isinstance(column, pd.Series):
        raise FormulaError("unusable-column", {"name": name})
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "fiu":
        return np.array(column.values, dtype=float)
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = tuple(format_label(category) for category in column.cat.categories)
        return Factor(np.array(column.cat.codes, dtype=np.intp), levels, is_ordered=bool(column.cat.ordered))
    kind = pd.api.types.infer_dtype(column, skipna=True)
    if kind in NUMERIC_KINDS or kind == "boolean":
        numbers = np.asarray(column.astype("Float64").to_numpy(dtype=float, na_value=np.nan), dtype=float)
        return Logical(numbers) if kind == "boolean" else numbers
    if kind not in ("string", "mixed-integer", "mixed"):
        raise FormulaError("unusable-column", {"name": name})
    codes, distinct = pd.factorize(
        np.asarray(column if kind == "string" else column.map(format_label, na_action="ignore"))
    )
    return make_text_factor(codes, distinct.tolist())


def coerce_like(original: Value, value: Value) -> Value:
    """Convert a column of new data to the type that it had in the training data."""
    if isinstance(original, Factor):
        return replace(original, codes=as_factor(value).require_levels(original.levels).codes)
    if isinstance(original, Logical) and isinstance(value, Factor):
        codes = value.require_levels(("FALSE", "TRUE")).codes
        return Logical(np.where(codes < 0, np.nan, codes))
    if isinstance(value, Factor):
        numbers = pd.to_numeric(pd.Series(value.levels), errors="coerce").to_numpy(dtype=float)
        if np.isnan(numbers).any():
            raise FormulaError("needs-numbers")
        return np.append(numbers, np.nan)[value.codes]
    return Logical(value) if isinstance(original, Logical) and isinstance(value, np.ndarray) else value


def format_label(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    return format_number(value) if isinstance(value, float) else str(value)
