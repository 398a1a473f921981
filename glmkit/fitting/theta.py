"""Fits the negative binomial as MASS::glm.nb() does, alternating between the coefficients and theta."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import digamma, polygamma
lazy from scipy.optimize import brentq

from glmkit.errors import ConvergenceError
from glmkit.fitting.basis import Basis
from glmkit.fitting.estimation import estimate_coordinates
from glmkit.fitting.families import NegativeBinomial, Poisson
from glmkit.fitting.likelihood import Likelihood
from glmkit.variables.values import Floats

MAX_ALTERNATIONS = 100
TOLERANCE = 1e-9
MIN_THETA = 1e-8
# At this multiple of the largest mean, the variance exceeds the Poisson's by a hundredth of a percent.
MAX_RELATIVE_THETA = 1e4


def estimate_with_theta(likelihood: Likelihood, basis: Basis, names: Sequence[str]) -> tuple[Likelihood, Floats]:
    link = likelihood.family.link
    coordinates = estimate_coordinates(replace(likelihood, family=Poisson(link)), basis, names)
    theta = np.inf
    for _ in range(MAX_ALTERNATIONS):
        previous, theta = theta, _estimate_theta(likelihood, likelihood.compute_means(coordinates))
        likelihood = replace(likelihood, family=NegativeBinomial(link, theta))
        coordinates = estimate_coordinates(likelihood, basis, names, coordinates)
        if abs(theta - previous) <= TOLERANCE * theta * (1 + theta):
            return likelihood, coordinates
    raise ConvergenceError("no-convergence", {"limit": MAX_ALTERNATIONS})


def compute_theta_standard_error(likelihood: Likelihood, mu: Floats, theta: float) -> float:
    y = likelihood.y
    curvature = polygamma(1, theta) - polygamma(1, y + theta) - 1 / theta + (theta + 2 * mu - y) / (theta + mu) ** 2
    return float(likelihood.weights @ curvature) ** -0.5


def _estimate_theta(likelihood: Likelihood, mu: Floats) -> float:

    y = likelihood.y

    def compute_score(log_theta: float) -> float:
        theta = np.exp(log_theta)
        row_scores = digamma(y + theta) - digamma(theta) - np.log1p(mu / theta) + (mu - y) / (mu + theta)
        return float(likelihood.weights @ row_scores)

    low, max_log_theta = np.log(MIN_THETA), np.log(MAX_RELATIVE_THETA * mu.max())
    for high in np.linspace(max_log_theta - 16, max_log_theta, 9):
        if compute_score(high) < 0 < compute_score(low):
            return float(np.exp(brentq(compute_score, low, high, xtol=1e-13)))
    raise ConvergenceError("infinite-theta")
