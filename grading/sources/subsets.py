"""Relates the rows of a model with a `subset` to those of its whole table, whose index is 0, 1, 2 and so on."""

import numpy as np
import pandas as pd

from glmkit import Model


def get_row_numbers(model: Model) -> np.ndarray:
    """For each row of the fit, its number in the whole table, from 1."""
    return model.data.index.to_numpy()[model.design.rows] + 1


def restore_excluded_rows(simulated: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """`simulated` is the model's subset of `table` with a new response. The other rows keep their values."""
    if len(simulated) == len(table):
        return simulated
    return pd.concat([simulated, table.drop(index=simulated.index)[simulated.columns]]).sort_index()
