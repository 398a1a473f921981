"""Tests of proportions. The table has one row for each group: its successes, then its failures."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import special
lazy from scipy import stats

from glmkit.descriptive.errors import SampleError
from glmkit.descriptive.samples import convert_to_floats
from glmkit.descriptive.tables import ContingencyTable
from glmkit.hypothesis_tests import tails
from glmkit.hypothesis_tests.results import HypothesisTestResult
from glmkit.variables.values import Floats


def run_prop_test(
    data: ContingencyTable,
    *,
    p: ArrayLike | None = None,
    alternative: str = "two.sided",
    correct: bool = True,
    conf_level: float = 0.95,
) -> HypothesisTestResult:
    trials, group_count = data.counts.sum(axis=1), len(data.counts)
    if not trials.all():
        raise SampleError(f"A group of {data.name} has no trials.")
    estimates = data.counts[:, 0] / trials
    null = None if p is None and group_count > 1 else _read_probabilities(0.5 if p is None else p, group_count)
    is_directional = group_count == 1 or (group_count == 2 and null is None)
    if not is_directional and alternative != "two.sided":
        raise SampleError(f'`alternative="{alternative}"` requires one proportion, or the difference of two.')
    probabilities = data.counts[:, 0].sum() / data.size if null is None else null
    expected = np.column_stack([trials * probabilities, trials * (1 - probabilities)])
    deviations = np.abs(data.counts - expected)
    correction = min(0.5, deviations.min()) if correct and is_directional else 0.5 * (correct and group_count == 2)
    statistic, df = float(((deviations - correction) ** 2 / expected).sum()), group_count - (null is None)
    p_value, conf_int = float(special.chdtrc(df, statistic)), None
    if is_directional:
        difference = estimates[0] - (estimates[1] if null is None else null[0])
        p_value = tails.compute_p_value(np.sign(difference) * math.sqrt(statistic), alternative)
        z = tails.compute_critical_value(conf_level, alternative)
        if group_count == 1:
            limits = (_compute_wilson_limit(estimates[0], trials[0], z, correction, sign) for sign in (-1, 1))
            conf_int = tails.select_limits(next(limits), next(limits), alternative, (0, 1))
        else:
            margin = z * math.sqrt((estimates * (1 - estimates) / trials).sum()) + correction * (1 / trials).sum()
            conf_int = tails.select_limits(difference - margin, difference + margin, alternative, (-1, 1))
    names = ["p"] if group_count == 1 else [f"prop {number}" for number in range(1, group_count + 1)]
    subject = "test for equality of proportions" if null is None else "test for given proportions"
    subject = "proportions test" if group_count == 1 else subject
    return HypothesisTestResult(
        f"{group_count}-sample {subject} {'with' if correction else 'without'} continuity correction",
        data,
        p_value,
        "X-squared",
        statistic,
        {"df": df},
        dict(zip(names, estimates.tolist(), strict=True)),
        {} if null is None else dict(zip(names, null.tolist(), strict=True)),
        alternative,
        conf_int,
        conf_level,
        expected=expected,
    )


def _compute_wilson_limit(estimate: float, size: float, z: float, correction: float, sign: int) -> float:
    shifted, adjustment = estimate + sign * correction / size, z**2 / (2 * size)
    if sign * (shifted - 0.5) >= 0.5:
        return (1 + sign) / 2
    margin = z * math.sqrt(shifted * (1 - shifted) / size + adjustment / (2 * size))
    return (shifted + adjustment + sign * margin) / (1 + 2 * adjustment)


def run_binom_test(
    data: ContingencyTable, *, p: float = 0.5, alternative: str = "two.sided", conf_level: float = 0.95
) -> HypothesisTestResult:
    if len(data.counts) != 1:
        raise SampleError(f"binom.test takes one group, not {len(data.counts)}. Use prop.test or fisher.test.")
    (successes, failures), probability = data.counts[0], float(_read_probabilities(p, 1)[0])
    test = stats.binomtest(int(successes), data.size, probability, alternative.replace(".", "-"))
    tail = tails.get_tail_probability(conf_level, alternative)
    lower = special.betaincinv(successes, failures + 1, tail) if successes else 0
    upper = special.betainccinv(successes + 1, failures, tail) if failures else 1
    return HypothesisTestResult(
        "Exact binomial test",
        data,
        float(test.pvalue),
        "number of successes",
        float(successes),
        {"number of trials": data.size},
        {"probability of success": float(successes / data.size)},
        {"probability of success": probability},
        alternative,
        tails.select_limits(lower, upper, alternative, (0, 1)),
        conf_level,
    )


def _read_probabilities(p: ArrayLike, group_count: int) -> Floats:
    probabilities = convert_to_floats(p, "p")
    if probabilities.shape != (group_count,) or not ((probabilities > 0) & (probabilities < 1)).all():
        raise SampleError(f"`p={p!s}` must have one probability between 0 and 1 for each of {group_count} groups.")
    return probabilities
