"""The cumulative link model of MASS::polr(): link(P(Y <= k)) = threshold[k] - linear predictor."""

from collections.abc import Callable
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import special

from glmkit.designs.matrix import NewData
from glmkit.errors import GlmError
from glmkit.fitting.basis import Basis, build_orthogonal_basis
from glmkit.fitting.families import get_family
from glmkit.fitting.links import LINKS
from glmkit.fitting.newton import maximize_loglik
from glmkit.fitting.solution import fit_arrays
from glmkit.models.categorical.base import CategoricalModel
from glmkit.models.likelihood.parameters import ParameterMap, build_block_diagonal
from glmkit.models.likelihood.r_optimizer import SQRT_EPSILON, ROptimizer
from glmkit.variables.values import Floats, Integers

# Stands for the infinite thresholds below the first category and above the last, without producing NaN.
OUTER_THRESHOLD = 1e100
# polr() divides logits by this to approximate probits.
PROBIT_SCALE = 1.7


def _evaluate_logistic(z: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    lower, upper = special.expit(z), special.expit(-z)
    return lower, upper, lower * upper, upper - lower


def _evaluate_normal(z: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    return special.ndtr(z), special.ndtr(-z), np.exp(z * z / -2) / np.sqrt(2 * np.pi), -z


def _evaluate_gumbel(z: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    hazard = np.exp(np.minimum(z, 100))
    upper = np.exp(-hazard)
    return -np.expm1(-hazard), upper, hazard * upper, 1 - hazard


# Each returns both tail probabilities, the density, and the derivative of the log density.
LATENT_DISTRIBUTIONS: dict[str, Callable[[Floats], tuple[Floats, Floats, Floats, Floats]]] = {
    "logit": _evaluate_logistic,
    "probit": _evaluate_normal,
    "cloglog": _evaluate_gumbel,
}


class OrdinalObjective:
    """Coordinates are the slopes, then the thresholds. The first axis of `jacobians` is the lower and upper bound."""

    def __init__(self, matrix: Floats, codes: Integers, weights: Floats, offset: Floats, link: str) -> None:
        self.weights, self.distribution = weights, LATENT_DISTRIBUTIONS[link]
        threshold_count, slope_count = codes.max(), matrix.shape[1]
        bound_indexes = np.array([codes - 1, codes])
        self.jacobians = np.empty((2, slope_count + threshold_count, len(codes)))
        self.jacobians[:, :slope_count] = -matrix.T
        self.jacobians[:, slope_count:] = bound_indexes[:, None] == np.arange(threshold_count)[:, None]
        self.is_bounded = (bound_indexes >= 0) & (bound_indexes < threshold_count)
        self.constants = np.where(self.is_bounded, -offset, [[-OUTER_THRESHOLD], [OUTER_THRESHOLD]])

    def __call__(self, coordinates: Floats) -> tuple[float, Floats, Floats]:
        bounds = coordinates @ self.jacobians + self.constants
        below, above, densities, log_slopes = self.distribution(bounds)
        # Subtracting the smaller pair of tails avoids cancellation.
        probabilities = np.where(bounds[0] > 0, above[0] - above[1], below[1] - below[0])
        ratios = densities / probabilities
        lower, upper = self.jacobians
        lower_weighted, upper_weighted = self.weights * ratios
        cross_term = (lower * (lower_weighted * ratios[1])) @ upper.T
        information = (
            (lower * (lower_weighted * (ratios[0] + log_slopes[0]))) @ lower.T
            + (upper * (upper_weighted * (ratios[1] - log_slopes[1]))) @ upper.T
            - (cross_term + cross_term.T)
        )
        gradient = upper @ upper_weighted - lower @ lower_weighted
        return float(self.weights @ np.log(probabilities)), gradient, information


class OrdinalModel(CategoricalModel):
    """`params` has the coefficients, then the thresholds, named `lower|upper`. These replace the intercept."""

    @property
    def coefficients(self) -> pd.Series:
        return self.params.iloc[: 1 - len(self.categories)]

    @property
    def thresholds(self) -> pd.Series:
        return self.params.iloc[1 - len(self.categories) :]

    def get_predictor_spaces(self) -> list[tuple[Floats, Floats]]:
        matrix = self.design.matrix
        with_intercept = matrix if self.design.has_intercept else np.column_stack([np.ones(len(matrix)), matrix])
        return [(with_intercept, self.design.offset)]

    def predict_cumulative(self, newdata: NewData | None = None) -> pd.DataFrame:
        """P(Y <= category), with a column for each category."""
        return self.predict_probabilities(newdata).cumsum(axis=1)

    def compute_r_profile_deviance(self, name: str, value: float) -> float:
        """The deviance that R's profile() finds with the coefficient `name` fixed at `value`."""
        assert self.r_fit
        estimates = self.r_fit.params.dropna()
        index = list(estimates.index).index(name)
        optimizer = self._r_optimizer.fix_parameter(index, value)
        start = np.delete(self._convert_to_log_increments(estimates.to_numpy()), index)
        return 2 * optimizer.evaluate(optimizer.minimize(start))[0]

    def summary(self) -> str:
        count = len(self.coefficients)
        slopes = self._format_table(slice(count), has_p_values=False)
        return "\n".join(
            [
                *self.format_header(),
                "",
                *(["Coefficients:", *slopes] if count else ["No coefficients"]),
                "",
                "Intercepts:",
                *self._format_table(slice(count, None), has_p_values=False),
                "",
                *self._format_footer(),
            ]
        )

    def _fit_parameters(self) -> None:
        [(matrix, offset)], rows = self.get_predictor_spaces(), self._has_weight
        basis, offset = build_orthogonal_basis(matrix[rows]), offset[rows]
        codes, weights = self.response[rows].argmax(axis=1), self.prior_weights[rows] / self._mean_weight
        self._objective = objective = OrdinalObjective(basis.matrix[:, 1:], codes, weights, offset, self.link)
        self._parameter_map = self._map_parameters(basis)
        cumulative = self._category_totals.cumsum()
        thresholds = LINKS[self.link].function(cumulative[:-1] / cumulative[-1])
        # The start cancels as much of the offset as the design can.
        slopes = -(offset @ basis.matrix[:, 1:]) / len(offset)
        self._maximum = maximize_loglik(objective, np.concatenate([slopes, thresholds + offset.mean()]))
        if not self._maximum.is_converged:
            # Under separation, no row's lower bound rises and no row's upper bound falls.
            sides, row_indexes = np.nonzero(objective.is_bounded)
            inequalities = objective.jacobians[sides, :, row_indexes] * (2 * sides - 1)[:, None]
            raise self._diagnose_divergence(inequalities, row_indexes)

    def _emulate_r(self) -> tuple[Floats, Floats] | None:
        """polr() starts from a binary regression that splits the categories in the middle."""
        [(matrix, offset)], count = self.get_predictor_spaces(), len(self.categories)
        is_logit, is_upper = self.link == "logit", self.response[:, count // 2 :].sum(axis=1)
        family, names = get_family("binomial", "logit" if is_logit else "probit"), [""] * matrix.shape[1]
        try:
            intercept, *slopes = fit_arrays(family, matrix, names, is_upper, self.prior_weights, offset).coefficients
        except GlmError:
            return None
        spacing = special.logit(np.arange(1, count) / count) / (1 if is_logit else PROBIT_SCALE)
        start = np.append(slopes, spacing - spacing[count // 2 - 1] - intercept)
        optimizer = self._r_optimizer
        point = optimizer.minimize(self._convert_to_log_increments(start))
        return optimizer.parameterize(point)[0], optimizer.compute_covariance(point, SQRT_EPSILON)

    def _convert_to_log_increments(self, parameters: Floats) -> Floats:
        first = 1 - len(self.categories)
        return np.append(parameters[: first + 1], np.log(np.diff(parameters[first:])))

    @cached_property
    def _r_optimizer(self) -> ROptimizer:
        """Its parameters are the slopes, the first threshold, and the logarithm of each further increment."""
        first = 1 - len(self.categories)
        accumulation = build_block_diagonal([np.eye(self.parameter_count + first), np.tri(-first)])
        to_coordinates = np.linalg.solve(self._parameter_map.estimable_rows, accumulation)

        def parameterize(point: Floats) -> tuple[Floats, Floats]:
            linear, increments = point[: first + 1], np.exp(point[first + 1 :])
            derivatives = np.append(np.ones(len(linear)), increments)
            return to_coordinates @ np.append(linear, increments), to_coordinates * derivatives

        return ROptimizer(self._objective, self._mean_weight, parameterize)

    def _map_parameters(self, basis: Basis) -> ParameterMap:
        names = self.design.columns[self.design.has_intercept :]
        slope_map = ParameterMap.from_basis(basis, ["", *names]).matrix[:, 1:]
        threshold_names = [f"{lower}|{upper}" for lower, upper in pairwise(self.categories)]
        matrix = build_block_diagonal([slope_map[1:], np.eye(len(threshold_names))])
        # The basis is centred, so each slope coordinate also shifts the thresholds.
        matrix[len(names) :, : slope_map.shape[1]] = -slope_map[0]
        return ParameterMap([*names, *threshold_names], matrix)

    def _predict_link(self, newdata: NewData | None) -> Floats:
        coefficients = np.concatenate([[0.0] * self.design.has_intercept, self.coefficients])
        return np.add(*self._compute_predictor(self.design, coefficients, newdata))

    def _compute_probabilities(self, eta: Floats) -> Floats:
        bounds = np.array([-OUTER_THRESHOLD, *self.thresholds, OUTER_THRESHOLD]) - eta[:, None]
        below, above, *_ = LATENT_DISTRIBUTIONS[self.link](bounds)
        return np.where(bounds[:, :-1] > 0, -np.diff(above), np.diff(below))
