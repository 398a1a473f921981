"""Where R's optim(method = "BFGS") stops, and the covariance that R computes there.

polr(), multinom() and pscl use it. With an uncentred predictor it can stop tenths of a standard error from the maximum.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from glmkit.fitting.newton import Objective
from glmkit.variables.values import Floats

# Maps R's parameters to the coordinates of an `Objective`, and gives the Jacobian.
type Parameterization = Callable[[Floats], tuple[Floats, Floats]]

# The constants of Nash's variable metric algorithm, as R sets them.
STEP_REDUCTION = 0.2
MIN_DECREASE_FRACTION = 1e-4
NEGLIGIBLE_STEP_BASE = 10.0
DIFFERENCE_STEP = 1e-3
SQRT_EPSILON = float(np.sqrt(np.finfo(float).eps))


def create_linear_parameterization(to_parameters: Floats) -> Parameterization:
    jacobian = np.linalg.inv(to_parameters)
    return lambda parameters: (jacobian @ parameters, jacobian)


@dataclass(frozen=True)
class ROptimizer:
    objective: Objective
    mean_weight: float  # by which `objective` is divided
    parameterize: Parameterization
    relative_tolerance: float = SQRT_EPSILON
    max_iteration_count: int = 100

    def evaluate(self, parameters: Floats) -> tuple[float, Floats]:
        """The negative log-likelihood and its gradient."""
        with np.errstate(all="ignore"):
            coordinates, jacobian = self.parameterize(parameters)
            loglik, gradient, _ = self.objective(coordinates)
            return -self.mean_weight * loglik, -self.mean_weight * gradient @ jacobian

    def minimize(self, point: Floats) -> Floats:
        value, gradient = self.evaluate(point)
        iteration = restart_iteration = 1
        while iteration < self.max_iteration_count:
            if is_restart := iteration == restart_iteration:
                inverse_hessian = np.eye(len(point))
            step = self._search_line(point, -inverse_hessian @ gradient, value, gradient)
            has_progressed = False
            if step is not None:
                point, previous_value = point + step, value
                value, new_gradient = self.evaluate(point)
                tolerance = self.relative_tolerance
                has_progressed = abs(value - previous_value) > tolerance * (abs(previous_value) + tolerance)
            if step is None or not has_progressed:
                if is_restart:
                    break
                restart_iteration = iteration  # R keeps the previous gradient.
                continue
            change, gradient, iteration = new_gradient - gradient, new_gradient, iteration + 1
            if (curvature := step @ change) > 0:
                projection = np.eye(len(point)) - np.outer(step, change) / curvature
                inverse_hessian = projection @ inverse_hessian @ projection.T + np.outer(step, step) / curvature
            if not curvature > 0 or iteration - restart_iteration > 2 * len(point):
                restart_iteration = iteration
        return point

    def compute_covariance(self, point: Floats, singular_value_cutoff: float = 0.0) -> Floats:
        """Of the coordinates, from optimHess()'s central differences."""
        steps = DIFFERENCE_STEP * np.eye(len(point))
        differences = np.array([self.evaluate(point + step)[1] - self.evaluate(point - step)[1] for step in steps])
        hessian = (differences + differences.T) / (4 * DIFFERENCE_STEP)
        jacobian = self.parameterize(point)[1]
        if not np.isfinite(hessian).all():
            return hessian
        return np.asarray(jacobian @ np.linalg.pinv(hessian, singular_value_cutoff, hermitian=True) @ jacobian.T)

    def fix_parameter(self, index: int, value: float) -> ROptimizer:
        """The same problem over the other parameters."""

        def parameterize(others: Floats) -> tuple[Floats, Floats]:
            coordinates, jacobian = self.parameterize(np.insert(others, index, value))
            return coordinates, np.delete(jacobian, index, axis=1)

        return replace(self, parameterize=parameterize)

    def _search_line(self, point: Floats, step: Floats, value: float, gradient: Floats) -> Floats | None:
        """The first of ever shorter steps that decreases the value enough. None once they are negligible."""
        if not step @ gradient < 0:
            return None
        while (NEGLIGIBLE_STEP_BASE + point != NEGLIGIBLE_STEP_BASE + (point + step)).any():
            if -np.inf < self.evaluate(point + step)[0] <= value + MIN_DECREASE_FRACTION * (step @ gradient):
                return step
            step = step * STEP_REDUCTION
        return None
