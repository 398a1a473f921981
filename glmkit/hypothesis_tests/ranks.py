"""Wilcoxon's signed rank and rank sum tests, and the Kruskal-Wallis test."""

import math
from functools import lru_cache

import numpy as np
from scipy import special
lazy from scipy import stats

from glmkit.descriptive.errors import SampleError
from glmkit.hypothesis_tests import tails
from glmkit.hypothesis_tests.results import HypothesisTestResult
from glmkit.hypothesis_tests.samples import Samples
from glmkit.variables.values import Floats

EXACT_SIZE_LIMIT = 50
MAX_EXACT_SIZE = 200


def count_ties(values: Floats) -> Floats:
    """How often each distinct value occurs."""
    return np.unique_counts(values).counts.astype(float)


def run_wilcox_test(
    data: Samples, *, mu: float = 0, alternative: str = "two.sided", exact: bool | None = None, correct: bool = True
) -> HypothesisTestResult:
    """As in R 4.2, ties or zero differences rule out the exact distribution."""
    first, *others = (sample.get_values() for sample in data.get_independent_samples())
    first, sizes = first - mu, [len(values) for values in (first, *others)]
    if others:
        ranks, name, kind = stats.rankdata(np.concatenate([first, *others])), "W", "rank sum"
        statistic, maximum = ranks[: sizes[0]].sum() - sizes[0] * (sizes[0] + 1) / 2, math.prod(sizes)
        variance = maximum * ranks.var(ddof=1) / len(ranks)
    else:
        nonzero = first[first != 0]
        ranks, name, kind = stats.rankdata(np.abs(nonzero)), "V", "signed rank"
        statistic, maximum, variance = ranks[nonzero > 0].sum(), ranks.sum(), ranks @ ranks / 4
    if not variance:
        raise SampleError(f"wilcox.test is undefined, because all values of {data.name} are tied.")
    if (max(sizes) < EXACT_SIZE_LIMIT if exact is None else exact) and len(np.unique(ranks)) == sum(sizes):
        if max(sizes) > MAX_EXACT_SIZE:
            raise SampleError(f"`exact` allows at most {MAX_EXACT_SIZE} observations in a group, not {max(sizes)}.")
        cumulative, title = _compute_exact_cdf(*sizes), f"Wilcoxon {kind} exact test"
        lower_tail, upper_tail = cumulative[int(statistic)], cumulative[int(maximum - statistic)]
    else:
        correction = 0.5 if correct else 0
        title = f"Wilcoxon {kind} test" + (" with continuity correction" if correct else "")
        deviation = statistic - maximum / 2
        lower_tail, upper_tail = special.ndtr((np.array([deviation, -deviation]) + correction) / math.sqrt(variance))
    return HypothesisTestResult(
        title,
        data,
        tails.select_p_value(lower_tail, upper_tail, alternative),
        name,
        float(statistic),
        null_values={"location shift" if others or data.is_paired else "location": mu},
        alternative=alternative,
    )


@lru_cache(maxsize=64)
def _compute_exact_cdf(size: int, other_size: int | None = None) -> Floats:
    """Of V, or with `other_size` of W, from the generating function. Python integers keep the counts exact."""
    counts = np.zeros((size * (size + 1) // 2 if other_size is None else size * other_size) + 1, dtype=object)
    counts[0] = 1
    for rank in range(1, size + 1):
        if other_size is None:
            counts[rank:] = counts[rank:] + counts[:-rank]
            continue
        # The Gaussian binomial coefficient: multiply by 1 - q^(other_size + rank), and divide by 1 - q^rank.
        counts[other_size + rank :] = counts[other_size + rank :] - counts[: -(other_size + rank)]
        for offset in range(rank):
            counts[offset::rank] = counts[offset::rank].cumsum()
    return (counts.cumsum() / counts.sum()).astype(float)


def run_kruskal_test(data: Samples) -> HypothesisTestResult:
    groups = [group.get_values() for group in data.groups]
    if len(groups) < 2 or not np.ptp(np.concatenate(groups)):
        raise SampleError(f"kruskal.test requires at least 2 groups and 2 distinct values in {data.name}.")
    statistic, p_value = map(float, stats.kruskal(*groups))
    return HypothesisTestResult(
        "Kruskal-Wallis rank sum test",
        data,
        p_value,
        "Kruskal-Wallis chi-squared",
        statistic,
        {"df": len(groups) - 1},
        data_name=data.name.replace(f" and {data.grouping}", f" by {data.grouping}"),
    )
