"""Build the key of a matrix question, with the matrices of its likely mistakes."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

import glmkit
from glmkit.variables.columns import read_column
from glmkit.variables.values import as_factor
from grading.core.schema import SpecError, add_error_path
from grading.designs.mistakes import build_mistaken_formulas
from grading.kinds.matrix.key import MAX_COLUMNS, MatrixKey, MatrixSpec, Rows

MAX_EXACT_DECIMALS = 4


def build_key(spec: MatrixSpec, rows: Mapping[str, Sequence[object]]) -> MatrixKey:
    if len({len(values) for values in rows.values()}) > 1:
        raise SpecError(("rows",), "Give every column the same number of values.")
    frame = pd.DataFrame(rows)
    with add_error_path("formula"):
        design = glmkit.design(spec.formula, frame, max_columns=MAX_COLUMNS)
    if len(design.rows) < len(frame) or not design.columns:
        raise SpecError(("formula",), "The formula must give at least one column, and a value in every row.")
    is_exact = np.allclose(design.matrix, design.matrix.round(MAX_EXACT_DECIMALS), rtol=0, atol=1e-10)
    mistakes = {
        _convert_to_rows(mistaken.matrix): code
        for code, _, mistaken in reversed(build_mistaken_formulas(design, frame))
    }
    entries = _convert_to_rows(design.matrix)
    mistakes.pop(entries, None)
    return MatrixKey(
        entries,
        None if is_exact else spec.decimals,
        {name: tuple(as_factor(read_column(frame, name)).labels()) for name in rows},
        tuple(mistakes.items()),
    )


def _convert_to_rows(matrix: np.ndarray) -> Rows:
    return tuple(map(tuple, (matrix.round(10) + 0.0).tolist()))
