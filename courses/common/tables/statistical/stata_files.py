"""Reads a Stata .dta file with pandas."""

import warnings
from io import BytesIO

import numpy as np
import pandas as pd
from pandas.io.stata import StataReader

from courses.common.tables.rows import check_shape
from courses.common.tables.statistical.columns import NamedColumns, apply_value_labels, convert_timestamps


def read_columns(data: bytes, name: str) -> NamedColumns:
    # pandas' own conversion to categoricals rejects repeated labels, and mixes labels with unlabelled numbers.
    with warnings.catch_warnings(action="ignore"), StataReader(BytesIO(data), convert_categoricals=False) as reader:
        column_count = len(reader.variable_labels())
        check_shape(name, reader._nobs, column_count)  # type: ignore[attr-defined]
        frame, label_sets = reader.read(), reader.value_labels()  # type: ignore[attr-defined]
        label_set_names = reader._lbllist  # type: ignore[attr-defined]
    return [
        (str(title), apply_value_labels(_convert_column(column), label_sets.get(label_set_name, {})))
        for (title, column), label_set_name in zip(frame.items(), label_set_names, strict=True)
    ]


def _convert_column(column: pd.Series) -> pd.Series:
    if column.dtype.kind == "M":
        return convert_timestamps(np.where(column.isna(), np.nan, column.to_numpy("datetime64[s]").astype(float)))
    # Stata's default type is single precision. Its shortest decimal is the value that was entered.
    return pd.Series(column.to_numpy().astype(str).astype(float)) if column.dtype == np.float32 else column
