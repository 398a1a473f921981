"""The link functions, under R's names. As in R, means are clipped to machine epsilon inside their range."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from glmkit.variables.values import Floats

EPSILON = float(np.finfo(float).eps)
ArrayFunction = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Link:
    name: str
    statsmodels_name: str
    function: ArrayFunction
    inverse: ArrayFunction
    slope: ArrayFunction  # derivative of the mean with respect to the linear predictor
    needs_positive_predictor: bool = False


def _clip_to_probability(function: ArrayFunction) -> ArrayFunction:
    return lambda eta: np.minimum(np.maximum(function(eta), EPSILON), 1 - EPSILON)


def _clip_to_positive(function: ArrayFunction) -> ArrayFunction:
    return lambda eta: np.maximum(function(eta), EPSILON)


LINKS = {
    link.name: link
    for link in [
        Link("identity", "Identity", np.positive, np.positive, np.ones_like),
        Link("log", "Log", np.log, _clip_to_positive(np.exp), _clip_to_positive(np.exp)),
        Link("sqrt", "Sqrt", np.sqrt, np.square, lambda eta: 2 * eta, needs_positive_predictor=True),
        Link("inverse", "InversePower", np.reciprocal, np.reciprocal, lambda eta: -1 / eta**2),
        Link("1/mu^2", "InverseSquared", lambda mu: mu**-2, lambda eta: eta**-0.5, lambda eta: -0.5 * eta**-1.5, True),
        Link(
            "logit",
            "Logit",
            special.logit,
            _clip_to_probability(special.expit),
            _clip_to_positive(lambda eta: special.expit(eta) * special.expit(-eta)),
        ),
        Link(
            "probit",
            "Probit",
            special.ndtri,
            _clip_to_probability(special.ndtr),
            _clip_to_positive(lambda eta: np.exp(-(eta**2) / 2) / np.sqrt(2 * np.pi)),
        ),
        Link(
            "cloglog",
            "CLogLog",
            lambda mu: np.log(-np.log1p(-mu)),
            _clip_to_probability(lambda eta: -np.expm1(-np.exp(np.minimum(eta, 700)))),
            _clip_to_positive(lambda eta: np.exp(eta - np.exp(np.minimum(eta, 700)))),
        ),
        Link(
            "cauchit",
            "Cauchy",
            lambda mu: np.tan(np.pi * (mu - 0.5)),
            _clip_to_probability(lambda eta: 0.5 + np.arctan(eta) / np.pi),
            _clip_to_positive(lambda eta: 1 / (np.pi * (1 + eta**2))),
        ),
    ]
}
