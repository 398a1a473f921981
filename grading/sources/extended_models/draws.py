"""How the data of these models are resampled, and which draws are rejected."""

from itertools import permutations

import numpy as np
import pandas as pd

from glmkit.formula.parser import parse_formula
from glmkit.formula.random_effects import split_random_effects
from grading.sources.extended_models.base import ExtendedExpressions
from grading.sources.resampling import resample_clusters
from grading.sources.rules import find_effect_change

# A likelihood this much flatter than the original's is near a boundary, where optimizers stop at different points.
MAX_ERROR_RATIO = 3


def find_draw_error(drawn: ExtendedExpressions, original: ExtendedExpressions) -> str | None:
    if list(drawn.estimates) != list(original.estimates) or drawn.model.design.levels != original.model.design.levels:
        return "a level has no rows"
    if getattr(drawn.model, "categories", ()) != getattr(original.model, "categories", ()):
        return "a category has no rows"
    for name in original.estimates:
        if drawn.errors[name] > MAX_ERROR_RATIO * original.errors[name]:
            return f"the standard error of {name} is more than {MAX_ERROR_RATIO} times as large"
    return find_effect_change(drawn, original)


def resample_groups(table: pd.DataFrame, rng: np.random.Generator, formula: str) -> pd.DataFrame:
    """Draw the levels of the outermost grouping factor of `formula`; of crossed factors, the one with most levels."""
    groupings = [
        [name for variable in effect.grouping.variables for name in variable.names() if name in table]
        for effect in split_random_effects(parse_formula(formula))[1]
    ]
    columns = list(dict.fromkeys(name for grouping in groupings for name in grouping))
    candidates = [name for name in columns if [name] in groupings] or columns
    level_counts = table[candidates].nunique()
    nested = {
        inner
        for inner, outer in permutations(candidates, 2)
        if level_counts[outer] < level_counts[inner] == len(table[[inner, outer]].dropna().drop_duplicates())
    }
    cluster = max((name for name in candidates if name not in nested), key=level_counts.__getitem__)
    return resample_clusters(table, rng, [cluster, *(name for name in columns if name != cluster)])
