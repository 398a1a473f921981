"""Converts columns to factors with the levels that an author lists."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from courses.common.tables.frames import DataTable
from grading.core.factors import Factor, apply_factors
from grading.core.schema import Cell, SpecError, add_error_path, create_unknown_name_error
lazy from glmkit.variables.columns import format_label

MAX_LISTED_VALUES = 10
_DECIMAL = re.compile(r"[+-]?\d+(\.\d+)?")


def assign_levels(table: DataTable, levels_by_column: Mapping[str, Sequence[Cell]]) -> DataTable:
    """Raises SpecError, whose path is the column. A listed level that no row has is dropped, as in R's lm()."""
    factors = {}
    for name, levels in levels_by_column.items():
        with add_error_path(name):
            if name not in table.frame.columns:
                raise create_unknown_name_error("column", name, table.frame.columns)
            values = table.frame[name].dropna().unique().tolist()
            factors[name] = Factor(levels=_order_values(name, values, levels), ordered=False)
    # A word among numbers is no longer ambiguous once it is listed as a level.
    errors = {name: error for name, error in table.column_errors.items() if name not in factors}
    return replace(table, frame=apply_factors(table.frame, factors), column_errors=errors)


def _order_values(name: str, values: list[Cell], levels: Sequence[Cell]) -> list[Cell]:
    """Values and levels are matched by their text, because YAML reads the level 1 of a text column as a number."""
    values_by_label = {format_label(value): value for value in map(_normalize_number, values)}
    if not any(isinstance(value, str) for value in values):
        # The table's reader has converted cells such as 01 to numbers.
        levels = [float(level) if isinstance(level, str) and _DECIMAL.fullmatch(level) else level for level in levels]
    labels = [format_label(_normalize_number(level)) for level in levels]
    if len(set(labels)) < len(labels):
        repeated = next(label for index, label in enumerate(labels) if label in labels[:index])
        raise SpecError((), f'The level "{repeated}" of "{name}" is listed twice. Keep one.')
    if unlisted := sorted(values_by_label.keys() - labels):
        listing = ", ".join(f'"{label}"' for label in unlisted[:MAX_LISTED_VALUES])
        ellipsis = ", …" if len(unlisted) > MAX_LISTED_VALUES else ""
        raise SpecError((), f'The levels of "{name}" omit values that the column has: {listing}{ellipsis}. Add them.')
    return [values_by_label[label] for label in labels if label in values_by_label]


def _normalize_number(value: Cell) -> Cell:
    """A missing value makes a column of integers floating-point."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
