"""Diagnose the difference between a learner's design matrix and the key's, from their values alone."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

Matrix = NDArray[np.float64]
Coding = Literal["same", "any"]

# Relative to a column's size. Single precision, or R's seven printed digits, stay well within it.
TOLERANCE = 1e-6


def diagnose_design(
    key: ArrayLike,
    submitted: ArrayLike,
    coding: Coding = "same",
    *,
    offsets: tuple[ArrayLike, ArrayLike] | None = None,
) -> str | None:
    """None if the design is correct. The matrices are finite and have the same rows; column order is ignored.

    With `coding="any"`, a design is correct if it can give the same fitted values. `offsets` is (key's, submitted).
    """
    expected, actual = np.asarray(key, dtype=float), np.asarray(submitted, dtype=float)
    is_missing_terms, has_extra_terms = not spans_columns(actual, expected), not spans_columns(expected, actual)
    absent, added = _get_unmatched_columns(expected, actual), _get_unmatched_columns(actual, expected)
    if is_missing_terms:
        return "factor-as-number" if _has_group_codes(expected, added) else "missing-term"
    if offsets and not are_close(*offsets):
        expected_offset, actual_offset = (np.asarray(offset, dtype=float) for offset in offsets)
        # An exposure in another unit only moves the intercept.
        is_shifted = expected_offset.any() and are_close(
            expected_offset, actual_offset + (expected_offset - actual_offset).mean()
        )
        if not (coding == "any" and is_shifted and spans_columns(expected, np.ones((len(expected), 1)))):
            return _diagnose_offset(expected_offset, actual_offset)
    if has_extra_terms:
        return "extra-term"
    if coding == "any" or not (absent.size or added.size):
        return None
    if not (absent.size and added.size):  # linearly dependent columns
        return "extra-term" if added.size else "other-coding"
    if _has_group_codes(expected, added):
        return "factor-as-number"
    return "wrong-reference" if _has_swapped_reference(expected, actual, absent, added) else "other-coding"


def are_close(first: ArrayLike, second: ArrayLike) -> bool:
    one, other = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    return one.shape == other.shape and bool(np.all(np.abs(one - other) <= TOLERANCE * np.abs(one).max(initial=0)))


def spans_columns(matrix: Matrix, columns: Matrix) -> bool:
    """Whether each of the columns is a combination of the matrix's."""
    directions, sizes, _ = np.linalg.svd(_normalise_columns(matrix), full_matrices=False)
    basis, expected = directions[:, sizes > 1e-11], _normalise_columns(columns)
    residual_norms = np.linalg.norm(expected - basis @ (basis.T @ expected), axis=0)
    # The tolerance is relative to the spread, so that a column far from zero (a year, its square) does not match a
    # simpler one.
    spread = np.linalg.norm(expected - expected.mean(axis=0), axis=0)
    return bool(np.all(residual_norms <= TOLERANCE * np.where(spread > TOLERANCE**2, spread, 1) + 1e-11))


def _diagnose_offset(key: Matrix, submitted: Matrix) -> str:
    if not submitted.any():
        return "missing-term"
    if not key.any():
        return "extra-term"
    return "offset-not-logged" if submitted.min() > 0 and are_close(key, np.log(submitted)) else "wrong-offset"


def _normalise_columns(matrix: Matrix) -> Matrix:
    used = matrix[:, matrix.any(axis=0)]
    used = used / np.abs(used).max(axis=0, initial=0)
    return used / np.linalg.norm(used, axis=0)


def _get_unmatched_columns(matrix: Matrix, other: Matrix) -> Matrix:
    """The columns of `matrix` that remain after one-to-one matching with equal columns of `other`."""
    candidates = list(other.T)
    unmatched = []
    for index, column in enumerate(matrix.T):
        match_index = next((n for n, candidate in enumerate(candidates) if are_close(column, candidate)), None)
        if match_index is None:
            unmatched.append(index)
        else:
            del candidates[match_index]
    return matrix[:, unmatched]


def _is_indicator(column: Matrix) -> bool:
    return bool(np.all((column == 0) | (column == 1)))


def _has_group_codes(key: Matrix, added: Matrix) -> bool:
    """Whether a column holds the codes of groups in the key, alone or multiplied by one of the key's slopes."""
    ones = np.ones(len(key))
    groups = np.column_stack([ones, *filter(_is_indicator, key.T)])
    slopes = [column for column in key.T if not _is_indicator(column) and column.all()]
    for column in added.T:
        # Contrasts have both signs, and dummies are 0 or 1; codes are anything else.
        if (
            column.min() >= 0
            and np.ptp(column)
            and not _is_indicator(column)
            and spans_columns(groups, column[:, None])
        ):
            return True
        for slope in slopes:
            codes = np.unique((column / slope).round(6))
            are_few = 2 < len(codes) <= min(key.shape[1], len(np.unique(column)) - 1)
            if are_few and codes.min() >= 0 and spans_columns(key, column[:, None]):
                return True
    return False


def _has_swapped_reference(key: Matrix, submitted: Matrix, absent: Matrix, added: Matrix) -> bool:
    """Whether one group's dummy is replaced by that of a disjoint group, with the same shape and intercept."""
    has_intercept = [bool(np.all(matrix == 1, axis=0).any()) for matrix in (key, submitted)]
    if key.shape != submitted.shape or has_intercept[0] != has_intercept[1]:
        return False
    removed_dummies, added_dummies = (list(filter(_is_indicator, columns.T)) for columns in (absent, added))
    return any(not old @ new for old in removed_dummies for new in added_dummies)
