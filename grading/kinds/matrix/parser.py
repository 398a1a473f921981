"""Parse a typed or pasted matrix. Each cell goes through `parse_number`."""

from decimal import Decimal

from grading.core.diagnoses import InvalidAnswerError
from grading.kinds.matrix.layouts import EMPTY_CELL, find_cells
from grading.numbers.characters import normalise_text
from grading.numbers.notation import localise_number
from grading.numbers.parser import ParsedNumber, parse_number

MAX_LENGTH = 10_000
MAX_CELLS = 1000
MAX_CELL_LENGTH = 40
BOOLEAN_VALUES = {"true": 1, "false": 0}  # pandas prints dummies as booleans

ParsedMatrix = list[list[ParsedNumber]]


def parse_matrix(text: str, locale: str, row_count: int, is_one_column: bool = False) -> ParsedMatrix:
    """Raises InvalidAnswerError."""
    if len(text) > MAX_LENGTH:
        raise InvalidAnswerError("too-long", limit=MAX_LENGTH)
    rows = find_cells(normalise_text(text), row_count, is_one_column)
    if sum(map(len, rows)) > MAX_CELLS:
        raise InvalidAnswerError("too-many-cells", limit=MAX_CELLS)
    if not rows or not all(rows):
        raise InvalidAnswerError("not-a-matrix")
    for number, row in enumerate(rows, start=1):
        if len(row) != len(rows[0]):
            raise InvalidAnswerError("ragged-rows", row=number, count=len(row), first=len(rows[0]))
    if len(rows) != row_count:
        raise InvalidAnswerError("row-count", count=len(rows), wanted=row_count)
    return [[_parse_cell(cell, locale, r, c) for c, cell in enumerate(row, 1)] for r, row in enumerate(rows, 1)]


def format_matrix(matrix: ParsedMatrix, locale: str | None = None) -> str:
    """On one line: machine-readable, or formatted for `locale` if it is given."""
    rows = (" ".join(localise_number(cell.text, locale) if locale else cell.text for cell in row) for row in matrix)
    return f"[{'; '.join(rows)}]"


def _parse_cell(cell: str, locale: str, row: int, column: int) -> ParsedNumber:
    if cell == EMPTY_CELL:
        raise InvalidAnswerError("empty-cell", row=row, column=column)
    if (boolean := BOOLEAN_VALUES.get(cell.casefold())) is not None:
        return ParsedNumber(boolean, Decimal(boolean))
    invalid_cell = InvalidAnswerError("unreadable-cell", text=cell[:MAX_CELL_LENGTH], row=row, column=column)
    if len(cell) > MAX_CELL_LENGTH:
        raise invalid_cell
    try:
        return parse_number(cell, locale)
    except InvalidAnswerError as error:
        if error.code == "ambiguous-comma":
            raise
        raise invalid_cell from error
