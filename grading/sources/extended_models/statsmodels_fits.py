"""Refit the model types beyond GLMs with statsmodels, as a learner would in Python. None of them takes weights."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
lazy from statsmodels.discrete.count_model import ZeroInflatedNegativeBinomialP, ZeroInflatedPoisson
lazy from statsmodels.discrete.truncated_model import TruncatedLFNegativeBinomialP, TruncatedLFPoisson
lazy from statsmodels.miscmodels.ordinal_model import OrderedModel
lazy from statsmodels.regression.mixed_linear_model import MixedLM

from glmkit.models.mixed.estimation import MixedEstimates, solve_linear_model

# The default of 35 ends many fits with a warning, after which a learner raises it.
MAX_ITERATION_COUNT = 500

# In standard errors. A fit that ends further from the maximum has failed, and statsmodels warns of it.
MAX_DISTANCE = 0.05

type Estimates = tuple[pd.Series, np.ndarray]  # some of a model's parameters, and their covariance


def try_refit[T](refit: Callable[[Any], T], model: Any) -> T | None:
    if (model.prior_weights != 1).any() or model.params.isna().any():
        return None
    with warnings.catch_warnings(action="ignore"):
        try:
            return refit(model)
        except ValueError, np.linalg.LinAlgError:  # statsmodels cannot fit everything that R can.
            return None


def is_converged(estimates: Estimates, model: Any) -> bool:
    params, covariance = estimates
    return bool(((params - model.params).abs() / model.bse).max() < MAX_DISTANCE and (covariance.diagonal() > 0).all())


def fit_ordinal(model: Any) -> Estimates:
    matrix = model.design.matrix[:, model.design.has_intercept :]
    regression = OrderedModel(model.response.argmax(axis=1), matrix, offset=model.design.offset, distr=model.link)
    fit, count = regression.fit(method="bfgs", maxiter=MAX_ITERATION_COUNT, disp=False), matrix.shape[1]
    values = np.append(fit.params[:count], regression.transform_threshold_params(fit.params)[1:-1])
    # Its covariance is of the increments between thresholds, so that of the thresholds stays the exact one.
    covariance = model.cov_params.to_numpy(copy=True)
    covariance[:count, :count] = fit.cov_params()[:count, :count]
    return pd.Series(values, model.params.index), covariance


def fit_two_part(model: Any) -> Estimates:
    """Of a hurdle model only the count part, since the zero part is an ordinary logistic regression."""
    design, names, count_size = model.design, model.params.index, len(model.design.columns)
    if model.family.startswith("hurdle"):
        rows, model_class = model.response > 0, TruncatedLFNegativeBinomialP if model.theta else TruncatedLFPoisson
        regression = model_class(model.response[rows], design.matrix[rows], offset=design.offset[rows])
        names = names[:count_size]
    else:
        model_class = ZeroInflatedNegativeBinomialP if model.theta else ZeroInflatedPoisson
        regression = model_class(model.response, design.matrix, model.zero_design.matrix, offset=design.offset)
        names = names[count_size:].append(names[:count_size])
    fit, size = regression.fit(maxiter=MAX_ITERATION_COUNT, disp=False), len(names)
    return pd.Series(fit.params[:size], names), fit.cov_params()[:size, :size]


def fit_linear_mixed(model: Any) -> MixedEstimates | None:
    """For a single random term."""
    [random], problem = model.random_designs, model.problem
    response = model.response - model.design.offset
    fit = MixedLM(response, model.design.matrix, random.term.codes, random.design.matrix).fit()
    to_basis = np.linalg.inv(problem.structure.transforms[0])
    factor = np.linalg.cholesky(to_basis @ np.asarray(fit.cov_re_unscaled) @ to_basis.T)
    deviance, parameters = (
        problem.create_linear_deviance(is_reml=True),
        np.arcsinh(factor[np.tril_indices(len(factor))]),
    )
    estimates = solve_linear_model(deviance, parameters, model.estimates.deviance, model.estimates.hessian)
    to_coordinates, count = np.linalg.inv(model.basis.to_coefficients), len(model.params)
    covariance = to_coordinates @ fit.cov_params()[:count, :count] @ to_coordinates.T
    is_valid = fit.converged and (covariance.diagonal() > 0).all()
    return replace(estimates, covariance=covariance) if is_valid else None
