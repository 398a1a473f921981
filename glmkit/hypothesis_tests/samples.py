"""The numeric data of a test: observations where they are known, and their summary figures in any case."""

import math
from dataclasses import dataclass

from glmkit.descriptive.errors import SampleError
from glmkit.variables.values import Floats, Integers


@dataclass(frozen=True, eq=False)
class Sample:
    label: str
    size: int
    mean: float
    sd: float  # NaN if it is unknown
    values: Floats | None = None

    @classmethod
    def from_values(cls, label: str, values: Floats) -> Sample:
        sd = float(values.std(ddof=1)) if len(values) > 1 else math.nan
        return cls(label, len(values), float(values.mean()), sd, values)

    def get_values(self) -> Floats:
        if self.values is None:
            raise SampleError("A test of ranks requires the observations, not `n`, `mean` and `sd`.")
        return self.values


@dataclass(frozen=True, eq=False)
class Samples:
    name: str
    groups: tuple[Sample, ...]
    is_paired: bool = False  # with one group, that group holds the differences
    grouping: str | None = None  # the variable on the right of the formula
    pair_rows: Integers | None = None  # for pairs that span two rows of the frame, the two row indices of each

    def get_independent_samples(self) -> tuple[Sample, ...]:
        """The groups, or for pairs the one sample of their differences."""
        if len(self.groups) > 2:
            levels = ", ".join(group.label for group in self.groups[:5])
            raise SampleError(f"This test compares 2 groups, but {self.name} has {len(self.groups)} ({levels}).")
        if not self.is_paired or len(self.groups) == 1:
            return self.groups
        first, second = self.groups
        return (Sample.from_values("differences", first.get_values() - second.get_values()),)


@dataclass(frozen=True, eq=False)
class BivariateSample:
    name: str
    size: int
    correlation: float  # Pearson's
    values: tuple[Floats, Floats] | None = None
