"""Chi-squared tests on a table of counts: goodness of fit, independence and McNemar's symmetry."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from glmkit.descriptive.errors import SampleError
from glmkit.descriptive.samples import convert_to_floats
from glmkit.descriptive.tables import ContingencyTable
from glmkit.hypothesis_tests.results import HypothesisTestResult
from glmkit.variables.values import Floats


def run_chisq_test(
    data: ContingencyTable, *, p: ArrayLike | None = None, rescale_p: bool = False, correct: bool = True
) -> HypothesisTestResult:
    if data.counts.ndim == 1:
        probabilities = _read_probabilities(p, data, rescale_p)
        title, df = "Chi-squared test for given probabilities", len(probabilities) - 1
        expected, variance_ratio = data.size * probabilities, 1 - probabilities
    else:
        if p is not None:
            raise SampleError(f"`p` applies to a table with one dimension, and {data.name} has two.")
        data = drop_empty_margins(data)
        rows, columns = data.counts.sum(axis=1) / data.size, data.counts.sum(axis=0) / data.size
        title, df = "Pearson's Chi-squared test", (len(rows) - 1) * (len(columns) - 1)
        expected, variance_ratio = data.size * np.outer(rows, columns), np.outer(1 - rows, 1 - columns)
    deviations = data.counts - expected
    correction = min(0.5, np.abs(deviations).min()) if correct and data.counts.shape == (2, 2) else 0
    statistic = float(((np.abs(deviations) - correction) ** 2 / expected).sum())
    return HypothesisTestResult(
        title + (" with Yates' continuity correction" if correction > 1e-9 else ""),
        data,
        float(special.chdtrc(df, statistic)),
        "X-squared",
        statistic,
        {"df": df},
        expected=expected,
        residuals=deviations / np.sqrt(expected),
        standardised_residuals=deviations / np.sqrt(expected * variance_ratio),
    )


def _read_probabilities(p: ArrayLike | None, data: ContingencyTable, rescale_p: bool) -> Floats:
    if (level_count := len(data.counts)) < 2:
        raise SampleError(f"{data.name} has {level_count} level; at least 2 are required.")
    weights = np.ones(level_count) if p is None else convert_to_floats(p, "p")
    if weights.shape != (level_count,) or not (weights > 0).all():
        raise SampleError(f"`p={p!s}` must have one positive number for each level: {', '.join(data.levels[0])}.")
    if p is not None and not rescale_p and abs(weights.sum() - 1) > 1.5e-8:
        raise SampleError(f"`p` sums to {weights.sum():.9g}, not 1. To give ratios, set `rescale_p`.")
    return weights / weights.sum()


def drop_empty_margins(data: ContingencyTable) -> ContingencyTable:
    if data.counts.ndim != 2:
        raise SampleError(f"This test requires a table with two dimensions, and {data.name} has one.")
    rows, columns = np.flatnonzero(data.counts.sum(axis=1)), np.flatnonzero(data.counts.sum(axis=0))
    if min(len(rows), len(columns)) < 2:
        raise SampleError(f"{data.name} has {len(rows)} × {len(columns)} non-empty levels; 2 × 2 is the minimum.")
    levels = (tuple(data.levels[0][row] for row in rows), tuple(data.levels[1][column] for column in columns))
    return replace(data, counts=data.counts[np.ix_(rows, columns)], levels=levels)


def run_mcnemar_test(data: ContingencyTable, *, correct: bool = True) -> HypothesisTestResult:
    counts = data.counts
    if counts.ndim != 2 or len(counts) != counts.shape[1] or len(counts) < 2:
        raise SampleError(f"mcnemar.test requires a square table, and {data.name} has the shape {counts.shape}.")
    upper = np.triu_indices(len(counts), 1)
    differences, totals = (counts - counts.T)[upper], (counts + counts.T)[upper]
    if not totals.all():
        raise SampleError(f"mcnemar.test is undefined, because two levels of {data.name} have no discordant pairs.")
    is_corrected = correct and len(counts) == 2 and differences.any()
    statistic = float(((np.abs(differences) - is_corrected) ** 2 / totals).sum())
    title = "McNemar's Chi-squared test" + (" with continuity correction" if is_corrected else "")
    p_value = float(special.chdtrc(len(totals), statistic))
    return HypothesisTestResult(title, data, p_value, "McNemar's chi-squared", statistic, {"df": len(totals)})
