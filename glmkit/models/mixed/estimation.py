"""Estimates a mixed model on arrays, and profiles its likelihood."""

from dataclasses import dataclass, replace

import numpy as np
lazy from scipy import linalg, optimize

from glmkit.models.mixed.laplace import ConditionalLikelihood, LaplaceDeviance
from glmkit.models.mixed.linear import LinearDeviance
from glmkit.models.mixed.optimizer import minimize_deviance
from glmkit.models.mixed.structure import RandomStructure
from glmkit.variables.values import Floats

PROFILE_TOLERANCE = 1e-7


@dataclass(frozen=True)
class MixedProblem:
    structure: RandomStructure
    likelihood: ConditionalLikelihood
    matrix: Floats  # the fixed effects' columns, orthonormalized
    offset: Floats

    @property
    def is_gaussian(self) -> bool:
        return self.likelihood.family.name == "gaussian"

    def create_linear_deviance(self, is_reml: bool) -> LinearDeviance:
        response = self.likelihood.response - self.offset
        return LinearDeviance(self.structure, self.matrix, response, self.likelihood.weights, is_reml)


@dataclass(frozen=True)
class MixedEstimates:
    coordinates: Floats  # the fixed effects, for `MixedProblem.matrix`
    covariance: Floats  # of `coordinates`
    covariance_parameters: Floats
    effects: Floats  # conditional modes, for the orthonormalized random columns
    residual_variance: float  # 1 unless the model is linear
    deviance: float  # the minimized criterion
    hessian: Floats  # of the criterion; a linear model's has only the covariance parameters


def estimate_mixed(
    problem: MixedProblem, coordinates: Floats, covariance_parameters: Floats, is_reml: bool = False
) -> MixedEstimates:
    """Minimize from the given start. A linear model ignores `coordinates`, and only it has REML."""
    if problem.is_gaussian:
        return _estimate_linear(problem, covariance_parameters, is_reml)
    deviance = LaplaceDeviance(problem.structure, problem.likelihood, problem.matrix, problem.offset)
    minimum = minimize_deviance(deviance, np.append(coordinates, covariance_parameters))
    mode, count = deviance.find_mode(minimum.parameters), len(coordinates)
    assert mode is not None
    return MixedEstimates(
        coordinates=minimum.parameters[:count],
        covariance=2 * np.linalg.inv(minimum.hessian)[:count, :count],
        covariance_parameters=minimum.parameters[count:],
        effects=mode.effects,
        residual_variance=1.0,
        deviance=minimum.deviance,
        hessian=minimum.hessian,
    )


def _estimate_linear(problem: MixedProblem, start: Floats, is_reml: bool) -> MixedEstimates:
    deviance = problem.create_linear_deviance(is_reml)
    minimum = minimize_deviance(deviance, start)
    return solve_linear_model(deviance, minimum.parameters, minimum.deviance, minimum.hessian)


def solve_linear_model(deviance: LinearDeviance, parameters: Floats, minimum: float, hessian: Floats) -> MixedEstimates:
    """The estimates that follow from the covariance `parameters`."""
    structure = deviance.structure
    solution = deviance.solve(structure.build_factors(parameters))
    residual_variance = solution.penalized_sum_of_squares / deviance.df
    fixed = slice(structure.dense_size, None)
    return MixedEstimates(
        coordinates=deviance.least_squares_coefficients + solution.effects[structure.size :],
        covariance=residual_variance * solution.factorization.dense_covariance[fixed, fixed],
        covariance_parameters=parameters,
        effects=solution.effects[: structure.size],
        residual_variance=residual_variance,
        deviance=minimum,
        hessian=hessian,
    )


def find_profile_limit(
    problem: MixedProblem, maximum: MixedEstimates, direction: Floats, signed_root: float
) -> float | None:
    """The value of `direction @ coordinates` at which the deviance exceeds that of `maximum` by `signed_root` squared.

    `maximum` is the maximum-likelihood fit, and the sign selects the end. None if the root finder fails.
    """
    complement = linalg.null_space(direction[None])
    standard_error = float(np.sqrt(direction @ maximum.covariance @ direction))
    slope = maximum.covariance @ direction / standard_error
    # Starting at a zero variance would be starting at a stationary point.
    start = np.where(np.abs(maximum.covariance_parameters) < 0.1, 0.1, maximum.covariance_parameters)

    def compute_excess(distance: float) -> float:
        offset = problem.offset + problem.matrix @ (maximum.coordinates + distance * slope)
        constrained = replace(problem, matrix=problem.matrix @ complement, offset=offset)
        deviance = estimate_mixed(constrained, np.zeros(len(direction) - 1), start).deviance
        return float(np.copysign(np.sqrt(max(deviance - maximum.deviance, 0)), distance)) - signed_root

    root = optimize.root_scalar(compute_excess, x0=signed_root, x1=1.05 * signed_root, xtol=PROFILE_TOLERANCE)
    return float(direction @ maximum.coordinates + root.root * standard_error) if root.converged else None
