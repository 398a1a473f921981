"""Per-row log-likelihoods with their derivatives, and the objective that sums them.

A row's predictors are the log mean, then log(theta) for a negative binomial, then any logit of the zero part.
"""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

import numpy as np
from scipy import special

from glmkit.variables.values import Floats

# The log-likelihoods (n), their gradients (k, n) and their Hessians (k, k, n) with respect to k predictors.
type RowTerms = tuple[Floats, Floats, Floats]


class CountDensity:
    """Poisson when called with the log mean alone; negative binomial when also given log(theta)."""

    def __init__(self, counts: Floats) -> None:
        self.counts = counts
        # Gamma functions dominate the cost, so they are evaluated once for each distinct count.
        self._distinct, self._indexes = np.unique(counts, return_inverse=True)
        self._log_factorials = special.gammaln(self._distinct + 1)[self._indexes]

    def __call__(self, eta: Floats, log_theta: Floats | None = None) -> RowTerms:
        counts, mu = self.counts, np.exp(eta)
        if log_theta is None:
            return counts * eta - mu - self._log_factorials, (counts - mu)[None], -mu[None, None]
        theta = np.exp(log_theta[0])
        shifted = self._distinct + theta
        log_gamma = special.gammaln(shifted) - special.gammaln(theta) - self._distinct * log_theta[0]
        digamma = theta * (special.digamma(shifted) - special.digamma(theta))
        trigamma = theta**2 * (special.zeta(2, shifted) - special.zeta(2, theta))
        log_ratio, fraction, sizes = np.log1p(mu / theta), mu / (mu + theta), counts + theta
        mean_score = counts - sizes * fraction
        theta_term, cross = digamma[self._indexes] - theta * log_ratio, fraction * mean_score
        theta_curvature = theta_term + trigamma[self._indexes] + theta * fraction - cross
        return (
            log_gamma[self._indexes] - self._log_factorials + counts * eta - sizes * log_ratio,
            np.array([mean_score, theta_term - mean_score]),
            np.array([[sizes * fraction * (fraction - 1), cross], [cross, theta_curvature]]),
        )


class TruncatedDensity:
    """The density of a count, given that it is positive."""

    def __init__(self, counts: Floats) -> None:
        self._density, self._zero_density = CountDensity(counts), CountDensity(np.zeros(len(counts)))

    def __call__(self, *predictors: Floats) -> RowTerms:
        logliks, gradients, hessians = self._density(*predictors)
        log_zero, zero_gradients, zero_hessians = self._zero_density(*predictors)
        positive_probability = -np.expm1(log_zero)
        scaled = zero_gradients / positive_probability
        zero_probability = np.exp(log_zero)
        return (
            logliks - np.log(positive_probability),
            gradients + zero_probability * scaled,
            hessians + zero_probability * (zero_hessians / positive_probability + scaled[:, None] * scaled),
        )


class InflatedDensity:
    """A mixture of a point mass at zero and a count density. The zeros must come first in `counts`."""

    def __init__(self, counts: Floats) -> None:
        self._density, self._zeros = CountDensity(counts), slice(np.count_nonzero(counts == 0))

    def __call__(self, *predictors: Floats) -> RowTerms:
        *count_predictors, logit = predictors
        zeros, inflation = self._zeros, special.expit(logit)
        logliks, count_gradients, count_hessians = self._density(*count_predictors)
        gradients = np.vstack([count_gradients, -inflation])
        hessians = np.zeros((len(predictors), *gradients.shape))
        hessians[:-1, :-1], hessians[-1, -1] = count_hessians, inflation * (inflation - 1)
        # For a zero, `posterior` is the probability that it came from the count density.
        log_odds = logliks[zeros] - logit[zeros]
        posterior = special.expit(log_odds)
        contrast = np.vstack([count_gradients[:, zeros], np.full(len(posterior), -1.0)])
        logliks[zeros] = logit[zeros] + _compute_softplus(log_odds)
        gradients[:-1, zeros] *= posterior
        gradients[-1, zeros] += 1 - posterior
        hessians[:-1, :-1, zeros] *= posterior
        hessians[:, :, zeros] += (posterior * (1 - posterior) * contrast)[:, None] * contrast
        return logliks - _compute_softplus(logit), gradients, hessians


class BernoulliDensity:
    def __init__(self, outcomes: Floats) -> None:
        self._outcomes = outcomes

    def __call__(self, logit: Floats) -> RowTerms:
        probabilities = special.expit(logit)
        return (
            self._outcomes * logit - _compute_softplus(logit),
            (self._outcomes - probabilities)[None],
            (probabilities * (probabilities - 1))[None, None],
        )


class RegressionObjective:
    """The weighted sum of a density whose every predictor is a matrix times a block of coordinates, plus an offset."""

    def __init__(
        self, density: Callable[..., RowTerms], predictors: Sequence[tuple[Floats, Floats]], weights: Floats
    ) -> None:
        self._density, self._weights = density, weights
        self._columns = [np.ascontiguousarray(matrix.T) for matrix, _ in predictors]
        self._weighted_columns = [columns * weights for columns in self._columns]
        self._offsets = [offset for _, offset in predictors]
        self._blocks = [slice(*ends) for ends in pairwise(accumulate(map(len, self._columns), initial=0))]

    def __call__(self, coordinates: Floats) -> tuple[float, Floats, Floats]:
        blocks, columns = self._blocks, self._columns
        predictors = [coordinates[block] @ columns[index] + self._offsets[index] for index, block in enumerate(blocks)]
        logliks, gradients, hessians = self._density(*predictors)
        gradient, hessian = np.empty(len(coordinates)), np.empty((len(coordinates),) * 2)
        for first, weighted in enumerate(self._weighted_columns):
            gradient[blocks[first]] = weighted @ gradients[first]
            for second in range(first + 1):
                product = (weighted * hessians[first, second]) @ columns[second].T
                hessian[blocks[first], blocks[second]], hessian[blocks[second], blocks[first]] = product, product.T
        return float(self._weights @ logliks), gradient, -hessian


def _compute_softplus(x: Floats) -> Floats:
    """log(1 + exp(x)), several times faster than np.logaddexp()."""
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))
