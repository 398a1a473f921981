from collections import Counter
from collections.abc import Sequence

from courses.common.tables.columns import MISSING_NUMBER
from courses.common.tables.numbers import parse_number_candidates
from courses.common.tables.rows import Row

MAX_TITLE_ROW_COUNT = 50


def split_header(rows: Sequence[Row]) -> tuple[Row, Sequence[Row]]:
    """The header, and the rows under it. The rows above it are titles."""
    widths = Counter(_count_filled_cells(row) for row in rows)
    modal_width = max(widths, key=lambda width: (widths[width], width))
    rows = rows[_count_title_rows(rows, modal_width) :]
    for index, row in enumerate(rows[:-1]):
        # R and pandas leave the column of row names without a heading.
        is_one_short = (
            _count_filled_cells(row) == modal_width - 1 and _count_filled_cells(rows[index + 1]) <= modal_width
        )
        is_one_short &= _count_filled_cells(row) > 1 or not row.get_cell(0) or rows[index + 1].source.startswith('"1"')
        if _count_filled_cells(row) >= modal_width or (
            is_one_short and not _is_group_header(row, rows[index + 1 : index + 3])
        ):
            return row, rows[index + 1 :]
    return rows[-1], []


def _count_title_rows(rows: Sequence[Row], modal_width: int) -> int:
    """Finds titles that contain the delimiter, and so are as wide as a header: `Horseshoe crabs, 1996`."""
    for index, row in enumerate(rows[: min(MAX_TITLE_ROW_COUNT, len(rows) - 1)]):
        is_header = (
            _count_filled_cells(row) >= max(modal_width - 1, 1)
            and not any(parse_number_candidates(cell) or cell.lower() in MISSING_NUMBER for cell in row.cells if cell)
            and _has_number(rows[index + 1])
        )
        if is_header and index and all(_is_title(title, row, modal_width) for title in rows[:index]):
            return index
        if is_header and _count_filled_cells(row) == modal_width:
            break
    return 0


def _is_title(row: Row, header: Row, modal_width: int) -> bool:
    """Whether `row` differs from `header` more than a header differs from a row of units."""
    if not any(cell and not parse_number_candidates(cell) for cell in row.cells):
        return False
    if row.delimiter == " ":
        return _count_filled_cells(row) != modal_width or _has_number(row) or row.source.startswith("#")
    punctuation = f"{row.delimiter} "
    is_prose = bool(row.delimiter) and punctuation in row.source and punctuation not in header.source
    return is_prose or _count_filled_cells(row) == 1 < modal_width


def _is_group_header(row: Row, following_rows: Sequence[Row]) -> bool:
    """Whether `row` labels groups of columns: a wider row of text follows, and then a row with numbers."""
    return (
        bool(row.get_cell(0))
        and _count_filled_cells(following_rows[0]) > _count_filled_cells(row)
        and list(map(_has_number, following_rows)) == [False, True]
    )


def _has_number(row: Row) -> bool:
    return any(map(parse_number_candidates, row.cells))


def _count_filled_cells(row: Row) -> int:
    return sum(map(bool, row.cells))
