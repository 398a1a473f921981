"""A quasi-Newton minimizer for a deviance with an analytic gradient.

A zero variance is always a stationary point, on which SciPy's BFGS and L-BFGS-B can stop although it is a saddle. This
one confirms a minimum with the Hessian, which the standard errors need anyway.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from glmkit.errors import ConvergenceError
from glmkit.variables.values import Floats

Objective = Callable[[Floats], tuple[float, Floats]]  # parameters -> deviance and gradient

MAX_ITERATION_COUNT = 200
MAX_HALVING_COUNT = 25
MAX_STEP_SIZE = 1.0
DIFFERENCE_STEP = 1e-5
# In deviance units: the parameters end within 1e-5 standard errors of the minimum.
DECREMENT_TOLERANCE = 1e-10
MIN_CURVATURE = 1e-4
RELATIVE_ROUNDING_ERROR = 1e-11


@dataclass(frozen=True)
class Minimum:
    parameters: Floats
    deviance: float
    hessian: Floats


def minimize_deviance(objective: Objective, start: Floats) -> Minimum:
    """Raises `ConvergenceError` unless it reaches a local minimum."""
    try:
        with np.errstate(all="ignore"):
            minimum = _run_iterations(objective, start)
    except np.linalg.LinAlgError:
        minimum = None
    if minimum is None:
        raise ConvergenceError("mixed-no-convergence")
    return minimum


def _run_iterations(objective: Objective, parameters: Floats) -> Minimum | None:
    deviance, gradient = objective(parameters)
    hessian: Floats | None = None
    for _ in range(MAX_ITERATION_COUNT):
        is_exact = hessian is None
        if hessian is None:
            hessian = _estimate_hessian(objective, parameters, gradient)
        curvatures, directions = np.linalg.eigh(hessian)
        hessian = (directions * np.maximum(np.abs(curvatures), MIN_CURVATURE)) @ directions.T
        step = -np.linalg.solve(hessian, gradient)
        if -gradient @ step < DECREMENT_TOLERANCE:
            if not is_exact:
                hessian = None
                continue
            if curvatures[0] > -max(MIN_CURVATURE, 2 * DIFFERENCE_STEP * curvatures[-1]):  # within the Hessian's error
                return Minimum(parameters, deviance, hessian)
            step = directions[:, 0]  # leave the saddle point
        result = _search_line(objective, parameters, deviance, step / max(1, np.abs(step).max() / MAX_STEP_SIZE))
        if result is None:
            if is_exact:
                return None
            hessian = None
            continue
        step, deviance, next_gradient = result
        hessian = _update_hessian(hessian, step, next_gradient - gradient)
        parameters, gradient = parameters + step, next_gradient
    return None


def _estimate_hessian(objective: Objective, parameters: Floats, gradient: Floats) -> Floats:
    steps = DIFFERENCE_STEP * np.eye(len(parameters))
    differences = np.array([objective(parameters + step)[1] - gradient for step in steps])
    return np.asarray((differences + differences.T) / (2 * DIFFERENCE_STEP))


def _search_line(
    objective: Objective, parameters: Floats, deviance: float, step: Floats
) -> tuple[Floats, float, Floats] | None:
    for _ in range(MAX_HALVING_COUNT):
        next_deviance, gradient = objective(parameters + step)
        if next_deviance <= deviance + RELATIVE_ROUNDING_ERROR * (1 + abs(deviance)):
            return step, next_deviance, gradient
        step = step / 2
    return None


def _update_hessian(hessian: Floats, step: Floats, gradient_change: Floats) -> Floats | None:
    """The BFGS update, or None where the curvature along `step` is not positive."""
    predicted_change, curvature = hessian @ step, step @ gradient_change
    if not curvature > 0:
        return None
    removed = np.outer(predicted_change, predicted_change / (step @ predicted_change))
    return np.asarray(hessian - removed + np.outer(gradient_change, gradient_change / curvature))
