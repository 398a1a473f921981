"""What the tests between nested models share."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from glmkit.variables.values import Floats

NESTING_TOLERANCE = 1e-7


@dataclass(frozen=True)
class Comparison:
    statistic: float
    df: int
    p_value: float
    test: str  # "Chisq" or "F"


def compute_chi_squared_test(statistic: float, df: int, is_on_boundary: bool = False) -> Comparison:
    """`is_on_boundary` says that the smaller model fixes one parameter at the end of its range.

    The null distribution is then an equal mixture of chi-squared with `df` and with `df - 1` degrees of freedom.
    """
    statistic = max(statistic, 0.0)
    p_value = float(special.chdtrc(df, statistic))
    if is_on_boundary:
        p_value = (p_value + (float(special.chdtrc(df - 1, statistic)) if df > 1 else 0.0)) / 2
    return Comparison(statistic, df, p_value, "Chisq")


def is_in_span(columns: Floats, basis: Floats) -> bool:
    """The columns of `basis` must be orthogonal, each with a mean square of 1."""
    residuals = columns - basis @ (basis.T @ columns) / len(basis)
    return bool((np.abs(residuals).max(axis=0) <= NESTING_TOLERANCE * (1 + np.abs(columns).max(axis=0))).all())
