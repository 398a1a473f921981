"""Compare a matrix with the key, cell by cell, and diagnose known mistakes."""

from decimal import Decimal

import numpy as np

from grading.core.diagnoses import InvalidAnswerError
from grading.core.verdicts import PartVerdict
from grading.designs import diagnose_design
from grading.kinds.matrix.key import MatrixKey, Rows
from grading.kinds.matrix.parser import ParsedMatrix, format_matrix
from grading.quantities.keys import HALF_UNIT


def compare_matrix(key: MatrixKey, cells: ParsedMatrix, withheld: bool) -> PartVerdict:
    actual, read_as = np.array([[cell.value for cell in row] for row in cells], dtype=float), format_matrix(cells)
    decimal_counts = np.array([[_count_decimals(cell.literal) for cell in row] for row in cells])
    # While feedback is withheld, the precision check uses only the input, so that it leaks nothing about the key.
    if withheld and key.decimals and decimal_counts.max() < key.decimals:
        raise InvalidAnswerError("too-few-digits", decimals=key.decimals)
    if _is_match(key.entries, actual, key.tolerance):
        return PartVerdict.correct(read_as=read_as)
    rounding_tolerance = np.maximum(HALF_UNIT * 10.0**-decimal_counts, key.tolerance)
    if not withheld and decimal_counts.any() and _is_match(key.entries, actual, rounding_tolerance):
        raise InvalidAnswerError("too-few-digits", decimals=key.decimals or _get_max_decimals(key.entries))
    mistake_code = next((code for entries, code in key.mistakes if _is_match(entries, actual, key.tolerance)), None)
    return PartVerdict.incorrect(mistake_code or _diagnose_matrix(key, actual), read_as=read_as)


def _count_decimals(literal: Decimal | None) -> int:
    """An arithmetic expression (`literal` is None) counts as full precision."""
    return 15 if literal is None else len(f"{literal:f}".partition(".")[2])


def _get_max_decimals(entries: Rows) -> int:
    return max(len(f"{entry:f}".rstrip("0").partition(".")[2]) for row in entries for entry in row)


def _is_match(entries: Rows | np.ndarray, actual: np.ndarray, tolerance: float | np.ndarray) -> bool:
    return np.shape(entries) == actual.shape and bool(np.all(np.abs(np.array(entries) - actual) <= tolerance))


def _diagnose_matrix(key: MatrixKey, actual: np.ndarray) -> str | None:
    expected = np.array(key.entries)
    distances = np.abs(actual[:, :, None] - expected[:, None, :])
    nearest = np.take_along_axis(expected, distances.argmin(axis=2), axis=1)
    actual = np.where(distances.min(axis=2) <= key.tolerance, nearest, actual)  # undoes the learner's rounding
    diagnosis = diagnose_design(expected, actual)
    if diagnosis is None:
        return "column-order"
    if _is_match(expected.T, actual, key.tolerance):
        return "transposed"
    if diagnosis == "wrong-reference" or (diagnosis == "factor-as-number" and actual.min() >= min(0, expected.min())):
        return diagnosis
    if actual.shape == expected.shape and sorted(actual.tolist()) == sorted(expected.tolist()):
        return "row-order"
    # With so few rows almost any matrix spans the key's space, so only a design-like matrix gets a specific diagnosis.
    is_design_like = np.all(np.isin(actual, [-1, 0, 1]) | (actual == nearest))
    has_wrong_entries = actual.shape == expected.shape and diagnosis != "other-coding"
    return (
        diagnosis if (is_design_like or actual.shape != expected.shape) and not has_wrong_entries else "wrong-entries"
    )
