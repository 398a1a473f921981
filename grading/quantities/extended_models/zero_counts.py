"""Means and probabilities of zero-inflated and hurdle models, from both parts or from one."""

from collections.abc import Iterator

from grading.core.schema import SpecError
from grading.numbers.builders import build_sum
from grading.numbers.expressions import Expression
from grading.quantities.derivation import Derivation, Deriver, MistakeRule, Scope
from grading.quantities.estimates import OF_A_SUM, Estimate, LinearEvaluator, resolve_number
from grading.quantities.extended_models.common import (
    COMMON_DERIVERS,
    add_fit_mistakes,
    create_estimate_deriver,
    create_probability,
    get_expressions,
    resolve_cells,
)
from grading.quantities.spec import QuantitySpec
from grading.sources.extended_models.zero_counts import COUNT_PREFIX, ZERO_PREFIX, TwoPartExpressions
from grading.sources.fit_expressions import LinearCombination

MAX_COUNT = 30


def _build_predictors(fit: TwoPartExpressions, cells: dict[str, object]) -> tuple[Expression, Expression]:
    """The log mean of the count part, and the logit of the zero part."""
    eta, logit = (fit.build_combination(fit.get_part_predictor(part, cells)) for part in (COUNT_PREFIX, ZERO_PREFIX))
    return eta, logit


def _estimate_count_part(spec: QuantitySpec, scope: Scope) -> Estimate:
    """The mean of the untruncated count distribution."""
    fit: TwoPartExpressions = get_expressions(spec, scope)
    cells = resolve_cells(spec.count_part, scope)
    linear = fit.get_part_predictor(COUNT_PREFIX, cells)
    if spec.scale == "odds":
        raise SpecError(("scale",), "The count part has no odds. Use response or link.")

    def transform(eta: Expression) -> Expression:
        return eta if spec.scale == "link" else ("exp", eta)

    def generate_mistakes(evaluator: LinearEvaluator) -> Iterator[MistakeRule]:
        eta = evaluator(linear)
        if linear.offset:
            yield MistakeRule("offset-ignored", transform(evaluator(LinearCombination(linear.multipliers))))
        if spec.scale == "link":
            yield MistakeRule("exponentiated", ("exp", eta))
            return
        yield MistakeRule("not-exponentiated", eta, OF_A_SUM)
        if set(fit.model.predictors) <= cells.keys():
            share = fit.build_count_share(eta, _build_predictors(fit, cells)[1])
            yield MistakeRule("both-parts", ("*", share, ("exp", eta)), minor=True)

    if spec.scale == "link":
        return Estimate(linear, transform, generate_mistakes)
    return Estimate(linear, transform, generate_mistakes, minimum=0, link="log")


def _estimate_zero_part(spec: QuantitySpec, scope: Scope) -> Estimate:
    """The probability of a structural zero, or in a hurdle model of a positive count."""
    fit: TwoPartExpressions = get_expressions(spec, scope)
    cells = resolve_cells(spec.zero_part, scope)
    linear = fit.get_part_predictor(ZERO_PREFIX, cells)
    scales = {
        "link": lambda logit: logit,
        "odds": lambda logit: ("exp", logit),
        "response": lambda logit: ("plogis", logit),
    }

    def generate_mistakes(evaluator: LinearEvaluator) -> Iterator[MistakeRule]:
        logit = evaluator(linear)
        for scale, code in (("link", "log-odds"), ("odds", "odds"), ("response", "probability")):
            yield MistakeRule(code, scales[scale](logit), minor=True)
        if spec.scale == "response" and set(fit.model.predictors) <= cells.keys():
            eta = _build_predictors(fit, cells)[0]
            if fit.is_hurdle:
                yield MistakeRule("hurdle-ratio", fit.build_count_share(eta, logit), minor=True)
            else:
                yield MistakeRule("both-parts", _build_probability(fit, eta, logit, 0), minor=True)

    minimum, maximum, link = {"link": (None, None, "identity"), "odds": (0, None, "log"), "response": (0, 1, "logit")}[
        spec.scale
    ]
    return Estimate(linear, scales[spec.scale], generate_mistakes, minimum, maximum, link)


