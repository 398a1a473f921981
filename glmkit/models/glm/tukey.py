"""Tukey's honest significant differences, as in R's TukeyHSD()."""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, product

import numpy as np
import pandas as pd
lazy from scipy.stats import studentized_range

from glmkit.errors import UsageError, require_option
from glmkit.models.glm.model import GlmFit
from glmkit.models.glm.variance_tables import project_response


@dataclass(frozen=True, slots=True)
class GroupMeans:
    """By level. The levels of an interaction are named as in R, such as "A:L", and an empty cell has the mean NaN."""

    means: dict[str, float]
    counts: dict[str, int]


@lru_cache(maxsize=256)
def get_range_quantile(level: float, group_count: int, df: int) -> float:
    """R's qtukey(). Cached, because SciPy inverts a double integral."""
    if not 0 < level < 1:
        raise UsageError("invalid-level", {"level": str(level)})
    return float(studentized_range.ppf(level, group_count, df))


def compute_range_tail(statistic: float, group_count: int, df: int) -> float:
    return float(studentized_range.sf(statistic, group_count, df))


def compute_group_means(model: GlmFit, term: str) -> GroupMeans:
    """R's model.tables(type = "means"): in an unbalanced design, a term is adjusted for the terms before it."""
    model.require_linear("Tukey's intervals")
    if model.weights:
        raise UsageError("weighted-model", {"name": "Tukey's intervals"})
    design = model.design
    terms = dict(zip(design.term_labels, design.terms.terms, strict=True))
    require_option("term of factors", term, [label for label in terms if set(terms[label]) <= set(design.levels)])
    fitted = project_response(model, {0})[0]
    for index, variables in enumerate(terms.values(), start=1):
        if set(variables) <= set(terms[term]):
            fitted += project_response(model, range(index + 1))[0] - project_response(model, range(index))[0]
    # The levels of the first factor vary fastest.
    factors = terms[term][::-1]
    levels = [design.levels[factor] for factor in factors]
    names = [":".join(reversed(cell)) for cell in product(*levels)]
    codes = [design.get_level_codes(factor, model.data) for factor in factors]
    cells = np.ravel_multi_index(codes, [len(factor_levels) for factor_levels in levels])
    counts = np.bincount(cells, minlength=len(names))
    means = np.bincount(cells, fitted, len(names)) / np.where(counts > 0, counts, np.nan)
    return GroupMeans(dict(zip(names, means.tolist(), strict=True)), dict(zip(names, counts.tolist(), strict=True)))


def build_tukey_table(model: GlmFit, term: str, level: float) -> pd.DataFrame:
    groups = compute_group_means(model, term)
    group_count = len(groups.means)
    quantile = get_range_quantile(level, group_count, model.df_resid)
    rows = {}
    for first, second in combinations(groups.means, 2):
        if math.isnan(difference := groups.means[second] - groups.means[first]):
            rows[f"{second}-{first}"] = [np.nan] * 4
            continue
        scale = np.sqrt(model.dispersion / 2 * (1 / groups.counts[first] + 1 / groups.counts[second]))
        p_value = compute_range_tail(abs(difference) / scale, group_count, model.df_resid)
        rows[f"{second}-{first}"] = [difference, difference - quantile * scale, difference + quantile * scale, p_value]
    return pd.DataFrame(list(rows.values()), list(rows), ["diff", "lwr", "upr", "p adj"])
