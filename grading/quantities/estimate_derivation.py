"""Derives an estimate, or one of its confidence limits."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from grading.numbers.expressions import evaluate_finite
from grading.quantities import inference
from grading.quantities.derivation import Derivation, MistakeRule, Scope
from grading.quantities.estimates import Estimate
from grading.quantities.limits import derive_limit
from grading.quantities.spec import QuantitySpec
from grading.sources.fit_expressions import ModelExpressions

type Estimator = Callable[[QuantitySpec, Scope], Estimate]


def derive_estimate(estimator: Estimator, spec: QuantitySpec, scope: Scope) -> Derivation:
    estimate, fit = estimator(spec, scope), scope.get_fit(spec.model)
    tolerance_scale = fit.get_tolerance_scale(_approximate_error(estimate, fit))
    if spec.end:
        return replace(derive_limit(estimate, spec, scope), tolerance_scale=tolerance_scale)

    def generate_mistakes() -> Iterator[MistakeRule]:
        yield from estimate.generate_mistakes(fit.build_combination)
        if spec.coefficient:
            yield from inference.generate_table_mistakes(fit, estimate.linear.multipliers[0][0], fit.get_coefficient)

    value = estimate.transform(fit.build_combination(estimate.linear))
    bounds = (estimate.minimum, estimate.maximum)
    return Derivation(
        value, generate_mistakes(), (), *bounds, link=estimate.link, unit=estimate.unit, tolerance_scale=tolerance_scale
    )


def _approximate_error(estimate: Estimate, fit: ModelExpressions) -> float:
    """On the requested scale. Only the order of magnitude matters, so covariances are ignored."""
    centre = fit.build_combination(estimate.linear)
    error = sum(abs(x) * fit.errors[name] for name, x in estimate.linear.multipliers)
    value, shifted = (evaluate_finite(estimate.transform(eta)) for eta in (centre, ("+", centre, error)))
    return 0.0 if value is None or shifted is None else abs(shifted - value)
