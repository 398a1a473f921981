"""A data frame of predictions: the requested columns by name, with the rows in any order."""

import math

from grading.core.schema import add_error_path
from grading.core.verdicts import PartVerdict
from grading.draws.context import BuildContext
from grading.kinds.code.checks.numbers import build_number, grade_vector, stack_keys
from grading.kinds.code.keys import FrameKey
from grading.kinds.code.spec import FrameSpec
from grading.kinds.code.tolerances import ToleranceConfig
from grading.quantities.spec import QuantitySpec
from grading.sandbox import Frame, Numbers, Value

Columns = dict[str, tuple[float | str | None, ...]]


def build_frame(spec: FrameSpec, context: BuildContext) -> FrameKey:
    columns = {}
    for name, meaning in spec.columns.items():
        modifier = {"scale": meaning} if meaning in ("response", "link") else {"end": meaning, "level": spec.level}
        quantities = [{"model": spec.model, "prediction": row, **modifier} for row in spec.expanded_rows]
        with add_error_path("rows"):
            columns[name] = stack_keys(
                [build_number(QuantitySpec.model_validate(quantity), context) for quantity in quantities]
            )
    rows = {
        name: tuple(_normalize_cell(context.resolve_cell(row[name])) for row in spec.expanded_rows)
        for name in spec.rows
    }
    return FrameKey(rows, columns)


def grade_frame(key: FrameKey, value: Value, config: ToleranceConfig) -> PartVerdict:
    columns = _get_columns(value)
    if columns is None:
        return PartVerdict.incorrect("not-a-frame")
    if missing := next((name for name in key.columns if name not in columns), None):
        return PartVerdict.incorrect("missing-column", {"column": missing})
    row_count = len(next(iter(key.rows.values())))
    if any(len(cells) != row_count for cells in columns.values()):
        return PartVerdict.incorrect("wrong-row-count", {"count": row_count})
    order = _match_rows(key, columns) or range(row_count)
    for name, expected in key.columns.items():
        cells = [columns[name][row] for row in order]
        numbers = tuple(cell if isinstance(cell, float) else math.nan for cell in cells)
        verdict = grade_vector(expected, numbers, config)
        if verdict.score < 1:
            return PartVerdict.incorrect(verdict.diagnosis, {**verdict.parameters, "in_column": name})
    return PartVerdict.correct()


def _get_columns(value: Value) -> Columns | None:
    if isinstance(value, Frame):
        return dict(value.columns)
    if isinstance(value, Numbers) and value.columns is not None:
        return dict(zip(value.columns, map(tuple, value.to_array().T.tolist()), strict=True))
    return None


def _match_rows(key: FrameKey, columns: Columns) -> list[int] | None:
    """The index of each expected row, if the frame has columns that identify its rows."""
    names = [name for name in key.rows if name in columns]
    actual = [tuple(map(_normalize_cell, row)) for row in zip(*(columns[name] for name in names), strict=True)]
    expected = [tuple(map(_normalize_cell, row)) for row in zip(*(key.rows[name] for name in names), strict=True)]
    if not names or len(set(expected)) < len(expected) or set(actual) != set(expected):
        return None
    return [actual.index(row) for row in expected]


def _normalize_cell(cell: object) -> float | str:
    """A numeric-looking level may be returned as a number or as text, and a boolean as 0 or 1."""
    if (text := str(cell).lower()) in ("true", "false"):
        return float(text == "true")
    try:
        return round(float(str(cell)), 9)
    except ValueError:
        return str(cell)
