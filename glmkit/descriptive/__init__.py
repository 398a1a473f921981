"""Summaries of data that need no model, equal to R's."""

from glmkit.descriptive.correlations import CORRELATION_METHODS, compute_correlation
from glmkit.descriptive.quantiles import QUANTILE_METHODS, compute_quantile
from glmkit.descriptive.summaries import SUMMARIES, compute_group_summaries, compute_summary
from glmkit.descriptive.tables import ContingencyTable, cross_tabulate

__all__ = [
    "CORRELATION_METHODS",
    "QUANTILE_METHODS",
    "SUMMARIES",
    "ContingencyTable",
    "compute_correlation",
    "compute_group_summaries",
    "compute_quantile",
    "compute_summary",
    "cross_tabulate",
]