def _derive_mean(spec: QuantitySpec, scope: Scope) -> Derivation:
    if spec.end or spec.scale != "response":
        message = "The mean combines two linear predictors, so it has no interval and no other scale."
        raise SpecError((), f'{message} Use "count_part" or "zero_part".')
    fit: TwoPartExpressions = get_expressions(spec, scope)
    eta, logit = _build_predictors(fit, resolve_cells(spec.prediction, scope))
    count_mean = ("exp", eta)
    rules = [MistakeRule("count-part-only", count_mean, minor=True)]
    if fit.is_hurdle:
        truncated_mean = ("/", count_mean, ("-", 1.0, fit.build_count_probability(eta, 0)))
        rules.append(MistakeRule("truncation-ignored", ("*", ("plogis", logit), count_mean), minor=True))
        rules.append(MistakeRule("count-part-only", truncated_mean, minor=True, form="truncated"))
    return Derivation(("*", fit.build_count_share(eta, logit), count_mean), rules, minimum=0, link="log")


def _build_probability(fit: TwoPartExpressions, eta: Expression, logit: Expression, count: int) -> Expression:
    if count == 0 and fit.is_hurdle:
        return ("-", 1.0, ("plogis", logit))
    from_counts = ("*", fit.build_count_share(eta, logit), fit.build_count_probability(eta, count))
    return from_counts if count else ("+", ("plogis", logit), from_counts)


def _derive_probability(spec: QuantitySpec, scope: Scope) -> Derivation:
    assert spec.probability
    fit: TwoPartExpressions = get_expressions(spec, scope)
    relation = spec.probability.relation
    number, min_count = resolve_number(scope, getattr(spec.probability, relation)), int(relation == "at_least")
    if not (number.is_integer() and min_count <= number <= MAX_COUNT):
        raise SpecError((relation,), f"Give an integer from {min_count} to {MAX_COUNT}, not {number:g}.")
    count = int(number)
    counts = {"equal_to": range(count, count + 1), "at_most": range(count + 1), "at_least": range(count)}[relation]
    eta, logit = _build_predictors(fit, resolve_cells(spec.probability.at, scope))

    def orient(probability: Expression) -> Expression:
        return ("-", 1.0, probability) if relation == "at_least" else probability

    def build_event(event_counts: range) -> Expression:
        return orient(build_sum(_build_probability(fit, eta, logit, each) for each in event_counts))

    def generate_mistakes() -> Iterator[MistakeRule]:
        count_part = build_sum(fit.build_count_probability(eta, each) for each in counts)
        yield MistakeRule("count-part-only", orient(count_part), minor=True)
        if counts == range(1) and fit.is_hurdle:
            yield MistakeRule("hurdle-ratio", fit.build_count_share(eta, logit), minor=True)
        elif counts == range(1):
            yield MistakeRule("structural-zeros-only", orient(("plogis", logit)), minor=True)
            yield MistakeRule("zeros-added", orient(("+", ("plogis", logit), count_part)), minor=True)
        elif relation == "equal_to":
            yield MistakeRule("cumulative-probability", build_event(range(count + 1)), minor=True)
            if fit.is_hurdle:
                yield MistakeRule("truncation-ignored", ("*", ("plogis", logit), count_part), minor=True)
        if relation != "equal_to" and count:
            yield MistakeRule("boundary-excluded", build_event(range(count + min_count)), minor=True)

    return create_probability(build_event(counts), generate_mistakes())


def _derive_theta(spec: QuantitySpec, scope: Scope) -> Derivation:
    theta = get_expressions(spec, scope).theta
    rules = [
        MistakeRule("alpha-not-theta", ("/", 1.0, theta), minor=True),
        MistakeRule("not-exponentiated", ("log", theta), OF_A_SUM),
    ]
    return Derivation(theta, rules, minimum=0, link="log")


TWO_PART_DERIVERS: dict[str, Deriver] = {
    **COMMON_DERIVERS,
    "prediction": add_fit_mistakes(_derive_mean),
    "count_part": add_fit_mistakes(create_estimate_deriver(_estimate_count_part), reads_coefficients=True),
    "zero_part": add_fit_mistakes(create_estimate_deriver(_estimate_zero_part), reads_coefficients=True),
    "probability": add_fit_mistakes(_derive_probability),
    "measure theta": add_fit_mistakes(_derive_theta),
}
