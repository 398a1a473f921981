"""What glmer() and statsmodels' MixedLM report with default settings, where that is not the exact fit."""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations

import numpy as np
lazy from scipy import optimize

from glmkit.models.mixed.estimation import MixedEstimates, MixedProblem
from glmkit.models.mixed.factorization import CrossProducts, Factorization
from glmkit.models.mixed.laplace import LaplaceDeviance
from glmkit.variables.values import Floats

GLMER_TOLERANCE = 1e-7  # tolPwrss
GLMER_MAX_ITERATION_COUNT = 100
NEWTON_STEP_COUNT = 4
DIFFERENCE_STEP = 1e-3


def compute_statsmodels_covariance(problem: MixedProblem, estimates: MixedEstimates) -> Floats:
    """MixedLM inverts the Hessian of all parameters, which adds the uncertainty of the variances to lmer()'s."""
    deviance, structure = problem.create_linear_deviance(is_reml=True), problem.structure

    def solve_fixed_effects(parameters: Floats) -> Floats:
        return deviance.solve(structure.build_factors(parameters)).effects[structure.size :]

    jacobian = _differentiate(solve_fixed_effects, estimates.covariance_parameters)
    return np.asarray(estimates.covariance + 2 * jacobian.T @ np.linalg.solve(estimates.hessian, jacobian))


def emulate_glmer(problem: MixedProblem, exact: MixedEstimates) -> MixedEstimates:
    """The estimates that glmer() reports.

    It restarts every search for the mode from its nAGQ = 0 fit, stops early, and takes the determinant at the weights
    of the previous iteration. That changes standard errors by about 1%, which is more than a key's tolerance.
    """
    count = len(exact.coordinates)
    exact_eta = problem.matrix @ exact.coordinates + problem.structure.multiply(exact.effects) + problem.offset

    def iterate_jointly(parameters: Floats) -> tuple[float, Floats, int]:
        return _iterate_weights(problem, parameters, exact_eta, problem.offset, problem.matrix, 1e-12)

    first_stage = optimize.minimize(lambda parameters: iterate_jointly(parameters)[0], exact.covariance_parameters)
    initial_eta = iterate_jointly(first_stage.x)[1]

    def iterate(parameters: Floats, tolerance: float, max_count: int) -> tuple[float, Floats, int]:
        offset = problem.offset + problem.matrix @ parameters[:count]
        return _iterate_weights(problem, parameters[count:], initial_eta, offset, None, tolerance, max_count)

    def compute_deviance(parameters: Floats) -> float:
        # A constant iteration count keeps the function differentiable.
        return iterate(parameters, 0, iteration_count)[0]

    parameters = np.append(exact.coordinates, exact.covariance_parameters)
    for _ in range(NEWTON_STEP_COUNT):
        iteration_count = iterate(parameters, GLMER_TOLERANCE, GLMER_MAX_ITERATION_COUNT)[2]
        parameters = parameters - np.linalg.solve(exact.hessian, _differentiate(compute_deviance, parameters))
    covariance = 2 * np.linalg.inv(_compute_hessian(compute_deviance, parameters))
    mode = LaplaceDeviance(problem.structure, problem.likelihood, problem.matrix, problem.offset).find_mode(parameters)
    if mode is None or not (covariance.diagonal() > 0).all():
        return exact
    return replace(
        exact,
        coordinates=parameters[:count],
        covariance=covariance[:count, :count],
        covariance_parameters=parameters[count:],
        effects=mode.effects,
        deviance=compute_deviance(parameters),
    )


def _iterate_weights(
    problem: MixedProblem,
    covariance_parameters: Floats,
    eta: Floats,
    offset: Floats,
    matrix: Floats | None,
    tolerance: float,
    max_count: int = GLMER_MAX_ITERATION_COUNT,
) -> tuple[float, Floats, int]:
    """lme4's penalized Fisher scoring: the Laplace deviance, the linear predictor and the iteration count."""
    structure, likelihood = problem.structure, problem.likelihood
    factors = structure.build_factors(covariance_parameters)
    deviance, count = np.inf, 0
    while True:
        scores, information = likelihood.compute_scores(eta)
        factorization = Factorization(CrossProducts(structure, information, matrix), factors)
        working = information * (eta - offset) + scores
        products = np.append(structure.multiply_transposed(working), [] if matrix is None else working @ matrix)
        effects = factorization.solve(products)
        eta = offset + structure.multiply(effects) + (0 if matrix is None else matrix @ effects[structure.size :])
        penalty = float((products - factorization.products.multiply(effects)) @ effects)
        previous, deviance, count = deviance, likelihood.compute_deviance(eta) + penalty, count + 1
        if abs(previous - deviance) < tolerance * deviance or count == max_count:
            return deviance + factorization.compute_log_determinant(), eta, count


def _differentiate(function: Callable[[Floats], Floats | float], point: Floats) -> Floats:
    steps = DIFFERENCE_STEP * np.eye(len(point))
    return np.array([function(point + step) - function(point - step) for step in steps]) / (2 * DIFFERENCE_STEP)


def _compute_hessian(function: Callable[[Floats], float], point: Floats) -> Floats:
    steps, centre = DIFFERENCE_STEP * np.eye(len(point)), function(point)

    def compute_curvature(step: Floats) -> float:
        return (function(point + step) + function(point - step) - 2 * centre) / DIFFERENCE_STEP**2

    diagonal = [compute_curvature(step) for step in steps]
    hessian = np.diag(diagonal)
    for row, column in combinations(range(len(point)), 2):
        mixed = compute_curvature(steps[row] + steps[column]) - diagonal[row] - diagonal[column]
        hessian[row, column] = hessian[column, row] = mixed / 2
    return hessian
