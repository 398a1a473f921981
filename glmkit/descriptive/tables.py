"""Tables of counts with one or two dimensions."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from glmkit.descriptive.errors import SampleError
from glmkit.variables.columns import read_column
from glmkit.variables.values import Factor, Floats, as_factor, as_numbers

MAX_CELL_COUNT = 10_000


@dataclass(frozen=True, eq=False)
class ContingencyTable:
    name: str
    counts: Floats
    variables: tuple[str, ...]  # one for each dimension
    levels: tuple[tuple[str, ...], ...]

    def __post_init__(self) -> None:
        require_counts(self.counts, self.name)
        if not self.counts.any():
            raise SampleError(f"Every count of `{self.name}` is zero.")

    @property
    def size(self) -> int:
        return int(self.counts.sum())

    def get_proportions(self, margin: int | None = None) -> Floats:
        """As R's `proportions`: of the total, within rows (`margin=1`) or within columns (`margin=2`)."""
        return self.counts / self.counts.sum(axis=None if margin is None else 2 - margin, keepdims=True)


def require_counts(counts: Floats, name: str) -> None:
    if len(invalid := counts[~((counts >= 0) & (counts % 1 == 0))]):
        raise SampleError(f"`{name}` must hold non-negative integer counts, not {invalid[0]:g}.")


def cross_tabulate(frame: pd.DataFrame, *columns: str, weights: str | None = None) -> ContingencyTable:
    factors = {column: as_factor(read_column(frame, column)) for column in columns}
    return tabulate_factors(factors, as_numbers(read_column(frame, weights)) if weights else None)


def tabulate_factors(factors: Mapping[str, Factor], frequencies: Floats | None = None) -> ContingencyTable:
    """Rows with a missing value are dropped. Levels without rows are kept, with a count of zero."""
    name, shape = " and ".join(factors), [len(factor.levels) for factor in factors.values()]
    if np.prod(shape) > MAX_CELL_COUNT:
        raise SampleError(f"The table of {name} has {np.prod(shape)} cells; the maximum is {MAX_CELL_COUNT}.")
    codes = np.array([factor.codes for factor in factors.values()])
    frequencies = np.ones(codes.shape[1]) if frequencies is None else frequencies
    is_complete = (codes >= 0).all(axis=0) & ~np.isnan(frequencies)
    require_counts(frequencies[is_complete], "weights")
    counts = np.zeros(shape)
    np.add.at(counts, tuple(codes[:, is_complete]), frequencies[is_complete])
    return ContingencyTable(name, counts, tuple(factors), tuple(factor.levels for factor in factors.values()))
