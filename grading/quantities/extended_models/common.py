"""The quantities that all these models have, and the mistakes that come from fitting or reading another model."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, tee
from typing import Any

from grading.core.schema import Cell, SpecError
from grading.numbers.builders import build_product
from grading.numbers.expressions import Expression, substitute
from grading.quantities import inference
from grading.quantities.columns import derive_column
from grading.quantities.derivation import Derivation, Deriver, MistakeRule, Scope
from grading.quantities.estimate_derivation import Estimator, derive_estimate
from grading.quantities.estimates import ESTIMATORS
from grading.quantities.extended_models.comparisons import derive_comparison
from grading.quantities.hand_calculation import find_leaves
from grading.quantities.measures import derive_loglik
from grading.quantities.methods import combine_methods
from grading.quantities.spec import QuantitySpec
from grading.sources.base import SourceId
from grading.sources.extended_models.base import ExtendedExpressions, MistakenFit


def get_expressions(spec: QuantitySpec, scope: Scope) -> Any:
    return scope.get_result(SourceId("model", spec.model or ""))


def resolve_cells(cells: Mapping[str, Cell] | None, scope: Scope) -> dict[str, Any]:
    return {column: scope.resolve_cell(cell) for column, cell in (cells or {}).items()}


def add_fit_mistakes(deriver: Deriver, reads_coefficients: bool = False) -> Deriver:
    """Add the same quantity of each mistaken fit. These mistakes are the most specific, so they come first."""

    def derive(spec: QuantitySpec, scope: Scope) -> Derivation:
        derivation, fit = deriver(spec, scope), get_expressions(spec, scope)
        solutions, copied_solutions = tee(derivation.other_solutions)
        misreadings = fit.generate_misread_coefficients() if reads_coefficients else ()
        expressions = chain([derivation.expression], copied_solutions)
        rules = _apply_mistaken_fits(chain(misreadings, fit.generate_mistaken_fits()), expressions)
        return replace(derivation, mistake_rules=chain(rules, derivation.mistake_rules), other_solutions=solutions)

    return derive


def _apply_mistaken_fits(fits: Iterable[MistakenFit], expressions: Iterable[Expression]) -> Iterator[MistakeRule]:
    leaves = {expression: set(find_leaves(expression)) for expression in expressions}
    for fit in fits:
        for expression, expression_leaves in leaves.items():
            if expression_leaves <= fit.substitution.keys():
                # They can coincide with the key on any data, as in a balanced design, so none rejects a variant.
                yield MistakeRule(fit.code, substitute(expression, fit.substitution), fit.parameters, minor=True)


def create_estimate_deriver(estimator: Estimator) -> Deriver:
    def derive(spec: QuantitySpec, scope: Scope) -> Derivation:
        if spec.type == "prediction":
            raise SpecError(("type",), "Only a linear model without random effects has a prediction interval.")
        if spec.scale == "original":
            raise SpecError(("scale",), "Only a linear model without random effects has the original scale.")
        return derive_estimate(estimator, spec, scope)

    return derive


def create_probability(expression: Expression, rules: Iterable[MistakeRule]) -> Derivation:
    opposite = MistakeRule("opposite-event", ("-", 1.0, expression), minor=True)
    return Derivation(expression, chain(rules, [opposite]), minimum=0, maximum=1, link="logit")


def _create_criterion_deriver(derive_criterion: Callable[[ExtendedExpressions, Expression], Derivation]) -> Deriver:
    def derive(spec: QuantitySpec, scope: Scope) -> Derivation:
        fit = get_expressions(spec, scope)
        return combine_methods(
            {name: derive_criterion(fit, loglik) for name, loglik in fit.logliks.items()}, spec.method
        )

    return add_fit_mistakes(derive)


def _derive_aic(fit: ExtendedExpressions, loglik: Expression) -> Derivation:
    deviance, coefficient_count = build_product(-2, loglik), float(len(fit.estimates))
    rules = [
        MistakeRule("no-penalty", deviance, minor=True),
        MistakeRule("parameter-count", ("+", deviance, 2 * coefficient_count), minor=True, form="coefficients"),
        MistakeRule("parameter-count", ("+", fit.build_aic(loglik), -2.0), minor=True),
        MistakeRule("factor-of-two", ("+", deviance, fit.parameters), minor=True, form="penalty"),
        MistakeRule("factor-of-two", ("-", build_product(2, fit.parameters), loglik)),
        MistakeRule("wrong-sign", ("-", build_product(2, fit.parameters), deviance)),
    ]
    return Derivation(fit.build_aic(loglik), rules)


def _derive_bic(fit: ExtendedExpressions, loglik: Expression) -> Derivation:
    deviance = build_product(-2, loglik)
    rules = [MistakeRule("aic-not-bic", fit.build_aic(loglik), minor=True)]
    return Derivation(("+", deviance, ("*", fit.parameters, ("log", fit.nobs))), rules)


def derive_deviance(spec: QuantitySpec, scope: Scope) -> Derivation:
    fit = get_expressions(spec, scope)
    rules = [
        MistakeRule("aic-not-deviance", fit.build_aic(fit.loglik), minor=True),
        MistakeRule("factor-of-two", ("negate", fit.loglik)),
    ]
    return Derivation(build_product(-2, fit.loglik), rules, minimum=0)


def _derive_nobs(spec: QuantitySpec, scope: Scope) -> Derivation:
    fit = get_expressions(spec, scope)
    code = "weights-ignored" if fit.model.nobs > len(fit.model.data) else "dropped-rows"
    return Derivation(fit.nobs, [MistakeRule(code, float(len(fit.model.data)))], minimum=0, is_integer=True)


def _derive_parameter_count(spec: QuantitySpec, scope: Scope) -> Derivation:
    fit = get_expressions(spec, scope)
    rules = [
        MistakeRule("coefficient-count", float(len(fit.estimates))),
        MistakeRule("parameter-count", ("+", fit.parameters, -1.0)),
    ]
    return Derivation(fit.parameters, rules, minimum=0, is_integer=True)


COMMON_DERIVERS: dict[str, Deriver] = {
    **{
        subject: add_fit_mistakes(deriver, reads_coefficients=True)
        for subject, deriver in {
            **{name: create_estimate_deriver(ESTIMATORS[name]) for name in ESTIMATORS if name != "prediction"},
            "standard_error": inference.derive_standard_error,
            "statistic": inference.derive_statistic,
            "p_value": inference.derive_p_value,
        }.items()
    },
    "comparison": derive_comparison,
    "measure loglik": _create_criterion_deriver(lambda fit, loglik: derive_loglik(loglik)),
    "measure aic": _create_criterion_deriver(_derive_aic),
    "measure bic": _create_criterion_deriver(_derive_bic),
    "measure nobs": _derive_nobs,
    "measure parameters": _derive_parameter_count,
    "column": derive_column,
}
