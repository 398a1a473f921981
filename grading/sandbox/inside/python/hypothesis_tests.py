"""Reads the result of a hypothesis test of SciPy or statsmodels, under the names that R's `htest` is given."""

from typing import Any

import numpy as np

# The `statistic` of these is an estimate: a correlation, an odds ratio or a proportion.
_ESTIMATE_CLASS_NAMES = ("PearsonRResult", "SignificanceResult", "BinomTestResult")


def is_test_result(value: Any) -> bool:
    # The contrast of a fitted model converts to an array, and is serialized as one.
    is_contrast = type(value).__name__ == "ContrastResults"
    return not is_contrast and all(np.size(getattr(value, name, ())) == 1 for name in ("statistic", "pvalue"))


def get_test_components(result: Any) -> dict[str, float]:
    statistic_name = "estimate" if type(result).__name__ in _ESTIMATE_CLASS_NAMES else "statistic"
    components = {statistic_name: result.statistic, "p_value": result.pvalue}
    if np.size(df := getattr(result, "df", getattr(result, "dof", ()))) == 1:
        components["df"] = df
    if get_interval := getattr(result, "confidence_interval", getattr(result, "proportion_ci", None)):
        components["lower"], components["upper"] = get_interval()
    return components
