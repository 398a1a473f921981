"""A fitted generalized linear model. Statistics that fitting does not need are computed lazily."""

from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from glmkit.designs.matrix import NewData, design
from glmkit.errors import UsageError, require_option
from glmkit.fitting.critical_values import get_normal_quantile, get_t_quantile
from glmkit.fitting.families import Binomial, get_family
from glmkit.fitting.responses import read_response
from glmkit.fitting.scoring import is_first_step_in_range, replay_r_steps
from glmkit.fitting.solution import Solution, fit_arrays
from glmkit.fitting.weights import require_positive_weight
from glmkit.models.glm.estimates import Estimates
from glmkit.variables.values import Floats, Matrix

R_MAX_ITERATIONS = 25


class GlmFit(Estimates):
    """Arrays have one entry for each of `design.rows`, those with no weight included."""

    def __init__(self, formula: str, data: pd.DataFrame, family: str, link: str, weights: str | None) -> None:
        """R's glm(), or MASS::glm.nb() for the family "negative.binomial"."""
        super().__init__(formula, data, family, link, weights)
        distribution = get_family(family, link)
        self.is_binomial, self.is_quasi = isinstance(distribution, Binomial), distribution.is_quasi
        self.design = design(formula, data, drop_unused_levels=True, usable=~np.isnan(self._row_weights))
        response = read_response(self.design, distribution, has_weights=weights is not None)
        self.response, self.trials, self.offset = response.values, response.trials, self.design.offset
        self.prior_weights = self._row_weights[self.design.rows] * self.trials
        require_positive_weight(self.prior_weights, weights)
        names = self.design.columns
        self._set_solution(
            fit_arrays(distribution, self.design.matrix, names, self.response, self.prior_weights, self.offset), names
        )
        self.theta = self._family.theta
        self.df_null = self.nobs - self.design.has_intercept

    def __repr__(self) -> str:
        return f"<Model {self.design.formula.text}, {self.family}({self.link}), {self.nobs} rows>"

    def require_linear(self, name: str) -> None:
        """`name` describes the requested result, for the error message."""
        if not self.is_linear:
            raise UsageError("not-linear", {"name": name, "family": self.family, "link": self.link})

    def inverse_link(self, eta: ArrayLike) -> Floats:
        return self._family.link.inverse(np.asarray(eta, dtype=float))

    def link_function(self, mu: ArrayLike) -> Floats:
        return self._family.link.function(np.asarray(mu, dtype=float))

    def variance(self, mu: ArrayLike) -> Floats:
        """The variance function, without the dispersion."""
        return self._family.variance(np.asarray(mu, dtype=float))

    @cached_property
    def linear_predictor(self) -> Floats:
        return self._compute_predictor(self.design.matrix, self.offset)

    @cached_property
    def fitted(self) -> Floats:
        return self.inverse_link(self.linear_predictor)

    def fit_leading_terms(self, term_count: int) -> Solution:
        """The fit to the same rows of the intercept, the offset and the first `count` terms, at the same theta."""
        column_count = sum(term <= term_count for term in self.design.assign)
        matrix = self.design.matrix[:, :column_count]
        return fit_arrays(self._family, matrix, self.design.columns, self.response, self.prior_weights, self.offset)

    @cached_property
    def null_deviance(self) -> float:
        likelihood = self.solution.likelihood
        if self.design.has_intercept and self.offset.any():
            return self.fit_leading_terms(0).deviance
        with np.errstate(all="ignore"):
            mean = np.average(likelihood.y, weights=likelihood.weights, keepdims=True)
            mu = mean if self.design.has_intercept else self.inverse_link(likelihood.offset)
            return float(likelihood.weights @ self._family.compute_unit_deviances(likelihood.y, mu))

    @cached_property
    def loglik(self) -> float:
        return np.nan if self._family.is_quasi else self.loglik_at(self.params)

    def loglik_at(self, params: ArrayLike) -> float:
        """At other coefficients, in the order of `params`. Minus infinity where a mean would be out of range."""
        if self._family.is_quasi:
            raise UsageError("no-distribution", {"family": self.family})
        likelihood, has_weight = self.solution.likelihood, self.prior_weights > 0
        eta = (self.design.matrix @ np.nan_to_num(np.asarray(params, dtype=float)) + self.offset)[has_weight]
        with np.errstate(all="ignore"):
            mu = self.inverse_link(eta)
            if not self._family.is_in_range(eta, mu):
                return -np.inf
            return self._family.compute_loglik(likelihood.y, mu, likelihood.weights, self.trials[has_weight])

    def residuals(self, kind: str = "deviance") -> Floats:
        require_option("kind of residual", kind, ["deviance", "pearson", "response", "working"])
        difference = self.response - self.fitted
        if kind == "deviance":
            squares = self.prior_weights * self._family.compute_unit_deviances(self.response, self.fitted)
            return np.sign(difference) * np.sqrt(np.maximum(squares, 0))
        if kind == "pearson":
            return difference * np.sqrt(self.prior_weights / self.variance(self.fitted))
        return difference / self._family.link.slope(self.linear_predictor) if kind == "working" else difference

    @cached_property
    def leverage(self) -> Floats:
        weights = self.prior_weights * self._family.link.slope(self.linear_predictor) ** 2 / self.variance(self.fitted)
        leverage = weights * np.sum(
            (self.design.matrix[:, self._estimable_columns] @ self.solution.covariance_root) ** 2, axis=1
        )
        return np.where(leverage > 1 - 1e-12, 1.0, leverage)

    @cached_property
    def cooks_distance(self) -> Floats:
        """NaN for a row that alone determines its fitted value."""
        return self.compute_cooks_distance(self.leverage, self.dispersion)

    def compute_cooks_distance(self, leverage: Floats, dispersion: float) -> Floats:
        one_minus_leverage = np.where(leverage < 1, 1 - leverage, np.nan)
        return (self.residuals("pearson") / one_minus_leverage) ** 2 * leverage / (dispersion * self.rank)

    def design_rows(self, newdata: NewData) -> tuple[Floats, Floats]:
        return self.design.encode(newdata)

    def predict(self, newdata: NewData | None = None, scale: str = "response") -> Floats:
        return self._convert_to_scale(self._compute_predictor(*self._get_design_rows(newdata)), scale)

    def predict_se(self, newdata: NewData | None = None, scale: str = "link") -> Floats:
        require_option("scale", scale, ["response", "link"])
        matrix, offset = self._get_design_rows(newdata)
        slope = 1 if scale == "link" else np.abs(self._family.link.slope(self._compute_predictor(matrix, offset)))
        return self._compute_standard_errors(matrix) * slope

    def predict_interval(
        self, newdata: NewData | None = None, level: float = 0.95, scale: str = "response", kind: str = "confidence"
    ) -> pd.DataFrame:
        """The Wald interval of the mean, made on the link scale, as columns `lower` and `upper`. t if `is_linear`.

        With `kind="prediction"`, the interval of a linear model for a new observation of weight 1.
        """
        require_option("type of interval", kind, ["confidence", "prediction"])
        critical_value = get_t_quantile(level, self.df_resid) if self.is_linear else get_normal_quantile(level)
        matrix, offset = self._get_design_rows(newdata)
        errors = self._compute_standard_errors(matrix)
        if kind == "prediction":
            self.require_linear("a prediction interval")
            errors = np.sqrt(errors**2 + self.dispersion)
        eta, margin = self._compute_predictor(matrix, offset), critical_value * errors
        bounds = eta[:, None] + np.outer(margin, [-1, 1])
        if scale == "response" and self.link in ("sqrt", "inverse", "1/mu^2"):
            # These links are not monotone across zero, so a bound that crosses it maps to the boundary of the mean's
            # range.
            bounds = np.where(bounds * eta[:, None] <= 0, 0 * eta[:, None], bounds)
        return pd.DataFrame(np.sort(self._convert_to_scale(bounds, scale)), columns=["lower", "upper"])

    @cached_property
    def _r_steps(self) -> list[tuple[Floats, float]]:
        likelihood = self.solution.likelihood
        sizes = self.trials[self.prior_weights > 0] if isinstance(self.design.response, Matrix) else likelihood.weights
        starting_means = self._family.get_starting_means(likelihood.y, sizes)
        # glm.nb() reports the last of its fits, which starts where the one before it ended.
        start = self.link_function(starting_means) if self.theta is None else self.solution.eta
        with np.errstate(all="ignore"):
            return replay_r_steps(likelihood, start, R_MAX_ITERATIONS) if self.rank else []

    def trace(self) -> pd.DataFrame:
        """The coefficients and the deviance after each iteration of R's glm(), with its default control."""
        basis, steps = self.solution.basis, self._r_steps
        rows = [[*(basis.to_coefficients @ coordinates), deviance] for coordinates, deviance in steps]
        columns = [*(self._names[column] for column in self._estimable_columns), "deviance"]
        return pd.DataFrame(rows, columns=columns, index=pd.RangeIndex(1, len(rows) + 1, name="iteration"))

    @cached_property
    def iterations(self) -> int:
        return len(self._r_steps)

    def get_r_iterates(self) -> tuple[Self, Self] | None:
        """This model at R's last two iterations: R keeps the weights of the first and the estimates of the second.

        None where they are this model's own, or R does not reach them.
        """
        if self.is_linear or self.theta or self.needs_start or not 1 < self.iterations < R_MAX_ITERATIONS:
            return None
        previous, last = (self._copy_at(coordinates) for coordinates, _ in self._r_steps[-2:])
        return previous, last

    def _copy_at(self, coordinates: Floats) -> Self:
        model = self._copy_without_caches()
        model.solution = replace(self.solution, coordinates=coordinates)
        return model

    def where_r_stops(self) -> tuple[Floats, Floats, float] | None:
        """The estimates that are not aliased, their standard errors and the dispersion, as R's summary() has them.

        None where they are this model's own, or R does not reach them.
        """
        if (iterates := self.get_r_iterates()) is None:
            return None
        previous, last = (model.solution for model in iterates)
        dispersion = self.dispersion
        if self.test == "t" and self.df_resid:
            compute_working_values = self.solution.likelihood.compute_working_values
            dispersion = (
                float(compute_working_values(previous.eta)[0] @ compute_working_values(last.eta)[1] ** 2)
                / self.df_resid
            )
        return last.coefficients, previous.compute_standard_errors(dispersion), dispersion

    @cached_property
    def needs_start(self) -> bool:
        """Whether R's glm() stops and asks for starting values."""
        likelihood = self.solution.likelihood
        if self.family == "gaussian":
            return self.link != "identity" and not np.array_equal(
                self._family.get_starting_means(likelihood.y, likelihood.weights), likelihood.y
            )
        with np.errstate(all="ignore"):
            return self.can_leave_range and not is_first_step_in_range(likelihood, likelihood.get_starting_predictor())

    @property
    def can_leave_range(self) -> bool:
        """Whether some linear predictors give a mean that the family cannot have."""
        if self.is_binomial:
            return self.link in ("log", "identity")
        return self.family != "gaussian" and self.link != "log"

    def _get_design_rows(self, newdata: NewData | None) -> tuple[Floats, Floats]:
        return (self.design.matrix, self.offset) if newdata is None else self.design.encode(newdata)

    def _compute_predictor(self, matrix: Floats, offset: Floats) -> Floats:
        return matrix[:, self._estimable_columns] @ self.solution.coefficients + offset

    def _convert_to_scale(self, eta: Floats, scale: str) -> Floats:
        require_option("scale", scale, ["response", "link"])
        with np.errstate(all="ignore"):
            return self.inverse_link(eta) if scale == "response" else eta
