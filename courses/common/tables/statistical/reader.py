"""Selects the reader of a statistical package's data file by the file's suffix."""

from pathlib import PurePath

from django.utils.translation import gettext as _
lazy import pandas as pd

from courses.common.tables.rows import TableError
lazy from courses.common.tables.statistical import columns, r_files, spss_files, stata_files

_PROGRAMS_BY_SUFFIX = {".rds": "R", ".rdata": "R", ".rda": "R", ".sav": "SPSS", ".zsav": "SPSS", ".dta": "Stata"}
STATISTICAL_SUFFIXES = tuple(_PROGRAMS_BY_SUFFIX)


def read_statistical_file(data: bytes, name: str) -> pd.DataFrame:
    program = _PROGRAMS_BY_SUFFIX[PurePath(name).suffix.lower()]
    read_columns = (r_files if program == "R" else spss_files if program == "SPSS" else stata_files).read_columns
    columns.check_byte_count(name, len(data))
    try:
        return columns.assemble_frame(name, read_columns(data, name))
    except TableError:
        raise
    # The third-party parsers raise arbitrary exception types on malformed input, including AssertionError.
    except Exception as error:
        message = _("This is not a data file of %(program)s that can be read. Save it again, or export it as CSV.")
        raise TableError(name, 0, message % {"program": program}) from error
