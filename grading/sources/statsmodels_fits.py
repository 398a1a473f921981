"""Refit a model with statsmodels, as a learner would in Python."""

import warnings
from typing import Any

import numpy as np
lazy from statsmodels.discrete.discrete_model import NegativeBinomial
lazy from statsmodels.genmod import families
lazy from statsmodels.genmod.generalized_linear_model import GLM

from glmkit import Model
from glmkit.fitting.families import FAMILIES
from glmkit.fitting.links import LINKS


def fit_with_statsmodels(model: Model) -> list[Any]:
    """The GLM fit, followed by the joint fit for a negative binomial model. Aliased columns are omitted."""

    family = FAMILIES[model.family]
    link = getattr(families.links, LINKS[model.link].statsmodels_name)()
    options = {"alpha": 1 / model.theta} if model.theta else {}
    response, trials = model.response, model.trials
    if (trials > 1).any():
        response = np.column_stack([response * trials, (1 - response) * trials])
    with warnings.catch_warnings(action="ignore"):
        distribution = getattr(families, family.statsmodels_name)(link, **options, check_link=False)
        weights = model.prior_weights / np.maximum(trials, 1)
        glm = GLM(response, _get_estimable_matrix(model), distribution, offset=model.offset, var_weights=weights)
        try:
            fits = [glm.fit(scale="X2" if family.is_quasi else None)]
        except ValueError:  # statsmodels cannot start some fits that R can.
            fits = []
    return [*fits, fit_joint_negative_binomial(model)] if model.theta else fits


def is_reproduced_by_statsmodels(model: Model) -> bool:
    return any(np.allclose(fit.mu, model.fitted, rtol=1e-3, atol=0) for fit in fit_with_statsmodels(model))


def fit_joint_negative_binomial(model: Model) -> Any:

    with warnings.catch_warnings(action="ignore"):
        return NegativeBinomial(model.response, _get_estimable_matrix(model), offset=model.offset).fit(disp=False)


def _get_estimable_matrix(model: Model) -> np.ndarray:
    return model.design.matrix[:, model.params.notna().to_numpy()]
