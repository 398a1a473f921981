"""The design matrix of a formula on a data frame, and the encoding of new rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from glmkit.designs.coding import CodedTerm, build_matrix, code_terms, get_column_names
from glmkit.designs.contrasts import get_contrast
from glmkit.designs.references import generate_releveled_coefficients
from glmkit.errors import DataError
from glmkit.formula.parser import parse_formula
from glmkit.formula.syntax import Formula, Node
from glmkit.formula.terms import Terms, expand_terms
from glmkit.limits import MAX_COLUMNS
from glmkit.variables.evaluation import Evaluator
from glmkit.variables.values import (
    Factor,
    Floats,
    Integers,
    Logical,
    Mask,
    Matrix,
    Value,
    as_factor,
    as_numbers,
    is_missing,
    take_rows,
)

INTERCEPT = "(Intercept)"
NewData = pd.DataFrame | Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Design:
    formula: Formula
    matrix: Floats = field(repr=False)
    columns: list[str]
    assign: list[int]  # each column's term: 0 is the intercept, k the k-th of `term_labels`
    term_labels: list[str]
    contrasts: dict[str, str]  # by factor, as in R: {"factor(color)": "contr.treatment"}
    levels: dict[str, tuple[str, ...]]  # by factor
    rows: Integers = field(repr=False)  # 0-based indices of the rows that have no missing value
    response: Value | None = field(repr=False)
    offset: Floats = field(repr=False)
    terms: Terms = field(repr=False)
    _coded: list[CodedTerm] = field(repr=False)
    _evaluator: Evaluator = field(repr=False)

    @property
    def has_intercept(self) -> bool:
        return self.terms.has_intercept

    @property
    def predictors(self) -> list[str]:
        """The columns of the data that the terms and offsets use."""
        names = (name for node in self._get_used_variables().values() for name in node.names())
        return [name for name in dict.fromkeys(names) if name in self._evaluator.columns]

    def encode(self, newdata: NewData) -> tuple[Floats, Floats]:
        """The matrix and the offset of other rows. A row with a missing value gets NaN."""
        frame = as_frame(newdata)
        values = {
            text: self._evaluator.evaluate_variable(node, frame) for text, node in self._get_used_variables().items()
        }
        _require_finite(self.terms.variables, values, np.arange(len(frame)))
        return build_matrix(self.terms, self._coded, values, len(frame)), _sum_offsets(self.terms, values, len(frame))

    def get_level_codes(self, factor: str, frame: pd.DataFrame) -> Integers:
        """For each of `rows`, its index in `levels[factor]`. `frame` is the data frame of this design."""
        value = self._evaluator.evaluate_variable(self.terms.variables[factor], frame)
        return as_factor(take_rows(value, self.rows)).require_levels(self.levels[factor]).codes

    def list_releveled_coefficients(self, column: str, max_level_count: int) -> list[dict[str, float]]:
        """The coefficient of `column` under each other reference level, as multipliers of this design's."""
        factors = [
            text
            for text, contrast in self.contrasts.items()
            if contrast == "contr.treatment" and len(self.levels[text]) <= max_level_count
        ]
        return list(generate_releveled_coefficients(self.columns, self._coded, column, factors))

    def _get_used_variables(self) -> dict[str, Node]:
        used = {text for term in self.terms.terms for text in term}.union(self.terms.offsets)
        return {text: node for text, node in self.terms.variables.items() if text in used}


def as_frame(data: NewData) -> pd.DataFrame:
    """A mapping of single values is one row."""
    if isinstance(data, pd.DataFrame):
        return data
    return pd.DataFrame([data]) if all(np.ndim(value) == 0 for value in data.values()) else pd.DataFrame(data)


