"""Category probabilities, and the cumulative odds ratios of an ordinal model."""

from collections.abc import Iterator

from grading.core.schema import SpecError
from grading.numbers.builders import build_sum
from grading.numbers.expressions import Expression
from grading.quantities.derivation import Derivation, Deriver, MistakeRule, Scope
from grading.quantities.estimates import Estimate, estimate_ratio, resolve_number
from grading.quantities.extended_models.common import (
    COMMON_DERIVERS,
    add_fit_mistakes,
    create_estimate_deriver,
    create_probability,
    derive_deviance,
    get_expressions,
    resolve_cells,
)
from grading.quantities.spec import QuantitySpec
from grading.sources.extended_models.categorical import MultinomialExpressions, OrdinalExpressions


def _estimate_odds_ratio(spec: QuantitySpec, scope: Scope) -> Estimate:
    """`ratio` is for the odds of a higher category, and `cumulative_ratio` for the odds of Y <= k."""
    fit: OrdinalExpressions = get_expressions(spec, scope)
    name = str(scope.resolve_cell(spec.ratio or spec.cumulative_ratio or ""))
    if fit.model.link != "logit":
        raise SpecError((), f"A model with the {fit.model.link} link has no odds ratio. Use the logit link.")
    if name in fit.model.thresholds.index:
        raise SpecError((), f'"{name}" is a threshold, so it has no odds ratio. Name a coefficient.')
    step = resolve_number(scope, spec.step)
    return estimate_ratio(
        spec.model_copy(update={"ratio": name, "step": -step if spec.cumulative_ratio else step}), scope
    )


def _generate_category_mistakes(categories: tuple[str, ...], probabilities: list[Expression]) -> Iterator[MistakeRule]:
    for category, probability in zip(categories, probabilities, strict=True):
        yield MistakeRule("wrong-category", probability, {"name": category}, minor=True)


def _derive_ordinal_probability(spec: QuantitySpec, scope: Scope) -> Derivation:
    assert spec.probability
    fit: OrdinalExpressions = get_expressions(spec, scope)
    relation, cells = spec.probability.relation, resolve_cells(spec.probability.at, scope)
    index = fit.get_category_index(scope.resolve_cell(getattr(spec.probability, relation)))
    probabilities, predictors = fit.build_probabilities(cells), fit.build_cumulative_predictors(cells)
    if (relation, index) in (("at_least", 0), ("at_most", len(predictors))):
        raise SpecError((relation,), "This includes every category, so its probability is 1. Name another category.")
    below, at_most = [0.0, *fit.build_cumulative_probabilities(cells), 1.0][index : index + 2]
    value = {"equal_to": probabilities[index], "at_most": at_most, "at_least": ("-", 1.0, below)}[relation]

    def generate_mistakes() -> Iterator[MistakeRule]:
        if relation == "equal_to" and index < len(predictors):
            yield MistakeRule("cumulative-probability", at_most, minor=True)
        elif relation != "equal_to" and 0 < index < len(predictors):
            yield MistakeRule("boundary-excluded", below if relation == "at_most" else ("-", 1.0, at_most), minor=True)
        yield from _generate_category_mistakes(fit.model.categories, probabilities)
        if relation == "at_most":
            yield MistakeRule("link-scale", predictors[index], minor=True)
            if fit.model.link == "logit":
                yield MistakeRule("odds", ("exp", predictors[index]), minor=True)
            else:
                parameters = {"link": fit.model.link}
                yield MistakeRule("wrong-inverse-link", ("plogis", predictors[index]), parameters, minor=True)

    return create_probability(value, generate_mistakes())


def _derive_multinomial_probability(spec: QuantitySpec, scope: Scope) -> Derivation:
    assert spec.probability
    fit: MultinomialExpressions = get_expressions(spec, scope)
    if spec.probability.equal_to is None:
        raise SpecError(
            (spec.probability.relation,), 'The categories of a multinomial model have no order. Use "equal_to".'
        )
    cells = resolve_cells(spec.probability.at, scope)
    index = fit.get_category_index(scope.resolve_cell(spec.probability.equal_to))
    probabilities, odds = fit.build_probabilities(cells), fit.build_odds(cells)

    def generate_mistakes() -> Iterator[MistakeRule]:
        yield from _generate_category_mistakes(fit.model.categories, probabilities)
        if len(odds) > 2:
            without_baseline = ("/", odds[index], build_sum(odds[1:]))
            yield MistakeRule("incomplete-denominator", without_baseline, minor=True, form="baseline")
        if index:
            yield MistakeRule("incomplete-denominator", ("/", odds[index], ("+", 1.0, odds[index])), minor=True)
            yield MistakeRule("odds-against-baseline", odds[index], minor=True)
            yield MistakeRule("link-scale", ("log", odds[index]), minor=True)

    return create_probability(probabilities[index], generate_mistakes())


_CATEGORICAL_DERIVERS = COMMON_DERIVERS | {"measure deviance": add_fit_mistakes(derive_deviance)}
ORDINAL_DERIVERS: dict[str, Deriver] = {
    **_CATEGORICAL_DERIVERS,
    **dict.fromkeys(["ratio", "cumulative_ratio"], add_fit_mistakes(create_estimate_deriver(_estimate_odds_ratio))),
    "probability": add_fit_mistakes(_derive_ordinal_probability),
}
MULTINOMIAL_DERIVERS: dict[str, Deriver] = {
    **_CATEGORICAL_DERIVERS,
    "probability": add_fit_mistakes(_derive_multinomial_probability),
}
