"""The random-effects design matrix Z, stored by row, and the parametrization of the effects' covariance.

The effects of the grouping factor with the most columns form the *block* part, whose cross-product is block diagonal.
The effects of all other factors form the *dense* part. A vector of effects holds the block part first, level by level.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glmkit.variables.values import Floats, Integers

INITIAL_DIAGONAL_PARAMETER = 1.5


@dataclass(frozen=True)
class RandomTerm:
    """One `(terms | group)`. Terms with equal `group_name` have equal `codes`."""

    group_name: str
    codes: Integers  # each row's level index
    level_count: int
    matrix: Floats

    @property
    def width(self) -> int:
        return int(self.matrix.shape[1])

    def is_nested_in(self, outer: RandomTerm) -> bool:
        """Whether each level lies within one level of `outer`."""
        return len(np.unique(self.codes * outer.level_count + outer.codes)) == self.level_count


class RandomStructure:
    """Each term's columns are orthonormalized per average level, so that one step size suits every parameter.

    The parameters are the inverse hyperbolic sines of the entries of each term's relative Cholesky factor: linear near
    a zero variance and logarithmic for a large one. They are unconstrained, because a column's sign is arbitrary.
    """

    def __init__(self, terms: Sequence[RandomTerm], weights: Floats) -> None:
        self.terms = list(terms)
        self.transforms = [_get_orthonormalizing_transform(term, weights) for term in terms]
        self.values = np.hstack([term.matrix @ each for term, each in zip(terms, self.transforms, strict=True)])
        self._lower_indices = [np.tril_indices(term.width) for term in terms]
        self._parameter_slices = _get_slices([len(rows) for rows, _ in self._lower_indices])

        widths: dict[str, int] = {}
        for term in terms:
            widths[term.group_name] = widths.get(term.group_name, 0) + term.width
        largest = max(terms, key=lambda term: term.level_count * widths[term.group_name])
        self.block_codes, self.block_count = largest.codes, largest.level_count
        self.block_width = widths[largest.group_name]
        self.block_size = self.block_count * self.block_width

        # By term index: the term's columns within a block, or its entries within the dense part.
        in_block = [index for index, term in enumerate(terms) if term.group_name == largest.group_name]
        in_dense = [index for index in range(len(terms)) if index not in in_block]
        self.block_slices = dict(zip(in_block, _get_slices([terms[index].width for index in in_block]), strict=True))
        sizes = [terms[index].level_count * terms[index].width for index in in_dense]
        self.dense_slices = dict(zip(in_dense, _get_slices(sizes), strict=True))
        self.dense_size = sum(sizes)
        self.size = self.block_size + self.dense_size

        # By term index: the position in a vector of effects of each level's effects.
        self.effect_indices = [self._get_effect_indices(index) for index in range(len(terms))]
        self.indices = np.hstack([each[term.codes] for term, each in zip(terms, self.effect_indices, strict=True)])
        is_block = self.indices[0] < self.block_size
        self.block_values, self.dense_values = self.values[:, is_block], self.values[:, ~is_block]
        self.block_indices = self.indices[:, is_block]
        self.dense_indices = self.indices[:, ~is_block] - self.block_size

    def multiply(self, effects: Floats) -> Floats:
        """Z @ effects."""
        return np.asarray(np.einsum("ij,ij->i", self.values, effects[self.indices]))

    def multiply_transposed(self, vector: Floats) -> Floats:
        """Z.T @ vector."""
        return np.asarray(np.bincount(self.indices.ravel(), (self.values * vector[:, None]).ravel(), self.size), float)

    def get_initial_parameters(self) -> Floats:
        return np.concatenate([(rows == columns) * INITIAL_DIAGONAL_PARAMETER for rows, columns in self._lower_indices])

    def build_factors(self, parameters: Floats) -> list[Floats]:
        """Each term's lower-triangular relative covariance factor, for the orthonormalized columns."""
        entries = np.sinh(parameters)
        factors = [np.zeros((term.width, term.width)) for term in self.terms]
        for factor, indices, span in zip(factors, self._lower_indices, self._parameter_slices, strict=True):
            factor[indices] = entries[span]
        return factors

    def build_original_factors(self, parameters: Floats) -> list[Floats]:
        """Square roots of each term's relative covariance, for the columns as the formula gives them."""
        return [each @ factor for each, factor in zip(self.transforms, self.build_factors(parameters), strict=True)]

    def sum_outer_products(self, left: Floats, right: Floats) -> list[Floats]:
        """By term, the sum over levels of the outer product of two vectors of effects."""
        return [left[indices].T @ right[indices] for indices in self.effect_indices]

    def apply_chain_rule(self, parameters: Floats, factors: Sequence[Floats], gradients: Sequence[Floats]) -> Floats:
        """Convert gradients with respect to each term's relative covariance into the gradient of `parameters`."""
        entries = [
            ((gradient + gradient.T) @ factor)[indices]
            for gradient, factor, indices in zip(gradients, factors, self._lower_indices, strict=True)
        ]
        return np.asarray(np.concatenate(entries) * np.cosh(parameters))

    def _get_effect_indices(self, index: int) -> Integers:
        term = self.terms[index]
        if index in self.block_slices:
            return np.arange(self.block_size).reshape(-1, self.block_width)[:, self.block_slices[index]]
        return np.arange(self.block_size, self.size)[self.dense_slices[index]].reshape(-1, term.width)


def _get_orthonormalizing_transform(term: RandomTerm, weights: Floats) -> Floats:
    triangle = np.linalg.qr(term.matrix * np.sqrt(weights / term.level_count)[:, None], mode="r")
    return np.asarray(np.linalg.inv(triangle))


def _get_slices(lengths: Sequence[int]) -> list[slice]:
    return [slice(sum(lengths[:index]), sum(lengths[: index + 1])) for index in range(len(lengths))]
