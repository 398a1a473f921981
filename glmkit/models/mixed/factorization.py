"""Penalized weighted least squares on the random effects, by eliminating the block part first.

With U = [Z X], weights W and relative covariance factor L (the identity for X), this factorizes L'U'WUL + J, where J is
the identity for Z and zero for X. Nothing inverts L, so a zero variance needs no special case.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.linalg import lapack
lazy from scipy import sparse

from glmkit.models.mixed.structure import RandomStructure
from glmkit.variables.values import Floats, Integers

# Sparse products pay off for a large, nearly empty matrix, as nested factors give.
MIN_SPARSE_CELL_COUNT = 20_000
MAX_SPARSE_DENSITY = 0.04
MIN_DIAGONAL_SIZE = 50
ADJUGATE_SIGNS = np.array([[1.0, -1.0], [-1.0, 1.0]])


class CrossProducts:
    """U'WU in three parts. The columns of `fixed_matrix` follow the random effects of the dense part."""

    def __init__(self, structure: RandomStructure, weights: Floats, fixed_matrix: Floats | None = None) -> None:
        self.structure = structure
        block_size, width, random_size = structure.block_size, structure.block_width, structure.dense_size
        fixed_count = 0 if fixed_matrix is None else fixed_matrix.shape[1]
        size = random_size + fixed_count
        rows, weighted = structure.block_indices, structure.block_values * weights[:, None]
        blocks = _sum_products(rows, weighted, np.arange(width)[None], structure.block_values, (block_size, width))
        self.blocks = blocks.reshape(-1, width, width)

        self.dense = np.zeros((size, size))
        coupling = np.zeros((block_size, size))
        if random_size:
            columns, values = structure.dense_indices, structure.dense_values
            self.dense = _sum_products(columns, values * weights[:, None], columns, values, (size, size))
            coupling = _sum_products(rows, weighted, columns, values, (block_size, size))
        if fixed_matrix is not None:
            for index, column in enumerate(fixed_matrix.T * weights, start=random_size):
                products = structure.multiply_transposed(column)
                coupling[:, index] = products[:block_size]
                self.dense[index] = self.dense[:, index] = np.append(products[block_size:], column @ fixed_matrix)
        self.coupling = _compress_if_sparse(coupling)

    def multiply(self, vector: Floats) -> Floats:
        """U'WU @ vector."""
        block, dense = vector[: self.structure.block_size], vector[self.structure.block_size :]
        upper = _multiply_blocks(self.blocks, block) + self.coupling @ dense
        return np.concatenate([upper, block @ self.coupling + self.dense @ dense])


class Factorization:
    """Raises `LinAlgError` if rounding errors leave the system indefinite."""

    def __init__(self, products: CrossProducts, factors: Sequence[Floats]) -> None:
        self.products, self.structure, self._factors = products, products.structure, factors
        self._block_covariances, self._block_log_determinant = self._invert_blocks()
        self._schur_complement = products.dense
        self._pivots, self._root = np.empty(0), products.dense
        if not len(products.dense):
            return
        coupling, covariances = products.coupling, self._block_covariances
        if isinstance(coupling, np.ndarray):
            scaled = (covariances @ coupling.reshape(*covariances.shape[:2], -1)).reshape(coupling.shape)
        else:
            positions = np.arange(len(covariances) + 1)
            scaled = sparse.bsr_array((covariances, positions[:-1], positions)).tocsr() @ coupling
        self._schur_complement = products.dense - coupling.T @ scaled
        system = self._apply_factors(self._apply_factors(self._schur_complement, True).T, True)
        if self.structure.dense_size:
            penalized = np.arange(self.structure.dense_size)
            system[penalized, penalized] += 1
        self._pivots, inverse_triangle = _invert_cholesky_factor(system, self.structure.dense_size)
        self._root = self._apply_factors(inverse_triangle, False)

    @cached_property
    def dense_covariance(self) -> Floats:
        """The conditional covariance of the dense part and the fixed effects, relative to the residual variance."""
        return self._root @ self._root.T

    def solve(self, vector: Floats) -> Floats:
        """The effects that minimize the penalized sum of squares, where `vector` is U'Wy."""
        block_size, coupling = self.structure.block_size, self.products.coupling
        block = _multiply_blocks(self._block_covariances, vector[:block_size])
        if not len(self._root):
            return block
        dense = self._root @ ((vector[block_size:] - block @ coupling) @ self._root)
        return np.concatenate([block - _multiply_blocks(self._block_covariances, coupling @ dense), dense])

    def compute_log_determinant(self, includes_fixed: bool = False) -> float:
        pivots = self._pivots if includes_fixed else self._pivots[: self.structure.dense_size]
        return self._block_log_determinant + 2 * float(np.log(pivots).sum())

    def differentiate_log_determinant(self, includes_fixed: bool = False) -> list[Floats]:
        """The gradient with respect to each term's relative covariance matrix, at constant weights."""
        structure, blocks = self.structure, self.products.blocks
        root = self._root if includes_fixed else self._root[:, : structure.dense_size]
        complement = np.eye(structure.block_width) - blocks @ self._block_covariances
        inner = blocks
        if root.size:
            projected = (self.products.coupling @ root).reshape(*blocks.shape[:2], -1)
            inner = blocks - projected @ projected.mT @ complement.mT
        block_gradient = (complement @ inner).sum(axis=0)
        gradients = {index: block_gradient[span, span] for index, span in structure.block_slices.items()}
        for index, span in structure.dense_slices.items():
            count, width = structure.terms[index].level_count, structure.terms[index].width
            projected = (_compress_if_sparse(self._schur_complement[span]) @ root).reshape(count, width, -1)
            diagonal = np.einsum("iaib->ab", self._schur_complement[span, span].reshape(count, width, count, width))
            gradients[index] = diagonal - np.einsum("iak,ibk->ab", projected, projected)
        return [gradients[index] for index in range(len(gradients))]

    def compute_row_variances(self) -> Floats:
        """The conditional variance of each row's entry of Z @ effects, for a system without fixed effects."""
        structure, covariances = self.structure, self._block_covariances
        codes, block_values = structure.block_codes, structure.block_values
        dense_variances: Floats | float = 0.0
        if structure.dense_size:
            columns, values = structure.dense_indices, structure.dense_values
            projected = covariances @ (self.products.coupling @ self._root).reshape(*covariances.shape[:2], -1)
            cross = covariances @ (self.products.coupling @ self.dense_covariance).reshape(projected.shape)
            covariances = covariances + projected @ projected.mT
            row_cross = cross.reshape(structure.block_size, -1)[structure.block_indices[:, :, None], columns[:, None]]
            row_dense = self.dense_covariance[columns[:, :, None], columns[:, None]]
            dense_variances = np.einsum("ia,iab,ib->i", values, row_dense, values)
            dense_variances -= 2 * np.einsum("ia,iab,ib->i", block_values, row_cross, values)
        return np.asarray(np.einsum("ia,iab,ib->i", block_values, covariances[codes], block_values) + dense_variances)

    def _invert_blocks(self) -> tuple[Floats, float]:
        """Each level's conditional covariance given the dense part, and the blocks' total log determinant."""
        width, blocks = self.structure.block_width, self.products.blocks
        factor = np.zeros((width, width))
        for index, span in self.structure.block_slices.items():
            factor[span, span] = self._factors[index]
        # One product with this Kronecker matrix transforms all blocks at once.
        kronecker = np.multiply.outer(factor, factor).transpose(0, 2, 1, 3).reshape(width**2, -1)
        system = (blocks.reshape(-1, width**2) @ kronecker).reshape(blocks.shape) + np.eye(width)
        inverses, determinants = _invert_symmetric(system)
        return (inverses.reshape(-1, width**2) @ kronecker.T).reshape(blocks.shape), float(np.log(determinants).sum())

    def _apply_factors(self, matrix: Floats, is_transposed: bool) -> Floats:
        """L @ matrix or L.T @ matrix, for the dense part of L."""
        if not self.structure.dense_size:
            return matrix
        result = np.array(matrix, order="C")
        for index, span in self.structure.dense_slices.items():
            factor = self._factors[index].T if is_transposed else self._factors[index]
            if len(factor) == 1:
                result[span] *= factor.item()
            else:
                result[span] = (factor @ result[span].reshape(-1, len(factor), len(result))).reshape(-1, len(result))
        return result


