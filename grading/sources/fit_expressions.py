"""A fitted model's estimates as the leaves of expressions."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

lazy import numpy as np

from grading.core.schema import SpecError, create_unknown_name_error
from grading.numbers.builders import Count, build_product, build_sum
from grading.numbers.expressions import Expression
from grading.sources.likelihoods import compute_pearson_loglik
lazy from glmkit import Design, Model
lazy from grading.sources.software import compute_software_estimates, interpolate_profile_limits

INTERCEPT = "(Intercept)"
SIGNIFICANCE = 0.05
# Absolute tolerances are calibrated for a quantity whose spread is at least this.
REFERENCE_SPREAD = 0.01


def compute_tolerance_scale(spread: float | None) -> float:
    return float(f"{spread / REFERENCE_SPREAD:.1g}") if spread and 0 < spread < REFERENCE_SPREAD else 1.0


@dataclass(frozen=True, slots=True)
class LinearCombination:
    """A sum of coefficients times multipliers, and an offset."""

    multipliers: tuple[tuple[str, float], ...]
    offset: float = 0.0

    @classmethod
    def from_coefficient(cls, coefficient: str) -> LinearCombination:
        return cls(((coefficient, 1.0),))

    def drop_terms(self, *names: str) -> LinearCombination:
        return LinearCombination(tuple(term for term in self.multipliers if term[0] not in names), self.offset)


class ModelExpressions:
    """What every model type has: named coefficients with their covariance."""

    is_binomial = is_quasi = False

    def __init__(self, name: str, model: Any) -> None:
        self.name, self.model = name, model
        self._combinations: dict[Expression, LinearCombination] = {}  # by the leaf of their standard error
        self._profiles: dict[tuple[LinearCombination, float], tuple[float, float]] = {}

    @cached_property
    def estimates(self) -> dict[str, float]:
        """Without the aliased coefficients."""
        pairs = zip(self.model.params.index, self.model.params.tolist(), strict=True)
        return {name: estimate for name, estimate in pairs if not math.isnan(estimate)}

    @cached_property
    def errors(self) -> dict[str, float]:
        return dict(zip(self.model.params.index, self.model.bse.tolist(), strict=True))

    def create_leaf(self, label: str, value: Any, *, is_count: bool = False) -> Expression:
        return ("name", f"{self.name}: {label}", Count(value) if is_count else float(value))

    def require_coefficient(self, name: str) -> None:
        if name not in self.model.params.index:
            raise create_unknown_name_error("coefficient", name, self.model.params.index)
        if name not in self.estimates:
            raise SpecError((), f'"{name}" is aliased with other columns, so it has no estimate. Ask for another.')

    def get_other_coefficients(self, name: str) -> list[str]:
        return [other for other in self.estimates if other != name]

    def get_coefficient(self, name: str) -> Expression:
        return self.create_leaf(f"coefficient {name}", self.estimates[name])

    def get_standard_error(self, name: str) -> Expression:
        return self.create_leaf(f"standard error {name}", self.errors[name])

    def build_statistic(self, name: str) -> Expression:
        return ("/", self.get_coefficient(name), self.get_standard_error(name))

    def build_p_value(self, name: str) -> Expression:
        return self.build_two_sided_tail(self.build_statistic(name))

    def build_combination_statistic(self, linear: LinearCombination) -> Expression:
        return ("/", self.build_combination(linear), self.build_combination_error(linear))

    def build_two_sided_tail(self, statistic: Expression) -> Expression:
        lower_tail = ("negate", ("abs", statistic))
        return build_product(
            2, ("pt", lower_tail, float(self.model.df_resid)) if self.model.test == "t" else ("pnorm", lower_tail)
        )

    def build_combination(self, linear: LinearCombination) -> Expression:
        terms = [build_product(multiplier, self.get_coefficient(name)) for name, multiplier in linear.multipliers]
        return build_sum([*terms, linear.offset] if linear.offset else terms)

    def build_combination_error(self, linear: LinearCombination) -> Expression:
        if len(linear.multipliers) == 1:
            name, multiplier = linear.multipliers[0]
            return build_product(abs(multiplier), self.get_standard_error(name))
        one_error_level = math.erf(1 / math.sqrt(2))
        low, high = self.model.combination_interval(dict(linear.multipliers), one_error_level)
        leaf = self.create_leaf(f"standard error {linear.multipliers}", (high - low) / 2)
        self._combinations[leaf] = linear
        return leaf

    def get_profile_interval(self, linear: LinearCombination, level: float) -> tuple[float, float]:
        if (linear, level) not in self._profiles:
            low, high = self.model.combination_interval(dict(linear.multipliers), level, "profile")
            self._profiles[linear, level] = (low + linear.offset, high + linear.offset)
        return self._profiles[linear, level]

    def build_mean(self, eta: Expression) -> Expression:
        return {
            "identity": eta,
            "log": ("exp", eta),
            "logit": ("plogis", eta),
            "probit": ("pnorm", eta),
            "cloglog": ("negate", ("expm1", ("negate", ("exp", eta)))),
            "cauchit": ("+", 0.5, ("/", ("atan", eta), math.pi)),
            "sqrt": ("^", eta, 2.0),
            "inverse": ("/", 1.0, eta),
            "1/mu^2": ("^", eta, -0.5),
        }[self.model.link]

    @property
    def nobs(self) -> Expression:
        return self.create_leaf("rows", self.model.nobs, is_count=True)

    @property
    def complexity(self) -> tuple[float, ...]:
        """Of several models of one table, the most complex simulates it."""
        return (self.model.parameter_count,)

    @cached_property
    def covariance(self) -> np.ndarray:
        """Of `estimates`."""
        is_estimable = self.model.params.notna().to_numpy()
        return np.asarray(self.model.cov_params.to_numpy()[np.ix_(is_estimable, is_estimable)])

    @cached_property
    def covariance_root(self) -> np.ndarray:
        """Its columns are uncorrelated changes of `estimates`, each of one standard error."""
        errors = np.sqrt(self.covariance.diagonal())
        variances, vectors = np.linalg.eigh(self.covariance / np.outer(errors, errors))
        return np.asarray(errors[:, None] * vectors * np.sqrt(variances.clip(min=0)))

    def list_designs(self) -> list[tuple[str, Design]]:
        """The design of each linear predictor, after the prefix that turns its columns into coefficient names."""
        return [("", self.model.design)]

    def list_slopes(self) -> list[str]:
        return [name for name in self.estimates if not name.endswith(INTERCEPT)]

    def get_tolerance_scale(self, spread: float | None = None) -> float:
        """The tolerance scale for the standard error `spread`."""
        return compute_tolerance_scale(spread)

    def create_profile_leaf(self, linear: LinearCombination, level: float, side: int) -> Expression:
        """`side` is -1 for the lower limit and 1 for the upper."""
        return self.create_leaf(f"profile {linear} {level} {side}", self.get_profile_interval(linear, level)[side > 0])

    def get_interpolated_limits(self, name: str, level: float) -> tuple[float, float] | None:
        """The profile limits that R's confint() prints, if they are known."""
        return None

    def generate_convergence_substitutions(self) -> Iterator[dict[Expression, Expression]]:
        """Values of the leaves at which a converged fit may stop. Everything between them is accepted."""
        yield from ()

    def generate_optimizer_substitutions(self) -> Iterator[dict[Expression, Expression]]:
        """The same for optimizers that are not reproduced. They widen a key by at most half of its last digit."""
        yield from ()

    def generate_statsmodels_substitutions(self) -> Iterator[dict[Expression, Expression]]:
        """Where statsmodels stops. It is slow, so it runs only for a key whose digits are fine enough to show that."""
        yield from ()

    def generate_software_substitutions(self) -> Iterator[dict[Expression, Expression]]:
        """For each program, its values of the coefficients, and of the standard errors that were used so far."""
        yield from ()

    def create_substitution(self, names: list[str], estimates: Any, covariance: Any) -> dict[Expression, Expression]:
        """Replace the coefficients `names`, and the standard errors that involve no others."""
        substitution: dict[Expression, Expression] = {}
        for index, name in enumerate(names):
            substitution[self.get_coefficient(name)] = float(estimates[index])
            substitution[self.get_standard_error(name)] = math.sqrt(covariance[index, index])
        for leaf, linear in self._combinations.items():
            if all(name in names for name, _ in linear.multipliers):
                multipliers = [dict(linear.multipliers).get(name, 0.0) for name in names]
                substitution[leaf] = math.sqrt(max(covariance @ multipliers @ multipliers, 0))
        return substitution

    def get_linear_predictor(self, cells: Mapping[str, Any]) -> LinearCombination:
        """The linear predictor of a new row."""
        self.validate_cells(cells, self.model.design.predictors)
        return self.encode_row(self.model.design, cells)

    def validate_cells(self, cells: Mapping[str, Any], allowed: list[str], required: list[str] | None = None) -> None:
        """By default every allowed column is required."""
        if unknown_columns := [column for column in cells if column not in allowed]:
            raise create_unknown_name_error("predictor", unknown_columns[0], allowed)
        if missing := [column for column in (allowed if required is None else required) if column not in cells]:
            raise SpecError((), f"Give a value for {', '.join(missing)} too.")

    def encode_row(self, design: Design, cells: Mapping[str, Any], prefix: str = "") -> LinearCombination:
        """`prefix` turns the columns of `design` into the names of coefficients."""
        matrix, offset = design.encode(dict(cells)) if cells else (design.matrix, [0.0])
        return self.convert_row(matrix[0].tolist(), float(offset[0]), [prefix + name for name in design.columns])

    def convert_row(self, row: list[float], offset: float, names: list[str] | None = None) -> LinearCombination:
        pairs = zip(self.model.design.columns if names is None else names, row, strict=True)
        return LinearCombination(tuple((name, x) for name, x in pairs if x and name in self.estimates), offset)


