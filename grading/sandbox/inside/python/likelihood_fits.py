"""Serializes statsmodels' mixed, ordinal, multinomial and two-part fits. See LikelihoodFit in ../../values.py."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..runtime import MAX_TEXT_LENGTH, Json

ORDINAL_LINKS = {"logistic": "logit", "norm": "probit", "gumbel_l": "cloglog"}


def serialize_likelihood_fit(results: Any) -> Json | None:
    """None for any other class of model."""
    # Classes are matched by name, so that the server need not import their modules.
    names = (model_class.__name__ for model_class in type(results.model).__mro__)
    if (describe_fit := next(filter(None, map(_DESCRIBERS.get, names)), None)) is None:
        return None
    return {
        "kind": "likelihood",
        "loglik": float(results.llf),
        "parameter_count": int(np.size(results.params)),
        "observation_count": len(results.model.endog),
        "coefficients": np.asarray(results.params, dtype=float).ravel().tolist(),
    } | describe_fit(results, results.model)


def _describe_mixed_fit(results: Any, model: Any) -> Json:
    # A covariance that `free` fixes at zero is no parameter.
    covariance_count = int(model.k_re + np.count_nonzero(np.triu(results.cov_re, 1)) + model.k_vc)
    jacobian = np.log(np.abs(np.linalg.qr(model.exog, mode="r").diagonal())).sum() if results.reml else 0
    return {
        "family": "gaussian",
        "link": "identity",
        "estimation": "reml" if results.reml else "ml",
        "loglik": float(results.llf + jacobian),
        "parameter_count": int(model.k_fe) + covariance_count + 1,
        "response_mean": float(np.mean(model.endog)),
        "coefficients": np.asarray(results.fe_params).tolist(),
        "covariance_parameter_count": covariance_count,
        # Variance components can stand for nested or crossed factors, whose levels are then unknown.
        "level_counts": [] if model.k_vc else [int(model.n_groups)],
    }


def _describe_ordinal_fit(results: Any, model: Any) -> Json:
    params, name = np.asarray(results.params), str(model.distr.name)[:MAX_TEXT_LENGTH]
    return {
        "family": "ordinal",
        "link": ORDINAL_LINKS.get(name, name),
        "response_mean": float(np.mean(model.endog)),
        "coefficients": np.append(params[: model.k_vars], model.transform_threshold_params(params)[1:-1]).tolist(),
    }


def _describe_two_part_fit(results: Any, prefix: str, count_model: Any, zero_column_count: int) -> Json:
    name, params = type(count_model).__name__, np.asarray(results.params)
    is_negative_binomial = name == "NegativeBinomialP" and count_model.parameterization == 2
    distribution = "negbin" if is_negative_binomial else "poisson" if name == "Poisson" else name
    return {
        "family": f"{prefix}.{distribution}"[:MAX_TEXT_LENGTH],
        "link": "log",
        "coefficients": params[: zero_column_count + results.model.exog.shape[1]].tolist(),
    }


_DESCRIBERS: dict[str, Callable[[Any, Any], Json]] = {
    "MixedLM": _describe_mixed_fit,
    "OrderedModel": _describe_ordinal_fit,
    "MNLogit": lambda results, model: {"family": "multinomial", "link": "logit"},
    "GenericZeroInflated": lambda results, model: _describe_two_part_fit(
        results, "zeroinfl", model.model_main, model.k_inflate
    ),
    "HurdleCountModel": lambda results, model: _describe_two_part_fit(
        results, "hurdle", model.model2.model_main, model.exog.shape[1]
    ),
}
