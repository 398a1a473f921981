"""R's `subset` argument: a condition that selects the rows of a fit."""

import numpy as np
import pandas as pd

from glmkit.errors import DataError, GlmError
from glmkit.formula.parser import parse_formula
from glmkit.formula.syntax import Node
from glmkit.variables.evaluation import Evaluator
from glmkit.variables.values import Factor, Integers, Logical, Matrix, Value, as_numbers, take_rows


def select_rows(frame: pd.DataFrame, subset: str, formula: str) -> pd.DataFrame:
    """The rows, with their index labels, where `subset` is TRUE. A row where it is NA is omitted."""
    condition = parse_formula(f"~ {subset}").right
    value = Evaluator().evaluate_variable(condition, frame)
    if not isinstance(value, Logical):
        raise DataError("invalid-subset", {"text": condition.text})
    rows = np.flatnonzero(value.values == 1)
    if not len(rows):
        raise DataError("empty-subset", {"text": condition.text})
    selected, parsed = frame.take(rows), parse_formula(formula)
    # R computes the variables before it applies `subset`, so `subset =` and `data = subset()` can give different fits.
    for side in filter(None, [parsed.response, parsed.right]):
        for node in side.walk():
            if node.kind == "call" and _depends_on_other_rows(node, frame, selected, rows):
                raise node.make_error("subset-dependent")
    return selected


def _depends_on_other_rows(node: Node, frame: pd.DataFrame, selected: pd.DataFrame, rows: Integers) -> bool:
    try:
        before = take_rows(Evaluator().evaluate_variable(node, frame), rows)
        after = Evaluator().evaluate_variable(node, selected)
    except GlmError:  # It is an argument, such as c(1, 2), and not a variable; or the fit will report the error.
        return False
    first, second = _convert_to_numbers(before), _convert_to_numbers(after)
    return first.shape != second.shape or not np.allclose(first, second, rtol=1e-10, atol=0, equal_nan=True)


def _convert_to_numbers(value: Value) -> np.ndarray:
    if isinstance(value, Factor):
        return value.drop_unused_levels().codes
    return value.values if isinstance(value, Matrix) else as_numbers(value)
