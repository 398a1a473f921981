"""Serializes the value of a learner's variable."""

import warnings
from collections.abc import Iterable, Mapping
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.base.model import Model
from statsmodels.base.wrapper import ResultsWrapper

from ..runtime import MAX_CELLS, MAX_TEXT_LENGTH, Json
from .hypothesis_tests import get_test_components, is_test_result
from .likelihood_fits import serialize_likelihood_fit
from .models import serialize_fit

NUMBER_TYPES = Real | Decimal | np.bool_


def serialize_value(value: Any) -> Json:
    fallback = {"kind": "other", "type": type(value).__name__[:MAX_TEXT_LENGTH]}
    if isinstance(value, str):
        return fallback | {"text": value[:MAX_TEXT_LENGTH]}
    if isinstance(value, Model):
        return fallback | {"kind": "unfitted"}
    try:
        with warnings.catch_warnings(action="ignore"):
            if is_text_vector(value):
                return fallback | {"items": _serialize_labels(value)}
            return _convert_value(value)
    except Exception:  # The value is the learner's object, and may raise anything.
        return fallback


def is_text_vector(value: Any) -> bool:
    is_sequence = isinstance(value, list | tuple | np.ndarray | pd.Series | pd.Index | pd.api.extensions.ExtensionArray)
    is_vector = is_sequence and getattr(value, "ndim", 1) == 1 and 0 < len(value) <= MAX_CELLS
    return is_vector and all(isinstance(item, str) for item in value)


def _convert_value(value: Any) -> Json:
    if isinstance(value, ResultsWrapper) or isinstance(getattr(value, "model", None), Model):
        return serialize_likelihood_fit(value) or serialize_fit(value)
    if isinstance(value, pd.DataFrame):
        return _serialize_frame(value)
    if isinstance(value, pd.Series):
        return _serialize_numbers(
            value.to_numpy(na_value=np.nan) if value.hasnans else value.to_numpy(), names=value.index
        )
    if is_test_result(value):
        value = get_test_components(value)
    if isinstance(value, Mapping):
        if all(np.size(item) == 1 for item in value.values()):
            return _serialize_numbers(list(value.values()), names=value)
        return _serialize_frame(pd.DataFrame(dict(value)))
    if hasattr(value, "design_info"):
        return _serialize_numbers(value, columns=value.design_info.column_names)
    if hasattr(value, "model_spec"):
        return _serialize_numbers(value, columns=value.model_spec.column_names)
    return _serialize_numbers(value, names=getattr(value, "_fields", None))


def _serialize_labels(labels: Iterable[object] | None) -> list[str] | None:
    return None if labels is None else [str(label)[:MAX_TEXT_LENGTH] for label in labels]


def _serialize_numbers(
    value: Any, names: Iterable[object] | None = None, columns: Iterable[object] | None = None
) -> Json:
    if isinstance(value, list | tuple | range):
        _check_size(len(value))
        if names is not None or len({np.ndim(item) for item in value}) > 1:
            # Each item stands for one number, though some may be a Series or an array of one.
            value = [np.asarray(item).item() for item in value]
    array = np.asarray(value)
    _check_size(array.size)
    if array.dtype.kind not in "biuf" and not all(isinstance(item, NUMBER_TYPES) for item in array.flat):
        raise TypeError("not numbers")
    if array.ndim > 2:
        raise TypeError("neither a vector nor a matrix")
    values = array.astype(float).ravel().tolist()
    return {
        "kind": "numbers",
        "values": values,
        "shape": array.shape,
        "names": _serialize_labels(names),
        "columns": _serialize_labels(columns),
    }


def _serialize_frame(frame: pd.DataFrame) -> Json:
    _check_size(frame.size + len(frame))
    serialized = {"kind": "frame", "columns": _serialize_columns(frame), "names": _serialize_labels(frame.index)}
    names = frame.index.names
    if levels := {name: frame.index.get_level_values(level) for level, name in enumerate(names) if name is not None}:
        serialized["index_columns"] = _serialize_columns(pd.DataFrame(levels))
    return serialized


def _serialize_columns(frame: pd.DataFrame) -> Json:
    columns: Json = {}
    for label, column in frame.items():
        name = str(label)[: MAX_TEXT_LENGTH // 2]
        while name in columns:
            name += "'"
        if pd.api.types.is_numeric_dtype(column := column.infer_objects()):
            columns[name] = column.to_numpy(dtype=float, na_value=np.nan).tolist()
        else:
            columns[name] = [None if pd.isna(cell) is True else str(cell)[:MAX_TEXT_LENGTH] for cell in column]
    return columns


def _check_size(cell_count: int) -> None:
    if cell_count > MAX_CELLS:
        raise ValueError(f"{cell_count} cells exceed the limit of {MAX_CELLS}")