class FitExpressions(ModelExpressions):
    """A GLM."""

    model: Model

    def __init__(self, name: str, model: Model) -> None:
        super().__init__(name, model)
        self.is_binomial, self.is_quasi = model.is_binomial, model.is_quasi
        self._interpolated_limits: dict[tuple[str, float], tuple[float, float] | None] = {}

    @property
    def complexity(self) -> tuple[float, ...]:
        return (self.model.rank, self.model.theta or 0)

    @cached_property
    def covariance_root(self) -> np.ndarray:
        return math.sqrt(self.model.dispersion) * self.model.solution.covariance_root

    def get_tolerance_scale(self, spread: float | None = None) -> float:
        """By default for a quantity based on the residuals."""
        scale = super().get_tolerance_scale(self.model.dispersion if spread is None else spread)
        # The spread of an exact fit is only noise.
        is_exact = scale != 1 and self.model.test == "t" and self.model.deviance < 1e-20 * self.model.null_deviance
        return 1.0 if is_exact else scale

    @cached_property
    def r_summary_values(self) -> dict[Expression, Expression]:
        """The leaves that differ in R's summary. R stops iterating early, which can change the last required digit."""
        if (stopped := self.model.where_r_stops()) is None:
            return {}
        estimates, errors, dispersion = stopped
        printed = {self.pearson: dispersion * self.model.df_resid} if self.model.test == "t" else {}
        for name, estimate, error in zip(self.estimates, estimates.tolist(), errors.tolist(), strict=True):
            printed |= {self.get_coefficient(name): estimate, self.get_standard_error(name): error}
        return {leaf: value for leaf, value in printed.items() if abs(value - leaf[2]) > 1e-7 * abs(leaf[2])}

    @cached_property
    def _software_estimates(self) -> list[tuple[Any, Any]]:
        return compute_software_estimates(self.model)

    def generate_software_substitutions(self) -> Iterator[dict[Expression, Expression]]:
        for estimates, covariance in self._software_estimates:
            yield self.create_substitution(list(self.estimates), estimates, covariance)

    def get_interpolated_limits(self, name: str, level: float) -> tuple[float, float] | None:
        if (name, level) not in self._interpolated_limits:
            self._interpolated_limits[name, level] = interpolate_profile_limits(self.model, name, level)
        return self._interpolated_limits[name, level]

    def build_variance(self, mean: Expression) -> Expression:
        """The variance function, without the dispersion."""
        if self.is_binomial:
            return ("*", mean, ("-", 1.0, mean))
        if self.model.theta is not None:
            return ("+", mean, ("/", ("^", mean, 2.0), self.theta))
        power = {"gaussian": 0.0, "Gamma": 2.0, "inverse.gaussian": 3.0}.get(self.model.family, 1.0)
        return mean if power == 1 else ("^", mean, power)

    @property
    def theta(self) -> Expression:
        if self.model.theta is None:
            raise SpecError((), "Only a negative.binomial model has a theta.")
        return self.create_leaf("theta", self.model.theta)

    @property
    def deviance(self) -> Expression:
        return _create_deviance_leaf(self.model.deviance)

    @property
    def null_deviance(self) -> Expression:
        return _create_deviance_leaf(self.model.null_deviance)

    @property
    def parameters(self) -> Expression:
        return self.create_leaf("coefficients", self.model.rank, is_count=True)

    @property
    def df_residual(self) -> Expression:
        return ("-", self.nobs, self.parameters)

    @property
    def df_null(self) -> Expression:
        return ("-", self.nobs, float(self.model.design.has_intercept))

    @property
    def pearson(self) -> Expression:
        return self.create_leaf("Pearson", self.model.pearson_chi2)

    @property
    def pearson_dispersion(self) -> Expression:
        return ("/", self.pearson, self.df_residual)

    @property
    def dispersion(self) -> Expression:
        return self.pearson_dispersion if self.model.test == "t" else 1.0

    @property
    def loglik(self) -> Expression:
        if self.is_quasi:
            raise SpecError((), f"A {self.model.family} model has no likelihood, and so no AIC.")
        return self.create_leaf("log-likelihood", self.model.loglik)

    @property
    def penalty(self) -> Expression:
        """What AIC adds to minus twice the log-likelihood."""
        has_extra_parameter = self.model.test == "t" or self.model.theta is not None
        return build_product(2, ("+", self.parameters, 1.0) if has_extra_parameter else self.parameters)

    @property
    def aic(self) -> Expression:
        return ("+", build_product(-2, self.loglik), self.penalty)

    @cached_property
    def statsmodels_loglik(self) -> Expression:
        """Except in a linear model, statsmodels evaluates the likelihood at the Pearson dispersion."""
        if self.model.test == "z" or self.model.is_linear or self.is_quasi:
            return self.loglik
        return self.create_leaf("statsmodels log-likelihood", compute_pearson_loglik(self.model))

    @property
    def statsmodels_aic(self) -> Expression:
        """The penalty of its GLM and OLS counts neither the dispersion nor a fixed alpha."""
        return ("+", build_product(-2, self.statsmodels_loglik), build_product(2, self.parameters))


def _create_deviance_leaf(value: float) -> Expression:
    # Identified by value alone: one model's null deviance is the deviance of the intercept-only model.
    return ("name", ": deviance", float(f"{value:.10g}"))
