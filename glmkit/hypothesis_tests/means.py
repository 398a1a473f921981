"""Tests of means: t, z and one-way analysis of variance."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from glmkit.descriptive.errors import SampleError
from glmkit.descriptive.samples import convert_to_floats, is_constant
from glmkit.hypothesis_tests.results import HypothesisTestResult
from glmkit.hypothesis_tests.samples import Sample, Samples
from glmkit.hypothesis_tests.tails import compute_critical_value, compute_p_value, select_limits


def run_t_test(
    data: Samples, *, mu: float = 0, alternative: str = "two.sided", var_equal: bool = False, conf_level: float = 0.95
) -> HypothesisTestResult:
    samples = data.get_independent_samples()
    _require_sds(samples)
    variances = np.array([sample.sd**2 / sample.size for sample in samples])
    dfs = np.array([sample.size - 1 for sample in samples], dtype=float)
    if len(samples) == 1:
        title, variance, df = "Paired t-test" if data.is_paired else "One Sample t-test", variances[0], dfs[0]
    elif var_equal:
        title, df = "Two Sample t-test", dfs.sum()
        variance = dfs @ [sample.sd**2 for sample in samples] / df * sum(1 / sample.size for sample in samples)
    else:
        title, variance = "Welch Two Sample t-test", variances.sum()
        df = variance**2 / (variances**2 / dfs).sum()
    result = _test_location(title, data, math.sqrt(variance), float(df), mu, alternative, conf_level)
    return replace(result, statistic_name="t", parameters={"df": float(df)})


def run_z_test(
    data: Samples,
    *,
    sigma: ArrayLike | None = None,
    mu: float = 0,
    alternative: str = "two.sided",
    conf_level: float = 0.95,
) -> HypothesisTestResult:
    """`sigma` is the known standard deviation, or one for each group. Without it, the samples' own are used."""
    samples = data.get_independent_samples()
    if sigma is None:
        _require_sds(samples)
    sds = convert_to_floats([sample.sd for sample in samples] if sigma is None else sigma, "sigma")
    if sigma is not None and (sds.shape not in ((1,), (len(samples),)) or not (sds > 0).all()):
        raise SampleError(f"`sigma={sigma}` must be one positive number, or one for each of {len(samples)} groups.")
    standard_error = math.sqrt((sds**2 / [sample.size for sample in samples]).sum())
    title = "Paired z-test" if data.is_paired else f"{'One' if len(samples) == 1 else 'Two'} Sample z-test"
    return _test_location(title, data, standard_error, math.inf, mu, alternative, conf_level)


def _test_location(
    title: str, data: Samples, standard_error: float, df: float, mu: float, alternative: str, conf_level: float
) -> HypothesisTestResult:
    samples = data.get_independent_samples()
    if is_constant(standard_error, max(abs(sample.mean) for sample in data.groups)):
        raise SampleError(f"The standard error is zero, because {data.name} is constant.")
    if len(samples) == 1:
        estimate, null_name = samples[0].mean, "mean difference" if data.is_paired else "mean"
        estimates = {null_name if data.is_paired else "mean of x": estimate}
    else:
        estimate, null_name = samples[0].mean - samples[1].mean, "difference in means"
        estimates = {f"mean {'in group' if data.grouping else 'of'} {sample.label}": sample.mean for sample in samples}
        if data.grouping:
            null_name += f" between group {samples[0].label} and group {samples[1].label}"
    statistic = (estimate - mu) / standard_error
    margin = compute_critical_value(conf_level, alternative, df) * standard_error
    return HypothesisTestResult(
        title,
        data,
        compute_p_value(statistic, alternative, df),
        "z",
        statistic,
        estimates=estimates,
        null_values={null_name: mu},
        alternative=alternative,
        conf_int=select_limits(estimate - margin, estimate + margin, alternative),
        conf_level=conf_level,
        standard_error=standard_error,
    )


def run_oneway_test(data: Samples, *, var_equal: bool = False) -> HypothesisTestResult:
    if (group_count := len(data.groups)) < 2:
        raise SampleError(f"oneway.test requires at least 2 groups, not {group_count}.")
    _require_sds(data.groups)
    sizes, means, sds = np.array([(group.size, group.mean, group.sd) for group in data.groups]).T
    if var_equal:
        df = sizes.sum() - group_count
        weights, divisor = sizes, (sizes - 1) @ sds**2 / df
    else:
        weights = sizes / sds**2
        imbalance = ((1 - weights / weights.sum()) ** 2 / (sizes - 1)).sum() / (group_count**2 - 1)
        df, divisor = 1 / (3 * imbalance), 1 + 2 * (group_count - 2) * imbalance
    statistic = float(weights @ (means - weights @ means / weights.sum()) ** 2 / (group_count - 1) / divisor)
    title = "One-way analysis of means" + ("" if var_equal else " (not assuming equal variances)")
    p_value = float(special.fdtrc(group_count - 1, df, statistic))
    return HypothesisTestResult(
        title, data, p_value, "F", statistic, {"num df": group_count - 1, "denom df": float(df)}
    )


def _require_sds(samples: Sequence[Sample]) -> None:
    for sample in samples:
        if sample.size < 2:
            raise SampleError(f"Group {sample.label} has {sample.size} observation; at least 2 are required.")
        if math.isnan(sample.sd):
            raise SampleError("`sd` is required with `n` and `mean`.")
