"""Estimates with 95% confidence intervals. Each is None if the data are insufficient."""

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import NormalDist, correlation, fmean

Z_95 = NormalDist().inv_cdf(0.975)
# Fisher's interval is defined from four pairs, but below ten it is too wide to be informative.
MIN_CORRELATION_SIZE = 10
MIN_COMPARISON_SIZE = 10
# Above this sample size a permutation test is too slow, and the chi-squared approximation is accurate.
MAX_PERMUTATION_SIZE = 200
MIN_GROUP_SIZE = 5
PERMUTATION_COUNT = 999
SIGNIFICANCE_LEVEL = 0.05
# Absorbs floating-point error in sums of scores.
SCORE_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    n: int


def has_variance(values: Sequence[float]) -> bool:
    return max(values) - min(values) > SCORE_TOLERANCE


def estimate_mean_score(scores: Sequence[float]) -> Estimate | None:
    """Wilson's interval. Binary scores have the maximum variance, so it is conservative for partial credit.

    Unlike a t interval it stays within [0, 1], and has nonzero width when all scores are equal.
    """
    n = len(scores)
    if not n:
        return None
    mean = fmean(scores)
    shrinkage = Z_95**2 / n
    centre = (mean + shrinkage / 2) / (1 + shrinkage)
    margin = Z_95 * math.sqrt((mean * (1 - mean) + shrinkage / 4) / n) / (1 + shrinkage)
    return Estimate(mean, max(0.0, centre - margin), min(1.0, centre + margin), n)


def estimate_correlation(xs: Sequence[float], ys: Sequence[float]) -> Estimate | None:
    """The correlation, with the interval from Fisher's transformation."""
    n = len(xs)
    if n < MIN_CORRELATION_SIZE or not has_variance(xs) or not has_variance(ys):
        return None
    r = correlation(xs, ys)
    if abs(r) > 1 - SCORE_TOLERANCE:
        return Estimate(round(r), round(r), round(r), n)
    margin = Z_95 / math.sqrt(n - 3)
    return Estimate(r, math.tanh(math.atanh(r) - margin), math.tanh(math.atanh(r) + margin), n)


@dataclass(frozen=True)
class Comparison:
    p_value: float
    groups: int
    n: int

    @property
    def is_significant(self) -> bool:
        return self.p_value < SIGNIFICANCE_LEVEL


def compare_groups(scores_by_group: Mapping[int, Sequence[float]]) -> Comparison | None:
    """One omnibus test of all the groups, to avoid multiple comparisons.

    The statistic is (n - 1) times the between-group fraction of the variance. For binary scores that is the "N - 1"
    form of Pearson's chi-squared. Small samples use a permutation test, which is valid at any size.
    """
    groups = [sorted(scores) for _, scores in sorted(scores_by_group.items())]
    is_small = sum(map(len, groups)) <= MAX_PERMUTATION_SIZE
    if not is_small:
        groups = [scores for scores in groups if len(scores) >= MIN_GROUP_SIZE]
    pooled = [score for scores in groups for score in scores]
    if len(groups) < 2 or len(pooled) < MIN_COMPARISON_SIZE:
        return None
    if not has_variance(pooled):
        return Comparison(1.0, len(groups), len(pooled))
    mean = fmean(pooled)
    centred = [score - mean for score in pooled]
    bounds = list(pairwise([0, *accumulate(map(len, groups))]))
    if is_small:
        return Comparison(_compute_permutation_p_value(centred, bounds), len(groups), len(pooled))
    statistic = (len(pooled) - 1) * _compute_between_squares(centred, bounds) / sum(score**2 for score in centred)
    return Comparison(compute_chi_squared_tail(statistic, len(groups) - 1), len(groups), len(pooled))


def _compute_between_squares(centred: list[float], bounds: list[tuple[int, int]]) -> float:
    return sum(sum(centred[start:end]) ** 2 / (end - start) for start, end in bounds)


def _compute_permutation_p_value(centred: list[float], bounds: list[tuple[int, int]]) -> float:
    observed = _compute_between_squares(centred, bounds) - SCORE_TOLERANCE
    # Seeded, so that the same scores give the same p-value.
    rng = random.Random(0)
    permutations = (rng.sample(centred, len(centred)) for _ in range(PERMUTATION_COUNT))
    return (1 + sum(_compute_between_squares(permutation, bounds) >= observed for permutation in permutations)) / (
        1 + PERMUTATION_COUNT
    )


def compute_chi_squared_tail(statistic: float, df: int) -> float:
    """A finite sum for integer `df`. Importing SciPy would exceed the page's latency budget."""
    half = statistic / 2
    if half <= 0:
        return 1.0
    powers = [(df % 2) / 2 + step for step in range(df // 2)]
    terms = sum(math.exp(power * math.log(half) - half - math.lgamma(power + 1)) for power in powers)
    return min(1.0, terms + (math.erfc(math.sqrt(half)) if df % 2 else 0))
