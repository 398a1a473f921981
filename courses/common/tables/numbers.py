"""Parses spreadsheet numbers. The rest of the table disambiguates values such as `1,234`."""

import math
import re
from collections.abc import Iterable

SIGNS = str.maketrans({"−": "-", "–": "-", "’": "'", "\u202f": " ", "\u2009": " ", "．": ".", "－": "-"})


def _compile_notation(decimal: str, thousands: str) -> re.Pattern[str]:
    integer_part = rf"\d+|[1-9]\d{{0,2}}(?:[{thousands} ']\d{{3}})+"
    return re.compile(rf"[-+]?(?:(?:{integer_part})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?")


NOTATIONS = {".": _compile_notation(".", ","), ",": _compile_notation(",", ".")}


def parse_number_candidates(cell: str) -> dict[str, float]:
    """The value of `cell` under each decimal separator that can parse it."""
    text = cell.translate(SIGNS)
    values = {
        separator: float(re.sub(rf"[^\d{separator}eE+-]", "", text).replace(separator, "."))
        for separator, notation in NOTATIONS.items()
        if notation.fullmatch(text)
    }
    return {separator: value for separator, value in values.items() if math.isfinite(value)}


def infer_decimal_separators(cells: Iterable[dict[str, float]]) -> set[str]:
    """The decimal separators that are the only valid one for some cell."""
    return {separator for values in cells if len(values) == 1 for separator in values}
