"""The precision of a numeric column: its decimal count, rounding error and integer type."""

import numpy as np
import pandas as pd

from glmkit.variables.values import Floats, Integers

MAX_DECIMALS = 6


def to_float_array(column: pd.Series) -> Floats:
    return column.to_numpy(dtype=float, na_value=np.nan, copy=True)


def count_decimals(numbers: Floats) -> int | None:
    """None if `numbers` were not rounded."""
    for decimals in range(MAX_DECIMALS + 1):
        if np.allclose(numbers, numbers.round(decimals), rtol=1e-12, atol=0, equal_nan=True):
            return decimals
    return None


def get_rounding_error(numbers: Floats) -> Floats:
    """For each number, the maximum difference from its unrounded value."""
    decimals = count_decimals(numbers)
    max_magnitude = abs(numbers[np.isfinite(numbers)]).max(initial=0)
    return 1e-5 * abs(numbers) + (0.51 * 10.0**-decimals if decimals is not None else 1e-7 * min(1, max_magnitude))


def replace_values(column: pd.Series, numbers: Floats) -> pd.Series:
    is_integer = pd.api.types.is_integer_dtype(column) and ((numbers % 1 == 0) | column.isna()).all()
    return pd.Series(numbers, index=column.index).astype(column.dtype if is_integer else np.dtype(float))


def write_counts(frame: pd.DataFrame, name: str, rows: Integers, counts: np.ndarray) -> None:
    numbers = to_float_array(frame[name])
    numbers[rows] = counts
    frame[name] = replace_values(frame[name], numbers)
