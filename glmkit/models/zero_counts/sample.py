"""The rows of positive weight as arrays, in orthogonal bases of the two designs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from glmkit.fitting.newton import DECREMENT_TOLERANCE, Maximum, maximize_loglik
from glmkit.fitting.theta import MAX_RELATIVE_THETA
from glmkit.models.zero_counts.densities import BernoulliDensity, CountDensity, RegressionObjective, TruncatedDensity
from glmkit.variables.values import Floats

# The Newton decrement at which a fit is close enough to serve as a start.
START_TOLERANCE = 0.1
MIN_LOG_THETA = -12.0


@dataclass(frozen=True)
class Sample:
    """The zeros come first. Coordinates are ordered as the count part, any log(theta), then the zero part."""

    counts: Floats
    weights: Floats
    count_matrix: Floats
    count_offset: Floats
    zero_matrix: Floats
    zero_offset: Floats
    has_theta: bool

    @cached_property
    def positives(self) -> slice:
        return slice(np.count_nonzero(self.counts == 0), None)

    def get_count_predictors(self, rows: slice) -> list[tuple[Floats, Floats]]:
        matrix, offset = self.count_matrix[rows], self.count_offset[rows]
        return [(matrix, offset), *[(np.ones((len(offset), 1)), np.zeros(len(offset)))] * self.has_theta]

    def build_truncated_objective(self) -> RegressionObjective:
        """Of the positive counts alone."""
        rows = self.positives
        density = TruncatedDensity(self.counts[rows])
        return RegressionObjective(density, self.get_count_predictors(rows), self.weights[rows])

    def build_logistic_objective(self, outcomes: Floats) -> RegressionObjective:
        return RegressionObjective(BernoulliDensity(outcomes), [(self.zero_matrix, self.zero_offset)], self.weights)

    def fit_logistic(self, objective: RegressionObjective, tolerance: float = DECREMENT_TOLERANCE) -> Maximum:
        return maximize_loglik(objective, -(self.zero_offset @ self.zero_matrix) / len(self.counts), tolerance)

    def find_count_start(self, rows: slice, tolerance: float = START_TOLERANCE) -> Floats:
        """An approximate Poisson fit to `rows`, followed by a log(theta) of 0 if there is one."""
        predictors = self.get_count_predictors(rows)[:1]
        objective = RegressionObjective(CountDensity(self.counts[rows]), predictors, self.weights[rows])
        rate = self.counts[rows].sum() / np.exp(self.count_offset[rows]).sum()
        start = np.log(rate) * self.count_matrix.mean(axis=0)
        return np.append(maximize_loglik(objective, start, tolerance).coordinates, [0.0] * self.has_theta)

    def find_theta_error_code(self, coordinates: Floats) -> str | None:
        """The code of the error, if theta has left the range in which it can be estimated."""
        if not self.has_theta:
            return None
        log_theta = coordinates[self.count_matrix.shape[1]]
        if log_theta > np.log(MAX_RELATIVE_THETA * self.counts.max()):
            return "infinite-count-theta"
        return "zero-theta" if log_theta < MIN_LOG_THETA else None

    def maximize_likelihood(self, objective: RegressionObjective, start: Floats) -> Maximum:
        return maximize_loglik(objective, start, is_diverging=lambda point: bool(self.find_theta_error_code(point)))
