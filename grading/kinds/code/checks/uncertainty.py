"""The standard errors of expected values, and how far converged fits may differ. Both set the tolerance."""

import math

import numpy as np

from glmkit import Model
from grading.draws.context import BuildContext
from grading.kinds.code.keys import LEAST_SQUARES_ERROR
from grading.numbers.expressions import Expression, evaluate_finite, find_names
from grading.quantities.derivers import derive_quantity
from grading.quantities.keys import NumericKey
from grading.quantities.spec import ESTIMATES, QuantitySpec
from grading.sources.extended_models.base import ExtendedExpressions
from grading.sources.fit_expressions import ModelExpressions

# In standard errors.
IRLS_ERROR = 5e-4
NEGATIVE_BINOMIAL_ERROR = 5e-3
# A vector's key, unlike a number's, does not include the values at which R's glm() stops.
VECTOR_ERROR = 5e-3
DIFFERENTIATION_STEP = 1e-3
# R's confint() interpolates a profile. Its error is below this fraction of the distance from the Wald limit.
PROFILE_ERROR_FRACTION = 0.05


def estimate_precision(
    specs: list[QuantitySpec], numeric: NumericKey, context: BuildContext
) -> tuple[tuple[float, ...], float]:
    """Return `uncertainties` and `convergence_error` for a number, or for the two limits of an interval."""
    fits: list[ModelExpressions] = [context.get_fit(spec.model) for spec in specs if spec.model]
    fits = fits or list(context.models_used.values())
    convergence_error = max(map(_get_convergence_error, fits), default=LEAST_SQUARES_ERROR)
    # A profile limit is no function of the coefficients, so the Wald limit gives its standard error.
    specs = [spec.model_copy(update={"method": "wald"}) if spec.end else spec for spec in specs]
    expressions = [derive_quantity(spec, context).expression for spec in specs]
    ordered = sorted(zip(specs, expressions, strict=True), key=lambda pair: evaluate_finite(pair[1]) or 0)
    uncertainties = []
    for (spec, expression), band in zip(ordered, numeric.bands, strict=True):
        uncertainties.append(uncertainty := _estimate_uncertainty(spec, expression, context))
        if spec.end and uncertainty and not all(fit.model.is_linear for fit in fits):
            distance = max(abs(limit - (evaluate_finite(expression) or 0)) for limit in band)
            convergence_error = max(convergence_error, PROFILE_ERROR_FRACTION * min(1, distance / uncertainty))
    return tuple(uncertainties), convergence_error


def _get_convergence_error(fit: ModelExpressions) -> float:
    if isinstance(fit, ExtendedExpressions):
        return fit.convergence_error
    model = fit.model
    return NEGATIVE_BINOMIAL_ERROR if model.theta else LEAST_SQUARES_ERROR if model.is_linear else IRLS_ERROR


def get_vector_convergence_error(model: Model) -> float:
    error = LEAST_SQUARES_ERROR if model.is_linear else VECTOR_ERROR
    if _is_exact_fit(model) or (stopped := model.where_r_stops()) is None:
        return error
    # R's stopping rule depends on the units of the response, and can end far from the maximum.
    estimable = model.params.notna().to_numpy()
    distances = np.abs(stopped[0] - model.params.to_numpy()[estimable]) / model.bse.to_numpy()[estimable]
    return max(error, 2 * float(distances.sum()))


def get_vector_uncertainties(model: Model, subject: str) -> np.ndarray | None:
    """None for a vector that is centred on zero or is a scale, for which a relative tolerance is appropriate."""
    if _is_exact_fit(model):
        return None
    with np.errstate(over="ignore"):
        match subject:
            case "coefficients":
                return model.bse.to_numpy()
            case "ratios":
                return np.exp(model.params.to_numpy()) * model.bse.to_numpy()
            case "fitted" | "linear_predictor":
                return model.predict_se(scale="response" if subject == "fitted" else "link")
    return None


def _estimate_uncertainty(spec: QuantitySpec, expression: Expression, context: BuildContext) -> float:
    """Zero if the quantity has none."""
    if spec.subject in (*ESTIMATES, "crossing", "probability", "arithmetic") or (
        spec.row and spec.row.measure == "fitted"
    ):
        return _apply_delta_method(expression, context)
    if spec.model is None or _is_exact_fit(model := context.get_fit(spec.model).model):
        return 0.0
    if spec.measure in ("aic", "loglik"):
        return 1.0  # The effect of one parameter.
    if spec.measure in ("deviance", "bic") and not context.is_glm(spec.model):
        return 1.0
    if spec.measure in ("deviance", "null_deviance") and not model.theta:
        return model.dispersion
    if spec.row and spec.row.measure == "observed":
        return float(model.response.std()) / math.sqrt(model.nobs)
    if spec.column and spec.column.summary not in ("variance", "count"):
        cells = model.data[spec.column.name].dropna().to_numpy(dtype=float)
        return float(cells.std()) / math.sqrt(len(cells))
    return 0.0


def _apply_delta_method(expression: Expression, context: BuildContext) -> float:
    value, used_names, changes = evaluate_finite(expression) or 0.0, set(find_names(expression)), []
    for terms in context.models_used.values():
        model, names = terms.model, [terms.get_coefficient(name)[1] for name in terms.estimates]
        if used_names.isdisjoint(names):
            continue
        if _is_exact_fit(model):
            return 0.0
        steps = DIFFERENTIATION_STEP * terms.covariance_root.T
        for coefficients in (list(terms.estimates.values()) + steps).tolist():
            if (perturbed := evaluate_finite(expression, dict(zip(names, coefficients, strict=True)))) is None:
                return 0.0
            changes.append(perturbed - value)
    return math.hypot(*changes) / DIFFERENTIATION_STEP


def _is_exact_fit(model: Model) -> bool:
    """Its standard errors are undefined, or are floating-point error."""
    return model.test == "t" and not (model.df_resid and model.deviance > 1e-20 * model.null_deviance)
