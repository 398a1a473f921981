"""Conversion between data frames and the CSV that a question stores."""

import base64
import re
import zlib
from collections.abc import Iterable, Mapping
from io import StringIO

lazy import pandas as pd
lazy from pandas.api.types import infer_dtype

from grading.core.caches import MIB, cache_by_size
from grading.core.factors import get_factors

MAX_UNPACKED_LENGTH = 5000
_EMPTY_CELL = re.compile(r'^,|,,|,$|^""$', re.MULTILINE)


def serialize_csv(frame: pd.DataFrame, missing: str = "") -> str:
    if factors := get_factors(frame):
        # pandas would write the levels of an integer factor that has missing values as 1.0 and 2.0.
        frame = frame.assign(
            **{
                name: pd.Series([*factor["levels"], None], dtype=object)
                .take(frame[name].cat.codes.to_numpy())
                .set_axis(frame.index)
                for name, factor in factors.items()
            }
        )
    # R reads pandas' own "True" and "False" as text.
    candidates = [
        name for name, dtype in zip(frame.columns, frame.dtypes, strict=True) if dtype.kind == "b" or dtype == "object"
    ]
    if logical := [name for name in candidates if infer_dtype(frame[name]) == "boolean"]:
        frame = frame.assign(**{name: frame[name].map({True: "TRUE", False: "FALSE"}) for name in logical})
    return frame.to_csv(index=False, na_rep=missing, lineterminator="\n")


def pack_table(text: str) -> str:
    """Compress a long CSV text. The result then has no newline, which distinguishes it from CSV."""
    return base64.b64encode(zlib.compress(text.encode(), 3)).decode() if len(text) > MAX_UNPACKED_LENGTH else text


def unpack_table(packed: str) -> str:
    return packed if "\n" in packed else zlib.decompress(base64.b64decode(packed)).decode()


def get_text_columns(frame: pd.DataFrame) -> tuple[str, ...]:
    """CSV does not record types: the levels "1" and "2" would be parsed as numbers."""

    values = {name: factor["levels"] for name, factor in get_factors(frame).items()}
    return tuple(name for name in frame.columns if infer_dtype(values.get(name, frame[name])) == "string")


def parse_csv(text: str, text_columns: Iterable[str]) -> pd.DataFrame:

    return pd.read_csv(StringIO(text), dtype=dict.fromkeys(text_columns, "str"), keep_default_na=False, na_values=[""])


@cache_by_size(16 * MIB, len)
def mark_missing_text(text: str) -> str:
    """Write NA in the empty cells of text columns, which R's read.csv() would otherwise read as the level ""."""
    if not _EMPTY_CELL.search(text):
        return text
    cells = pd.read_csv(StringIO(text), header=None, dtype="str", keep_default_na=False, na_values=[""])
    body = cells.iloc[1:]
    is_text = (body.notna() & body.apply(pd.to_numeric, errors="coerce").isna()).any()
    cells.loc[1:, is_text] = body.loc[:, is_text].fillna("NA")
    return cells.to_csv(index=False, header=False, lineterminator="\n")


def prepare_learner_tables(tables: Mapping[str, str]) -> dict[str, str]:
    return {name: mark_missing_text(text) for name, text in tables.items()}
