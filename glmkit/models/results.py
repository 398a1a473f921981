"""The base class of fitted models: inference derived from the parameters, their covariance and the log-likelihood."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from glmkit.designs.matrix import Design
from glmkit.errors import FormulaError, UsageError, require_option
from glmkit.fitting.critical_values import get_normal_quantile, get_t_quantile
from glmkit.fitting.weights import read_weights
from glmkit.formula.parser import parse_formula
from glmkit.formula.syntax import format_number
from glmkit.variables.values import Floats


class FittedModel(ABC):
    """A subclass sets these attributes and defines the abstract members. An aliased parameter is NaN.

    Parameters are identified by name. They need not be design columns: thresholds and zero parts are not.
    """

    design: Design
    response: Floats
    prior_weights: Floats
    nobs: int
    df_resid: int
    test: str = "z"  # or "t", with `df_resid` degrees of freedom
    is_linear: bool = False  # whether it is an ordinary linear model, with exact t inference

    def __init__(self, formula: str, data: pd.DataFrame, family: str, link: str, weights: str | None) -> None:
        if (response_node := parse_formula(formula).response) is None:
            raise FormulaError("missing-response")
        self.formula, self.data, self.family, self.link, self.weights = formula, data, family, link, weights
        self.response_node, self._row_weights = response_node, read_weights(data, weights)

    @property
    @abstractmethod
    def params(self) -> pd.Series: ...

    @property
    @abstractmethod
    def cov_params(self) -> pd.DataFrame: ...

    @property
    @abstractmethod
    def loglik(self) -> float: ...

    @property
    @abstractmethod
    def parameter_count(self) -> int:
        """The `df` of R's logLik(): the estimable `params`, plus any dispersion or variance parameters."""

    @property
    @abstractmethod
    def fitted(self) -> Floats: ...

    @abstractmethod
    def find_profile_interval(self, multipliers: Mapping[str, float] | ArrayLike, level: float) -> tuple[float, float]:
        """The profile-likelihood interval of a linear combination of the parameters."""

    @abstractmethod
    def summary(self) -> str: ...

    @abstractmethod
    def simulate(self, rng: np.random.Generator) -> pd.DataFrame: ...

    @property
    def predictors(self) -> list[str]:
        """The columns of the data that the right side of the formula reads."""
        return self.design.predictors

    @cached_property
    def bse(self) -> pd.Series:
        return pd.Series(np.sqrt(np.diag(self.cov_params)), index=self.params.index)

    @cached_property
    def statistics(self) -> pd.Series:
        return self.params / self.bse

    @cached_property
    def pvalues(self) -> pd.Series:
        lower_quantile = -np.abs(self.statistics.to_numpy())
        tail = special.stdtr(self.df_resid, lower_quantile) if self.test == "t" else special.ndtr(lower_quantile)
        return pd.Series(2 * tail, index=self.params.index)

    @property
    def aic(self) -> float:
        return 2 * (self.parameter_count - self.loglik)

    @property
    def bic(self) -> float:
        return float(np.log(self.nobs)) * self.parameter_count - 2 * self.loglik

    def conf_int(self, level: float = 0.95, method: str = "wald", names: Sequence[str] | None = None) -> pd.DataFrame:
        """R's confint.default() ("wald"), or its confint() of a glm ("profile") or of an lm ("t")."""
        names = list(self.params.index if names is None else names)
        limits = [self.combination_interval({name: 1}, level, method) for name in names]
        tails = [f"{format_number(50 * (1 + side * level), 4)} %" for side in (-1, 1)]
        return pd.DataFrame(np.reshape(limits, (-1, 2)), index=names, columns=tails)

    def combination_interval(
        self, multipliers: Mapping[str, float] | ArrayLike, level: float = 0.95, method: str = "wald"
    ) -> tuple[float, float]:
        """The interval of a linear combination. `multipliers` are given by name, or in the order of `params`."""
        require_option("kind of interval", method, ["wald", "profile", "t"])
        if method == "profile":
            return self.find_profile_interval(multipliers, level)
        critical_value = get_t_quantile(level, self.df_resid) if method == "t" else get_normal_quantile(level)
        estimate, standard_error = self.estimate_combination(multipliers)
        return estimate - critical_value * standard_error, estimate + critical_value * standard_error

    def estimate_combination(self, multipliers: Mapping[str, float] | ArrayLike) -> tuple[float, float]:
        """The estimate and the standard error of a linear combination."""
        is_estimable = self.params.notna().to_numpy()
        row = self._read_multipliers(multipliers)[is_estimable]
        covariance = self.cov_params.to_numpy()[np.ix_(is_estimable, is_estimable)]
        return float(row @ self.params.to_numpy()[is_estimable]), float(np.sqrt(row @ covariance @ row))

    def format_header(self) -> list[str]:
        weights = f", weights = {self.weights}" if self.weights else ""
        return [f"Formula: {self.formula}", f"Family: {self.family}, link = {self.link}{weights}"]

    def make_simulation_error(self, reason: str) -> UsageError:
        return UsageError("not-simulable", {"text": self.response_node.text, "reason": reason})

    def _read_multipliers(self, multipliers: Mapping[str, float] | ArrayLike) -> Floats:
        """All NaN if `multipliers` names an aliased parameter."""
        names = list(self.params.index)
        if not isinstance(multipliers, Mapping):
            return np.asarray(multipliers, dtype=float).reshape(len(names))
        row = np.zeros(len(names))
        for name, multiplier in multipliers.items():
            require_option("coefficient of this model", name, names)
            row[names.index(name)] = multiplier
        return row * np.nan if row[np.isnan(self.params.to_numpy())].any() else row

    def _copy_without_caches(self) -> Self:
        other = copy(self)
        for name in vars(self):
            if isinstance(getattr(type(self), name, None), cached_property):
                delattr(other, name)
        return other
