"""What the model types beyond GLMs share. Learners' software fits them with general-purpose optimizers."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import pandas as pd

import glmkit
from glmkit.formula.syntax import format_number
from grading.core.schema import Cell
from grading.numbers.builders import build_product
from grading.numbers.expressions import Expression
from grading.sources.extended_models.statsmodels_fits import Estimates, is_converged, try_refit
from grading.sources.fit_expressions import LinearCombination, ModelExpressions

type Substitution = dict[Expression, Expression]
type Shift = dict[Expression, float]

LOGLIK_ERROR = 1e-5


@dataclass(frozen=True, slots=True)
class MistakenFit:
    """The values that a learner has after a mistake. It applies to an expression if it has all of its leaves."""

    code: str
    substitution: Substitution
    parameters: Mapping[str, Any] = field(default_factory=dict)


def format_label(cell: Cell) -> str:
    """A value as R names it among a factor's levels."""
    return str(cell).upper() if isinstance(cell, bool) else cell if isinstance(cell, str) else format_number(cell)


class ExtendedExpressions(ModelExpressions):
    # How far from the maximum a general-purpose optimizer typically stops, in standard errors.
    convergence_error: ClassVar[float] = 1e-3
    # The relative error of their numerical standard errors.
    hessian_error: ClassVar[float] = 5e-4
    # In standard errors: R's confint() interpolates between the points of a profile.
    profile_error = 2e-3

    def __init__(self, name: str, model: Any) -> None:
        super().__init__(name, model)
        self._leaf_errors: dict[Expression, float] = {}
        self._statsmodels_fits: dict[Callable[[Any], Estimates], Estimates | None] = {}
        self._refits: dict[tuple[str, str, str | None], Any] = {}

    @property
    def loglik(self) -> Expression:
        return self.create_inexact_leaf("log-likelihood", self.model.loglik, LOGLIK_ERROR)

    @property
    def parameters(self) -> Expression:
        return self.create_leaf("parameters", self.model.parameter_count, is_count=True)

    @property
    def logliks(self) -> dict[str, Expression]:
        """By the name of each accepted method."""
        return {"r": self.loglik, "statsmodels": self.loglik}

    def build_aic(self, loglik: Expression) -> Expression:
        return ("+", build_product(-2, loglik), build_product(2, self.parameters))

    def list_likelihood_ratios(self, smaller: Any) -> tuple[list[Expression], list[Expression]]:
        """The valid and the invalid statistics against a smaller model."""
        return [build_product(2, ("-", self.loglik, smaller.loglik))], []

    def has_boundary_parameter(self, smaller_model: Any) -> bool:
        """Whether the smaller model fixes a parameter at the end of its range."""
        return bool(smaller_model.family != self.model.family)

    def has_same_response(self, other_model: Any) -> bool:
        """Whether the two likelihoods are of the same observations."""
        return all(
            np.array_equal(getattr(self.model, name), getattr(other_model, name))
            for name in ("response", "prior_weights")
        )

    def create_inexact_leaf(self, label: str, value: float, error: float) -> Expression:
        """A leaf on which converged fits differ by up to `error`."""
        leaf = self.create_leaf(label, value)
        self._leaf_errors[leaf] = error
        return leaf

    def create_profile_leaf(self, linear: LinearCombination, level: float, side: int) -> Expression:
        leaf = super().create_profile_leaf(linear, level, side)
        lower, upper = self.get_profile_interval(linear, level)
        self._leaf_errors[leaf] = self.profile_error * (upper - lower) / 4
        return leaf

    def generate_optimizer_substitutions(self) -> Iterator[Substitution]:
        return shift_leaves({}, self.generate_shifts())

    def generate_software_substitutions(self) -> Iterator[Substitution]:
        return iter(self.list_default_fits())

    def list_default_fits(self) -> list[Substitution]:
        """The results of software whose defaults can differ from the exact fit by more than `convergence_error`."""
        return [self.substitute_fit(self.model.r_fit)] if self.model.r_fit else []

    def substitute_statsmodels_fit(self, refit: Callable[[Any], Estimates]) -> list[Substitution]:
        if refit not in self._statsmodels_fits:
            self._statsmodels_fits[refit] = try_refit(refit, self.model)
        estimates = self._statsmodels_fits[refit]
        return [self.substitute_estimates(*estimates)] if estimates and is_converged(estimates, self.model) else []

    def list_accepted_logliks(self) -> list[float]:
        """Those of the standard fits of this model in R and statsmodels."""
        return [self.model.loglik, *(fit[self.loglik] for fit in self.list_default_fits() if self.loglik in fit)]

    def list_extra_parameters(self, is_standard_error: bool) -> list[float]:
        """The values that software may append to its vector of coefficients or of standard errors."""
        return []

    def generate_misread_coefficients(self) -> Iterator[MistakenFit]:
        """Mistakes that apply only to a question about coefficients, and not to a prediction."""
        yield from ()

    def generate_mistaken_fits(self) -> Iterator[MistakenFit]:
        if self.model.weights and (unweighted := self.refit_model(self.model.formula, self.model.family, None)):
            yield MistakenFit("weights-ignored", self.substitute_fit(unweighted))

    def refit_model(self, formula: str, family: str, weights: str | None) -> Any:
        """Another model of the same table and link, or None if it cannot be fitted."""
        if (formula, family, weights) not in self._refits:
            try:
                model = glmkit.fit(formula, self.model.data, family, self.model.link, weights)
            except glmkit.GlmError:
                model = None
            self._refits[formula, family, weights] = model
        return self._refits[formula, family, weights]

    def substitute_fit(self, other: Any, prefix: str = "") -> Substitution:
        """The leaves that `other` has too. `prefix` turns its coefficient names into this model's."""
        substitution = self.substitute_estimates(other.params.add_prefix(prefix), other.cov_params.to_numpy())
        return substitution | {self.loglik: other.loglik, self.parameters: float(other.parameter_count)}

    def substitute_estimates(self, params: pd.Series, covariance: np.ndarray) -> Substitution:
        is_shared = (params.notna() & params.index.isin(self.estimates)).to_numpy()
        shared = params[is_shared]
        return self.create_substitution(list(shared.index), shared.to_numpy(), covariance[np.ix_(is_shared, is_shared)])

    def transform_estimates(self, matrix: np.ndarray) -> Substitution:
        """For estimates that are `matrix` times this model's."""
        values = matrix @ list(self.estimates.values())
        return self.create_substitution(list(self.estimates), values, matrix @ self.covariance @ matrix.T)

    def generate_shifts(
        self, coefficient_fraction: float = 1, error_fraction: float = 1, fraction: float = 1
    ) -> Iterator[Shift]:
        """The errors of converged fits, times a fraction for the coefficients, their standard errors and the rest."""
        for direction in (coefficient_fraction * self.convergence_error * self.covariance_root.T).tolist():
            yield dict(zip(map(self.get_coefficient, self.estimates), direction, strict=True))
        error_leaves = [*map(self.get_standard_error, self.estimates), *self._combinations]
        yield {leaf: error_fraction * self.hessian_error * leaf[2] for leaf in error_leaves}
        yield from ({leaf: fraction * error} for leaf, error in self._leaf_errors.items())


def shift_leaves(centre: Substitution, shifts: Iterable[Shift]) -> Iterator[Substitution]:
    for shift in shifts:
        for sign in (-1, 1):
            yield centre | {leaf: centre.get(leaf, leaf[2]) + sign * size for leaf, size in shift.items()}
