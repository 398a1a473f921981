"""Compares a vector or a data frame with a script's, whichever language each comes from."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from grading.core.verdicts import PartVerdict
from grading.kinds.code.checks.numbers import VECTOR_DIGITS, grade_vector
from grading.kinds.code.keys import Cells, NumbersKey, TableKey
from grading.kinds.code.tolerances import (
    HIDDEN_TOLERANCE,
    MAX_CONVERGENCE_ERROR,
    MIN_ELEMENT_FRACTION,
    RELATIVE_TOLERANCE,
    STANDARD_ERROR_FRACTION,
    ToleranceConfig,
    get_max_rounding_exponent,
    make_exact_ranges,
)
from grading.quantities.keys import NumericKey
from grading.sandbox import Frame, Numbers, Other, ScriptText, Value

type Columns = dict[str, Cells]

VALUE_COLUMN = "value"
LABEL_COLUMN = "label"
# Enough to tell rows apart, and few enough to ignore floating-point error.
_MATCHING_DIGITS = 10
_MIDNIGHT = re.compile(r"(?<=^\d{4}-\d\d-\d\d) 00:00:00$")
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?(e[-+]?\d\d?)?")


def normalize_cells(cells: Sequence[float | str | None]) -> Cells:
    """One spelling for what R and pandas write differently: missing values, truth values, dates and numeric levels."""
    return tuple(map(_normalize_cell, cells))


def _normalize_cell(cell: float | str | None) -> float | str | None:
    if isinstance(cell, float):
        return None if math.isnan(cell) else cell if math.isfinite(cell) else str(cell)  # JSON has no infinity.
    if cell is None:
        return None
    if cell.lower() in ("true", "false"):
        return float(cell.lower() == "true")
    return float(cell) if _NUMBER.fullmatch(cell) else _MIDNIGHT.sub("", cell)


def extract_frame(value: Value | ScriptText) -> Columns | None:
    """A named pandas index counts as columns, since `groupby()` puts the groups there."""
    if isinstance(value, Frame):
        columns = (value.index_columns or {}) | value.columns
    elif isinstance(value, Numbers) and value.columns is not None:
        columns = dict(zip(value.columns, map(tuple, value.to_array().T.tolist()), strict=True))
    else:
        return None
    return {name: normalize_cells(cells) for name, cells in columns.items()}


def extract_vectors(value: Value | ScriptText) -> list[Columns]:
    """Each reading of `value` as a vector, with its labels if it has any."""
    match value:
        case Numbers():
            labels = value.names if len(value.names or ()) == len(value.values) else None
            return [_create_vector(value.values, labels)]
        case ScriptText():
            return [_create_vector(value.values)]
        case Other() if value.items is not None or value.text is not None:
            return [_create_vector(value.items or (value.text,))]
        case Frame() if len(value.columns) == 1:
            return [_create_vector(cells, value.names) for cells in value.columns.values()]
        case Frame() if len(value.columns) == 2:
            # A grouped summary has the groups in its first column.
            groups, cells = value.columns.values()
            return [_create_vector(cells, groups)]
    return []


def _create_vector(cells: Sequence[float | str | None], labels: Sequence[float | str | None] | None = None) -> Columns:
    vector = {VALUE_COLUMN: normalize_cells(cells)}
    names = normalize_cells(labels or ())
    # Row numbers start from 1 in R and from 0 in pandas, and name nothing.
    is_numbering = set(names) in (set(range(len(names))), set(range(1, len(names) + 1)))
    return vector if is_numbering or len(set(names)) < len(names) else {LABEL_COLUMN: names, **vector}


def grade_table(key: TableKey, value: Value, tolerance: ToleranceConfig) -> PartVerdict:
    if key.shape == "vector":
        vectors = extract_vectors(value)
        return _grade_vector(key, vectors[0], tolerance) if vectors else PartVerdict.incorrect("not-a-sequence")
    if (submitted := extract_frame(value)) is None:
        return PartVerdict.incorrect("not-a-frame")
    names = {_normalize_name(name): name for name in submitted}
    matches = {name: name if name in submitted else names.get(_normalize_name(name)) for name in key.columns}
    columns = {name: submitted[match] for name, match in matches.items() if match is not None}
    row_names = normalize_cells(getattr(value, "names", None) or ())
    for name in key.columns:
        if name not in columns:
            # aggregate() by hand and crosstab() leave the groups as row names.
            if set(row_names) != set(key.columns[name]) or len(row_names) != len(key.columns[name]):
                return PartVerdict.incorrect("missing-column", {"column": name})
            columns[name] = row_names
    if not key.allows_extra_columns and (extra := [name for name in submitted if name not in matches.values()]):
        return PartVerdict.incorrect("extra-column", {"column": extra[0][:80]})
    return _grade_columns(key, columns, tolerance)


def _normalize_name(name: str) -> object:
    """Reshaping turns cells into names, and R writes a dot where Python writes an underscore."""
    return _normalize_cell(re.sub(r"(?<!\d)[._ ]", "_", name.casefold()))


def _grade_vector(key: TableKey, vector: Columns, tolerance: ToleranceConfig) -> PartVerdict:
    if len(vector[VALUE_COLUMN]) != len(key.columns[VALUE_COLUMN]):
        return PartVerdict.incorrect("wrong-length")
    if set(vector.get(LABEL_COLUMN, ())) != set(key.columns.get(LABEL_COLUMN, ())):
        # Libraries name the same coefficients differently.
        key = replace(key, columns={VALUE_COLUMN: key.columns[VALUE_COLUMN]})
    verdict = _grade_columns(key, vector, tolerance)
    return verdict if verdict.score == 1 else PartVerdict.incorrect(verdict.diagnosis)


def _grade_columns(key: TableKey, submitted: Columns, tolerance: ToleranceConfig) -> PartVerdict:
    expected_count, row_count = (len(columns[next(iter(key.columns))]) for columns in (key.columns, submitted))
    if row_count != expected_count:
        return PartVerdict.incorrect("too-many-rows" if row_count > expected_count else "too-few-rows")
    if (verdict := _compare_columns(key, key.columns, submitted, tolerance)).score == 1:
        return verdict
    # Exact columns come first, so that rounding in the others cannot change the order.
    names = sorted(key.columns, key=lambda name: _has_fractions(key.columns[name]))
    verdict = _compare_columns(key, _sort_rows(key.columns, names), _sort_rows(submitted, names), tolerance)
    if verdict.score == 1 and key.is_ordered and not _has_ties_only(key, submitted, tolerance):
        return PartVerdict.incorrect("wrong-order")
    return verdict


def _has_ties_only(key: TableKey, submitted: Columns, tolerance: ToleranceConfig) -> bool:
    """Whether the rows are in the order of `sorted_by`. Libraries break ties differently."""
    expected = {name: key.columns[name] for name in key.sorted_by}
    return bool(expected) and _compare_columns(key, expected, submitted, tolerance).score == 1


def _sort_rows(columns: Columns, names: Sequence[str]) -> Columns:
    rows = sorted(zip(*(columns[name] for name in names), strict=True), key=lambda row: list(map(_get_sort_key, row)))
    return {name: tuple(row[index] for row in rows) for index, name in enumerate(names)}


def _get_sort_key(cell: float | str | None) -> tuple[int, float | str]:
    return (
        (0, float(f"{cell:.{_MATCHING_DIGITS}g}"))
        if isinstance(cell, float)
        else (2, "")
        if cell is None
        else (1, cell)
    )


def _compare_columns(key: TableKey, expected: Columns, submitted: Columns, tolerance: ToleranceConfig) -> PartVerdict:
    for name, cells in expected.items():
        if diagnosis := _diagnose_column(key, cells, submitted[name], tolerance):
            return PartVerdict.incorrect(diagnosis, {"in_column": name})
    return PartVerdict.correct()


def _diagnose_column(key: TableKey, expected: Cells, submitted: Cells, tolerance: ToleranceConfig) -> str | None:
    numbers = []
    for expected_cell, cell in zip(expected, submitted, strict=True):
        if isinstance(expected_cell, float) and isinstance(cell, float):
            numbers.append((expected_cell, cell))
        elif cell != expected_cell:
            return "not-finite-value" if cell is None else "wrong-value"
    if not numbers:
        return None
    expected_numbers, submitted_numbers = zip(*numbers, strict=True)
    verdict = grade_vector(_create_numbers_key(key, expected_numbers), submitted_numbers, tolerance)
    return None if verdict.score == 1 else verdict.diagnosis


def _has_fractions(cells: Cells) -> bool:
    return any(isinstance(cell, float) and not cell.is_integer() for cell in cells)


def _create_numbers_key(key: TableKey, values: tuple[float, ...]) -> NumbersKey:
    if not _has_fractions(values):
        return NumbersKey("vector", NumericKey(values, make_exact_ranges(values)))
    digits = key.digits or (VECTOR_DIGITS if key.decimals is None else None)
    numeric = NumericKey(values, make_exact_ranges(values), digits=digits, decimals=key.decimals)
    magnitudes = np.maximum(np.abs(values), MIN_ELEMENT_FRACTION * np.abs(values).max())
    # These stand in for standard errors. The spread keeps the tolerance narrow for values such as years.
    scales = (magnitudes * RELATIVE_TOLERANCE / STANDARD_ERROR_FRACTION).clip(max=np.std(values) or None)
    return NumbersKey("vector", numeric, uncertainties=tuple(scales.tolist()), convergence_error=MAX_CONVERGENCE_ERROR)


def accepts_pasted_table(visible: TableKey, hidden: TableKey, *, is_rounded: bool) -> bool:
    """Whether the visible result passes on the hidden data: as it is, or rounded as far as is accepted."""
    columns = {name: _round_cells(visible, cells) if is_rounded else cells for name, cells in visible.columns.items()}
    if hidden.shape == "vector":
        return _grade_vector(hidden, columns, HIDDEN_TOLERANCE).score == 1
    return hidden.columns.keys() <= columns.keys() and _grade_columns(hidden, columns, HIDDEN_TOLERANCE).score == 1


def _round_cells(key: TableKey, cells: Cells) -> Cells:
    if not _has_fractions(cells):
        return cells
    numbers = tuple(cell for cell in cells if isinstance(cell, float))
    numeric, max_magnitude = _create_numbers_key(key, numbers).numeric, max(map(abs, numbers))
    return tuple(
        round(cell, -get_max_rounding_exponent(cell, numeric, max_magnitude)) if isinstance(cell, float) else cell
        for cell in cells
    )
