import html
import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import replace

from django.utils.translation import gettext as _
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from courses.common.tables.rows import Row, TableError, check_shape, clean_rows

ZIP_SIGNATURE = b"PK\x03\x04"
XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
MAX_UNPACKED_BYTES = 100 * 2**20
FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]{1,7})(\d{1,10})["'][^<>]*(?<!/)>""")
OVERSIZED_MARKER = "fitmark:oversized-sheet"
STUB_SHEET = (
    '<worksheet><sheetData><row r="1"><c r="A1" t="inlineStr"><is><t>{}</t></is></c>'
    '<c r="B1" t="inlineStr"><is><t>{}</t></is></c></row></sheetData></worksheet>'
)


def is_workbook(data: bytes) -> bool:
    return data.startswith((ZIP_SIGNATURE, XLS_SIGNATURE))


def read_workbook_rows(data: bytes, name: str) -> list[Row]:
    """Reads the first visible sheet that contains a table, skipping sheets of notes."""
    fallback_rows: list[Row] = []
    try:
        if data.startswith(ZIP_SIGNATURE):
            data = _replace_oversized_sheets(data, name)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for sheet in workbook.sheets_metadata:
            if sheet.visible == SheetVisibleEnum.Visible:
                grid = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(skip_empty_area=False)
                if grid and grid[0] and grid[0][0] == OVERSIZED_MARKER:
                    raise TableError(name, 0, f"{sheet.name}: {grid[0][1]}")
                rows = _read_sheet_rows(grid, name)
                if sum(sum(map(bool, row.cells)) > 1 for row in rows) > 1:
                    return rows
                fallback_rows = max(fallback_rows, rows, key=len)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise _build_unreadable_error(name) from error
    return fallback_rows


def _read_sheet_rows(grid: Sequence[Sequence[object]], name: str) -> list[Row]:
    rows = clean_rows(((line, map(_format_cell, cells)) for line, cells in enumerate(grid, 1)), name)
    return [replace(row, numeric_cell_indices=_find_numeric_cells(grid[row.line - 1])) for row in rows]


def _find_numeric_cells(cells: Sequence[object]) -> frozenset[int]:
    return frozenset(index for index, cell in enumerate(cells) if type(cell) in (int, float))


def _replace_oversized_sheets(data: bytes, name: str) -> bytes:
    """The library allocates the whole rectangle up to a sheet's farthest cell, so that is measured first.

    A sheet past the limits is replaced by a stub with the error message, which is raised only if that sheet is read.
    """
    buffer, unpacked_size = io.BytesIO(), 0
    with zipfile.ZipFile(io.BytesIO(data)) as archive, zipfile.ZipFile(buffer, "w") as repacked:
        entries = list({entry.filename: entry for entry in archive.infolist()}.values())
        if "xl/workbook.xml" not in archive.namelist() or any(
            entry.compress_type > zipfile.ZIP_DEFLATED for entry in entries
        ):
            raise _build_unreadable_error(name)
        for entry in sorted(entries, key=lambda entry: entry.file_size):
            try:
                if unpacked_size + entry.file_size > MAX_UNPACKED_BYTES:
                    message = _("The workbook unpacks to over %(size)d MiB. Save the one sheet that you need as CSV.")
                    raise TableError(name, 0, message % {"size": MAX_UNPACKED_BYTES // 2**20})
                unpacked_size += entry.file_size
                with archive.open(entry) as file:
                    content = file.read(entry.file_size)
                _check_sheet_shape(content, name)
            except TableError as error:
                if not entry.filename.startswith("xl/worksheets/"):
                    raise
                content = STUB_SHEET.format(OVERSIZED_MARKER, html.escape(error.message)).encode()
            repacked.writestr(entry.filename, content)
    return buffer.getvalue()


def _check_sheet_shape(content: bytes, name: str) -> None:
    if cells := FILLED_CELL.findall(content):
        column_count = max(map(_parse_column_letters, {letters for letters, _row in cells}))
        check_shape(name, max(int(row) for _letters, row in cells) - 1, column_count)


def _parse_column_letters(letters: bytes) -> int:
    return sum((letter - 64) * 26**exponent for exponent, letter in enumerate(reversed(letters.upper())))


def _format_cell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    return str(value)


def _build_unreadable_error(name: str) -> TableError:
    return TableError(name, 0, _("This workbook cannot be read. Save it as .xlsx without a password, or as CSV."))
