"""Converts decoded columns to the types that survive the CSV in which a question stores its table."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from django.utils.translation import gettext as _

from courses.common.tables.rows import MAX_BYTES, TableError, check_shape, clean_cell
from glmkit.variables.values import collate_labels

type NamedColumns = list[tuple[str, pd.Series]]

_CANONICAL_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,8}")
# The CSV readers of R and pandas treat these as missing values and as truth values.
_MISSING_TEXT = ("", "NA")
_LOGICAL_TEXT = ("T", "F", "TRUE", "FALSE")


def check_byte_count(name: str, byte_count: int) -> None:
    if byte_count > MAX_BYTES:
        message = _("The data exceed %(size)d MiB when decompressed. Keep the rows and columns that you need.")
        raise TableError(name, 0, message % {"size": MAX_BYTES // 2**20})


def apply_value_labels(column: pd.Series, labels: Mapping[Any, str]) -> pd.Series:
    """A factor in the order of the codes, if every value has a label. Otherwise the column is a measurement."""
    codes = sorted(column.dropna().unique().tolist())
    if not codes or any(code not in labels for code in codes):
        return column
    return create_factor(pd.Index(codes).get_indexer(pd.Index(column)), [labels[code] for code in codes])


def create_factor(codes: np.ndarray, labels: Sequence[str | None], *, is_ordered: bool = False) -> pd.Series:
    """`codes` index `labels`, with -1 for a missing value. Equal labels are merged, and unused ones are dropped."""
    cleaned = [_clean_text(label) for label in labels]
    merged_codes, levels = pd.factorize(np.array([*cleaned, None], dtype=object))
    factor = pd.Categorical.from_codes(merged_codes[codes], pd.Index(levels.tolist()), ordered=is_ordered)
    factor = factor.remove_unused_categories()
    if all(map(_CANONICAL_INTEGER.fullmatch, factor.categories)):
        factor = factor.rename_categories(int)
    return pd.Series(factor)


def convert_timestamps(seconds: np.ndarray) -> pd.Series:
    """Seconds since 1970 as ISO 8601 text in UTC, which is how a date in a CSV file is read."""
    is_present = np.isfinite(seconds)
    times = np.where(is_present, seconds, 0).round().astype("datetime64[s]")
    text = np.datetime_as_string(times, unit="s" if (seconds[is_present] % 86400).any() else "D")
    return pd.Series([time.replace("T", " ") for time in text.tolist()], dtype=object).where(is_present)


def assemble_frame(name: str, columns: NamedColumns) -> pd.DataFrame:
    if not columns or not len(columns[0][1]):
        raise TableError(name, 0, _("The table has no rows or no columns."))
    [row_count] = {len(column) for _title, column in columns}
    check_shape(name, row_count, len(columns))
    # A label is stored once in the file, but once for each row in the CSV.
    check_byte_count(name, sum(_count_characters(column) for _title, column in columns))
    converted: dict[str, pd.Series] = {}
    for number, (raw_title, column) in enumerate(columns, start=1):
        title = " ".join(clean_cell(raw_title.replace("\0", "")).split()) or f"V{number}"
        if title in converted:
            raise TableError(name, 0, _('Two columns are called "%(column)s". Rename one.') % {"column": title})
        converted[title] = _convert_column(column.reset_index(drop=True))
    return pd.DataFrame(converted)


def _count_characters(column: pd.Series) -> int:
    return 0 if column.dtype.kind in "biuf" else sum(len(cell) for cell in column.tolist() if isinstance(cell, str))


def _clean_text(text: str | None) -> str | None:
    # PostgreSQL cannot store NUL in text.
    cleaned = clean_cell((text or "").replace("\0", ""))
    return None if cleaned in _MISSING_TEXT else cleaned


def _convert_column(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "iuf":
        numbers = column.astype(float)
        return numbers.astype(np.int64) if ((numbers % 1 == 0) & (numbers.abs() < 2**53)).all() else numbers
    if pd.api.types.infer_dtype(column) != "string":
        return column
    text = column.map(_clean_text, na_action="ignore").astype("str")
    distinct = pd.Series(text.dropna().unique())
    if pd.to_numeric(distinct, errors="coerce").isna().any() and not distinct.str.upper().isin(_LOGICAL_TEXT).all():
        return text
    # Without recorded levels, the learner's data frame would hold numbers or truth values where the key has text.
    levels = collate_labels(distinct.tolist())
    return create_factor(pd.Index(levels).get_indexer(pd.Index(text)), levels)
