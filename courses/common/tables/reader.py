import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace

from django.utils.translation import gettext as _
lazy from clevercsv import Detector

from courses.common.tables.decoding import decode_text
from courses.common.tables.rows import MAX_BYTES, Row, TableError, clean_rows
from courses.common.tables.workbooks import is_workbook, read_workbook_rows

DELIMITERS = ",;\t|"
SAMPLE_LENGTH = 10_000
# Cells are trimmed later, so spaces that only align them are not delimiters.
PADDING = re.compile(r"(?<![^\n\r ,;|\t]) +| +(?=[\n\r,;|\t])")
EXCEL_DELIMITER_LINE = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
# Excel keeps the zeros of ="007", so exports write ids that way.
TEXT_FORMULA = re.compile(r'="([^"]*)"')


def read_table(data: bytes, name: str, language: str = "en", delimiters: str = DELIMITERS) -> list[Row]:
    """Every non-empty row as text, including titles and the header."""
    if len(data) > MAX_BYTES:
        message = _("The file is over %(size)d MiB. Remove the rows or columns that you do not need.")
        raise TableError(name, 0, message % {"size": MAX_BYTES // 2**20})
    rows = (
        read_workbook_rows(data, name)
        if is_workbook(data)
        else _read_text(decode_text(data, language), name, delimiters)
    )
    if not rows:
        raise TableError(name, 0, _("The file is empty. Save the table in it, with a header row."))
    return rows


def _read_text(text: str, name: str, delimiters: str) -> list[Row]:
    if "\0" in text or text.startswith("%PDF"):
        raise TableError(name, 0, _("This is not a table. Save it as CSV (UTF-8) or as an Excel workbook."))
    if declared := EXCEL_DELIMITER_LINE.match(text):
        delimiter, text = declared[1], text[declared.end() :]
    else:
        dialect = Detector().detect(PADDING.sub("", text[:SAMPLE_LENGTH]), delimiters, method="consistency")
        delimiter = (dialect and dialect.delimiter) or ","
    if delimiter == " ":
        text = text.replace("\t", " ")
    lines = io.StringIO(text.removesuffix("\x1a"), newline=None).readlines()
    rows = clean_rows(_split_lines(lines, delimiter, name), name)
    return [replace(row, source=lines[row.line - 1].strip(), delimiter=delimiter) for row in rows]


def _split_lines(lines: list[str], delimiter: str, name: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, [TEXT_FORMULA.sub(r"\1", cell) if cell.startswith("=") else cell for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        message = _("A quotation mark in this row is not closed where its cell ends. Close it or remove it.")
        raise TableError(name, line, message) from error
