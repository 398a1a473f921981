"""CSV export that a spreadsheet can open safely."""

import csv
import io
from collections.abc import Iterable, Sequence
from decimal import Decimal

CellValue = str | Decimal | None
IDENTITY_HEADINGS = ["Name", "Student ID", "Email", "Section"]
FORMULA_PREFIXES = ("=", "+", "-", "@")


def _escape_formula(value: CellValue) -> CellValue:
    """A leading apostrophe stops a spreadsheet from evaluating a name as a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(FORMULA_PREFIXES) else value


def serialize_csv(table: Iterable[Sequence[CellValue]]) -> str:
    buffer = io.StringIO()
    # Quoted text stays in one cell where a spreadsheet also splits on semicolons.
    csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_escape_formula, row) for row in table)
    return buffer.getvalue()
