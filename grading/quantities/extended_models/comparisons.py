"""Likelihood-ratio tests and differences in AIC. The smaller model may be a GLM."""

from dataclasses import replace
from functools import partial
from itertools import chain

import glmkit
from grading.core.schema import SpecError
from grading.numbers.builders import build_product
from grading.numbers.expressions import Expression, evaluate
from grading.quantities import inference
from grading.quantities.derivation import Derivation, MistakeRule, Scope
from grading.quantities.spec import INTERVAL_TYPES, QuantitySpec
from grading.sources.base import SourceId
from grading.sources.fit_expressions import SIGNIFICANCE


def derive_comparison(spec: QuantitySpec, scope: Scope) -> Derivation:
    assert spec.comparison
    if spec.method not in INTERVAL_TYPES:
        raise SpecError(("method",), f'"method: {spec.method}" does not apply to this model. Remove it.')
    larger, smaller = (
        scope.get_result(SourceId("model", name or "")) for name in (spec.model, spec.comparison.against)
    )
    question, measure = f"{larger.name} against {smaller.name}", spec.comparison.measure
    if not larger.has_same_response(smaller.model):
        raise SpecError(("against",), f'"{smaller.name}" and "{larger.name}" differ in their response or their rows.')
    df = ("-", larger.parameters, smaller.create_leaf("parameters", smaller.model.parameter_count, is_count=True))
    statistics, invalid_statistics = larger.list_likelihood_ratios(smaller)

    if measure == "aic_difference":
        derive_method = partial(_derive_aic_difference, df)
        scope.record_conclusion(f"{question} by AIC", evaluate(derive_method(statistics[0]).expression) > 0)
    else:
        test = glmkit.compare(smaller.model, larger.model)
        scope.record_conclusion(question, test.p_value < SIGNIFICANCE)
        if measure == "df":
            return Derivation(df, [MistakeRule("coefficient-count", larger.parameters)], minimum=0, is_integer=True)
        derive_method = partial(_derive_test_p_value if measure == "p_value" else _derive_test_statistic, df)

    first, *others = map(derive_method, statistics)
    if measure == "p_value" and larger.has_boundary_parameter(smaller.model):
        # The smaller model fixes a variance or 1/theta at zero. Software differs on whether it allows for that.
        others += [_derive_boundary_p_value(df, statistic) for statistic in statistics]
    rules = [MistakeRule("reml-compared", derive_method(each).expression, minor=True) for each in invalid_statistics]
    return replace(first, mistake_rules=chain(rules, first.mistake_rules), alternatives=tuple(others))


def _derive_aic_difference(df: Expression, statistic: Expression) -> Derivation:
    difference = ("-", statistic, build_product(2, df))
    return Derivation(
        difference, [MistakeRule("wrong-sign", ("negate", difference)), MistakeRule("no-penalty", statistic)]
    )


def _derive_test_statistic(df: Expression, statistic: Expression) -> Derivation:
    rules = [
        MistakeRule("wrong-sign", ("negate", statistic)),
        MistakeRule("factor-of-two", build_product(0.5, statistic), form="half"),
        MistakeRule("factor-of-two", build_product(2, statistic), form="double"),
        MistakeRule("aic-difference", ("-", statistic, build_product(2, df)), minor=True),
    ]
    return Derivation(statistic, rules, minimum=0)


def _derive_test_p_value(df: Expression, statistic: Expression) -> Derivation:
    rules = [
        MistakeRule("wrong-df", ("chi_squared_above", statistic, 1.0), minor=True),
        MistakeRule("factor-of-two", ("chi_squared_above", build_product(0.5, statistic), df)),
    ]
    return inference.build_p_value_derivation(("chi_squared_above", statistic, df), rules)


def _derive_boundary_p_value(df: Expression, statistic: Expression) -> Derivation:
    mixture = ("chi_squared_above", statistic, df)
    if evaluate(df) > 1:
        mixture = ("+", mixture, ("chi_squared_above", statistic, ("-", df, 1.0)))
    return inference.build_p_value_derivation(build_product(0.5, mixture), ())
