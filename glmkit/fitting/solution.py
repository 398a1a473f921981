"""A fit on arrays: the estimates of a design's columns, with R's treatment of aliasing and of zero weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from glmkit.fitting.basis import Basis, build_orthogonal_basis, compute_r_factor
from glmkit.fitting.estimation import estimate_coordinates
from glmkit.fitting.families import Family, NegativeBinomial
from glmkit.fitting.likelihood import Likelihood
from glmkit.fitting.theta import estimate_with_theta
from glmkit.variables.values import Floats


@dataclass(frozen=True)
class Solution:
    likelihood: Likelihood
    basis: Basis
    coordinates: Floats

    @cached_property
    def coefficients(self) -> Floats:
        """Of the columns that are not aliased."""
        return self.basis.to_coefficients @ self.coordinates

    @cached_property
    def eta(self) -> Floats:
        return self.likelihood.compute_predictor(self.coordinates)

    @cached_property
    def deviance(self) -> float:
        return max(self.likelihood.compute_deviance(self.eta), 0.0)

    @cached_property
    def covariance_root(self) -> Floats:
        """A matrix L such that L @ L.T is the covariance of the coefficients at a dispersion of 1."""
        weights, _ = self.likelihood.compute_working_values(self.eta)
        r_factor = compute_r_factor(self.likelihood.matrix * np.sqrt(weights)[:, None])
        return self.basis.to_coefficients @ np.linalg.inv(r_factor)

    def compute_standard_errors(self, dispersion: float) -> Floats:
        return np.sqrt(dispersion * (self.covariance_root**2).sum(axis=1))


def fit_arrays(
    family: Family, matrix: Floats, names: Sequence[str], y: Floats, weights: Floats, offset: Floats
) -> Solution:
    """For a negative binomial family with infinite theta, theta is estimated too."""
    if not (has_weight := weights > 0).all():
        matrix, y, weights, offset = matrix[has_weight], y[has_weight], weights[has_weight], offset[has_weight]
    basis = build_orthogonal_basis(matrix)
    likelihood = Likelihood(family, basis.matrix, y, weights, offset)
    with np.errstate(all="ignore"):
        if isinstance(family, NegativeBinomial) and np.isinf(family.theta):
            likelihood, coordinates = estimate_with_theta(likelihood, basis, names)
        else:
            coordinates = estimate_coordinates(likelihood, basis, names)
    return Solution(likelihood, basis, coordinates)
