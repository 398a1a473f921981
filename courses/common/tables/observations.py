"""Rejects rows that are not observations, such as units, notes and repeated headers."""

import re
from collections.abc import Sequence

from django.utils.translation import gettext as _

from courses.common.tables.columns import MISSING_NUMBER, Column
from courses.common.tables.numbers import parse_number_candidates
from courses.common.tables.rows import Row, TableError

FOOTNOTE = re.compile(r"(sources?|notes?|kaynak|not|allikas|märkus|ที่มา|หมายเหตุ) ?:", re.IGNORECASE)
DASHES = "-–—−"


def check_rows(header: Row, rows: Sequence[Row], name: str) -> None:
    if all(parse_number_candidates(cell) for cell in header.cells if cell):
        raise TableError(name, header.line, _("The table has no header. Add a row with the columns' names."))
    if not rows:
        raise TableError(name, header.line, _("There are no rows under the header. Add the data."))
    if repeated := next((row for row in rows if row.cells == header.cells), None):
        raise TableError(name, repeated.line, _("This row repeats the header. Remove it."))


def check_for_notes(columns: Sequence[Column], rows: Sequence[Row], name: str) -> None:
    """Units, a subheading or a footnote would be read as missing values, or as a level of their own."""
    numeric_columns = [column for column in columns if column.is_mostly_numbers]
    for row_index, row in enumerate(rows):
        has_number = any(row.get_cell(column.index) in column.numbers for column in numeric_columns)
        is_first, is_last = row_index == 0, row_index == len(rows) - 1
        # The comma of "Source: WHO, 2024" gives it a number.
        if FOOTNOTE.match(row.get_cell(0)) or (
            not has_number and _is_note(row, columns, numeric_columns, is_first, is_last)
        ):
            message = _("This row looks like units or a note. Remove it, or write NA for each value that is missing.")
            if is_first:
                message += " " + _("If it is the header, remove the title above it.")
            raise TableError(name, row.line, message)


def _is_note(
    row: Row, columns: Sequence[Column], numeric_columns: Sequence[Column], is_first: bool, is_last: bool
) -> bool:
    """Requires that `row` has no numbers."""
    filled_cells = [(column, cell) for column in columns if (cell := row.get_cell(column.index))]
    if not filled_cells:
        return not parse_number_candidates(row.get_cell(0))  # only the row name is filled
    text_cells = [(column, cell) for column, cell in filled_cells if cell.strip(DASHES)]
    if not text_cells:
        are_levels = not numeric_columns and any(column.counts[cell] > 1 for column, cell in filled_cells)
        return not are_levels and (is_first or len(columns) > 1)
    if len(columns) == 1 or any(column.counts[cell] > 1 for column, cell in text_cells):
        return False
    has_text_in_numeric_column = any(
        row.get_cell(column.index).lower() not in MISSING_NUMBER for column in numeric_columns
    )
    if not has_text_in_numeric_column and any(cell.lower() in MISSING_NUMBER for _column, cell in text_cells):
        return False
    if is_first or is_last:
        return bool(numeric_columns) or len(filled_cells) == 1
    # In the interior, a name without values is more likely an unmeasured observation.
    return has_text_in_numeric_column and len(filled_cells) == 1
