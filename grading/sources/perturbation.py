"""Hidden data for a script's key that keep the structure of the tables, so that joins and reshaping still work."""

from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

NOISE_FRACTION = 0.5  # of a column's standard deviation
MIN_MEASUREMENT_LEVELS = 10
MAX_DECIMALS = 10


def perturb_measurements(table: pd.DataFrame, key_columns: Collection[str], rng: np.random.Generator) -> pd.DataFrame:
    """Add noise to each measured column, within its range and at its precision. All other cells stay as they are."""
    names = [name for name in table.select_dtypes("number") if name not in key_columns and _is_measured(table[name])]
    return table.assign(**{str(name): _add_noise(table[name], rng) for name in names})


def is_lookup_table(table: pd.DataFrame, other_tables: Iterable[pd.DataFrame]) -> bool:
    """Whether it has one row for each value of a column that repeats in another table."""
    return any(
        table[name].is_unique and not other[name].is_unique
        for other in other_tables
        for name in table.columns.intersection(other.columns)
    )


def _is_measured(column: pd.Series) -> bool:
    """Identifiers, codes and the points of a design are not measured."""
    values = column.dropna().to_numpy(dtype=float)
    levels, counts = np.unique(values, return_counts=True)
    if len(levels) < 3 or not np.isfinite(levels).all() or np.allclose(np.diff(levels), levels[1] - levels[0]):
        return False
    if counts.min() == counts.max() > 1:
        return False
    return len(levels) > len(values) / 2 or (len(levels) > MIN_MEASUREMENT_LEVELS and bool((levels % 1).any()))


def _add_noise(column: pd.Series, rng: np.random.Generator) -> pd.Series:
    values = column.dropna().to_numpy(dtype=float)
    decimals = next((count for count in range(MAX_DECIMALS) if (values.round(count) == values).all()), None)
    low, high = values.min(), values.max()
    noisy = column + rng.normal(0, NOISE_FRACTION * values.std(), len(column))
    # Reflecting keeps the range without the ties at its ends that clipping alone would make.
    noisy = (high - (high - low - (noisy - low).abs()).abs()).clip(low, high)
    return (noisy if decimals is None else noisy.round(decimals)).astype(column.dtype)
