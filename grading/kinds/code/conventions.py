"""What statsmodels reports where it differs from R, whose results are the keys.

It leaves the dispersion out of the AIC, tests with z where R uses t, counts iterations in its own way, and estimates a
negative binomial's alpha along with the coefficients. Those are accepted. Its `scale="X2"` on a two-column binomial
response is a mistake. To learn its values, the model is fitted as a learner would.
"""

import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from glmkit import Model
from grading.draws.context import BuildContext
from grading.kinds.code.keys import Vector
from grading.quantities.spec import QuantitySpec
from grading.sources.software import compute_software_estimates, list_r_row_diagnostics, list_statsmodels_influence
from grading.sources.statsmodels_fits import fit_joint_negative_binomial, fit_with_statsmodels

type Fitter = Callable[[Model], list[Any]]

_MEASURES = {
    "aic": lambda fit: fit.aic,
    "loglik": lambda fit: fit.llf,
    "null_deviance": lambda fit: fit.null_deviance,
    "dispersion": lambda fit: fit.scale,
    "pearson_dispersion": lambda fit: fit.scale,
    "iterations": lambda fit: fit.fit_history["iteration"],
}
_COEFFICIENT_ATTRIBUTES = {"standard_error": "bse", "statistic": "tvalues", "p_value": "pvalues"}


def fit_accepted(model: Model) -> list[Any]:
    return _refit_with_scale(model, model.dispersion) if _has_quasi_trials(model) else fit_with_statsmodels(model)


def fit_ignoring_trials(model: Model) -> list[Any]:
    """With `scale="X2"`, statsmodels leaves the numbers of trials out of Pearson's statistic."""
    return _refit_with_scale(model, "X2") if _has_quasi_trials(model) else []


def get_conventional_values(specs: list[QuantitySpec], context: BuildContext) -> tuple[Vector, ...]:
    """For a number, or for the two limits of an interval."""
    return _combine_limits([_get_accepted_values(spec, context) for spec in specs])


def get_values_ignoring_trials(specs: list[QuantitySpec], context: BuildContext) -> tuple[Vector, ...]:
    is_affected = all(spec.measure in (None, "dispersion", "pearson_dispersion") for spec in specs)
    return _combine_limits([_get_values(spec, context, fit_ignoring_trials) for spec in specs]) if is_affected else ()


def get_conventional_vectors(model: Model, subject: str) -> list[np.ndarray]:
    vectors = []
    if subject == "standard_errors":
        vectors = [fit.bse for fit in fit_accepted(model)]
        vectors += [np.sqrt(np.diag(covariance)) for _, covariance in compute_software_estimates(model)]
    elif subject in ("coefficients", "ratios") and model.theta:
        estimates = fit_joint_negative_binomial(model).params
        vectors = [estimates if subject == "coefficients" else np.exp(estimates)]
    elif subject == "pearson_residuals" and model.is_linear and model.dispersion > 0:
        vectors = [_scale_residuals(model)]
    elif subject in ("leverage", "cooks_distance") and not model.is_linear:
        vectors = list_statsmodels_influence(fit_accepted(model), subject)
        vectors += list_r_row_diagnostics(model, subject)
        if subject == "cooks_distance":
            vectors = [vector[model.leverage < 1] for vector in vectors]
    if subject == "leverage" and (dropped_count := len(model.data) - len(model.leverage)):
        vectors.append(np.pad(model.leverage, (0, dropped_count)))  # R's, under na.exclude
    if subject in ("coefficients", "ratios", "standard_errors"):
        vectors += [vector[:-1] for vector in vectors if len(vector) > model.rank]
    return [vector for vector in vectors if np.isfinite(vector).all()]


def _has_quasi_trials(model: Model) -> bool:
    return model.family == "quasibinomial" and bool((model.prior_weights > 1).any())


def _refit_with_scale(model: Model, scale: float | str) -> list[Any]:
    """With a two-column response, however the author wrote the model."""
    counts = np.column_stack([model.response, 1 - model.response]) * model.prior_weights[:, None]
    with warnings.catch_warnings(action="ignore"):
        return [
            type(fit.model)(counts, fit.model.exog, fit.model.family, offset=model.offset).fit(scale=scale)
            if model.prior_weights.all()
            else fit.model.fit(scale=scale)
            for fit in fit_with_statsmodels(model)
        ]


def _scale_residuals(model: Model) -> np.ndarray:
    """The `resid_pearson` of OLS and WLS, which is divided by the residual standard deviation."""
    return model.residuals("pearson") / math.sqrt(model.dispersion)


def _combine_limits(values_by_limit: list[list[float]]) -> tuple[Vector, ...]:
    methods = zip(*values_by_limit, strict=False)
    return tuple(tuple(sorted(map(float, values))) for values in methods if all(map(math.isfinite, values)))


def _get_accepted_values(spec: QuantitySpec, context: BuildContext) -> list[float]:
    if not context.is_glm(spec.model) or spec.method not in ("either", "wald") or spec.measure == "pearson_dispersion":
        return []
    model = context.get_model(spec.model)
    if model.is_linear and spec.row and spec.row.measure == "pearson_residual" and model.dispersion > 0:
        return [context.build_number_key(spec).values[0] / math.sqrt(model.dispersion)]
    # A linear model requires t, where statsmodels' GLM uses z. Other fits with z have the key's own limits.
    if (model.is_linear and (spec.end or spec.p_value)) or (spec.end and model.test == "z" and not model.theta):
        return []
    return _get_values(spec, context, fit_accepted)


def _get_values(spec: QuantitySpec, context: BuildContext, fit_model: Fitter) -> list[float]:
    subject = spec.subject
    if not context.is_glm(spec.model):
        return []
    model = context.get_model(spec.model)
    if spec.measure in _MEASURES:
        fits = fit_model(model)
        values = [_MEASURES[spec.measure](fit) for fit in (fits if spec.measure in ("aic", "loglik") else fits[:1])]
    elif spec.comparison and spec.comparison.measure == "aic_difference":
        smaller = fit_model(context.get_model(spec.comparison.against))
        values = [other.aic - fit.aic for other in smaller for fit in fit_model(model)]
    elif subject in _COEFFICIENT_ATTRIBUTES:
        index = _get_coefficient_index(model, context.resolve_cell(getattr(spec, subject)))
        values = [getattr(fit, _COEFFICIENT_ATTRIBUTES[subject])[index] for fit in fit_model(model)]
    elif spec.end and subject in ("coefficient", "ratio", "percent_change"):
        values = _get_wald_limits(spec, context, fit_model(model))
    else:
        values = []
    return [abs(value) if spec.absolute else value for value in values]


def _get_wald_limits(spec: QuantitySpec, context: BuildContext, fits: list[Any]) -> list[float]:
    index = _get_coefficient_index(context.get_model(spec.model), context.resolve_cell(getattr(spec, spec.subject)))
    alpha, step = 1 - float(context.resolve_cell(spec.level)), float(context.resolve_cell(spec.step))
    limits = np.array([np.sort(step * fit.conf_int(alpha)[index])[int(spec.end == "upper")] for fit in fits])
    with np.errstate(over="ignore"):
        on_scale = {"coefficient": limits, "ratio": np.exp(limits), "percent_change": 100 * np.expm1(limits)}
    return on_scale[spec.subject].tolist()


def _get_coefficient_index(model: Model, coefficient: object) -> int:
    return list(model.params.dropna().index).index(coefficient)
