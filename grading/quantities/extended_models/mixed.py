"""Variance components, intraclass correlations, conditional modes and predictions of a mixed model."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from glmkit.models.mixed.components import LATENT_VARIANCES, RESIDUAL, list_shared_groups
from grading.core.schema import SpecError, create_unknown_name_error
from grading.numbers.builders import build_sum
from grading.numbers.expressions import Expression, evaluate
from grading.quantities.derivation import Derivation, Deriver, MistakeRule, Scope
from grading.quantities.estimates import Estimate, LinearEvaluator, estimate_prediction
from grading.quantities.extended_models.common import (
    COMMON_DERIVERS,
    add_fit_mistakes,
    create_estimate_deriver,
    get_expressions,
    resolve_cells,
)
from grading.quantities.extended_specs import RandomSpec
from grading.quantities.spec import QuantitySpec
from grading.sources.extended_models.base import format_label
from grading.sources.extended_models.mixed import Component, MixedExpressions
from grading.sources.fit_expressions import INTERCEPT


def _estimate_prediction(spec: QuantitySpec, scope: Scope) -> Estimate:
    """With the random effects of the grouping factors that `prediction` names, and zero for the others."""
    fit: MixedExpressions = get_expressions(spec, scope)
    cells = resolve_cells(spec.prediction, scope)
    designs = [each for each in fit.model.random_designs if set(each.group_columns) <= cells.keys()]
    fixed_columns = fit.model.design.predictors
    fit.validate_cells(cells, fit.model.predictors, [name for each in designs for name in each.design.predictors])
    fixed_cells = {name: cell for name, cell in cells.items() if name in fixed_columns}
    used_columns = {name for each in designs for name in (*each.group_columns, *each.design.predictors)}
    if unused := [name for name in cells if name not in (*fixed_columns, *used_columns)]:
        raise SpecError(
            (), f'"{unused[0]}" has no effect without the rest of its grouping factor. Add that, or remove it.'
        )
    estimate = estimate_prediction(spec.model_copy(update={"prediction": fixed_cells}), scope)
    if not designs:
        return estimate
    if spec.end:
        raise SpecError((), "A prediction for one group has no standard interval. Remove the grouping factor.")
    effects = build_sum(effect for design in designs for effect in fit.list_row_effects(design, cells))

    def generate_mistakes(evaluator: LinearEvaluator) -> Iterator[MistakeRule]:
        yield MistakeRule("random-effect-omitted", estimate.transform(evaluator(estimate.linear)), minor=True)
        yield from estimate.generate_mistakes(lambda linear: ("+", evaluator(linear), effects))

    return replace(
        estimate, transform=lambda eta: estimate.transform(("+", eta, effects)), generate_mistakes=generate_mistakes
    )


def _derive_p_value(spec: QuantitySpec, scope: Scope) -> Derivation:
    if get_expressions(spec, scope).model.is_gaussian:
        message = "lmer() reports no p-value, because its t statistics have no exact degrees of freedom."
        raise SpecError((), f'{message} Ask for "statistic", or for a "comparison" with a smaller model.')
    return COMMON_DERIVERS["p_value"](spec, scope)


def _derive_random(spec: QuantitySpec, scope: Scope) -> Derivation:
    assert spec.random
    fit, random = get_expressions(spec, scope), spec.random
    if random.measure == "icc":
        return _derive_icc(fit, random.group and str(scope.resolve_cell(random.group)))
    group, columns = _resolve_group(fit, random, scope)
    if random.measure in ("covariance", "correlation"):
        return _derive_association(fit, _resolve_pair(fit, group, columns, random, scope), random.measure)
    term = _resolve_term(columns, random.term, scope)
    if random.level is not None:
        return _derive_mode(fit, group, term, format_label(scope.resolve_cell(random.level)), random.measure)
    return _derive_spread(fit, (group, term, term), random.measure)


def _resolve_group(fit: MixedExpressions, random: RandomSpec, scope: Scope) -> tuple[str, list[str]]:
    """The grouping factor, and the coefficients that vary with it."""
    groups = list(dict.fromkeys(group for group, _, _ in fit.components if group != RESIDUAL or random.level is None))
    factors = [group for group in groups if group != RESIDUAL]
    if random.group is None and len(factors) > 1:
        raise SpecError((), f'Name the grouping factor with "group": {", ".join(groups)}.')
    group = factors[0] if random.group is None else str(scope.resolve_cell(random.group))
    if group not in groups:
        raise create_unknown_name_error("grouping factor", group, groups)
    return group, [first for name, first, second in fit.components if name == group and first == second]


def _resolve_term(columns: list[str], cell: str | None, scope: Scope) -> str:
    term = str(scope.resolve_cell(cell)) if cell else INTERCEPT if len(columns) > 1 else columns[0]
    if term not in columns:
        raise create_unknown_name_error("random term", term, columns)
    return term


def _resolve_pair(fit: MixedExpressions, group: str, columns: list[str], random: RandomSpec, scope: Scope) -> Component:
    terms = {_resolve_term(columns, cell, scope) for cell in (random.term, random.other_term) if cell}
    pairs = [pair for pair in fit.components if pair[0] == group and pair[1] != pair[2] and terms <= set(pair[1:])]
    if not pairs:
        raise SpecError((), f'The model estimates no such {random.measure} for "{group}".')
    if len(pairs) > 1:
        raise SpecError((), f'"{group}" has several pairs of terms. Name one with "term" and "other_term".')
    return pairs[0]


def _derive_spread(fit: MixedExpressions, component: Component, measure: str) -> Derivation:
    variance = fit.get_component(component)
    transform: Callable[[Expression], Expression] = (
        (lambda value: ("sqrt", value)) if measure == "sd" else (lambda value: value)
    )

    def generate_mistakes() -> Iterator[MistakeRule]:
        # A variance near 1 is near its square root, which is no reason to reject a variant.
        if measure == "sd":
            yield MistakeRule("component-variance", variance, minor=True)
        else:
            yield MistakeRule("standard-deviation", ("sqrt", variance), minor=True)
        for other in fit.components:
            if other[1] == other[2]:
                name = f"{other[0]} {other[1]}".strip()
                yield MistakeRule("wrong-component", transform(fit.get_component(other)), {"name": name}, minor=True)
        if fit.model.is_gaussian and component[0] != RESIDUAL:
            yield MistakeRule("relative-variance", transform(("/", variance, fit.residual_variance)), minor=True)

    scale = fit.get_tolerance_scale(evaluate(transform(variance)))
    return Derivation(transform(variance), generate_mistakes(), minimum=0, link="log", tolerance_scale=scale)


def _derive_association(fit: MixedExpressions, component: Component, measure: str) -> Derivation:
    group, *terms = component
    covariance = fit.get_component(component)
    product = ("*", *(fit.get_component((group, term, term)) for term in terms))
    correlation = ("/", covariance, ("sqrt", product))
    if measure == "correlation":
        return Derivation(correlation, [MistakeRule("covariance-or-correlation", covariance, minor=True)], minimum=-1)
    rules = [MistakeRule("covariance-or-correlation", correlation, minor=True)]
    return Derivation(covariance, rules, tolerance_scale=fit.get_tolerance_scale(evaluate(("sqrt", product))))


def _derive_mode(fit: MixedExpressions, group: str, term: str, level: str, measure: str) -> Derivation:
    effect = fit.get_mode(group, level, term)
    total = ("+", fit.get_coefficient(term), effect) if term in fit.estimates else effect
    if measure == "effect":
        rules = [MistakeRule("fixed-effect-included", total, minor=True), MistakeRule("wrong-sign", ("negate", effect))]
    else:
        rules = [
            MistakeRule("random-effect-omitted", ("-", total, effect), minor=True),
            MistakeRule("fixed-effect-omitted", effect, minor=True),
        ]
    scale = fit.get_tolerance_scale(fit.components[group, term, term] ** 0.5)
    return Derivation(effect if measure == "effect" else total, rules, tolerance_scale=scale)


def _derive_icc(fit: MixedExpressions, group: str | None) -> Derivation:
    """For a nested factor, its own share of the variance is accepted too, because textbooks define it both ways."""
    shared_groups = list_shared_groups(fit.model, group)
    variances = {name: fit.get_component((name, INTERCEPT, INTERCEPT)) for name in list_shared_groups(fit.model, None)}
    residual = fit.residual_variance

    def build_ratio(
        names: list[str], residual: Expression, transform: Callable[[Expression], Expression] = lambda value: value
    ) -> Expression:
        total = build_sum(map(transform, [*variances.values(), residual]))
        return ("/", build_sum(transform(variances[name]) for name in names), total)

    value = build_ratio(shared_groups, residual)
    rules = [
        MistakeRule(
            "icc-from-deviations", build_ratio(shared_groups, residual, lambda value: ("sqrt", value)), minor=True
        ),
        MistakeRule("icc-within-groups", ("-", 1.0, value), minor=True),
        MistakeRule(
            "icc-denominator", ("/", build_sum(variances[name] for name in shared_groups), residual), minor=True
        ),
    ]
    rules += [
        MistakeRule("wrong-component", build_ratio([name], residual), {"name": name}, minor=True)
        for name in variances
        if name != group
    ]
    if fit.is_binomial:
        rules += [
            MistakeRule("latent-variance", build_ratio(shared_groups, variance), minor=True, form=link)
            for link, variance in LATENT_VARIANCES.items()
        ]
    # Textbooks round the latent variance of the logit link to 3.29.
    solutions = [build_ratio(shared_groups, round(residual, 2))] if fit.is_binomial else []
    own_share = (Derivation(build_ratio([group], residual)),) if group and len(shared_groups) > 1 else ()
    return Derivation(value, rules, solutions, minimum=0, maximum=1, link="logit", alternatives=own_share)


def _derive_sigma(spec: QuantitySpec, scope: Scope) -> Derivation:
    fit = get_expressions(spec, scope)
    if not fit.model.is_gaussian:
        raise SpecError((), f"A {fit.model.family} model has no residual standard deviation.")
    return _derive_spread(fit, (RESIDUAL, "", ""), "sd")


MIXED_DERIVERS: dict[str, Deriver] = {
    **COMMON_DERIVERS,
    "prediction": add_fit_mistakes(create_estimate_deriver(_estimate_prediction)),
    "p_value": _derive_p_value,
    "random": add_fit_mistakes(_derive_random),
    "measure icc": add_fit_mistakes(lambda spec, scope: _derive_icc(get_expressions(spec, scope), None)),
    "measure sigma": add_fit_mistakes(_derive_sigma),
}
