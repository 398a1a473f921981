"""Scaled residuals and variance inflation factors."""

import numpy as np
import pandas as pd

from glmkit.errors import UsageError, require_option
from glmkit.models.glm.model import GlmFit
from glmkit.variables.values import Floats


def compute_standardised_residuals(model: GlmFit, kind: str) -> Floats:
    require_option("kind of residual", kind, ["deviance", "pearson"])
    with np.errstate(all="ignore"):
        return model.residuals(kind) / np.sqrt(model.dispersion * _get_residual_variances(model))


def compute_studentised_residuals(model: GlmFit) -> Floats:
    deviance, pearson = model.residuals("deviance"), model.residuals("pearson")
    variances = _get_residual_variances(model)
    residuals = np.sign(deviance) * np.sqrt(deviance**2 + model.leverage * pearson**2 / variances)
    # R tests the family's name, so it also rescales the residuals of a negative binomial model.
    if model.family in ("binomial", "poisson"):
        return residuals
    with np.errstate(all="ignore"):
        deleted_variances = (model.deviance - deviance**2 / variances) / (model.df_resid - 1)
        return residuals / np.sqrt(deleted_variances) if model.df_resid > 1 else residuals * np.nan


def _get_residual_variances(model: GlmFit) -> Floats:
    """1 - leverage. NaN for a row that has no weight or that alone determines its fitted value."""
    return np.where((model.leverage < 1) & (model.prior_weights > 0), 1 - model.leverage, np.nan)


def compute_inflation_factors(model: GlmFit, by: str, *, is_weighted: bool = True) -> pd.Series:
    """Fox and Monette's generalized VIF. Without `is_weighted`, it depends on the design alone, as in statsmodels."""
    require_option("unit of variance inflation", by, ["term", "coefficient"])
    design = model.design
    if not design.has_intercept or model.rank < len(design.columns) or model.rank < 2:
        raise UsageError("no-inflation-factors")
    if is_weighted:
        root = model.solution.covariance_root[1:]
    else:
        root = np.linalg.inv(np.linalg.qr(design.matrix, mode="r"))[1:]
    root = root / np.linalg.norm(root, axis=1, keepdims=True)
    correlation = root @ root.T
    inverse = np.linalg.inv(correlation)
    if by == "coefficient":
        return pd.Series(np.diag(inverse), design.columns[1:])
    assign = np.array(design.assign[1:])
    blocks = [np.ix_(assign == term, assign == term) for term in range(1, len(design.term_labels) + 1)]
    factors = [np.linalg.det(correlation[block] @ inverse[block]) for block in blocks]
    return pd.Series(factors, design.term_labels)