def _invert_cholesky_factor(system: Floats, random_size: int) -> tuple[Floats, Floats]:
    """The diagonal and the inverse of the upper triangular factor."""
    random, fixed = slice(random_size), slice(random_size, None)
    diagonal = system.diagonal()[random]
    # The random intercepts of an outer factor are independent given the fixed effects.
    if (
        random_size > MIN_DIAGONAL_SIZE
        and np.count_nonzero(system[random, random]) == (diagonal > 0).sum() == random_size
    ):
        inverse, pivots = np.zeros_like(system), np.sqrt(diagonal)
        np.fill_diagonal(inverse[random, random], 1 / pivots)
        if random_size == len(system):
            return pivots, inverse
        regression = system[random, fixed] / diagonal[:, None]
        complement = system[fixed, fixed] - system[fixed, random] @ regression
        fixed_pivots, inverse[fixed, fixed] = _invert_cholesky_factor(complement, 0)
        inverse[random, fixed] = -regression @ inverse[fixed, fixed]
        return np.append(pivots, fixed_pivots), inverse
    triangle, status = lapack.dpotrf(system)
    if status:
        raise np.linalg.LinAlgError(f"The leading minor of order {status} is not positive definite.")
    return triangle.diagonal(), lapack.dtrtri(triangle)[0]


def _invert_symmetric(matrices: Floats) -> tuple[Floats, Floats]:
    """The inverses and determinants. Up to order 2, closed forms avoid LAPACK's overhead per matrix."""
    if matrices.shape[1] == 1:
        return 1 / matrices, matrices
    if matrices.shape[1] > 2:
        return np.asarray(np.linalg.inv(matrices)), np.linalg.det(matrices)
    determinants = matrices[:, 0, 0] * matrices[:, 1, 1] - matrices[:, 0, 1] ** 2
    return matrices[:, ::-1, ::-1] * ADJUGATE_SIGNS / determinants[:, None, None], determinants


def _compress_if_sparse(matrix: Floats) -> Floats | sparse.csr_array:
    if (
        matrix.size < MIN_SPARSE_CELL_COUNT
        or np.count_nonzero(is_nonzero := matrix != 0) > MAX_SPARSE_DENSITY * matrix.size
    ):
        return matrix
    rows, columns = np.divmod(np.flatnonzero(is_nonzero), matrix.shape[1])
    return sparse.csr_array((matrix[rows, columns], (rows, columns)), matrix.shape)


def _multiply_blocks(blocks: Floats, vector: Floats) -> Floats:
    return np.asarray(np.matvec(blocks, vector.reshape(blocks.shape[:2])).ravel())


def _sum_products(rows: Integers, left: Floats, columns: Integers, right: Floats, shape: tuple[int, int]) -> Floats:
    """A.T @ B, for two sparse matrices given as each row's column indices and values."""
    cells = rows[:, :, None] * shape[1] + columns[:, None]
    products = left[:, :, None] * right[:, None]
    return np.asarray(np.bincount(cells.ravel(), products.ravel(), shape[0] * shape[1]).reshape(shape), float)
