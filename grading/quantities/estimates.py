"""Coefficients, ratios, percent changes, contrasts and predictions: a linear combination, then a transformation.

Each takes an `evaluator`, which returns a combination's estimate or one of its confidence limits. So one mistake rule
covers both the number and its interval.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from grading.core.schema import SpecError
from grading.numbers.builders import build_product, build_sum
from grading.numbers.expressions import Expression
from grading.quantities.back_transforms import find_inverse, generate_back_transform_mistakes, require_inverse
from grading.quantities.derivation import MistakeRule, Scope
from grading.quantities.reference_levels import generate_reference_mistakes
from grading.quantities.spec import QuantitySpec
from grading.sources.fit_expressions import INTERCEPT, FitExpressions, LinearCombination

LinearEvaluator = Callable[[LinearCombination], Expression]
OF_A_SUM = {"of": "sum"}
IN_PERCENT = {"of": "percent"}


@dataclass(frozen=True, slots=True)
class Estimate:
    linear: LinearCombination
    transform: Callable[[Expression], Expression]
    generate_mistakes: Callable[[LinearEvaluator], Iterator[MistakeRule]]
    minimum: float | None = None
    maximum: float | None = None
    link: str = "identity"
    unit: str = ""


def resolve_coefficient(spec: QuantitySpec, name: str, scope: Scope) -> str:
    fit, name = scope.get_fit(spec.model), str(scope.resolve_cell(name))
    fit.require_coefficient(name)
    scope.preserve_conclusion(fit.name, name)
    return name


def resolve_number(scope: Scope, cell: float | str) -> float:
    try:
        return float(scope.resolve_cell(cell))
    except ValueError as error:
        raise SpecError((), f"{cell} must be a number.") from error


def _build_percent_change(ratio: Expression) -> Expression:
    return build_product(100, ("-", ratio, 1.0))


def generate_ratio_mistakes(log_ratio: Expression, *, of_one_coefficient: bool = False) -> Iterator[MistakeRule]:
    ratio = ("exp", log_ratio)
    yield MistakeRule("not-exponentiated", log_ratio, {} if of_one_coefficient else OF_A_SUM)
    yield MistakeRule("inverted", ("exp", ("negate", log_ratio)))
    for form, change in (("percent", _build_percent_change(ratio)), ("fraction", ("-", ratio, 1.0))):
        yield MistakeRule("percent-change", change, form=form)
        yield MistakeRule("percent-change", ("abs", change), form=f"size as {form}")
    yield MistakeRule("wrong-base", ("^", 10.0, log_ratio), minor=True)


def generate_probability_mistakes(log_odds: Expression) -> Iterator[MistakeRule]:
    yield MistakeRule("log-odds", log_odds)
    yield MistakeRule("odds", ("exp", log_odds))
    yield MistakeRule("complement", ("plogis", ("negate", log_odds)))


def estimate_coefficient(spec: QuantitySpec, scope: Scope) -> Estimate:
    fit, name = scope.get_fit(spec.model), resolve_coefficient(spec, spec.coefficient or "", scope)

    def generate_mistakes(evaluator: LinearEvaluator) -> Iterator[MistakeRule]:
        yield from _generate_coefficient_mistakes(fit, name, evaluator, lambda b: b)
        yield MistakeRule("wrong-sign", ("negate", evaluator(LinearCombination.from_coefficient(name))))
        if fit.model.link in ("log", "logit"):
            yield MistakeRule("exponentiated", ("exp", evaluator(LinearCombination.from_coefficient(name))))
        yield from generate_reference_mistakes(fit, name, evaluator)

    return Estimate(LinearCombination.from_coefficient(name), lambda b: b, generate_mistakes)


def estimate_ratio(spec: QuantitySpec, scope: Scope) -> Estimate:
    fit, name = scope.get_fit(spec.model), resolve_coefficient(spec, spec.ratio or "", scope)
    step = resolve_number(scope, spec.step)

    def transform(b: Expression) -> Expression:
        return ("exp", build_product(step, b))

    def generate_mistakes(evaluator: LinearEvaluator) -> Iterator[MistakeRule]:
        b = evaluator(LinearCombination.from_coefficient(name))
        yield from generate_ratio_mistakes(build_product(step, b), of_one_coefficient=step == 1)
        yield from _generate_coefficient_mistakes(fit, name, evaluator, transform)
        yield MistakeRule("not-exponentiated", b, form="one unit")
        yield MistakeRule("step-ignored", ("exp", b))
        yield MistakeRule("step-multiplied", build_product(step, ("exp", b)))
        if name != INTERCEPT and INTERCEPT in fit.estimates:
            yield MistakeRule(
                "intercept-included", ("exp", ("+", fit.get_coefficient(INTERCEPT), build_product(step, b))), minor=True
            )
        yield from generate_reference_mistakes(fit, name, lambda linear: transform(evaluator(linear)))

    return Estimate(LinearCombination.from_coefficient(name), transform, generate_mistakes, minimum=0, link="log")


def estimate_percent_change(spec: QuantitySpec, scope: Scope) -> Estimate:
    fit, name = scope.get_fit(spec.model), resolve_coefficient(spec, spec.percent_change or "", scope)
    step = resolve_number(scope, spec.step)

    def transform(b: Expression) -> Expression:
        return _build_percent_change(("exp", build_product(step, b)))

    def generate_mistakes(evaluator: LinearEvaluator) -> Iterator[MistakeRule]:
        b = evaluator(LinearCombination.from_coefficient(name))
        factor = ("exp", build_product(step, b))
        yield MistakeRule("ratio-not-percent", factor)
        yield MistakeRule("ratio-not-percent", build_product(100, factor), form="percent")
        yield MistakeRule("fraction-not-percent", ("-", factor, 1.0))
        yield MistakeRule("wrong-sign", ("negate", transform(b)))
        yield MistakeRule("not-exponentiated", build_product(step, b))
        # These agree with the key when the effect is small.
        yield MistakeRule("not-exponentiated", build_product(100 * step, b), IN_PERCENT, minor=True)
        yield MistakeRule("inverted", transform(("negate", b)), minor=True)
        yield MistakeRule("step-multiplied", build_product(step, _build_percent_change(("exp", b))), minor=True)
        yield MistakeRule("step-ignored", _build_percent_change(("exp", b)))
        yield from _generate_coefficient_mistakes(fit, name, evaluator, transform)
        yield from generate_reference_mistakes(fit, name, lambda linear: transform(evaluator(linear)))

    return Estimate(
        LinearCombination.from_coefficient(name), transform, generate_mistakes, minimum=-100, unit="percent"
    )


def estimate_contrast(spec: QuantitySpec, scope: Scope) -> Estimate:
    multipliers = (spec.contrast or {}).items()
    linear = LinearCombination(
        tuple((resolve_coefficient(spec, name, scope), resolve_number(scope, x)) for name, x in multipliers)
    )

    def transform(eta: Expression) -> Expression:
        return ("exp", eta) if spec.exponentiate else eta

    def generate_mistakes(evaluator: LinearEvaluator) -> Iterator[MistakeRule]:
        if spec.exponentiate:
            yield from generate_ratio_mistakes(evaluator(linear))
            yield MistakeRule(
                "ratios-added",
                build_sum(
                    build_product(x, ("exp", evaluator(LinearCombination.from_coefficient(name))))
                    for name, x in linear.multipliers
                ),
            )
        else:
            yield MistakeRule("wrong-sign", ("negate", evaluator(linear)))
            yield MistakeRule("exponentiated", ("exp", evaluator(linear)))
        if len(linear.multipliers) > 1:
            for name, _ in linear.multipliers:
                yield MistakeRule("term-left-out", transform(evaluator(linear.drop_terms(name))), {"name": name})
            unsigned = LinearCombination(tuple((name, abs(x)) for name, x in linear.multipliers))
            yield MistakeRule("added-not-subtracted", transform(evaluator(unsigned)))

    if spec.exponentiate:
        return Estimate(linear, transform, generate_mistakes, minimum=0, link="log")
    return Estimate(linear, transform, generate_mistakes)


def estimate_prediction(spec: QuantitySpec, scope: Scope) -> Estimate:
    fit = scope.get_fit(spec.model)
    linear = fit.get_linear_predictor(
        {column: scope.resolve_cell(cell) for column, cell in (spec.prediction or {}).items()}
    )
    if spec.scale == "odds" and not fit.is_binomial:
        raise SpecError(("scale",), "Only a binomial model has odds.")

    def transform(eta: Expression) -> Expression:
        if spec.scale == "original":
            return require_inverse(fit)(eta)
        if spec.scale != "odds":
            return eta if spec.scale == "link" else fit.build_mean(eta)
        return (
            ("exp", eta) if fit.model.link == "logit" else ("/", fit.build_mean(eta), ("-", 1.0, fit.build_mean(eta)))
        )

    def generate_mistakes(evaluator: LinearEvaluator) -> Iterator[MistakeRule]:
        if spec.scale == "original":
            yield from generate_back_transform_mistakes(fit, evaluator(linear))
        else:
            yield from _generate_scale_mistakes(fit, spec.scale, evaluator(linear), transform)
        if len(linear.multipliers) == 1:
            yield from _generate_coefficient_mistakes(fit, linear.multipliers[0][0], evaluator, transform)
        else:
            for name, _ in linear.multipliers:
                yield MistakeRule(
                    "term-left-out", transform(evaluator(linear.drop_terms(name))), {"name": name}, minor=True
                )
        if linear.offset:
            yield MistakeRule("offset-ignored", transform(evaluator(LinearCombination(linear.multipliers))))

    if spec.scale in ("link", "original"):
        return Estimate(linear, transform, generate_mistakes)
    if spec.scale == "odds":
        return Estimate(linear, transform, generate_mistakes, minimum=0, link="log")
    minimum = None if fit.model.family == "gaussian" else 0
    return Estimate(linear, transform, generate_mistakes, minimum, 1 if fit.is_binomial else None, fit.model.link)


def _generate_scale_mistakes(
    fit: FitExpressions, scale: str, eta: Expression, transform: Callable[[Expression], Expression]
) -> Iterator[MistakeRule]:
    link = fit.model.link
    if fit.model.is_linear and (response := fit.model.design.formula.response):
        # exp() is the default, since a column may hold logarithms already.
        invert = find_inverse(response)
        yield MistakeRule("back-transformed", invert(eta) if invert else ("exp", eta), {"response": response.text})
    if scale == "link":
        yield MistakeRule("probability" if fit.is_binomial else "response-scale", fit.build_mean(eta))
        yield MistakeRule("wrong-sign", ("negate", eta))
        if link == "logit":
            yield MistakeRule("exponentiated", ("exp", eta))
    elif scale == "odds":
        yield MistakeRule("log-odds" if link == "logit" else "link-scale", eta)
        yield MistakeRule("probability", fit.build_mean(eta))
        yield MistakeRule("inverted", ("/", 1.0, transform(eta)))
    elif link == "logit":
        yield from generate_probability_mistakes(eta)
    else:
        yield MistakeRule("not-exponentiated", eta, OF_A_SUM) if link == "log" else MistakeRule("link-scale", eta)
        if fit.is_binomial:
            yield MistakeRule("complement", ("-", 1.0, fit.build_mean(eta)))
            yield MistakeRule("wrong-inverse-link", ("plogis", eta), {"link": link})
        elif link == "log":
            yield MistakeRule("wrong-sign", ("exp", ("negate", eta)), minor=True)
        elif not fit.model.is_linear:
            yield MistakeRule("wrong-inverse-link", ("exp", eta), {"link": link})


def _generate_coefficient_mistakes(
    fit: FitExpressions, name: str, evaluator: LinearEvaluator, transform: Callable[[Expression], Expression]
) -> Iterator[MistakeRule]:
    for other in fit.get_other_coefficients(name):
        yield MistakeRule(
            "wrong-coefficient", transform(evaluator(LinearCombination.from_coefficient(other))), {"name": other}
        )


ESTIMATORS = {
    "coefficient": estimate_coefficient,
    "ratio": estimate_ratio,
    "percent_change": estimate_percent_change,
    "contrast": estimate_contrast,
    "prediction": estimate_prediction,
}
