"""Reads and validates the prior weights."""

import numpy as np
import pandas as pd

from glmkit.errors import DataError
from glmkit.variables.columns import read_column
from glmkit.variables.values import Floats


def read_weights(data: pd.DataFrame, name: str | None) -> Floats:
    """A weight for each row of `data`: 1 if `name` is None, and NaN where the column has a missing value."""
    weights = np.ones(len(data)) if name is None else read_column(data, name)
    if not isinstance(weights, np.ndarray) or (weights < 0).any() or np.isinf(weights).any():
        raise DataError("invalid-weights", {"name": str(name)})
    return weights


def require_positive_weight(prior_weights: Floats, name: str | None) -> None:
    if not prior_weights.any():
        raise DataError("invalid-weights", {"name": name}) if name else DataError("no-rows")
