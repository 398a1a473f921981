"""The part of a fitted model that concerns its coefficients: estimates, tests and intervals."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from glmkit.errors import ConvergenceError
from glmkit.fitting.critical_values import get_normal_quantile
from glmkit.fitting.profiles import find_profile_limit
from glmkit.fitting.solution import Solution
from glmkit.models.results import FittedModel
from glmkit.variables.values import Floats


@lru_cache(maxsize=64)
def _get_name_index(names: tuple[str, ...]) -> pd.Index:
    """Cached, because building a string index costs as much as an iteration of a small fit."""
    return pd.Index(names)


class Estimates(FittedModel):
    def _set_solution(self, solution: Solution, names: Sequence[str]) -> None:
        self.solution = solution
        self._names = list(names)
        self._family = solution.likelihood.family
        self._estimable_columns = solution.basis.estimable_columns
        self.rank = len(self._estimable_columns)
        self.nobs = len(solution.likelihood.y)
        self.df_resid = self.nobs - self.rank
        self.test = "t" if self._family.estimates_dispersion else "z"
        self.is_linear = (self._family.name, self._family.link.name) == ("gaussian", "identity")

    @cached_property
    def _index(self) -> pd.Index:
        return _get_name_index(tuple(self._names)).view()

    @property
    def deviance(self) -> float:
        return self.solution.deviance

    @cached_property
    def pearson_chi2(self) -> float:
        weights, residuals = self.solution.likelihood.compute_working_values(self.solution.eta)
        return float(weights @ residuals**2)

    @property
    def dispersion(self) -> float:
        if not self._family.estimates_dispersion:
            return 1.0
        return self.pearson_chi2 / self.df_resid if self.df_resid else np.nan

    @cached_property
    def params(self) -> pd.Series:
        return self._to_named_series(self.solution.coefficients)

    @cached_property
    def bse(self) -> pd.Series:
        return self._to_named_series(self.solution.compute_standard_errors(self.dispersion))

    @cached_property
    def cov_params(self) -> pd.DataFrame:
        root = self.solution.covariance_root
        covariance = np.full((len(self._names),) * 2, np.nan)
        covariance[np.ix_(self._estimable_columns, self._estimable_columns)] = self.dispersion * root @ root.T
        return pd.DataFrame(covariance, index=self._index, columns=self._index)

    @property
    def parameter_count(self) -> int:
        return self.rank + (self._family.estimates_dispersion or self._family.theta is not None)

    def estimate_combination(self, multipliers: Mapping[str, float] | ArrayLike) -> tuple[float, float]:
        # The covariance root is more accurate than the covariance for an ill-conditioned design.
        row = self._read_multipliers(multipliers)
        return float(row[self._estimable_columns] @ self.solution.coefficients), float(
            self._compute_standard_errors(row[None])[0]
        )

    def find_profile_interval(self, multipliers: Mapping[str, float] | ArrayLike, level: float) -> tuple[float, float]:
        quantile = get_normal_quantile(level)
        if not self.estimate_combination(multipliers)[1] > 0:
            return self.combination_interval(multipliers, level)
        row = self._read_multipliers(multipliers)
        direction = row[self._estimable_columns] @ self.solution.basis.to_coefficients
        deviance_increase = self.dispersion * quantile**2
        with np.errstate(all="ignore"):
            low = find_profile_limit(self.solution.likelihood, self.solution.coordinates, -direction, deviance_increase)
            high = find_profile_limit(self.solution.likelihood, self.solution.coordinates, direction, deviance_increase)
        if low is None or high is None:
            raise ConvergenceError("open-profile", {"name": ", ".join(self._names[n] for n in np.flatnonzero(row))})
        return -low, high

    def _compute_standard_errors(self, rows: Floats) -> Floats:
        return np.sqrt(
            self.dispersion * np.sum((rows[:, self._estimable_columns] @ self.solution.covariance_root) ** 2, axis=1)
        )

    def _to_named_series(self, estimable_values: Floats) -> pd.Series:
        values = np.full(len(self._names), np.nan)
        values[self._estimable_columns] = estimable_values
        return pd.Series(values, index=self._index, copy=False)
