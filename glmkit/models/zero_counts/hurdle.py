"""pscl::hurdle(): a logistic model of whether a count is positive, and a truncated model of the positive counts."""

import numpy as np
from scipy import special

from glmkit.errors import GlmError
from glmkit.fitting.newton import DECREMENT_TOLERANCE, Maximum
from glmkit.models.likelihood.parameters import build_block_diagonal
from glmkit.models.zero_counts.base import TwoPartModel
from glmkit.models.zero_counts.sample import Sample
from glmkit.variables.values import Floats


class HurdleModel(TwoPartModel):
    """The zero part is the logit of P(Y > 0), so its signs are opposite to those of a zero-inflated model."""

    _count_heading = "Count model coefficients (truncated {} with log link):"
    _zero_heading = "Zero hurdle model coefficients (binomial with logit link):"

    def _fit_parameters(self, sample: Sample) -> None:
        count_objective = sample.build_truncated_objective()
        zero_objective = sample.build_logistic_objective(np.sign(sample.counts))
        # The parts share no parameter, so each is maximized alone.
        count_part = sample.maximize_likelihood(count_objective, sample.find_count_start(sample.positives))
        zero_part = sample.fit_logistic(zero_objective)
        count_size = len(count_part.coordinates)

        def evaluate(coordinates: Floats) -> tuple[float, Floats, Floats]:
            count_loglik, count_gradient, count_information = count_objective(coordinates[:count_size])
            zero_loglik, zero_gradient, zero_information = zero_objective(coordinates[count_size:])
            information = build_block_diagonal([count_information, zero_information])
            return count_loglik + zero_loglik, np.concatenate([count_gradient, zero_gradient]), information

        self._objective = evaluate
        self._maximum = Maximum(
            np.concatenate([count_part.coordinates, zero_part.coordinates]),
            count_part.loglik + zero_part.loglik,
            build_block_diagonal([count_part.information, zero_part.information]),
            count_part.is_converged and zero_part.is_converged,
        )

    def _find_r_coordinates(self, sample: Sample) -> Floats:
        """The zero part starts at its maximum, and stays there."""
        start = sample.find_count_start(slice(None), DECREMENT_TOLERANCE)
        count_part = self._minimize_like_r(sample.build_truncated_objective(), start)
        return np.append(count_part, self._maximum.coordinates[len(count_part) :])

    def _diagnose_count_part(self, sample: Sample) -> GlmError | None:
        matrix, counts = sample.count_matrix, sample.counts
        return self._find_separation_error("unit-counts", self._count_map, -matrix[counts == 1], matrix[counts > 1])

    def _compute_count_share(self, mu: Floats, logit: Floats) -> Floats:
        return special.expit(logit) / self._compute_positive_probability(mu)

    def _convert_to_zero_scale(self, mu: Floats, logit: Floats) -> Floats:
        return self._compute_count_share(mu, logit)
