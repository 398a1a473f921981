"""Fisher scoring with step halving, which statsmodels lacks.

Used to find statsmodels' starting point, and to replay R's iterations.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from glmkit.fitting.likelihood import Likelihood
from glmkit.variables.values import Floats

R_TOLERANCE = 1e-8
MAX_HALVINGS = 40


def take_scoring_step(likelihood: Likelihood, eta: Floats) -> Floats:
    weights, residuals = likelihood.compute_working_values(eta)
    weighted = likelihood.matrix.T * weights
    target = eta - likelihood.offset + residuals
    try:  # the basis is orthogonal, so the normal equations are well conditioned
        return np.linalg.solve(weighted @ likelihood.matrix, weighted @ target).astype(float)
    except np.linalg.LinAlgError:
        return np.full(len(weighted), np.nan)


def _fit_constant_mean(likelihood: Likelihood, eta: Floats) -> Floats:
    """The best approximation to a constant mean: the fallback start if the first step leaves the family's range."""
    link = likelihood.family.link
    level = link.function(np.average(link.inverse(eta), weights=likelihood.weights, keepdims=True))
    return np.linalg.lstsq(likelihood.matrix, level - likelihood.offset)[0].astype(float)


def iterate_steps(likelihood: Likelihood, eta: Floats, require_descent: bool) -> Iterator[tuple[Floats, float]]:
    """Yield the coordinates and deviance of each step, until step halving fails."""
    coordinates = take_scoring_step(likelihood, eta)
    deviance = likelihood.compute_deviance(likelihood.compute_predictor(coordinates))
    if np.isinf(deviance):
        coordinates = _fit_constant_mean(likelihood, eta)
        deviance = likelihood.compute_deviance(likelihood.compute_predictor(coordinates))
    while np.isfinite(deviance):
        yield coordinates, deviance
        max_deviance = deviance if require_descent else np.finfo(float).max
        proposal = take_scoring_step(likelihood, likelihood.compute_predictor(coordinates))
        for _ in range(MAX_HALVINGS):
            deviance = likelihood.compute_deviance(likelihood.compute_predictor(proposal))
            if deviance <= max_deviance:
                break
            proposal = (proposal + coordinates) / 2
        else:
            return
        coordinates = proposal


def is_first_step_in_range(likelihood: Likelihood, eta: Floats) -> bool:
    return bool(
        np.isfinite(likelihood.compute_deviance(likelihood.compute_predictor(take_scoring_step(likelihood, eta))))
    )


def replay_r_steps(likelihood: Likelihood, eta: Floats, max_steps: int) -> list[tuple[Floats, float]]:
    """The steps up to where R's default control stops: when the deviance changes by one part in 10^8."""
    history = []
    previous_deviance = likelihood.compute_deviance(eta)
    for coordinates, deviance in islice(iterate_steps(likelihood, eta, require_descent=False), max_steps):
        history.append((coordinates, deviance))
        if abs(deviance - previous_deviance) < R_TOLERANCE * (abs(deviance) + 0.1):
            break
        previous_deviance = deviance
    return history
