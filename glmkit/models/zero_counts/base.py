"""What zero-inflated and hurdle models share: the two-part formula, prediction, simulation and the summary."""

from abc import abstractmethod
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special
lazy from scipy import stats

from glmkit.designs.matrix import Design, NewData
from glmkit.errors import ConvergenceError, GlmError, SeparationError, require_option
from glmkit.fitting.basis import build_orthogonal_basis
from glmkit.fitting.newton import Objective
from glmkit.fitting.responses import INTEGER_TOLERANCE
from glmkit.fitting.separation import find_unbounded_direction
from glmkit.formula.parser import parse_formula
from glmkit.formula.syntax import Formula, format_number
from glmkit.models.formatting import format_aligned, format_coefficient_table, format_legend, format_statistic
from glmkit.models.likelihood.parameters import ParameterMap, build_block_diagonal
from glmkit.models.likelihood.r_optimizer import ROptimizer, create_linear_parameterization
from glmkit.models.likelihood.results import LikelihoodModel
from glmkit.models.simulation.precision import write_counts
from glmkit.models.simulation.responses import update_dependents
from glmkit.models.zero_counts.sample import Sample
from glmkit.variables.values import Factor, Floats, Matrix, as_numbers

RESIDUAL_HEADINGS = ["Min", "1Q", "Median", "3Q", "Max"]
PSCL_TOLERANCE = float(np.finfo(float).eps ** (1 / 1.6))
PSCL_MAX_ITERATION_COUNT = 10_000


