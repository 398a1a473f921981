"""Factor levels. CSV cannot record them, so they are stored as JSON beside a table's text."""

import hashlib
import json
from collections.abc import Mapping
from typing import TypedDict

lazy import pandas as pd


class Factor(TypedDict):
    levels: list[bool | int | float | str]  # all text, all numbers or all truth values; the first is the reference
    ordered: bool


type Factors = Mapping[str, Factor]  # by column
type FactorsByTable = Mapping[str, Factors]  # by the file's stem; a table without factors is omitted


def get_factors(frame: pd.DataFrame) -> dict[str, Factor]:
    return {
        str(name): Factor(levels=dtype.categories.tolist(), ordered=bool(dtype.ordered))
        for name, dtype in frame.dtypes.items()
        if isinstance(dtype, pd.CategoricalDtype)
    }


def get_factors_by_table(frames: Mapping[str, pd.DataFrame]) -> dict[str, dict[str, Factor]]:
    return {name: factors for name, frame in frames.items() if (factors := get_factors(frame))}


def apply_factors(frame: pd.DataFrame, factors: Factors) -> pd.DataFrame:
    """A value that is not listed, such as the new id of a resampled cluster, becomes a level after the listed ones."""
    frame = frame.copy(deep=False)
    for name in factors.keys() & set(frame.columns):
        cells = frame[name].astype(object)
        levels = list(dict.fromkeys([*factors[name]["levels"], *sorted(cells.dropna().unique())]))
        codes = pd.Index(levels, dtype=object).get_indexer(pd.Index(cells, dtype=object))
        frame[name] = pd.Categorical.from_codes(codes, pd.Index(levels), ordered=factors[name]["ordered"])
    return frame


def hash_factors(factors: FactorsByTable) -> str:
    """A suffix for a fingerprint. It is empty without factors, so the fingerprints of other tables are unchanged."""
    return hashlib.sha256(json.dumps(factors, sort_keys=True).encode()).hexdigest()[:8] if factors else ""
