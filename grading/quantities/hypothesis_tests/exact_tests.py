"""Tests whose results are no short formula of summary figures: binomial, Fisher, Wilcoxon and Kruskal-Wallis."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
from scipy import stats

from glmkit import GlmError
from glmkit.hypothesis_tests import HypothesisTestResult
from glmkit.hypothesis_tests.ranks import MAX_EXACT_SIZE
from glmkit.hypothesis_tests.registry import compute_test
from glmkit.hypothesis_tests.tails import ALTERNATIVES, select_p_value
from grading.numbers.expressions import evaluate
from grading.quantities.hypothesis_tests.analysis import (
    Analysis,
    Method,
    Miscalculation,
    Quantities,
    Request,
    select_quantities,
)
from grading.quantities.hypothesis_tests.counts import compute_chi_squared, generate_chi_squared_mistakes
from grading.quantities.hypothesis_tests.pivots import Pivot
from grading.quantities.limits import COMMON_LEVELS
from grading.sources.hypothesis_tests.results import ResolvedTest

# Up to this size SciPy's `wilcoxon` enumerates the signs of tied differences, where R approximates.
MAX_PERMUTATION_SIZE = 13
# By number of samples: up to this size of the smallest, SciPy's p-value is exact. R's limit is on the largest.
SCIPY_MAX_EXACT_SIZES = {1: 50, 2: 8}


def read_quantities(test: ResolvedTest, result: HypothesisTestResult) -> Quantities:
    numbers = {"statistic": result.statistic, "p_value": result.p_value}
    numbers["estimate"] = next(iter(result.estimates.values()), None)
    if result.conf_int:
        numbers["lower"] = None if result.alternative == "less" else result.conf_int[0]
        numbers["upper"] = None if result.alternative == "greater" else result.conf_int[1]
    return {name: test.create_leaf(name, value) for name, value in numbers.items() if value is not None}


def generate_alternative_mistakes(request: Request, **options: object) -> Iterator[Miscalculation]:
    test, expected = request.test, request.test.result.alternative
    with suppress(GlmError):  # A larger table has no one-sided test.
        for alternative in ALTERNATIVES:
            if alternative != expected:
                result = test.rerun(alternative=alternative, **options)
                is_one_tail = expected == "two.sided" and result.p_value <= test.result.p_value
                code = "two-sided" if alternative == "two.sided" else "one-sided" if is_one_tail else "wrong-tail"
                quantities = select_quantities(read_quantities(test, result), "p_value")
                yield Miscalculation(code, quantities, form=f"{alternative} {options}")


def _generate_level_mistakes(request: Request) -> Iterator[Miscalculation]:
    for level in COMMON_LEVELS if request.measure in ("lower", "upper") else ():
        quantities = read_quantities(request.test, request.test.rerun(conf_level=level))
        yield Miscalculation("wrong-level", quantities, {"level": round(100 * level)})


def _generate_other_test_mistakes(
    request: Request, code: str, method: str, **options: object
) -> Iterator[Miscalculation]:
    with suppress(GlmError):
        result = compute_test(method, request.test.result.data, options)
        quantities = select_quantities(read_quantities(request.test, result), "p_value", "lower", "upper")
        yield Miscalculation(code, quantities, minor=True, form=str(options))


def _double_smaller_tail(test: ResolvedTest) -> Quantities:
    return {"p_value": min(1.0, 2 * min(test.rerun(alternative=side).p_value for side in ("less", "greater")))}


def analyse_binomial(request: Request) -> Analysis:
    test = request.test
    result = test.rerun(conf_level=request.level)
    size, null, successes = result.data.size, result.options["p"], result.data.counts[0, 0]
    estimate = test.create_summary_leaf("proportion", "0", successes / size)
    counts = {"statistic": successes, "nobs": size}
    quantities = read_quantities(test, result) | {"estimate": estimate}
    methods = [Method(quantities | {name: test.create_leaf(name, counts[name], is_count=True) for name in counts})]
    if result.alternative == "two.sided":
        methods.append(Method(_double_smaller_tail(test)))

    def generate_mistakes() -> Iterator[Miscalculation]:
        yield from generate_alternative_mistakes(request)
        yield from _generate_level_mistakes(request)
        mass = float(stats.binom.pmf(successes, size, null))
        yield Miscalculation("point-probability", {"p_value": mass}, minor=True)
        if result.alternative != "two.sided":
            yield Miscalculation("observed-excluded", {"p_value": result.p_value - mass}, minor=True)
        yield Miscalculation("complement-proportion", {"estimate": ("-", 1.0, estimate)})
        for correct in (True, False):
            options = {**result.options, "correct": correct}
            yield from _generate_other_test_mistakes(request, "approximate-not-exact", "prop.test", **options)
        error = math.sqrt(successes * (size - successes) / size**3)
        wald = Pivot(estimate, error, None, null, result.alternative or "", request.level).compute()
        yield Miscalculation("approximate-not-exact", select_quantities(wald, "lower", "upper"), minor=True)

    return Analysis(methods, generate_mistakes())


def analyse_fisher(request: Request) -> Analysis:
    test = request.test
    result = test.rerun(conf_level=request.level) if test.result.conf_int else test.result
    methods = [Method(read_quantities(test, result))]
    if result.conf_int and request.measure != "p_value":
        table, side = result.data.counts.astype(int), (result.alternative or "").replace(".", "-")
        # SciPy solves R's equations more precisely, and its fisher_exact reports the cross-product ratio.
        for kind in ("conditional", "sample"):
            ratio = stats.contingency.odds_ratio(table, kind=kind)
            limits = ratio.confidence_interval(request.level, side) if request.measure != "estimate" else ()
            values = dict(zip(("estimate", "lower", "upper"), (ratio.statistic, *limits), strict=False))
            names = ["estimate"] if kind == "sample" else methods[0].quantities
            methods.append(Method({name: float(values[name]) for name in names if name in values}))

    def invert_ratio(quantities: Quantities) -> Quantities:
        sources = {"estimate": "estimate", "lower": "upper", "upper": "lower"}
        return {name: ("/", 1.0, quantities[source]) for name, source in sources.items() if source in quantities}

    def generate_mistakes() -> Iterator[Miscalculation]:
        yield from generate_alternative_mistakes(request)
        yield from _generate_level_mistakes(request)
        for correct in (True, False):
            yield from _generate_other_test_mistakes(request, "approximate-not-exact", "chisq.test", correct=correct)
        if result.conf_int:
            risks = result.data.get_proportions(1)
            for column in range(2):
                ratio = ("/", float(risks[0, column]), float(risks[1, column]))
                yield Miscalculation("risk-ratio", {"estimate": ratio}, minor=True, form=str(column))

    return Analysis(methods, generate_mistakes(), invert_ratio, test.spec.order is None)


def analyse_wilcoxon(request: Request) -> Analysis:
    test, result = request.test, request.test.result
    samples, null = result.data.get_independent_samples(), result.options["mu"]
    # Exact, or as near to it as R comes, then the normal approximation with and without a correction.
    candidates: list[dict[str, bool | None]] = [
        {},
        {"exact": None},
        {"exact": False, "correct": True},
        {"exact": False, "correct": False},
    ]
    sizes = [sample.size for sample in samples]
    if min(sizes) <= SCIPY_MAX_EXACT_SIZES[len(sizes)] and max(sizes) <= MAX_EXACT_SIZE:
        candidates.append({"exact": True})
    methods, rejected = [], []
    for options in candidates:
        other = test.rerun(**options)
        is_exact, quantities = "exact" in other.title, read_quantities(test, other)
        if options and test.spec.exact not in (None, is_exact):
            code = "exact-not-approximate" if is_exact else "approximate-not-exact"
        elif not is_exact and test.spec.correct not in (None, other.options["correct"]):
            code = "continuity-correction" if other.options["correct"] else "no-continuity-correction"
        else:
            methods.append(Method(quantities))
            continue
        rejected.append(Miscalculation(code, quantities, minor=True, form=str(options)))
    statistic, differences = methods[0].quantities["statistic"], samples[0].get_values() - null
    is_signed = len(samples) == 1
    nonzero_count = np.count_nonzero(differences)
    maximum = float(nonzero_count * (nonzero_count + 1) / 2 if is_signed else samples[0].size * samples[1].size)
    if is_signed and result.alternative == "two.sided":  # SciPy and printed tables take the smaller sum of ranks.
        methods.append(Method({"statistic": ("min", statistic, ("-", maximum, statistic))}))
    if is_signed and len(differences) <= MAX_PERMUTATION_SIZE and test.spec.exact is test.spec.correct is None:
        methods.append(Method({"p_value": _enumerate_signs(differences, evaluate(statistic), result.alternative)}))

    def reverse_groups(quantities: Quantities) -> Quantities:
        return {"statistic": ("-", maximum, quantities["statistic"])} if "statistic" in quantities else {}

    def generate_mistakes() -> Iterator[Miscalculation]:
        yield from rejected
        yield from generate_alternative_mistakes(request)
        options = {"mu": null, "alternative": result.alternative}
        yield from _generate_other_test_mistakes(request, "means-not-ranks", "t.test", **options)
        if not is_signed:
            offset = samples[0].size * (samples[0].size + 1) / 2
            yield Miscalculation("rank-sum", {"statistic": ("+", statistic, offset)})
        elif len(result.data.groups) == 2:
            unpaired = compute_test("wilcox.test", replace(result.data, is_paired=False), result.options)
            yield Miscalculation("unpaired-for-paired", read_quantities(test, unpaired))

    has_order = len(result.data.groups) == 2
    is_order_open = has_order and test.spec.order is None and not null
    return Analysis(methods, generate_mistakes(), reverse_groups if has_order else None, is_order_open)


def _enumerate_signs(differences: np.ndarray, statistic: float, alternative: str | None) -> float:
    sums = np.zeros(1)
    for rank in stats.rankdata(np.abs(differences[differences != 0])):
        sums = np.concatenate([sums, sums + rank])
    return select_p_value((sums <= statistic).mean(), (sums >= statistic).mean(), alternative or "")


def analyse_kruskal(request: Request) -> Analysis:
    test, result = request.test, request.test.result
    statistic = test.create_leaf("statistic", result.statistic)
    df = test.create_leaf("df", result.parameters["df"], is_count=True)
    key = compute_chi_squared(statistic, df, request.level)
    ranks = stats.rankdata(np.concatenate([group.values for group in result.data.groups]))

    def generate_mistakes() -> Iterator[Miscalculation]:
        yield from generate_chi_squared_mistakes(key, request.level, [len(result.data.groups), len(ranks) - 1])
        uncorrected = compute_chi_squared(("*", statistic, float(stats.tiecorrect(ranks))), df, request.level)
        yield Miscalculation("ties-ignored", uncorrected, minor=True)
        for var_equal in (True, False):
            yield from _generate_other_test_mistakes(request, "means-not-ranks", "oneway.test", var_equal=var_equal)

    return Analysis([Method(key)], generate_mistakes())