class TwoPartModel(LikelihoodModel):
    """`y ~ count terms | zero terms`; without a bar both parts have the same terms. `design` is the count part's.

    Parameters are named `count_column` and `zero_column`. As in pscl, theta is not among them.
    """

    _count_heading: str
    _zero_heading: str

    def __init__(self, formula: str, data: pd.DataFrame, family: str, link: str, weights: str | None) -> None:
        super().__init__(formula, data, family, link, weights)
        self.design, self.zero_design = self._build_designs()
        self._set_weights(self._row_weights[self.design.rows])
        self.response = self._read_counts()
        self._sample = sample = self._build_sample()
        self._fit_parameters(sample)
        if not self._maximum.is_converged:
            raise self._diagnose_divergence(sample)
        self.nobs = len(sample.counts)
        self.df_resid = self.nobs - self.parameter_count
        self._theta_index = sample.count_matrix.shape[1]

    @abstractmethod
    def _fit_parameters(self, sample: Sample) -> None: ...

    @abstractmethod
    def _find_r_coordinates(self, sample: Sample) -> Floats: ...

    @abstractmethod
    def _diagnose_count_part(self, sample: Sample) -> GlmError | None: ...

    @abstractmethod
    def _compute_count_share(self, mu: Floats, logit: Floats) -> Floats:
        """The factor by which the count distribution's probability of each positive count is multiplied."""

    @abstractmethod
    def _convert_to_zero_scale(self, mu: Floats, logit: Floats) -> Floats:
        """R's predict(type = "zero")."""

    @property
    def predictors(self) -> list[str]:
        return list(dict.fromkeys(self.design.predictors + self.zero_design.predictors))

    @property
    def theta(self) -> float | None:
        return float(np.exp(self._maximum.coordinates[self._theta_index])) if self._sample.has_theta else None

    @property
    def log_theta_se(self) -> float | None:
        return self.theta and float(np.sqrt(self._coordinate_covariance[self._theta_index, self._theta_index]))

    @cached_property
    def fitted(self) -> Floats:
        return self.predict()

    def get_predictor_spaces(self) -> list[tuple[Floats, Floats]]:
        return [(part.matrix, part.offset) for part in (self.design, self.zero_design)]

    def predict(self, newdata: NewData | None = None, scale: str = "response") -> Floats:
        """R's predict() with `type = scale`. "count" is the mean of the untruncated count distribution."""
        require_option("scale", scale, ["response", "count", "zero"])
        mu, logit = self._predict_parts(newdata)
        if scale == "zero":
            return self._convert_to_zero_scale(mu, logit)
        return mu if scale == "count" else mu * self._compute_count_share(mu, logit)

    def predict_zero_probability(self, newdata: NewData | None = None) -> Floats:
        """P(Y = 0), from both parts."""
        mu, logit = self._predict_parts(newdata)
        return 1 - self._compute_count_share(mu, logit) * self._compute_positive_probability(mu)

    def predict_probabilities(self, newdata: NewData | None = None, counts: ArrayLike | None = None) -> pd.DataFrame:
        """A column for each of `counts`, which default to 0 up to the largest observed count."""
        values = np.arange(int(self.response.max()) + 1) if counts is None else np.atleast_1d(counts)
        mu, logit = self._predict_parts(newdata)
        probabilities = self._compute_count_share(mu, logit)[:, None] * self._get_distribution(mu[:, None]).pmf(values)
        probabilities[:, values == 0] = self.predict_zero_probability(newdata)[:, None]
        return pd.DataFrame(probabilities, columns=values)

    def residuals(self, kind: str = "pearson") -> Floats:
        require_option("kind of residual", kind, ["pearson", "response"])
        # pscl scales both kinds by the root of the weight.
        differences = np.sqrt(self.prior_weights) * (self.response - self.fitted)
        if kind == "response":
            return differences
        mu = self.predict(scale="count")
        return differences / np.sqrt(self.fitted * (1 + mu + mu / (self.theta or np.inf) - self.fitted))

    def simulate(self, rng: np.random.Generator) -> pd.DataFrame:
        """A copy of the data. Rows that the fit dropped, or gave no weight, keep their response."""
        if self.response_node.kind != "name":
            raise self.make_simulation_error("store the response in a column of its own")
        if not np.isin(self.prior_weights, (0, 1)).all():
            raise self.make_simulation_error("a weighted row stands for several observations")
        mu, logit = (values[self._has_weight] for values in self._predict_parts(None))
        # Inverting the survival function samples both parts at once, with no rejection loop for truncation.
        tails = (1 - rng.random(len(mu))) / self._compute_count_share(mu, logit)
        is_positive = tails < self._compute_positive_probability(mu)
        draws = np.zeros(len(mu))
        draws[is_positive] = np.maximum(self._get_distribution(mu[is_positive]).isf(tails[is_positive]), 1)
        frame, name = self.data.copy(), self.response_node.value
        write_counts(frame, name, self.design.rows[self._has_weight], draws)
        return update_dependents(self, frame, [name], rng)

    def summary(self) -> str:
        count_size = len(self.design.columns)
        params, bse = (values.iloc[:count_size].set_axis(self.design.columns) for values in (self.params, self.bse))
        if self.theta:
            params["Log(theta)"], bse["Log(theta)"] = np.log(self.theta), self.log_theta_se
        pvalues = pd.Series(2 * special.ndtr(-np.abs(params / bse)))
        quantiles = format_aligned(list(np.quantile(self.residuals(), np.linspace(0, 1, 5))), digits=4)
        width = max(6, *map(len, quantiles))
        return "\n".join(
            [
                *self.format_header(),
                "",
                "Pearson residuals:",
                *(" ".join(cell.rjust(width) for cell in row) for row in (RESIDUAL_HEADINGS, quantiles)),
                "",
                self._count_heading.format(self.family.partition(".")[2]),
                *format_coefficient_table(params, bse, pvalues, self.test),
                "",
                self._zero_heading,
                *self._format_table(slice(count_size, None), "zero_"),
                *format_legend(pd.concat([pvalues, self.pvalues])),
                "",
                *([f"Theta = {format_statistic(self.theta, 5)}"] if self.theta else []),
                f"Log-likelihood: {format_statistic(self.loglik, 5)} on {self.parameter_count} Df",
            ]
        )

    def _emulate_r(self) -> tuple[Floats, Floats]:
        coordinates = self._find_r_coordinates(self._sample)
        optimizer = self._create_r_optimizer(self._objective, self._to_r_parameters)
        return coordinates, optimizer.compute_covariance(self._to_r_parameters @ coordinates)

    def _minimize_like_r(self, objective: Objective, start: Floats) -> Floats:
        """`start` has the coordinates of the count part, or of both parts."""
        to_parameters = self._to_r_parameters[: len(start), : len(start)]
        optimizer = self._create_r_optimizer(objective, to_parameters)
        return optimizer.parameterize(optimizer.minimize(to_parameters @ start))[0]

    def _create_r_optimizer(self, objective: Objective, to_parameters: Floats) -> ROptimizer:
        parameterize = create_linear_parameterization(to_parameters)
        return ROptimizer(objective, self._mean_weight, parameterize, PSCL_TOLERANCE, PSCL_MAX_ITERATION_COUNT)

    @cached_property
    def _to_r_parameters(self) -> Floats:
        theta_block = np.eye(int(self._sample.has_theta))
        return build_block_diagonal([self._count_map.estimable_rows, theta_block, self._zero_map.estimable_rows])

    def _build_designs(self) -> tuple[Design, Design]:
        right = parse_formula(self.formula).right
        if (right.kind, right.value) != ("binary", "|"):
            return (self._build_design(self.formula),) * 2
        count_formula, zero_formula = (Formula(self.response_node, side) for side in right.operands)
        count_design = self._build_design(count_formula)
        zero_design = self._build_design(zero_formula, np.bincount(count_design.rows, minlength=len(self.data)) > 0)
        if len(zero_design.rows) < len(count_design.rows):
            is_complete = np.bincount(zero_design.rows, minlength=len(self.data)) > 0
            count_design = self._build_design(count_formula, is_complete)
        return count_design, zero_design

    def _read_counts(self) -> Floats:
        value = self.design.response
        if value is None or isinstance(value, Factor | Matrix):
            raise self.make_response_error("one column of counts", "is text, a factor or a matrix")
        numbers = as_numbers(value)
        counts = numbers.round()
        if (is_invalid := (counts < 0) | (np.abs(numbers - counts) > INTEGER_TOLERANCE)).any():
            index = is_invalid.argmax()
            violation = f"is {format_number(numbers[index])} in row {self.design.rows[index] + 1}"
            raise self.make_response_error("whole counts that are not negative", violation)
        is_zero = counts[self._has_weight] == 0
        if is_zero.all() or not is_zero.any():
            violation = "is always zero" if is_zero.all() else "has no zeros"
            raise self.make_response_error("both zeros and positive counts", violation)
        return counts

    def _build_sample(self) -> Sample:
        is_zero = self.response == 0
        rows = np.concatenate([np.flatnonzero(self._has_weight & mask) for mask in (is_zero, ~is_zero)])
        count_basis = build_orthogonal_basis(self.design.matrix[rows])
        zero_basis = (
            count_basis if self.zero_design is self.design else build_orthogonal_basis(self.zero_design.matrix[rows])
        )
        has_theta = self.family.endswith("negbin")
        self._count_map = ParameterMap.from_basis(count_basis, [f"count_{name}" for name in self.design.columns])
        self._zero_map = ParameterMap.from_basis(zero_basis, [f"zero_{name}" for name in self.zero_design.columns])
        theta_map = ParameterMap([], np.empty((0, int(has_theta))))
        self._parameter_map = ParameterMap.concatenate([self._count_map, theta_map, self._zero_map])
        return Sample(
            counts=self.response[rows],
            weights=self.prior_weights[rows] / self._mean_weight,
            count_matrix=count_basis.matrix,
            count_offset=self.design.offset[rows],
            zero_matrix=zero_basis.matrix,
            zero_offset=self.zero_design.offset[rows],
            has_theta=has_theta,
        )

    def _diagnose_divergence(self, sample: Sample) -> GlmError:
        inequalities = sample.zero_matrix * np.where(sample.counts > 0, 1, -1)[:, None]
        separation = self._find_separation_error("zero-part-separation", self._zero_map, inequalities, inequalities[:0])
        if error := separation or self._diagnose_count_part(sample):
            return error
        if code := sample.find_theta_error_code(self._maximum.coordinates):
            return ConvergenceError(code, {"family": self.family.replace("negbin", "poisson")})
        return self._make_convergence_error()

    def _find_separation_error(
        self, code: str, part_map: ParameterMap, inequalities: Floats, equalities: Floats
    ) -> SeparationError | None:
        if (separation := find_unbounded_direction(inequalities, equalities)) is None:
            return None
        names = part_map.format_affected_names(separation.direction[:, None])
        total = len(inequalities) + len(equalities)
        return SeparationError(code, {"rows": separation.row_count, "total": total, "coefficients": names})

    def _predict_parts(self, newdata: NewData | None) -> tuple[Floats, Floats]:
        """The mean of the count distribution, and the logit of the zero part."""
        count_coefficients, zero_coefficients = np.split(self.params.to_numpy(), [len(self.design.columns)])
        eta = np.add(*self._compute_predictor(self.design, count_coefficients, newdata))
        return np.exp(eta), np.add(*self._compute_predictor(self.zero_design, zero_coefficients, newdata))

    def _compute_positive_probability(self, mu: Floats) -> Floats:
        """Under the count distribution alone."""
        return -np.expm1(-self.theta * np.log1p(mu / self.theta) if self.theta else -mu)

    def _get_distribution(self, mu: Floats) -> Any:
        return stats.nbinom(self.theta, self.theta / (self.theta + mu)) if self.theta else stats.poisson(mu)
