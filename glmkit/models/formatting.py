"""The parts of R's summary() layout that all model types share."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from glmkit.formula.syntax import format_number

SIGNIFICANCE_CODES = [(0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, ".")]
MIN_P_VALUE = 2e-16


def format_coefficient_table(params: pd.Series, bse: pd.Series, pvalues: pd.Series | None, test: str) -> list[str]:
    """Without `pvalues`, the table ends at the test statistic, as for polr() and lmer()."""
    estimates = format_aligned([*params, *bse], digits=4)
    columns = [
        ["Estimate", *estimates[: len(params)]],
        ["Std. Error", *estimates[len(params) :]],
        [f"{test} value", *("NA" if math.isnan(value) else f"{value:.3f}" for value in params / bse)],
    ]
    codes = [""] * len(params)
    if pvalues is not None:
        columns.append([f"Pr(>|{test}|)", *map(_format_p_value, pvalues)])
        codes = [_get_significance_code(p_value) for p_value in pvalues]
    names = ["", *params.index]
    table = [
        [name.ljust(max(map(len, names))) for name in names],
        *([cell.rjust(max(map(len, column))) for cell in column] for column in columns),
        ["", *codes],
    ]
    return [" ".join(row).rstrip() for row in zip(*table, strict=True)]


def format_legend(pvalues: pd.Series) -> list[str]:
    if not any(map(_get_significance_code, pvalues)):
        return []
    return ["---", "Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1"]


def format_dropped_rows(dropped_count: int) -> list[str]:
    if not dropped_count:
        return []
    return [f"  ({dropped_count} observation{'s' * (dropped_count > 1)} deleted due to missingness)"]


def format_aligned(numbers: Sequence[float], digits: int) -> list[str]:
    """Use a common decimal count that gives the smallest number `digits` digits, or scientific notation if too wide."""
    magnitudes = [abs(number) for number in numbers if np.isfinite(number) and number] or [1.0]
    decimals = max(1, digits - 1 - math.floor(math.log10(min(magnitudes))))
    is_long = decimals + max(0, math.log10(max(magnitudes))) > digits + 5
    style = f".{digits - 1}e" if is_long else f".{decimals}f"
    return ["NA" if math.isnan(number) else format(number, style) for number in numbers]


def format_statistic(number: float, digits: int) -> str:
    return "NA" if math.isnan(number) else format_number(number, digits)


def _get_significance_code(p_value: float) -> str:
    return next((code for level, code in SIGNIFICANCE_CODES if p_value < level), "")


def _format_p_value(p_value: float) -> str:
    if math.isnan(p_value):
        return "NA"
    return "< 2e-16" if p_value < MIN_P_VALUE else f"{p_value:#.3g}"
