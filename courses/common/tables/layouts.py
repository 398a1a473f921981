"""Layouts of data sets in which the header and the rows split into different numbers of cells."""

from collections.abc import Sequence
from dataclasses import replace

from django.utils.translation import gettext as _

from courses.common.tables.numbers import parse_number_candidates
from courses.common.tables.rows import Row, TableError


def join_single_column(rows: Sequence[Row]) -> Sequence[Row]:
    """Undoes a split at a decimal comma (`1,5`), or at a space inside the only heading (`Body weight`)."""
    first, *body = rows
    if first.delimiter not in (",", " ") or not body:
        return rows
    has_only_values = all(len(row.cells) == 1 or parse_number_candidates(row.source) for row in body)
    is_header_unmatched = len(first.cells) == 1 or all(len(row.cells) == 1 for row in body)
    if has_only_values and is_header_unmatched and (first.delimiter == " " or len(first.cells) == 1):
        return [replace(row, cells=(row.source,)) if len(row.cells) > 1 else row for row in rows]
    return rows


def align_header(header: Row, rows: Sequence[Row], name: str) -> Row:
    """Prepends an empty heading where R's `write.table()` or `print()` wrote row names without one."""
    if _has_row_names(header, rows):
        header = replace(header, cells=("", *header.cells))
    # Spaces cannot delimit an empty cell, so the values of a short row would shift into other columns.
    if header.delimiter == " " and (ragged := next((row for row in rows if len(row.cells) != len(header.cells)), None)):
        message = _(
            "This row has %(actual)d values separated by spaces, and the header has %(expected)d. "
            "Write NA for each missing value, put quotation marks around text with spaces, and remove any note."
        )
        raise TableError(name, ragged.line, message % {"actual": len(ragged.cells), "expected": len(header.cells)})
    return header


def _has_row_names(header: Row, rows: Sequence[Row]) -> bool:
    if not header.delimiter or not header.get_cell(0) or len({row.get_cell(0) for row in rows}) < len(rows):
        return False
    # In an unquoted CSV file, the extra cell more likely comes from a decimal comma.
    if header.delimiter == "," and not all(row.source.startswith('"') for row in rows):
        return False
    return all(len(row.cells) == len(header.cells) + 1 for row in rows)
