"""Tests between nested models, as in R's anova(): chi-squared where the dispersion is known, F where it is not."""

import numpy as np
import pandas as pd
from scipy import special

from glmkit.errors import UsageError
from glmkit.fitting.solution import fit_arrays
from glmkit.models.comparison import Comparison, compute_chi_squared_test, is_in_span
from glmkit.models.glm.model import GlmFit


def compare(smaller: GlmFit, larger: GlmFit) -> Comparison:
    """A Poisson model may also be compared with a negative binomial one, which nests it at an infinite theta."""
    adds_theta = (smaller.family, larger.family) == ("poisson", "negative.binomial")
    _require_nested(smaller, larger, adds_theta)
    df = smaller.df_resid - larger.df_resid + adds_theta
    if df == 0:
        raise UsageError("not-nested", {"reason": "they are the same model"})
    if larger.theta is None:
        return _test_deviance_drop(smaller.deviance - larger.deviance, df, larger)
    # Each model has its own theta, so their deviances are on different scales.
    return compute_chi_squared_test(2 * (larger.loglik - smaller.loglik), df, is_on_boundary=adds_theta)


def compute_deviance_at_theta(smaller: GlmFit, larger: GlmFit) -> float:
    """The deviance of `smaller` when refitted at the theta of `larger`, as R's drop1() does."""
    design, family = smaller.design, larger.solution.likelihood.family
    return fit_arrays(
        family, design.matrix, design.columns, smaller.response, smaller.prior_weights, smaller.offset
    ).deviance


def build_anova_table(model: GlmFit) -> pd.DataFrame:
    """The sequential analysis of deviance, with R's column names."""
    labels = model.design.term_labels
    deviance, df = model.null_deviance, model.df_null
    rows = [[np.nan, np.nan, df, deviance, np.nan, np.nan]]
    for count in range(1, len(labels) + 1):
        solution = model.solution if count == len(labels) else model.fit_leading_terms(count)
        deviance_drop, term_df = (
            max(deviance - solution.deviance, 0.0),
            df - (model.nobs - len(solution.basis.estimable_columns)),
        )
        deviance, df = solution.deviance, df - term_df
        test = _test_deviance_drop(deviance_drop, term_df, model) if term_df else None
        rows.append(
            [term_df, deviance_drop, df, deviance, *((test.statistic, test.p_value) if test else (np.nan, np.nan))]
        )
    table = pd.DataFrame(rows, ["NULL", *labels], ["Df", "Deviance", "Resid. Df", "Resid. Dev", "F", "Pr(>F)"])
    return table if model.test == "t" else table.drop(columns="F").rename(columns={"Pr(>F)": "Pr(>Chi)"})


def _test_deviance_drop(deviance_drop: float, df: int, larger: GlmFit) -> Comparison:
    deviance_drop = max(deviance_drop, 0.0)
    if larger.test == "z":
        return compute_chi_squared_test(deviance_drop, df)
    statistic = deviance_drop / df / larger.dispersion if larger.dispersion else np.inf
    return Comparison(statistic, df, float(special.fdtrc(df, larger.df_resid, statistic)), "F")


def _require_nested(smaller: GlmFit, larger: GlmFit, adds_theta: bool) -> None:
    small, large = smaller.solution.likelihood, larger.solution.likelihood
    if smaller.link != larger.link or (smaller.family != larger.family and not adds_theta):
        raise UsageError("not-nested", {"reason": "their families or links differ"})
    if smaller.nobs != larger.nobs or not (np.allclose(small.y, large.y) and np.allclose(small.weights, large.weights)):
        raise UsageError("not-nested", {"reason": "they were fitted to different rows, responses or weights"})
    if not is_in_span(np.column_stack([small.matrix, small.offset - large.offset]), large.matrix):
        raise UsageError("not-nested", {"reason": "the first is not a special case of the second"})
