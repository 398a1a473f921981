"""Grades mixed, ordinal, multinomial and two-part fits by their likelihood, which no coding or row order changes."""

from typing import Any

import numpy as np
from scipy.special import gammaln

from grading.core.verdicts import PartVerdict
from grading.designs import Coding
from grading.kinds.code.keys import LikelihoodKey
from grading.kinds.code.tolerances import ToleranceConfig
from grading.sandbox import FittedModel, LikelihoodFit, UnfittedModel, Value
from grading.sources.extended_models.base import ExtendedExpressions

# Estimates that are 0.06 standard errors from the maximum lose this much.
LOGLIK_TOLERANCE = 2e-3
COEFFICIENT_TOLERANCE = 0.1  # in standard errors


def build_likelihood_key(fit: ExtendedExpressions, coding: Coding) -> LikelihoodKey:
    model, designs = fit.model, getattr(fit.model, "random_designs", ())
    constant = _compute_normalizing_constant(model) if designs else 0.0
    weights = model.prior_weights if model.family == "binomial" or not designs else np.ones(model.nobs)
    response = model.response.argmax(axis=1) if model.family == "ordinal" else model.response if designs else None
    return LikelihoodKey(
        family=model.family,
        link=model.link,
        is_reml=getattr(model, "is_reml", False),
        logliks=tuple(loglik + constant for loglik in fit.list_accepted_logliks()),
        mistakes={
            mistake.code: mistake.substitution[fit.loglik] + constant
            for mistake in fit.generate_mistaken_fits()
            if fit.loglik in mistake.substitution
        },
        parameter_count=model.parameter_count,
        covariance_parameter_count=len(model.estimates.covariance_parameters) if designs else 0,
        level_counts=tuple(sorted({each.group_name: each.term.level_count for each in designs}.values())),
        observation_count=float(weights.sum()),
        response_range=None if response is None else _get_mean_range(response, weights),
        coefficients=tuple(sorted(fit.estimates.values())) if coding == "same" else (),
        coefficient_tolerance=COEFFICIENT_TOLERANCE * max(fit.errors[name] for name in fit.estimates),
    )


def _compute_normalizing_constant(model: Any) -> float:
    """Added to a mixed model's log-likelihood, it removes the effects of the coding and of grouping the trials."""
    if model.is_reml:
        triangle = np.linalg.qr(model.design.matrix[:, model.basis.estimable_columns], mode="r")
        return float(np.log(np.abs(triangle.diagonal())).sum())
    if model.family != "binomial":
        return 0.0
    trials, successes = model.prior_weights.round(), (model.prior_weights * model.response).round()
    return -float((gammaln(trials + 1) - gammaln(successes + 1) - gammaln(trials - successes + 1)).sum())


def _get_mean_range(response: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    mean, tolerance = np.average(response, weights=weights), 1e-6 * np.ptp(response) + 1e-11 * np.abs(response).max()
    return float(mean - tolerance), float(mean + tolerance)


def grade_likelihood_fit(key: LikelihoodKey, value: Value, config: ToleranceConfig) -> PartVerdict:
    if not isinstance(value, LikelihoodFit | FittedModel):
        return PartVerdict.incorrect("not-fitted" if isinstance(value, UnfittedModel) else "not-a-model")
    if isinstance(value, FittedModel):
        diagnosis: str | None = _diagnose_glm(key, value)
    else:
        diagnosis = _diagnose_fit(key, value, config.multiplier)
    if diagnosis is None:
        return PartVerdict.correct()
    parameters: dict[str, dict[str, str | bool]] = {
        "wrong-family": {"family": value.family[:40]},
        "wrong-link": {"link": value.link[:40]},
        "wrong-response": {"is_binomial": key.family == "binomial"},
    }
    return PartVerdict.incorrect(diagnosis, parameters.get(diagnosis))


def _diagnose_glm(key: LikelihoodKey, fit: FittedModel) -> str:
    if key.covariance_parameter_count and fit.family == key.family:
        return "clusters-ignored"
    is_count_model = fit.family in ("poisson", "quasipoisson", "negative.binomial")
    return (
        "excess-zeros-ignored" if is_count_model and key.family.startswith(("zeroinfl", "hurdle")) else "wrong-family"
    )


def _diagnose_fit(key: LikelihoodKey, fit: LikelihoodFit, multiplier: float) -> str | None:
    def is_submitted(loglik: float) -> bool:
        return abs(fit.loglik - loglik) <= multiplier * LOGLIK_TOLERANCE

    if fit.family != key.family:
        return "wrong-family"
    if fit.link != key.link:
        return "wrong-link"
    if key.is_reml and fit.estimation != "reml":
        return "ml-not-reml"
    is_same_likelihood = any(map(is_submitted, key.logliks))
    mistake = next((code for code, loglik in key.mistakes.items() if is_submitted(loglik)), None)
    if mistake and not is_same_likelihood:
        return mistake
    if not np.isclose(fit.observation_count, key.observation_count, rtol=1e-9):
        return "wrong-rows"
    if key.response_range and not key.response_range[0] <= (fit.response_mean or 0) <= key.response_range[1]:
        return "wrong-response"
    has_other_groups = fit.level_counts and tuple(sorted(fit.level_counts)) != key.level_counts
    if has_other_groups or fit.covariance_parameter_count != key.covariance_parameter_count:
        return "wrong-random-effects"
    if fit.parameter_count != key.parameter_count:
        return "extra-term" if fit.parameter_count > key.parameter_count else "missing-term"
    if not is_same_likelihood:
        return "wrong-likelihood"
    return None if _has_same_coding(key, fit, multiplier) else "other-coding"


def _has_same_coding(key: LikelihoodKey, fit: LikelihoodFit, multiplier: float) -> bool:
    if not key.coefficients:
        return True
    tolerance = multiplier * key.coefficient_tolerance
    is_same_length = len(fit.coefficients) == len(key.coefficients)
    return is_same_length and bool(np.allclose(np.sort(fit.coefficients), key.coefficients, rtol=0, atol=tolerance))
