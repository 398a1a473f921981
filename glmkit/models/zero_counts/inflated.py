"""pscl::zeroinfl(): a mixture of structural zeros and a count distribution."""

from collections.abc import Iterator

import numpy as np
from scipy import special

from glmkit.errors import ConvergenceError, GlmError
from glmkit.models.zero_counts.base import TwoPartModel
from glmkit.models.zero_counts.densities import InflatedDensity, RegressionObjective
from glmkit.models.zero_counts.sample import START_TOLERANCE, Sample
from glmkit.variables.values import Floats

# A smaller fitted probability of a structural zero, in a fit that diverges, is on its way to 0.
MIN_INFLATION = 1e-8
# The mean logit of the zero part, and the multiple of the logistic regression's slopes.
RESTART_SHAPES = [(-1, 0), (-2, 1), (-3, 3), (-3, -1)]


def _generate_restarts(sample: Sample, zero_start: Floats) -> Iterator[Floats]:
    """Starts whose count part fits the positive counts alone, and whose zero part has a range of slopes."""
    count_start = sample.find_count_start(sample.positives)
    intercept = sample.zero_matrix.mean(axis=0)
    slopes = zero_start - (zero_start @ intercept) * intercept
    for level, slope_factor in RESTART_SHAPES:
        yield np.concatenate([count_start, level * intercept + slope_factor * slopes])


class ZeroInflatedModel(TwoPartModel):
    """The zero part is the logit of the probability of a structural zero."""

    _count_heading = "Count model coefficients ({} with log link):"
    _zero_heading = "Zero-inflation model coefficients (binomial with logit link):"

    def _fit_parameters(self, sample: Sample) -> None:
        predictors = [*sample.get_count_predictors(slice(None)), (sample.zero_matrix, sample.zero_offset)]
        self._objective = objective = RegressionObjective(InflatedDensity(sample.counts), predictors, sample.weights)
        # The likelihood can have several local maxima, so the start is pscl's: a GLM for each part.
        zero_start = sample.fit_logistic(sample.build_logistic_objective(1 - np.sign(sample.counts)), START_TOLERANCE)
        start = np.concatenate([sample.find_count_start(slice(None)), zero_start.coordinates])
        self._maximum = sample.maximize_likelihood(objective, start)
        if not self._maximum.is_converged:
            # A path to infinity can bypass a higher, finite maximum.
            restarts = [
                sample.maximize_likelihood(objective, point)
                for point in _generate_restarts(sample, zero_start.coordinates)
            ]
            self._maximum = max([self._maximum, *restarts], key=lambda maximum: maximum.loglik)

    def _find_r_coordinates(self, sample: Sample) -> Floats:
        """The count part starts from a truncated model, which starts from least squares on the logged counts."""
        rows, roots = sample.positives, np.sqrt(sample.weights[sample.positives])
        logarithms = np.log(sample.counts[rows]) - sample.count_offset[rows]
        least_squares = np.linalg.lstsq(sample.count_matrix[rows] * roots[:, None], logarithms * roots)[0]
        count_start = self._minimize_like_r(
            sample.build_truncated_objective(), np.append(least_squares, [0.0] * sample.has_theta)
        )
        zero_start = sample.fit_logistic(sample.build_logistic_objective(1 - np.sign(sample.counts))).coordinates
        return self._minimize_like_r(self._objective, np.append(count_start, zero_start))

    def _diagnose_count_part(self, sample: Sample) -> GlmError | None:
        matrix, is_zero = sample.count_matrix, sample.counts == 0
        return self._find_separation_error("zero-counts", self._count_map, -matrix[is_zero], matrix[~is_zero])

    def _make_convergence_error(self) -> ConvergenceError:
        coefficients = self.params.to_numpy()[len(self.design.columns) :]
        inflation = special.expit(np.add(*self._compute_predictor(self.zero_design, coefficients, None)))
        if not (row_count := int((inflation[self._has_weight] < MIN_INFLATION).sum())):
            return super()._make_convergence_error()
        return ConvergenceError("no-inflation", {"rows": row_count, "total": int(self._has_weight.sum())})

    def _compute_count_share(self, mu: Floats, logit: Floats) -> Floats:
        return special.expit(-logit)

    def _convert_to_zero_scale(self, mu: Floats, logit: Floats) -> Floats:
        return special.expit(logit)
