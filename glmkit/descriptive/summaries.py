"""The registry of one-number summaries of a numeric column."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from glmkit.descriptive.quantiles import compute_quantile
from glmkit.descriptive.samples import drop_missing
from glmkit.errors import require_option
from glmkit.variables.columns import read_column
from glmkit.variables.values import Floats, as_factor, as_numbers


@dataclass(frozen=True)
class Summary:
    compute: Callable[[Floats], float | np.floating]
    min_size: int = 1


SUMMARIES = {
    "count": Summary(len, min_size=0),
    "sum": Summary(np.sum),
    "min": Summary(np.min),
    "max": Summary(np.max),
    "range": Summary(np.ptp),
    "mean": Summary(np.mean),
    "median": Summary(np.median),
    "variance": Summary(lambda values: values.var(ddof=1), min_size=2),
    "sd": Summary(lambda values: values.std(ddof=1), min_size=2),
    "standard_error": Summary(lambda values: values.std(ddof=1) / np.sqrt(len(values)), min_size=2),
    "lower_quartile": Summary(lambda values: compute_quantile(values, 0.25)),
    "upper_quartile": Summary(lambda values: compute_quantile(values, 0.75)),
    "iqr": Summary(lambda values: compute_quantile(values, 0.75) - compute_quantile(values, 0.25)),
}


def compute_summary(values: ArrayLike, summary: str) -> float:
    """Missing values are dropped, as with R's `na.rm = TRUE`."""
    require_option("summary", summary, SUMMARIES)
    return float(SUMMARIES[summary].compute(drop_missing(values, "values", SUMMARIES[summary].min_size)))


def compute_group_summaries(frame: pd.DataFrame, column: str, by: str, summary: str) -> dict[str, float]:
    """As R's `tapply`: one value for each level of `by` that occurs, in R's order of levels."""
    values, groups = as_numbers(read_column(frame, column)), as_factor(read_column(frame, by))
    return {
        level: compute_summary(values[groups.codes == groups.levels.index(level)], summary)
        for level in groups.get_used_levels()
    }
