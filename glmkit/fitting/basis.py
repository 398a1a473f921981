"""Finds the aliased columns of a design, and an orthogonal basis for the others.

Fits run on that basis, where one tolerance suits every coefficient whatever the units of the data.
"""

from dataclasses import dataclass

import numpy as np

from glmkit.variables.values import Floats

# R's glm() treats a column as aliased if its relative norm, orthogonal to the earlier columns, is below this.
ALIAS_TOLERANCE = 1e-11
BLOCK_CELL_COUNT = 2**14


@dataclass(frozen=True)
class Basis:
    estimable_columns: list[int]  # the design's columns that are not aliased
    to_coefficients: Floats  # maps basis coordinates to coefficients of the estimable columns
    matrix: Floats  # orthogonal columns, each with a mean square of 1


def compute_r_factor(matrix: Floats) -> Floats:
    """The R factor of a QR decomposition. A tall matrix is processed in row blocks that fit the CPU cache."""
    block_rows = max(BLOCK_CELL_COUNT // max(matrix.shape[1], 1), 10 * matrix.shape[1])
    if len(matrix) > 2 * block_rows:
        matrix = np.vstack([compute_r_factor(block) for block in np.array_split(matrix, len(matrix) // block_rows)])
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def build_orthogonal_basis(matrix: Floats) -> Basis:
    r_factor = compute_r_factor(matrix)
    estimable = list(range(matrix.shape[1]))
    norms = np.sqrt((r_factor**2).sum(axis=0))
    if len(r_factor) < len(estimable) or (np.abs(r_factor.diagonal()) <= ALIAS_TOLERANCE * norms).any():
        estimable = _find_independent_columns(r_factor)
        matrix, r_factor = matrix[:, estimable], np.linalg.qr(r_factor[:, estimable]).R
    to_coefficients = np.linalg.inv(r_factor) * np.sqrt(len(matrix))
    return Basis(estimable, to_coefficients, (to_coefficients.T @ matrix.T).T)


def _find_independent_columns(matrix: Floats) -> list[int]:
    """From left to right, the columns that are not combinations of earlier ones."""
    estimable: list[int] = []
    directions = np.empty((min(matrix.shape), len(matrix)))
    for index, column in enumerate(matrix.T):
        spanned = directions[: len(estimable)]
        residual = column - (spanned @ column) @ spanned
        residual -= (spanned @ residual) @ spanned  # a second pass removes the rounding error of the first
        norm = np.sqrt(residual @ residual)
        if norm > ALIAS_TOLERANCE * np.sqrt(column @ column):
            directions[len(estimable)] = residual / norm
            estimable.append(index)
    return estimable
