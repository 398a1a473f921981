"""From the analysis of a test to the derivation of the one quantity that is requested."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from grading.core.schema import SpecError
from grading.numbers.builders import Count
from grading.numbers.expressions import Expression, evaluate_finite
from grading.quantities.derivation import Derivation, Deriver, MistakeRule, Scope
from grading.quantities.estimates import resolve_number
from grading.quantities.hypothesis_tests import correlations, counts, exact_tests, means, proportions
from grading.quantities.hypothesis_tests.analysis import Analysis, Method, Quantities, Request, map_methods
from grading.quantities.introductory_specs import TEST_MEASURES
from grading.quantities.spec import QuantitySpec
from grading.sources.fit_expressions import SIGNIFICANCE, compute_tolerance_scale
from grading.sources.hypothesis_tests.results import ResolvedTest, format_level

ANALYSERS: dict[str, Callable[[Request], Analysis]] = {
    "t.test": means.analyse_location,
    "z.test": means.analyse_location,
    "oneway.test": means.analyse_oneway,
    "prop.test": proportions.analyse_proportions,
    "binom.test": exact_tests.analyse_binomial,
    "chisq.test": counts.analyse_chi_squared,
    "mcnemar.test": counts.analyse_mcnemar,
    "fisher.test": exact_tests.analyse_fisher,
    "cor.test": correlations.analyse_correlation,
    "wilcox.test": exact_tests.analyse_wilcoxon,
    "kruskal.test": exact_tests.analyse_kruskal,
}
_LIMITS = ("lower", "upper")
_COUNT_MEASURES = ("df", "df_residual", "nobs", "observed", "statistic")
_NON_NEGATIVE_SUFFIXES = ("standard_error", "sd", "df", "df_residual", "nobs", "expected", "observed", "contribution")


def derive_test_quantity(spec: QuantitySpec, scope: Scope) -> Derivation:
    assert spec.source_id
    test: ResolvedTest = scope.get_result(spec.source_id).resolve(scope.resolve_cell)
    if not test.has_drawn_arguments:
        scope.record_conclusion(f"the test {test.name}", test.result.p_value < SIGNIFICANCE)
    level = (
        resolve_number(scope, spec.level)
        if "level" in spec.model_fields_set
        else test.result.options.get("conf_level", spec.level)
    )
    if not 0 < level < 1:
        raise SpecError((), f'"level" must be between 0 and 1, as in 0.95, not {level:g}.')
    cell = {variable: format_level(scope.resolve_cell(value)) for variable, value in (spec.cell or {}).items()}
    request = Request(test, spec.end or spec.measure or "", level, spec.method == "wald", cell)
    analysis = (counts.analyse_cell if spec.cell else ANALYSERS[test.result.method])(request)
    key, *others = _select_methods(analysis, request)
    measure, is_integer = (
        request.measure,
        all(_is_count(method.quantities, request.measure) for method in (key, *others)),
    )

    def derive(method: Method) -> Derivation:
        routes = [rounding[measure] for rounding in method.roundings if measure in rounding]
        return Derivation(method.quantities[measure], (), routes)

    derivation = replace(
        derive(key), mistake_rules=_generate_mistakes(analysis, key.quantities, measure), is_integer=is_integer
    )
    return _set_scale(replace(derivation, alternatives=tuple(map(derive, others))), request)


def _select_methods(analysis: Analysis, request: Request) -> list[Method]:
    """Those that give the measure, without repeats. Both limits of an interval get the same methods."""
    methods, measure = list(analysis.methods), request.measure
    if not any(measure in method.quantities for method in methods):
        raise SpecError((), _describe_missing_measure(analysis, request))
    if analysis.reverse_groups and analysis.is_order_open:
        methods += map_methods(analysis.reverse_groups, methods)
    distinct: dict[Expression, Method] = {}
    for method in methods:
        if measure in method.quantities:
            distinct.setdefault(tuple(map(method.quantities.get, _LIMITS if measure in _LIMITS else [measure])), method)
    return list(distinct.values())


def _describe_missing_measure(analysis: Analysis, request: Request) -> str:
    available = dict.fromkeys(name for method in analysis.methods for name in method.quantities)
    subject = f'The test "{request.test.name}"'
    if request.measure not in _LIMITS:
        measures = ", ".join(name for name in available if name not in _LIMITS)
        advice = ' A measure of one cell of a table requires "cell".' if not request.cell else ""
        return f'{subject} has no "{request.measure}". It has: {measures}.{advice}'
    for end in available.keys() & _LIMITS:
        return f'{subject} is one-sided, so its interval has one limit. Ask for a number with "end: {end}".'
    return f"{subject} has no confidence interval."


def _is_count(quantities: Quantities, measure: str) -> bool:
    def is_integer_sum(expression: Expression) -> bool:
        match expression:
            case ("name", _, value):
                return isinstance(value, Count)
            case ("+" | "-", left, right):
                return is_integer_sum(left) and is_integer_sum(right)
        return isinstance(expression, float) and expression.is_integer()

    return measure in _COUNT_MEASURES and is_integer_sum(quantities[measure])


def _generate_mistakes(analysis: Analysis, key: Quantities, measure: str) -> Iterator[MistakeRule]:
    reverse = analysis.reverse_groups
    if reverse and not analysis.is_order_open and measure in (reversed_key := reverse(key)):
        yield MistakeRule("groups-reversed", reversed_key[measure])
    for mistake in analysis.mistakes:
        forms = {mistake.form: mistake.quantities}
        if mistake.quantities.get(measure, key[measure]) == key[measure]:
            continue
        if reverse and analysis.is_order_open:
            forms[f"{mistake.form} reversed"] = reverse(mistake.quantities)
        for form, quantities in forms.items():
            if measure in quantities and not _is_accepted(analysis, quantities[measure], measure):
                yield MistakeRule(mistake.code, quantities[measure], mistake.parameters, mistake.minor, form)
    if measure in _LIMITS and key.keys() >= set(_LIMITS):
        yield MistakeRule("other-end", key["upper" if measure == "lower" else "lower"])


def _is_accepted(analysis: Analysis, expression: Expression, measure: str) -> bool:
    """A wrong sign, for example, is no mistake where the order of the groups is open."""
    methods = [method.quantities for method in analysis.methods]
    if analysis.reverse_groups and analysis.is_order_open:
        methods += map(analysis.reverse_groups, list(methods))
    return any(quantities.get(measure) == expression for quantities in methods)


def _set_scale(derivation: Derivation, request: Request) -> Derivation:
    measure, result = request.measure, request.test.result
    is_one_proportion = result.method in ("prop.test", "binom.test") and len(result.data.counts) == 1
    if measure == "p_value":
        return replace(derivation, minimum=0, maximum=1, link="log", unit="p-value")
    if measure.endswith("_percent"):
        return replace(derivation, minimum=0, unit="percent")
    if measure.endswith("_proportion") or (is_one_proportion and measure in ("estimate", *_LIMITS)):
        # Wald's limits can lie outside [0, 1].
        is_inside = all(0 <= (evaluate_finite(each.expression) or 0) <= 1 for each in derivation.alternatives)
        return replace(derivation, minimum=0, maximum=1) if is_inside else derivation
    minimum = 0 if measure.endswith(_NON_NEGATIVE_SUFFIXES) else None
    tolerance_scale = 1.0 if measure == "statistic" else compute_tolerance_scale(result.standard_error)
    return replace(derivation, minimum=minimum, tolerance_scale=tolerance_scale)


DERIVERS: dict[str, Deriver] = dict.fromkeys(
    ["end", *(f"measure {name}" for name in TEST_MEASURES)], derive_test_quantity
)
