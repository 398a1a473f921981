"""Correlation coefficients, over complete pairs."""

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy import stats

from glmkit.descriptive.errors import SampleError
from glmkit.descriptive.samples import drop_incomplete_rows
from glmkit.errors import require_option

CORRELATION_METHODS = ("pearson", "spearman", "kendall")


def compute_correlation(x: ArrayLike, y: ArrayLike, method: str = "pearson") -> float:
    require_option("correlation", method, CORRELATION_METHODS)
    first, second = drop_incomplete_rows({"x": x, "y": y}, min_size=2)
    if not (np.ptp(first) and np.ptp(second)):
        raise SampleError("The correlation is undefined, because one of the two variables is constant.")
    if method == "kendall":
        return float(stats.kendalltau(first, second).statistic)
    if method == "spearman":
        first, second = stats.rankdata(first), stats.rankdata(second)
    return float(np.corrcoef(first, second)[0, 1])
