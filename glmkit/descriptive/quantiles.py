"""Sample quantiles under the conventions of R and of textbooks."""

import math

import numpy as np
from numpy.typing import ArrayLike

from glmkit.descriptive.errors import SampleError
from glmkit.descriptive.samples import drop_missing
from glmkit.errors import require_option

# R's `type` 4 to 9, as NumPy names them.
_INTERPOLATING_METHODS = {
    "type4": "interpolated_inverted_cdf",
    "type5": "hazen",
    "type6": "weibull",
    "type7": "linear",
    "type8": "median_unbiased",
    "type9": "normal_unbiased",
}
# Medians of the two halves of the sorted data. An odd sample's median is in both, as in `fivenum`, or in neither.
QUARTILE_METHODS = ("hinges", "halves")
QUANTILE_METHODS = ("type1", "type2", "type3", *_INTERPOLATING_METHODS, *QUARTILE_METHODS)


def compute_quantile(values: ArrayLike, probability: float, method: str = "type7") -> float:
    require_option("quantile method", method, QUANTILE_METHODS)
    if not 0 <= probability <= 1:
        raise SampleError(f"`probability` must be between 0 and 1, not {probability}.")
    ordered = np.sort(drop_missing(values, "values"))
    size = len(ordered)
    if method in _INTERPOLATING_METHODS:
        return float(np.quantile(ordered, probability, method=_INTERPOLATING_METHODS[method]))  # type: ignore[call-overload]
    if method in QUARTILE_METHODS:
        if probability not in (0.25, 0.75):
            raise SampleError(f'`method="{method}"` defines quartiles only, not `probability={probability}`.')
        half_size = max(1, (size + (method == "hinges")) // 2)
        return float(np.median(ordered[:half_size] if probability < 0.5 else ordered[-half_size:]))
    # These are step functions, so 25 * 0.28 must count as the integer 7. NumPy does not round the product.
    rank = round(size * probability, 9)
    ranks = {"type1": [math.ceil(rank)], "type2": [math.ceil(rank), math.floor(rank) + 1], "type3": [round(rank)]}
    return float(ordered[np.clip(ranks[method], 1, size) - 1].mean())