def design(
    formula: str | Formula,
    frame: NewData,
    *,
    drop_unused_levels: bool = False,
    usable: Mask | None = None,
    max_columns: int = MAX_COLUMNS,
) -> Design:
    """R's model.matrix() keeps unused factor levels; its glm() drops them. `usable` masks out further rows."""
    frame = as_frame(frame)
    parsed = parse_formula(formula) if isinstance(formula, str) else formula
    terms = expand_terms(parsed, frame.columns)
    nodes = ({parsed.response.text: parsed.response} if parsed.response else {}) | terms.variables
    evaluator = Evaluator()
    _reject_random_effects(terms, frame)
    # As in R, variables are computed on every row, and only then are the incomplete rows left out.
    values = {text: evaluator.evaluate_variable(node, frame) for text, node in nodes.items()}
    complete = np.ones(len(frame), dtype=bool) if usable is None else usable.copy()
    for value in values.values():
        complete &= ~is_missing(value)
    rows = np.flatnonzero(complete)
    if not len(rows):
        empty = next((text for text, value in values.items() if len(frame) and is_missing(value).all()), None)
        raise DataError("no-values", {"text": empty}) if empty else DataError("no-rows")
    values = {text: take_rows(value, rows) for text, value in values.items()}
    _require_finite(nodes, values, rows)

    in_terms = {text for term in terms.terms for text in term}
    normalized = {
        text: _normalize_factor(values[text], drop_unused_levels) for text in terms.variables if text in in_terms
    }
    coded = code_terms(terms, normalized, len(rows), max_columns)
    names = [[INTERCEPT] * terms.has_intercept, *map(get_column_names, coded)]
    factors = {text: value for text, value in normalized.items() if isinstance(value, Factor)}
    return Design(
        formula=parsed,
        matrix=build_matrix(terms, coded, normalized, len(rows)),
        columns=[name for block in names for name in block],
        assign=[index for index, block in enumerate(names) for _ in block],
        term_labels=[":".join(term) for term in terms.terms],
        contrasts={text: get_contrast(factor).name for text, factor in factors.items()},
        levels={text: factor.levels for text, factor in factors.items()},
        rows=rows,
        response=values[parsed.response.text] if parsed.response else None,
        offset=_sum_offsets(terms, values, len(rows)),
        terms=terms,
        _coded=coded,
        _evaluator=evaluator,
    )


def model_matrix(formula: str, frame: NewData) -> pd.DataFrame:
    """R's model.matrix(): its columns, names and order, on the rows that have no missing value."""
    frame = as_frame(frame)
    result = design(formula, frame)
    return pd.DataFrame(result.matrix, index=frame.index[result.rows], columns=result.columns)


def _reject_random_effects(terms: Terms, frame: pd.DataFrame) -> None:
    """R reads the bar of `I(1 | g)` as a logical "or", and fits a model without the random effect."""
    for node in (node for variable in terms.variables.values() for node in variable.walk()):
        if (node.kind, node.value) != ("binary", "|"):
            continue
        left, group = node.operands
        has_intercept = left.kind == "number" or (left.value == "+" and left.operands[0].kind == "number")
        # A column of indicators or counts has a zero, and a column of group labels need not.
        is_column = group.kind == "name" and list(frame.columns).count(group.value) == 1
        is_label = is_column and frame[group.value].dtype.kind != "b" and not frame[group.value].isin([0]).any()
        if has_intercept or (is_label and frame[group.value].nunique() > 1):
            raise node.make_error("random-effect")


def _normalize_factor(value: Value, drop_unused_levels: bool) -> Value:
    if isinstance(value, Logical):
        return as_factor(value)
    if isinstance(value, Factor) and (value.is_text or drop_unused_levels):
        return value.drop_unused_levels()
    return value


def _sum_offsets(terms: Terms, values: Mapping[str, Value], row_count: int) -> Floats:
    return sum((as_numbers(values[text]) for text in terms.offsets), np.zeros(row_count))


def _require_finite(nodes: Mapping[str, Node], values: Mapping[str, Value], rows: Integers) -> None:
    for text, value in values.items():
        numbers = value.values if isinstance(value, Matrix) else value
        if isinstance(numbers, np.ndarray) and np.isinf(numbers).any():
            raise nodes[text].make_error("not-finite", {"row": int(rows[np.argwhere(np.isinf(numbers))[0, 0]]) + 1})
