"""Serializes a statsmodels fit with R's conventions."""

from typing import Any

import numpy as np
from statsmodels.discrete import discrete_model as discrete
from statsmodels.genmod.families import links
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.regression.linear_model import WLS

from ..runtime import MAX_DESIGN_CELLS, MAX_FIT_ROWS, MAX_TEXT_LENGTH, Json

FAMILIES = {"Gamma": "Gamma", "InverseGaussian": "inverse.gaussian", "NegativeBinomial": "negative.binomial"}
TWEEDIE_FAMILIES = {0: "gaussian", 1: "poisson", 2: "Gamma", 3: "inverse.gaussian"}
POWER_LINKS = {1: "identity", 0.5: "sqrt", -1: "inverse", -2: "1/mu^2"}
DISCRETE_MODELS = {
    discrete.Logit: ("binomial", "logit"),
    discrete.Probit: ("binomial", "probit"),
    discrete.Poisson: ("poisson", "log"),
    discrete.NegativeBinomial: ("negative.binomial", "log"),
    discrete.NegativeBinomialP: ("negative.binomial", "log"),
}


def serialize_fit(results: Any) -> Json:
    """Raises if the model is not a GLM."""
    model = results.model
    row_count, column_count = model.exog.shape
    describe = (
        _describe_glm
        if type(model) is GLM
        else _describe_least_squares
        if isinstance(model, WLS)
        else _describe_discrete
    )
    fit = describe(results, model)
    # statsmodels keeps the exposure as its logarithm.
    offsets = [getattr(model, name, None) for name in ("offset", "exposure")]
    formula = getattr(model, "formula", None)

    def broadcast_to_rows(values: Any) -> np.ndarray:
        return np.broadcast_to(np.asarray(values, dtype=float), row_count)

    design, coefficients = np.asarray(model.exog, dtype=float), np.asarray(results.params)[:column_count]
    vectors = {
        "response": broadcast_to_rows(model.endog),
        "fitted": broadcast_to_rows(fit["fitted"]),
        "offset": broadcast_to_rows(sum(np.asarray(offset) for offset in offsets if offset is not None)),
        "weights": broadcast_to_rows(fit["weights"]),
    }
    if design.size > MAX_DESIGN_CELLS:
        predictor = design @ coefficients + vectors["offset"]
        if row_count > MAX_FIT_ROWS:
            predictor, vectors = _merge_equal_rows(predictor, vectors)
        magnitudes = np.abs(design).max(axis=0)
        rank = int(np.linalg.matrix_rank(design / np.where(magnitudes > 0, magnitudes, 1)))
        fit["large_fit"] = {"rank": rank, "linear_predictor": predictor.tolist()}
        design, vectors["fitted"] = design[:0], np.empty(0)
    return fit | {
        "kind": "model",
        "formula": formula[:MAX_TEXT_LENGTH] if isinstance(formula, str) else None,
        "coefficients": coefficients.tolist(),
        "standard_errors": _get_standard_errors(results, column_count),
        "design": {
            "values": design.ravel().tolist(),
            "shape": design.shape,
            "columns": [str(name)[:MAX_TEXT_LENGTH] for name in model.exog_names[:column_count]],
        },
        **{name: vector.tolist() for name, vector in vectors.items()},
    }


def _merge_equal_rows(
    predictor: np.ndarray, vectors: dict[str, np.ndarray]
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    keys = np.array([vectors["offset"], vectors["response"], predictor])
    order = np.lexsort(keys)
    starts = np.flatnonzero(np.r_[True, np.diff(keys[:, order]).any(axis=0)])
    merged = {name: vector[order[starts]] for name, vector in vectors.items()}
    return predictor[order[starts]], merged | {"weights": np.add.reduceat(vectors["weights"][order], starts)}


def _get_standard_errors(results: Any, column_count: int) -> list[float]:
    try:
        return np.asarray(results.bse)[:column_count].tolist()
    except ValueError:  # The Hessian could not be inverted.
        return [np.nan] * column_count


def _describe_glm(results: Any, model: Any) -> Json:
    name = type(model.family).__name__
    family = FAMILIES.get(name, name.lower())
    if family == "tweedie":
        family = TWEEDIE_FAMILIES.get(model.family.var_power, family)
    if family in ("poisson", "binomial") and results.scale != 1:
        family = f"quasi{family}"
    link = model.family.link
    link_name = type(link).__name__.lower().replace("cauchy", "cauchit")
    return {
        "family": family,
        "link": POWER_LINKS.get(link.power, link_name) if isinstance(link, links.Power) else link_name,
        "dispersion": float(results.scale),
        "theta": float(1 / np.float64(model.family.alpha)) if family == "negative.binomial" else None,
        "fitted": results.mu,
        "weights": np.asarray(model.freq_weights) * np.asarray(model.var_weights) * model.n_trials,
    }


def _describe_least_squares(results: Any, model: Any) -> Json:
    return {
        "family": "gaussian",
        "link": "identity",
        "dispersion": float(results.scale),
        "fitted": results.fittedvalues,
        "weights": model.weights,
    }


def _describe_discrete(results: Any, model: Any) -> Json:
    family, link = DISCRETE_MODELS[type(model)]
    theta = None
    if family == "negative.binomial":
        method = getattr(model, "loglike_method", None) or f"nb{model.parameterization + 1:g}"
        if method == "nb1":
            family = "negative.binomial.1"
        theta = 1.0 if method == "geometric" else float(1 / np.asarray(results.params)[-1])
    # Their `fittedvalues` are on the link scale.
    return {
        "family": family,
        "link": link,
        "dispersion": 1.0,
        "theta": theta,
        "fitted": results.predict(),
        "weights": 1,
    }
