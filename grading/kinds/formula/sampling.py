"""Selects the rows of a large table on which formulas are compared, so that the cost is independent of its size."""

from contextlib import suppress

import numpy as np
import pandas as pd
from scipy import linalg

import glmkit
from grading.kinds.formula.parser import MAX_COLUMNS

RANDOM_ROW_COUNT = 1000


def select_sample_rows(table: pd.DataFrame, design: glmkit.Design) -> np.ndarray:
    """The positions of random rows, and of the rare ones that can distinguish another formula from `design`."""
    rng = np.random.default_rng(0)
    rows = [rng.choice(len(table), min(len(table), RANDOM_ROW_COUNT), replace=False)]
    if design.columns:  # The pivots keep the rank, and so every cell of an interaction.
        rows.append(design.rows[linalg.qr(design.matrix.T, mode="r", pivoting=True)[1][: len(design.columns)]])
    thresholds = _list_literals(design)
    for _, column in table.reset_index(drop=True).items():
        distinct = column.drop_duplicates()
        # More levels than this make a design too large, in the sample as in the table.
        rows += [distinct.index[: MAX_COLUMNS + 2].to_numpy(), distinct.index[distinct.isna()].to_numpy()]
        if column.dtype.kind in "iuf" and len(values := distinct.dropna().sort_values()):
            neighbours = np.add.outer(values.searchsorted(thresholds), [-1, 0, 1]).ravel()
            rows.append(values.index[np.append(neighbours, [0, len(values)]).clip(0, len(values) - 1)].to_numpy())
    return np.unique(np.concatenate(rows))


def _list_literals(design: glmkit.Design) -> list[float]:
    """A comparison such as x > 5 differs from x >= 5 in the rows at 5 alone."""
    literals = [0.0]
    for side in filter(None, (design.formula.response, design.formula.right)):
        for node in side.walk():
            with suppress(ValueError):
                literals += [float(node.value), -float(node.value)] if node.kind == "number" else []
    return literals
