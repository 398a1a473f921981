"""Tests of Pearson's, Spearman's and Kendall's correlation."""

import math
from dataclasses import replace
from functools import cache
from itertools import permutations

import numpy as np
from scipy import special
lazy from scipy import stats

from glmkit.descriptive.correlations import compute_correlation
from glmkit.descriptive.errors import SampleError
from glmkit.hypothesis_tests import tails
from glmkit.hypothesis_tests.ranks import EXACT_SIZE_LIMIT, count_ties
from glmkit.hypothesis_tests.results import HypothesisTestResult
from glmkit.hypothesis_tests.samples import BivariateSample
from glmkit.variables.values import Floats, Integers

_MAX_ENUMERATED_SIZE = 9
_MAX_EDGEWORTH_SIZE = 1290


def run_cor_test(
    data: BivariateSample,
    *,
    correlation: str = "pearson",
    alternative: str = "two.sided",
    exact: bool | None = None,
    conf_level: float = 0.95,
) -> HypothesisTestResult:
    """`correlation` is R's `method`."""
    if data.size < 3:
        raise SampleError(f"cor.test requires at least 3 pairs, not {data.size}.")
    if correlation == "pearson":
        return _test_pearson(data, alternative, conf_level)
    if data.values is None:
        raise SampleError(f'`correlation="{correlation}"` requires the observations, not `r` and `n`.')
    has_ties = any(count_ties(values).max() > 1 for values in data.values)
    test = _test_spearman if correlation == "spearman" else _test_kendall
    return replace(test(data, *data.values, alternative, False if has_ties else exact), alternative=alternative)


def _compute_t(correlation: float, size: int) -> float:
    return float(correlation * np.sqrt(np.divide(size - 2, 1 - correlation**2)))


def _test_pearson(data: BivariateSample, alternative: str, conf_level: float) -> HypothesisTestResult:
    statistic, conf_int = _compute_t(data.correlation, data.size), None
    if data.size > 3:
        margin = tails.compute_critical_value(conf_level, alternative) / math.sqrt(data.size - 3)
        lower, upper = np.tanh(np.arctanh(data.correlation) + np.array([-margin, margin]))
        conf_int = tails.select_limits(lower, upper, alternative, (-1, 1))
    return HypothesisTestResult(
        "Pearson's product-moment correlation",
        data,
        tails.compute_p_value(statistic, alternative, data.size - 2),
        "t",
        statistic,
        {"df": data.size - 2},
        {"cor": data.correlation},
        {"correlation": 0},
        alternative,
        conf_int,
        conf_level,
    )


def _test_spearman(
    data: BivariateSample, x: Floats, y: Floats, alternative: str, exact: bool | None
) -> HypothesisTestResult:
    rho, size = compute_correlation(x, y, "spearman"), data.size
    statistic = (size**3 - size) * (1 - rho) / 6
    if exact is False or size > _MAX_EDGEWORTH_SIZE:
        p_value = tails.compute_p_value(_compute_t(rho, size), alternative, size - 2)
    else:
        # S is even, symmetric about its mean, and decreasing in rho.
        statistic = round(statistic)
        lower_tail, upper_tail = (_compute_s_tail(s, size) for s in (statistic, (size**3 - size) // 3 - statistic))
        p_value = tails.select_p_value(lower_tail, upper_tail, alternative)
    title = "Spearman's rank correlation rho"
    return HypothesisTestResult(title, data, p_value, "S", statistic, {}, {"rho": rho}, {"rho": 0})


def _compute_s_tail(statistic: float, size: int) -> float:
    """P(S >= statistic), by algorithm AS 89 of Best and Roberts (1975): enumeration, or an Edgeworth series."""
    if statistic <= 0:
        return 1.0
    if size <= _MAX_ENUMERATED_SIZE:
        return float((_enumerate_s(size) >= statistic).mean())
    b, x = 1 / size, (6 * (statistic - 1) / (size**3 - size) - 1) * math.sqrt(size - 1)
    coefficients = [
        0.2274 + b * (0.2531 + 0.1745 * b),
        -0.0758 + b * (0.1033 + 0.3932 * b),
        -b * (0.0879 + 0.0151 * b),
        b * (0.0072 - 0.0831 * b),
        0.0131 * b**2,
        -0.00046 * b**2,
    ]
    series = x * b * np.polynomial.polynomial.polyval(x**2, coefficients)
    return float(np.clip(series * math.exp(-(x**2) / 2) + special.ndtr(-x), 0, 1))


@cache
def _enumerate_s(size: int) -> Integers:
    return ((np.array(list(permutations(range(size))), dtype=np.int8) - np.arange(size)) ** 2).sum(axis=1)


def _test_kendall(
    data: BivariateSample, x: Floats, y: Floats, alternative: str, exact: bool | None
) -> HypothesisTestResult:
    is_exact = data.size < EXACT_SIZE_LIMIT if exact is None else exact
    method = "exact" if is_exact else "asymptotic"
    tau, p_value = map(float, stats.kendalltau(x, y, method=method, alternative=alternative.replace(".", "-")))
    if is_exact:
        name, statistic = "T", float(round((tau + 1) * data.size * (data.size - 1) / 4))
    else:
        name, statistic = "z", _compute_kendall_z(tau, data.size, count_ties(x), count_ties(y))
    title = "Kendall's rank correlation tau"
    return HypothesisTestResult(title, data, p_value, name, statistic, {}, {"tau": tau}, {"tau": 0})


def _compute_kendall_z(tau: float, size: int, x_ties: Floats, y_ties: Floats) -> float:
    # For all rows and for each variable's ties: the ordered pairs, the ordered triples and the variance term.
    total, first, second = (
        (t * (t - 1)) @ np.column_stack([np.ones(len(t)), t - 2, 2 * t + 5]) for t in (np.array([size]), x_ties, y_ties)
    )
    score = tau * math.sqrt((total[0] - first[0]) * (total[0] - second[0])) / 2
    variance = (total[2] - first[2] - second[2]) / 18 + first[0] * second[0] / (2 * total[0])
    return float(score / math.sqrt(variance + first[1] * second[1] / (9 * total[1])))
