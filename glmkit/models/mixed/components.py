"""Variance components and intraclass correlations."""

import math
from itertools import combinations

import numpy as np
import pandas as pd

from glmkit.errors import UsageError, require_option
from glmkit.models.mixed.model import MixedFit

RESIDUAL = "Residual"
# The variance of the latent error that each binomial link implies.
LATENT_VARIANCES = {"logit": math.pi**2 / 3, "probit": 1.0, "cloglog": math.pi**2 / 6}


def tabulate_components(model: MixedFit) -> pd.DataFrame:
    rows: list[tuple[str, str | None, str | None, float, float]] = []
    for name, random, covariance in zip(
        list_term_names(model), model.random_designs, model.random_covariances, strict=True
    ):
        columns, deviations = random.design.columns, np.sqrt(covariance.diagonal())
        rows += [(name, column, None, sd**2, sd) for column, sd in zip(columns, deviations, strict=True)]
        for first, second in combinations(range(len(columns)), 2):
            correlation = covariance[first, second] / (deviations[first] * deviations[second])
            rows.append((name, columns[first], columns[second], covariance[first, second], correlation))
    if model.is_gaussian:
        rows.append((RESIDUAL, None, None, model.sigma**2, model.sigma))
    return pd.DataFrame(rows, columns=["grp", "var1", "var2", "vcov", "sdcor"])


def list_term_names(model: MixedFit) -> list[str]:
    """A grouping factor's repeated terms are numbered as in R: `g`, `g.1`."""
    names = [random.group_name for random in model.random_designs]
    return [f"{name}.{count}" if (count := names[:index].count(name)) else name for index, name in enumerate(names)]


def list_shared_groups(model: MixedFit, group: str | None) -> list[str]:
    """The grouping factors whose effects two rows share if they share a level of `group`; all of them for None.

    Raises `UsageError` if the model has no single intraclass correlation.
    """
    if any(random.term.width > 1 or not random.design.has_intercept for random in model.random_designs):
        raise UsageError("no-icc", {"reason": "with a random slope, it depends on the predictor's value"})
    if model.family == "poisson":
        raise UsageError("no-icc", {"reason": "for counts, it depends on the mean"})
    terms = {random.group_name: random.term for random in model.random_designs}
    if group is None:
        return list(terms)
    require_option("grouping factor of this model", group, terms)
    return [name for name, term in terms.items() if terms[group].is_nested_in(term)]


def compute_icc(model: MixedFit, group: str | None) -> float:
    """A binomial model's is on the latent scale."""
    shared_groups = list_shared_groups(model, group)
    pairs = zip(model.random_designs, model.random_covariances, strict=True)
    variances = {random.group_name: covariance.item() for random, covariance in pairs}
    residual_variance = model.sigma**2 if model.is_gaussian else LATENT_VARIANCES[model.link]
    return float(sum(variances[name] for name in shared_groups) / (sum(variances.values()) + residual_variance))
