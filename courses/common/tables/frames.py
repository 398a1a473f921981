"""Parses a table of text into a data frame."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _
lazy import pandas as pd

from courses.common.tables.columns import Column
from courses.common.tables.header import split_header
from courses.common.tables.layouts import align_header, join_single_column
from courses.common.tables.observations import check_for_notes, check_rows
from courses.common.tables.reader import DELIMITERS, read_table
from courses.common.tables.rows import Row, TableError
from courses.common.tables.statistical.reader import STATISTICAL_SUFFIXES, read_statistical_file
from courses.common.tables.summary_rows import check_summary_rows

DATA_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", *STATISTICAL_SUFFIXES)


@dataclass(frozen=True)
class DataTable:
    frame: pd.DataFrame
    column_errors: Mapping[str, TableError]  # for columns left as text because parsing them as numbers is unsafe


def read_data(data: bytes, name: str, language: str = "en") -> DataTable:
    if name.lower().endswith(STATISTICAL_SUFFIXES):
        return DataTable(read_statistical_file(data, name), {})
    header, rows = split_header(join_single_column(read_table(data, name, language, DELIMITERS + " ")))
    check_rows(header, rows, name)
    header = align_header(header, rows, name)
    columns = [Column(name, title, index, rows) for index, title in _get_column_titles(header, rows, name).items()]
    check_summary_rows(columns, rows, name)
    check_for_notes(columns, rows, name)
    separators = {separator for column in columns if not column.text_values for separator in column.decimal_separators}
    parsed_columns: dict[str, Sequence[object]] = {}
    column_errors = {}
    for column in columns:
        try:
            parsed_columns[column.title] = column.parse_values(separators, language)
        except TableError as error:
            parsed_columns[column.title], column_errors[column.title] = column.get_labels(), error
    return DataTable(pd.DataFrame(parsed_columns), column_errors)


def _get_column_titles(header: Row, rows: Sequence[Row], name: str) -> dict[int, str]:
    """By column index. An untitled first column contains R's or pandas' row names, and is omitted."""
    titles: dict[int, str] = {}
    for index in range(max(len(row.cells) for row in (header, *rows))):
        title = " ".join(header.get_cell(index).split())
        if title in titles.values():
            message = _('Two columns are called "%(column)s". Rename one.')
            raise TableError(name, header.line, message % {"column": title})
        if title:
            titles[index] = title
        elif index and (stray_row := next((row for row in rows if row.get_cell(index)), None)):
            message = _(
                '"%(cell)s" stands in column %(number)d, which has no heading. '
                "Give it one, or put quotation marks around a cell that holds a comma."
            )
            raise TableError(
                name, stray_row.line, message % {"cell": stray_row.get_cell(index)[:40], "number": index + 1}
            )
    return titles
