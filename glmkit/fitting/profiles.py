"""Limits of profile-likelihood intervals, solved for directly (Venzon and Moolgavkar, 1988).

Each step moves to the furthest point in `direction` on the contour of the deviance's quadratic approximation. No
profile is traced, so a limit costs about as much as a fit.
"""

from dataclasses import replace

import numpy as np
from scipy.linalg import null_space

from glmkit.fitting.likelihood import Likelihood
from glmkit.fitting.scoring import MAX_HALVINGS, replay_r_steps
from glmkit.variables.values import Floats

MAX_STEPS = 500
UNDAMPED_STEP_COUNT = 20  # later steps are damped, to stop oscillation around the limit
TOLERANCE = 1e-9  # relative to the distance to the limit


def find_profile_limit(
    likelihood: Likelihood, estimate: Floats, direction: Floats, deviance_increase: float
) -> float | None:
    """Maximise `direction @ coordinates` with the deviance within `deviance_increase` of its minimum; else None."""
    matrix = likelihood.matrix
    coordinates, eta = estimate, likelihood.compute_predictor(estimate)
    deviance = likelihood.compute_deviance(eta)
    target = deviance + deviance_increase
    for iteration in range(MAX_STEPS):
        weights, residuals = likelihood.compute_working_values(eta)
        weighted = matrix.T * weights
        score = weighted @ residuals
        try:
            newton_step, outward = np.linalg.solve(weighted @ matrix, np.array([score, direction]).T).T
        except np.linalg.LinAlgError:
            return None
        deviance_gap = max(target - deviance + score @ newton_step, 0)
        step = newton_step + np.sqrt(deviance_gap / (direction @ outward)) * outward
        is_converged = abs(direction @ step) <= TOLERANCE * abs(direction @ (coordinates - estimate))
        if is_converged and abs(target - deviance) <= 1e-6 * deviance_increase:
            return float(direction @ (coordinates + step))
        step /= 1 + iteration // UNDAMPED_STEP_COUNT
        max_deviance = max(deviance, target + deviance_increase)
        for _ in range(MAX_HALVINGS):
            eta = likelihood.compute_predictor(coordinates + step)
            if (deviance := likelihood.compute_deviance(eta)) <= max_deviance:
                break
            step /= 2
        else:
            return None
        coordinates = coordinates + step
    return None


def compute_profile_deviance(
    likelihood: Likelihood, eta: Floats, direction: Floats, value: float
) -> tuple[float, Floats]:
    """The least deviance where `direction @ coordinates` is `value`, and its linear predictor. It starts at `eta`."""
    offset = likelihood.offset + likelihood.matrix @ direction * (value / (direction @ direction))
    if len(direction) == 1:
        return likelihood.compute_deviance(offset), offset
    constrained = replace(likelihood, matrix=likelihood.matrix @ null_space(direction[None]), offset=offset)
    if not (taken := replay_r_steps(constrained, eta, UNDAMPED_STEP_COUNT)):
        return np.inf, eta
    coordinates, deviance = taken[-1]
    return deviance, constrained.compute_predictor(coordinates)
