"""Conversion of array-like input to float arrays without missing values."""

import numpy as np
from numpy.typing import ArrayLike

from glmkit.descriptive.errors import SampleError
from glmkit.variables.values import Floats


def convert_to_floats(values: ArrayLike, name: str) -> Floats:
    try:
        numbers = np.atleast_1d(np.asarray(values, dtype=float))
    except (TypeError, ValueError) as error:
        raise SampleError(f"`{name}` must hold numbers only, in rows of equal length.") from error
    if np.isinf(numbers).any():
        raise SampleError(f"`{name}` holds an infinite value.")
    return numbers


def drop_missing(values: ArrayLike, name: str, min_size: int = 1) -> Floats:
    return drop_incomplete_rows({name: values}, min_size)[0]


def drop_incomplete_rows(columns: dict[str, ArrayLike], min_size: int = 1) -> list[Floats]:
    arrays = [convert_to_floats(values, name) for name, values in columns.items()]
    names = " and ".join(f"`{name}`" for name in columns)
    if any(array.ndim != 1 for array in arrays):
        raise SampleError(f"{names} must be one-dimensional.")
    if len({len(array) for array in arrays}) > 1:
        lengths = " and ".join(str(len(array)) for array in arrays)
        raise SampleError(f"{names} must have the same length, not {lengths}.")
    is_complete = ~np.isnan(np.array(arrays)).any(axis=0)
    if is_complete.sum() < min_size:
        raise SampleError(f"{names}: {is_complete.sum()} non-missing values; at least {min_size} are required.")
    return [array[is_complete] for array in arrays]


def is_constant(sd: float, mean: float) -> bool:
    return bool(sd <= 10 * np.finfo(float).eps * abs(mean))
