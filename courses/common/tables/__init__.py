"""Parses CSV files and workbooks, for both rosters and data sets."""

from courses.common.tables.decoding import decode_text
from courses.common.tables.frames import DATA_SUFFIXES, DataTable, read_data
from courses.common.tables.header import split_header
from courses.common.tables.reader import read_table
from courses.common.tables.rows import MAX_BYTES, MAX_ROWS, Row, TableError
from courses.common.tables.workbooks import is_workbook
from grading.core.csv_tables import serialize_csv

__all__ = [
    "DATA_SUFFIXES",
    "MAX_BYTES",
    "MAX_ROWS",
    "DataTable",
    "Row",
    "TableError",
    "decode_text",
    "is_workbook",
    "read_data",
    "read_table",
    "serialize_csv",
    "split_header",
]
