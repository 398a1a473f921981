"""Maximizes a log-likelihood by Newton's method with step halving, and profiles it.

Coordinates must be scaled so that 1 is a large change, as they are in an orthogonal basis of the design.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
lazy from scipy.optimize import brentq

from glmkit.variables.values import Floats

# Maps coordinates to the log-likelihood, its gradient and the observed information (minus the Hessian).
type Objective = Callable[[Floats], tuple[float, Floats, Floats]]

MAX_ITERATIONS = 200
MAX_HALVINGS = 30
MAX_STEP_SIZE = 3.0
MAX_BRACKET_STEPS = 40
# The squared length of the Newton step, in standard errors, below which iteration stops.
DECREMENT_TOLERANCE = 1e-13
# A smaller eigenvalue of the information means a standard error above 1,000: the likelihood is flat.
MIN_EIGENVALUE = 1e-6


@dataclass(frozen=True)
class Maximum:
    coordinates: Floats
    loglik: float
    information: Floats
    is_converged: bool

    def find_flat_directions(self) -> Floats:
        """As columns, the directions in which the log-likelihood has no curvature."""
        if not np.isfinite(self.information).all():
            return np.empty((len(self.coordinates), 0))
        eigenvalues, eigenvectors = np.linalg.eigh(self.information)
        return eigenvectors[:, np.abs(eigenvalues) < MIN_EIGENVALUE]


def maximize_loglik(
    objective: Objective,
    start: Floats,
    tolerance: float = DECREMENT_TOLERANCE,
    is_diverging: Callable[[Floats], bool] = lambda coordinates: False,
) -> Maximum:
    """The weights in `objective` must have a mean of 1, because the tolerances are absolute."""
    coordinates = start
    with np.errstate(all="ignore"):
        loglik, gradient, information = objective(coordinates)
        if not len(start):
            return Maximum(start, loglik, information, bool(np.isfinite(loglik)))
        for _ in range(MAX_ITERATIONS):
            if not np.isfinite(loglik + information.sum()) or is_diverging(coordinates):
                break
            eigenvalues, eigenvectors = np.linalg.eigh(information)
            # Absolute eigenvalues give an ascent direction where the log-likelihood is not concave.
            step = eigenvectors @ (gradient @ eigenvectors / np.maximum(np.abs(eigenvalues), 1e-12))
            if gradient @ step < tolerance:
                return Maximum(coordinates, loglik, information, bool(eigenvalues[0] > MIN_EIGENVALUE))
            step *= min(1, max(MAX_STEP_SIZE, np.abs(coordinates).max() / 2) / np.abs(step).max())
            for _ in range(MAX_HALVINGS):
                candidate = objective(coordinates + step)
                # Near the maximum, the gain of a step is smaller than the rounding error of the sum.
                if candidate[0] >= loglik - 1e-11 * (1 + abs(loglik)) and np.isfinite(candidate[2].sum()):
                    break
                step /= 2
            else:
                break
            coordinates, (loglik, gradient, information) = coordinates + step, candidate
    return Maximum(coordinates, loglik, information, False)


def find_profile_distance(objective: Objective, maximum: Maximum, direction: Floats, drop: float) -> float | None:
    """The increase in `direction @ coordinates` at which the profile log-likelihood has fallen by `drop`.

    None if it does not fall that far.
    """
    nuisance_basis = np.linalg.qr(direction[:, None], mode="complete").Q[:, 1:]
    tangent = np.linalg.solve(maximum.information, direction)
    variance = float(direction @ tangent)
    solutions = {0.0: maximum.coordinates}

    def compute_excess(distance: float) -> float:
        nearest = min(solutions, key=lambda solved: abs(solved - distance))
        origin = solutions[nearest] + (distance - nearest) * tangent / variance

        def evaluate(nuisance: Floats) -> tuple[float, Floats, Floats]:
            loglik, gradient, information = objective(origin + nuisance_basis @ nuisance)
            return loglik, gradient @ nuisance_basis, nuisance_basis.T @ information @ nuisance_basis

        constrained = maximize_loglik(evaluate, np.zeros(len(direction) - 1), tolerance=1e-10)
        if not np.isfinite(constrained.loglik):
            return np.nan
        solutions[distance] = origin + nuisance_basis @ constrained.coordinates
        return float(np.sqrt(max(maximum.loglik - constrained.loglik, 0)) - np.sqrt(drop))

    lower, step = 0.0, float(np.sqrt(2 * drop * variance)) * 0.6
    for _ in range(MAX_BRACKET_STEPS):
        excess = compute_excess(lower + step)
        if excess > 0:
            return float(brentq(compute_excess, lower, lower + step, xtol=1e-8 * np.sqrt(variance)))
        # NaN means that the start was outside the parameter space, as when thresholds cross.
        lower, step = (lower, step / 2) if np.isnan(excess) else (lower + step, step)
    return None
