"""Reads the data of a test from its arguments: observations as R's default methods take them, or summary figures."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from glmkit.descriptive.correlations import compute_correlation
from glmkit.descriptive.errors import SampleError
from glmkit.descriptive.samples import convert_to_floats, drop_incomplete_rows, drop_missing
from glmkit.descriptive.tables import ContingencyTable, require_counts
from glmkit.hypothesis_tests.samples import BivariateSample, Sample, Samples

type Figures = ArrayLike | None


def read_samples(
    *,
    x: Figures = None,
    y: Figures = None,
    n: Figures = None,
    mean: Figures = None,
    sd: Figures = None,
    paired: bool = False,
) -> Samples:
    if x is None and y is None:
        groups = _read_summaries(n, mean, sd, labels="xy")
        if paired and len(groups) > 1:
            raise SampleError("With `paired`, give the `n`, `mean` and `sd` of the differences, one number each.")
        return Samples(" and ".join(group.label for group in groups), groups, paired)
    if x is None or any(figure is not None for figure in (n, mean, sd)):
        raise SampleError("Give either the observations `x` (and `y`), or `n`, `mean` and `sd`.")
    columns = {"x": x} if y is None else {"x": x, "y": y}
    arrays = drop_incomplete_rows(columns) if paired else [drop_missing(columns[name], name) for name in columns]
    return Samples(" and ".join(columns), tuple(map(Sample.from_values, columns, arrays, strict=True)), paired)


def read_groups(
    *, x: Sequence[ArrayLike] | None = None, n: Figures = None, mean: Figures = None, sd: Figures = None
) -> Samples:
    if x is None:
        return Samples("x", _read_summaries(n, mean, sd))
    if not np.iterable(x) or any(figure is not None for figure in (n, mean, sd)):
        raise SampleError("Give either `x`, a list of each group's observations, or `n`, `mean` and `sd`.")
    return Samples("x", tuple(Sample.from_values(str(i), drop_missing(group, "x")) for i, group in enumerate(x, 1)))


def _read_summaries(n: Figures, mean: Figures, sd: Figures, labels: Sequence[str] = ()) -> tuple[Sample, ...]:
    if n is None or mean is None:
        raise SampleError("Give the data and a formula, the observations `x`, or the figures `n`, `mean` and `sd`.")
    means = convert_to_floats(mean, "mean")
    sizes, sds = convert_to_floats(n, "n"), convert_to_floats(math.nan if sd is None else sd, "sd")
    if means.ndim > 1 or not len(means) or {sizes.shape, sds.shape} - {means.shape, (1,)}:
        raise SampleError("`mean` must have one number for each group; `n` and `sd` the same, or one for all groups.")
    require_counts(sizes, "n")
    if (sizes < 1).any() or (sds < 0).any():
        raise SampleError(f"`n={n!s}` must be positive, and `sd={sd!s}` must not be negative.")
    return tuple(
        Sample(labels[index] if len(means) <= len(labels) else str(index + 1), int(size), float(centre), float(spread))
        for index, (size, centre, spread) in enumerate(zip(*np.broadcast_arrays(sizes, means, sds), strict=True))
    )


def read_bivariate(
    *, x: Figures = None, y: Figures = None, r: float | None = None, n: Figures = None
) -> BivariateSample:
    if x is not None and y is not None and r is None and n is None:
        return create_bivariate_sample({"x": x, "y": y})
    if r is None or n is None or x is not None or y is not None:
        raise SampleError("Give either the observations `x` and `y`, or the correlation `r` and `n`.")
    require_counts(sizes := convert_to_floats(n, "n"), "n")
    if not -1 <= r <= 1 or sizes.shape != (1,):
        raise SampleError(f"`r={r}` must be between -1 and 1, and `n={n}` one number.")
    return BivariateSample("x and y", int(sizes[0]), float(r))


def create_bivariate_sample(columns: dict[str, ArrayLike]) -> BivariateSample:
    first, second = drop_incomplete_rows(columns, min_size=3)
    return BivariateSample(" and ".join(columns), len(first), compute_correlation(first, second), (first, second))


def read_table(*, x: Figures = None) -> ContingencyTable:
    if x is None or (counts := convert_to_floats(x, "x")).ndim > 2:
        raise SampleError("Give the data and a formula, or `x`: a list of counts, or a list of rows of counts.")
    counts = counts.ravel() if 1 in counts.shape else counts
    levels = tuple(_number_levels(length) for length in counts.shape)
    return ContingencyTable("x", counts, ("row", "column") if counts.ndim == 2 else ("category",), levels)


def read_proportions(*, x: Figures = None, n: Figures = None) -> ContingencyTable:
    """One row for each group: its successes, then its failures."""
    if x is None or n is None:
        raise SampleError("Give the data and a formula, or the successes `x` and the trials `n`.")
    successes, trials = convert_to_floats(x, "x"), convert_to_floats(n, "n")
    if successes.ndim > 1 or trials.shape not in (successes.shape, (1,)):
        raise SampleError(f"`x={x}` and `n={n}` must each have one number for each group.")
    require_counts(successes, "x")
    require_counts(trials, "n")
    if (successes > trials).any():
        raise SampleError(f"The successes `x={x}` exceed the trials `n={n}`.")
    levels = (_number_levels(len(successes)), ("success", "failure"))
    return ContingencyTable(
        "x out of n", np.column_stack([successes, trials - successes]), ("group", "outcome"), levels
    )


def _number_levels(count: int) -> tuple[str, ...]:
    return tuple(str(number) for number in range(1, count + 1))
