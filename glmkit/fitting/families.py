"""The families, under R's names: their variance, deviance and likelihood, with R's conventions for weights."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import gammaln, kl_div, rel_entr, xlogy

from glmkit.errors import require_option
from glmkit.fitting.links import LINKS, Link
from glmkit.variables.values import Floats


@dataclass(frozen=True)
class Family:
    link: Link
    theta: float | None = None

    name: ClassVar[str]
    statsmodels_name: ClassVar[str]
    links: ClassVar[tuple[str, ...]]  # the first is the default
    mean_range: ClassVar[tuple[float, float]] = (0, np.inf)
    is_discrete: ClassVar[bool] = False
    estimates_dispersion: ClassVar[bool] = True
    is_quasi: ClassVar[bool] = False

    @property
    def is_canonical(self) -> bool:
        return self.link.name == self.links[0] and self.theta is None

    def is_in_range(self, eta: Floats, mu: Floats) -> bool:
        low, high = self.mean_range
        return bool(low < mu.min() and mu.max() < high and not (self.link.needs_positive_predictor and eta.min() <= 0))

    def get_starting_means(self, y: Floats, weights: Floats) -> Floats:
        return y

    def variance(self, mu: Floats) -> Floats:
        raise NotImplementedError

    def compute_unit_deviances(self, y: Floats, mu: Floats) -> Floats:
        raise NotImplementedError

    def compute_loglik(self, y: Floats, mu: Floats, weights: Floats, trials: Floats) -> float:
        raise NotImplementedError

    def draw_response(self, rng: np.random.Generator, mu: Floats, weights: Floats, dispersion: float) -> Floats:
        raise NotImplementedError


class Gaussian(Family):
    name, statsmodels_name = "gaussian", "Gaussian"
    links = ("identity", "log", "inverse", "sqrt")
    mean_range = (-np.inf, np.inf)

    def get_starting_means(self, y: Floats, weights: Floats) -> Floats:
        # R requires starting values where the link is undefined at a response; a small positive mean works.
        usable = (y != 0) if self.link.name == "inverse" else (y > 0) | (self.link.name == "identity")
        return np.where(usable, y, np.abs(y).mean() / 10)

    def variance(self, mu: Floats) -> Floats:
        return np.ones_like(mu)

    def compute_unit_deviances(self, y: Floats, mu: Floats) -> Floats:
        return (y - mu) ** 2

    def compute_loglik(self, y: Floats, mu: Floats, weights: Floats, trials: Floats) -> float:
        variance = weights @ self.compute_unit_deviances(y, mu) / len(y)
        return float(np.log(weights).sum() - len(y) * (np.log(2 * np.pi * variance) + 1)) / 2

    def draw_response(self, rng: np.random.Generator, mu: Floats, weights: Floats, dispersion: float) -> Floats:
        return rng.normal(mu, np.sqrt(dispersion / weights))


class Binomial(Family):
    """The response is a proportion, and the weights include the number of trials."""

    name, statsmodels_name = "binomial", "Binomial"
    links = ("logit", "probit", "cloglog", "cauchit", "log", "identity")
    mean_range = (0, 1)
    is_discrete, estimates_dispersion = True, False

    def get_starting_means(self, y: Floats, weights: Floats) -> Floats:
        return (weights * y + 0.5) / (weights + 1)

    def variance(self, mu: Floats) -> Floats:
        return mu * (1 - mu)

    def compute_unit_deviances(self, y: Floats, mu: Floats) -> Floats:
        return 2 * (rel_entr(y, mu) + rel_entr(1 - y, 1 - mu))

    def compute_loglik(self, y: Floats, mu: Floats, weights: Floats, trials: Floats) -> float:
        sizes = trials if (trials > 1).any() else weights
        n, k = np.round(sizes), np.round(sizes * y)
        log_coefficient = gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)
        return float((weights / sizes) @ (log_coefficient + xlogy(k, mu) + xlogy(n - k, 1 - mu)))

    def draw_response(self, rng: np.random.Generator, mu: Floats, weights: Floats, dispersion: float) -> Floats:
        if dispersion > 1:  # a beta mixture, with the variance that the quasi family assumes where the trials allow
            precision = np.maximum((weights - 1) / (dispersion - 1) - 1, 0.01)
            mu = rng.beta(mu * precision, (1 - mu) * precision)
        return rng.binomial(np.round(weights).astype(int), mu) / weights


class QuasiBinomial(Binomial):
    name = "quasibinomial"
    estimates_dispersion, is_quasi = True, True


class Poisson(Family):
    name, statsmodels_name = "poisson", "Poisson"
    links = ("log", "identity", "sqrt")
    is_discrete, estimates_dispersion = True, False

    def get_starting_means(self, y: Floats, weights: Floats) -> Floats:
        return y + 0.1

    def variance(self, mu: Floats) -> Floats:
        return mu

    def compute_unit_deviances(self, y: Floats, mu: Floats) -> Floats:
        return 2 * kl_div(y, mu)

    def compute_loglik(self, y: Floats, mu: Floats, weights: Floats, trials: Floats) -> float:
        return float(weights @ (xlogy(y, mu) - mu - gammaln(y + 1)))

    def draw_response(self, rng: np.random.Generator, mu: Floats, weights: Floats, dispersion: float) -> Floats:
        if dispersion > 1:  # a gamma mixture, with the variance that the quasi family assumes
            mu = rng.gamma(mu / (dispersion - 1), dispersion - 1)
        return rng.poisson(mu).astype(float)


class QuasiPoisson(Poisson):
    name = "quasipoisson"
    estimates_dispersion, is_quasi = True, True


@dataclass(frozen=True)
class NegativeBinomial(Poisson):
    theta: float = np.inf

    name, statsmodels_name = "negative.binomial", "NegativeBinomial"

    def variance(self, mu: Floats) -> Floats:
        return mu + mu**2 / self.theta

    def compute_unit_deviances(self, y: Floats, mu: Floats) -> Floats:
        return 2 * (rel_entr(y, mu) - (y + self.theta) * np.log1p((y - mu) / (mu + self.theta)))

    def compute_loglik(self, y: Floats, mu: Floats, weights: Floats, trials: Floats) -> float:
        theta = self.theta
        log_coefficient = gammaln(y + theta) - gammaln(theta) - gammaln(y + 1)
        return float(weights @ (log_coefficient - theta * np.log1p(mu / theta) + xlogy(y, mu / (mu + theta))))

    def draw_response(self, rng: np.random.Generator, mu: Floats, weights: Floats, dispersion: float) -> Floats:
        return rng.poisson(rng.gamma(self.theta, mu / self.theta)).astype(float)


class Gamma(Family):
    name, statsmodels_name = "Gamma", "Gamma"
    links = ("inverse", "log", "identity", "sqrt")

    def variance(self, mu: Floats) -> Floats:
        return mu**2

    def compute_unit_deviances(self, y: Floats, mu: Floats) -> Floats:
        return 2 * ((y - mu) / mu - np.log(y / mu))

    def compute_loglik(self, y: Floats, mu: Floats, weights: Floats, trials: Floats) -> float:
        shape = weights.sum() / (weights @ self.compute_unit_deviances(y, mu))
        return float(weights @ (shape * (np.log(shape * y / mu) - y / mu) - np.log(y) - gammaln(shape)))

    def draw_response(self, rng: np.random.Generator, mu: Floats, weights: Floats, dispersion: float) -> Floats:
        return rng.gamma(weights / dispersion, mu * dispersion / weights)


class InverseGaussian(Family):
    name, statsmodels_name = "inverse.gaussian", "InverseGaussian"
    links = ("1/mu^2", "inverse", "log", "identity", "sqrt")

    def variance(self, mu: Floats) -> Floats:
        return mu**3

    def compute_unit_deviances(self, y: Floats, mu: Floats) -> Floats:
        return (y - mu) ** 2 / (y * mu**2)

    def compute_loglik(self, y: Floats, mu: Floats, weights: Floats, trials: Floats) -> float:
        dispersion = weights @ self.compute_unit_deviances(y, mu) / weights.sum()
        return -float(weights @ (1 + np.log(2 * np.pi * dispersion) + 3 * np.log(y))) / 2

    def draw_response(self, rng: np.random.Generator, mu: Floats, weights: Floats, dispersion: float) -> Floats:
        return rng.wald(mu, weights / dispersion)


FAMILIES: dict[str, type[Family]] = {
    family.name: family
    for family in (Gaussian, Binomial, QuasiBinomial, Poisson, QuasiPoisson, NegativeBinomial, Gamma, InverseGaussian)
}


def get_family(name: str, link: str | None) -> Family:
    require_option("family", name, FAMILIES)
    family = FAMILIES[name]
    link = family.links[0] if link is None else link
    require_option(f"link of the {name} family", link, family.links)
    return family(LINKS[link])
