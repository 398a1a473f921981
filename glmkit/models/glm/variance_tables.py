"""The analysis of variance of a linear model: sequential as in R's anova(), or type II as in car::Anova()."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy import special

from glmkit.errors import require_option
from glmkit.fitting.basis import build_orthogonal_basis
from glmkit.models.glm.model import GlmFit
from glmkit.variables.values import Floats

RESIDUALS = "Residuals"
# Of a projection. Groups with equal means have a sum of squares of exactly zero.
RELATIVE_ROUNDING_ERROR = 1e-13


def project_response(model: GlmFit, terms: Collection[int]) -> tuple[Floats, int]:
    """The weighted least-squares fit on `terms` (values of `design.assign`), and the rank of their columns."""
    root_weights = np.sqrt(model.prior_weights)
    columns = [index for index, term in enumerate(model.design.assign) if term in terms]
    if not columns:
        return np.zeros(len(root_weights)), 0
    basis = build_orthogonal_basis(model.design.matrix[:, columns] * root_weights[:, None]).matrix
    response = (model.response - model.offset) * root_weights
    return basis @ (response @ basis / (basis**2).sum(axis=0)), basis.shape[1]


def build_variance_table(model: GlmFit, kind: str) -> pd.DataFrame:
    """One row for each term and one for the residuals. A term that is fully aliased has 0 degrees of freedom."""
    model.require_linear("an analysis of variance")
    require_option("type of sums of squares", kind, ["sequential", "II"])
    terms = dict(enumerate(map(frozenset, model.design.terms.terms), start=1))
    rows = []
    for index, term in terms.items():
        if kind == "sequential":
            adjusted_for = set(range(index))
        else:
            adjusted_for = {0, *(other for other, variables in terms.items() if not term <= variables)}
        smaller, smaller_rank = project_response(model, adjusted_for)
        larger, larger_rank = project_response(model, adjusted_for | {index})
        df = larger_rank - smaller_rank
        sum_sq = float(np.sum((larger - smaller) ** 2))
        rows.append([df, sum_sq if df and sum_sq > RELATIVE_ROUNDING_ERROR**2 * (larger @ larger) else 0.0])
    table = pd.DataFrame(
        [*rows, [model.df_resid, model.deviance]], [*model.design.term_labels, RESIDUALS], ["Df", "Sum Sq"]
    )
    table["Mean Sq"] = table["Sum Sq"] / table["Df"].where(table["Df"] > 0)
    table["F value"] = np.append(table["Mean Sq"].iloc[:-1] / model.dispersion, np.nan)
    table["Pr(>F)"] = special.fdtrc(table["Df"], model.df_resid, table["F value"])
    return table
