"""A model's likelihood, on the rows with positive weight and in the coordinates of an orthogonal basis."""

from dataclasses import dataclass, replace

import numpy as np

from glmkit.fitting.families import Family
from glmkit.variables.values import Floats


@dataclass(frozen=True)
class Likelihood:
    family: Family
    matrix: Floats
    y: Floats
    weights: Floats
    offset: Floats

    def compute_predictor(self, coordinates: Floats) -> Floats:
        return self.matrix @ coordinates + self.offset

    def compute_means(self, coordinates: Floats) -> Floats:
        return self.family.link.inverse(self.compute_predictor(coordinates))

    def compute_deviance(self, eta: Floats) -> float:
        """Infinite where a mean is outside the family's range."""
        mu = self.family.link.inverse(eta)
        if not self.family.is_in_range(eta, mu):
            return np.inf
        deviance = float(self.weights @ self.family.compute_unit_deviances(self.y, mu))
        return deviance if np.isfinite(deviance) else np.inf

    def compute_working_values(self, eta: Floats) -> tuple[Floats, Floats]:
        """The weights and the residuals of a step of iteratively reweighted least squares."""
        mu, slope = self.family.link.inverse(eta), self.family.link.slope(eta)
        return self.weights * slope**2 / self.family.variance(mu), (self.y - mu) / slope

    def get_starting_predictor(self) -> Floats:
        return self.family.link.function(self.family.get_starting_means(self.y, self.weights))

    def subsample_rows(self, step: int) -> Likelihood:
        rows = slice(None, None, step)
        return replace(
            self, matrix=self.matrix[rows], y=self.y[rows], weights=self.weights[rows], offset=self.offset[rows]
        )
