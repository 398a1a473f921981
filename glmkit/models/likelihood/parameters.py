"""The linear map from the coordinates that are optimized to the named parameters."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glmkit.fitting.basis import Basis
from glmkit.fitting.separation import SOLVER_TOLERANCE
from glmkit.variables.values import Floats


@dataclass(frozen=True)
class ParameterMap:
    names: list[str]
    matrix: Floats  # a row for each name, all zero if it is aliased; a column for each coordinate

    @classmethod
    def from_basis(cls, basis: Basis, names: Sequence[str]) -> ParameterMap:
        matrix = np.zeros((len(names), len(basis.estimable_columns)))
        matrix[basis.estimable_columns] = basis.to_coefficients
        return cls(list(names), matrix)

    @classmethod
    def concatenate(cls, blocks: Sequence[ParameterMap]) -> ParameterMap:
        names = [name for block in blocks for name in block.names]
        return cls(names, build_block_diagonal([block.matrix for block in blocks]))

    @property
    def estimable_rows(self) -> Floats:
        return np.asarray(self.matrix[self.matrix.any(axis=1)])

    def format_affected_names(self, directions: Floats) -> str:
        """The parameters that change along any column of `directions`."""
        changes = np.abs(self.matrix @ directions).max(axis=1, initial=0)
        is_affected = changes > 1000 * SOLVER_TOLERANCE * np.linalg.norm(self.matrix, axis=1)
        return ", ".join(self.names[index] for index in np.flatnonzero(is_affected))


def build_block_diagonal(blocks: Sequence[Floats]) -> Floats:
    """scipy.linalg.block_diag() costs as much as an iteration of a small fit."""
    matrix = np.zeros((sum(block.shape[0] for block in blocks), sum(block.shape[1] for block in blocks)))
    row = column = 0
    for block in blocks:
        matrix[row : row + block.shape[0], column : column + block.shape[1]] = block
        row, column = row + block.shape[0], column + block.shape[1]
    return matrix
