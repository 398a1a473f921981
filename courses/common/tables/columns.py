"""Parses a column of text as numbers, booleans or labels."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from django.utils.translation import gettext as _

from courses.common.tables.numbers import infer_decimal_separators, parse_number_candidates
from courses.common.tables.rows import Row, TableError
from grading.numbers.notation import uses_decimal_comma

MISSING = {"", "NA", "#N/A"}
# Among labels, "None" and "-" are levels like any other.
MISSING_NUMBER = {
    *("", "na", "n/a", "n.a.", "n.a", "#n/a", "<na>", "nan", "null", "none", ".", "..", "-", "--", "–", "—", "?", "*"),
    *("missing", "(missing)", "not available", "no data", "eksik", "puudub", "ไม่มีข้อมูล"),
}
BOOLEANS = {"TRUE": True, "True": True, "true": True, "FALSE": False, "False": False, "false": False}
FORMATTED_NUMBER = re.compile(
    r"[-−(]?[$€£₺฿%] ?[-\d., ]+\)?|[-−]?\d[\d., ]*[$€£₺฿%]|\(\d[\d.,]*\)|\d[\d.,]*-|'[-\d.,]+|#[A-Z/0]+[!?]"
)
# Up to this many integers mixed with text (0, 1, 2, "3+") are factor levels; more are measurements.
MAX_LEVEL_COUNT = 6


@dataclass(frozen=True)
class Column:
    file: str
    title: str
    index: int
    rows: Sequence[Row]

    @cached_property
    def cells(self) -> list[str]:
        return [row.get_cell(self.index) for row in self.rows]

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.cells)

    @cached_property
    def numbers(self) -> dict[str, dict[str, float]]:
        """Parsed values by cell, then by decimal separator."""
        return {cell: values for cell in self.counts if (values := parse_number_candidates(cell))}

    @cached_property
    def text_values(self) -> list[str]:
        return [cell for cell in self.counts if cell not in self.numbers and cell.lower() not in MISSING_NUMBER]

    @property
    def is_mostly_numbers(self) -> bool:
        numbers, text_values = (sum(self.counts[cell] for cell in cells) for cells in (self.numbers, self.text_values))
        return numbers >= max(text_values, 1)

    @cached_property
    def text_numbers(self) -> list[str]:
        """Excludes a workbook's numeric cells, which have no notation and so no decimal separator."""
        text_cells = dict.fromkeys(
            row.get_cell(self.index) for row in self.rows if self.index not in row.numeric_cell_indices
        )
        return [cell for cell in text_cells if cell in self.numbers]

    @cached_property
    def decimal_separators(self) -> set[str]:
        return infer_decimal_separators(self.numbers[cell] for cell in self.text_numbers)

    def parse_values(self, table_separators: set[str], language: str) -> Sequence[object]:
        numbers, text_values = self.numbers, self.text_values
        if numbers and not text_values:
            return self._parse_numbers(self._infer_decimal_separator(table_separators, language))
        are_measurements = len(numbers) > MAX_LEVEL_COUNT or any(not cell.isdecimal() for cell in numbers)
        if len(numbers) > len(text_values) and not are_measurements:
            text_values = self._find_stray_text()
            are_measurements = bool(text_values)
        if (are_measurements and len(numbers) > len(text_values)) or (
            text_values and all(map(FORMATTED_NUMBER.fullmatch, text_values))
        ):
            message = _('"%(cell)s" in the column "%(column)s" is not a plain number. Write one, or leave it empty.')
            raise self._build_error(text_values[0], message)
        if self.text_values and all(cell in BOOLEANS or cell in MISSING for cell in self.counts):
            return [BOOLEANS.get(cell) for cell in self.cells]
        return self.get_labels()

    def _find_stray_text(self) -> list[str]:
        """Among a few integers, "3+" is a level, and so is a word about as frequent as they are. "refused" is not."""
        mean_count = sum(self.counts[cell] for cell in self.numbers) / len(self.numbers)
        return [
            text
            for text in self.text_values
            if FORMATTED_NUMBER.fullmatch(text) or (2 * self.counts[text] < mean_count and not re.search(r"\d", text))
        ]

    def get_labels(self) -> list[str | None]:
        return [None if cell in MISSING else cell for cell in self.cells]

    def _parse_numbers(self, separator: str) -> Sequence[float]:
        values = [
            self.numbers[cell]["." if self.index in row.numeric_cell_indices else separator]
            if cell in self.numbers
            else math.nan
            for row, cell in zip(self.rows, self.cells, strict=True)
        ]
        return list(map(int, values)) if all(value.is_integer() and abs(value) < 2**53 for value in values) else values

    def _infer_decimal_separator(self, table_separators: set[str], language: str) -> str:
        text_cells, separators = self.text_numbers, self.decimal_separators
        if len(separators) == 2:
            rarer = min(
                (
                    [cell for cell in text_cells if set(self.numbers[cell]) == {separator}]
                    for separator in sorted(separators)
                ),
                key=len,
            )
            message = _('The column "%(column)s" mixes decimal points and commas, as in "%(cell)s". Use one of them.')
            raise self._build_error(rarer[0], message)
        for evidence in (separators, table_separators):
            if len(evidence) == 1:
                return min(evidence)
        ambiguous_cell = next((cell for cell in text_cells if "," in cell), None)
        if ambiguous_cell is None:
            # Every point here is followed by exactly 3 digits, so 1.251 beside 980 may well be 1251.
            dotted_cell = next((cell for cell in text_cells if "." in cell), None)
            if dotted_cell and any("." not in cell and values["."] for cell, values in self.numbers.items()):
                message = _(
                    'The point of "%(cell)s" in the column "%(column)s" may mark decimals or thousands. '
                    "Remove the thousands separators, or write the column's whole numbers with a decimal, as in 980.0."
                )
                raise self._build_error(dotted_cell, message)
            return "."
        if uses_decimal_comma(language):
            return ","
        message = _(
            'The comma of "%(cell)s" in the column "%(column)s" may mark decimals or thousands. '
            "Save the file with decimal points and without thousands separators."
        )
        raise self._build_error(ambiguous_cell, message)

    def _build_error(self, cell: str, message: str) -> TableError:
        line = self.rows[self.cells.index(cell)].line
        return TableError(self.file, line, message % {"cell": cell[:40], "column": self.title})
