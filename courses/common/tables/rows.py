import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from django.utils.translation import gettext as _

MAX_BYTES = 10 * 2**20
MAX_ROWS = 100_000
MAX_COLUMNS = 2000
MAX_CELLS = 2_000_000
INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f"))
# A Markdown fence, part of a table border, or an empty cell. One or two dashes may be a missing value or a level.
DECORATION = re.compile(r"(?:`{3,}|~{3,}) ?\w*|(?=.*(?:[-=_─━═]{3}|:-|-:))[-=_+|:\u2500-\u257f ]+|")


class TableError(ValueError):
    def __init__(self, name: str, line: int, message: str) -> None:
        super().__init__(name, line, message)
        self.name = name
        self.line = line  # 0 if the issue concerns the whole file
        self.message = message

    def __str__(self) -> str:
        return f"{self.name}:{self.line}: {self.message}" if self.line else f"{self.name}: {self.message}"


@dataclass(frozen=True)
class Row:
    line: int
    cells: tuple[str, ...]  # trimmed, without trailing empty cells
    numeric_cell_indices: frozenset[int] = frozenset()  # a workbook's numeric cells
    source: str = ""  # in a text file, the first line of the row before splitting
    delimiter: str = ""  # empty for a workbook

    def get_cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""


def clean_rows(numbered_rows: Iterable[tuple[int, Iterable[str]]], name: str) -> list[Row]:
    """Drops empty rows, borders and fences, and enforces the size limits."""
    rows: list[Row] = []
    width = 0
    for line, raw_cells in numbered_rows:
        cells = [clean_cell(cell) for cell in raw_cells]
        while cells and not cells[-1]:
            cells.pop()
        if not all(map(DECORATION.fullmatch, cells)):
            rows.append(Row(line, tuple(cells)))
            width = max(width, len(cells))
            check_shape(name, len(rows) - 1, width)
    return rows


def check_shape(name: str, row_count: int, column_count: int) -> None:
    if row_count > MAX_ROWS or column_count > MAX_COLUMNS or row_count * column_count > MAX_CELLS:
        message = _(
            "The table is too large. Keep it within %(rows)d rows, %(columns)d columns and %(cells)d cells in all."
        )
        raise TableError(name, 0, message % {"rows": MAX_ROWS, "columns": MAX_COLUMNS, "cells": MAX_CELLS})


def clean_cell(cell: str) -> str:
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell.translate(INVISIBLE)).replace("\xa0", " ")
    return cell.strip()
