"""The base class of models whose covariance is the inverse of the observed information at the maximum."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from glmkit.designs.matrix import Design, NewData, design
from glmkit.errors import ConvergenceError, InvalidResponseError
from glmkit.fitting.critical_values import get_normal_quantile
from glmkit.fitting.newton import MAX_ITERATIONS, Maximum, Objective, find_profile_distance
from glmkit.fitting.weights import require_positive_weight
from glmkit.formula.syntax import Formula
from glmkit.models.formatting import format_coefficient_table, format_dropped_rows
from glmkit.models.likelihood.parameters import ParameterMap
from glmkit.models.results import FittedModel
from glmkit.variables.values import Floats, Mask


class LikelihoodModel(FittedModel):
    """Weights are frequencies. Arrays have one entry for each of `design.rows`, including rows of zero weight."""

    _objective: Objective
    _maximum: Maximum
    _parameter_map: ParameterMap

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.formula}, {self.family}({self.link}), {self.nobs} observations>"

    @abstractmethod
    def get_predictor_spaces(self) -> list[tuple[Floats, Floats]]:
        """For each linear predictor, its matrix and offset over `design.rows`."""

    @abstractmethod
    def _emulate_r(self) -> tuple[Floats, Floats] | None:
        """The coordinates at which R stops, and its covariance of them. None if R has no start."""

    @cached_property
    def r_fit(self) -> Self | None:
        """A copy with the estimates that R reports with default settings. None if it has no standard errors."""
        if (stopped := self._emulate_r()) is None:
            return None
        other, (coordinates, covariance) = self._copy_without_caches(), stopped
        other._maximum = replace(self._maximum, coordinates=coordinates, loglik=self._objective(coordinates)[0])
        other._coordinate_covariance = covariance
        return other if (other._covariance.diagonal()[self.params.notna()] > 0).all() else None

    @property
    def parameter_count(self) -> int:
        return len(self._maximum.coordinates)

    @property
    def loglik(self) -> float:
        return float(self._maximum.loglik * self._mean_weight)

    @cached_property
    def params(self) -> pd.Series:
        return pd.Series(self._transformation @ self._maximum.coordinates, index=self._parameter_map.names)

    @cached_property
    def bse(self) -> pd.Series:
        return pd.Series(np.sqrt(np.diag(self._covariance)), index=self.params.index)

    @cached_property
    def cov_params(self) -> pd.DataFrame:
        return pd.DataFrame(self._covariance, index=self.params.index, columns=self.params.index)

    def find_profile_interval(self, multipliers: Mapping[str, float] | ArrayLike, level: float) -> tuple[float, float]:
        estimate, standard_error = self.estimate_combination(multipliers)
        if not standard_error > 0:
            return self.combination_interval(multipliers, level)
        row = self._read_multipliers(multipliers)
        direction, drop = row @ self._parameter_map.matrix, get_normal_quantile(level) ** 2 / 2 / self._mean_weight
        below, above = (
            find_profile_distance(self._objective, self._maximum, sign * direction, drop) for sign in (-1, 1)
        )
        if below is None or above is None:
            raise ConvergenceError("open-profile", {"name": ", ".join(self.params.index[row != 0])})
        return estimate - below, estimate + above

    def format_header(self) -> list[str]:
        return super().format_header() + format_dropped_rows(len(self.data) - len(self.design.rows))

    def make_response_error(self, requirement: str, violation: str) -> InvalidResponseError:
        parameters = {"family": self.family, "needs": requirement, "text": self.response_node.text, "has": violation}
        return InvalidResponseError("invalid-response", parameters, self.response_node.span)

    def _build_design(self, formula: str | Formula, usable: Mask | None = None) -> Design:
        usable = ~np.isnan(self._row_weights) if usable is None else usable
        return design(formula, self.data, drop_unused_levels=True, usable=usable)

    def _set_weights(self, prior_weights: Floats) -> None:
        self.prior_weights, self._has_weight = prior_weights, prior_weights > 0
        require_positive_weight(prior_weights, self.weights)
        self._mean_weight = float(prior_weights[self._has_weight].mean())

    def _make_convergence_error(self) -> ConvergenceError:
        if names := self._parameter_map.format_affected_names(self._maximum.find_flat_directions()):
            return ConvergenceError("flat-likelihood", {"coefficients": names})
        return ConvergenceError("no-convergence", {"limit": MAX_ITERATIONS})

    def _compute_predictor(self, part: Design, coefficients: Floats, newdata: NewData | None) -> tuple[Floats, Floats]:
        """The matrix times `coefficients`, in which an aliased one counts as 0, and the offset."""
        matrix, offset = (part.matrix, part.offset) if newdata is None else part.encode(newdata)
        return matrix @ np.nan_to_num(coefficients), offset

    def _format_table(self, rows: slice, prefix: str = "", has_p_values: bool = True) -> list[str]:
        params = self.params.iloc[rows].rename(lambda name: name.removeprefix(prefix))
        pvalues = self.pvalues.iloc[rows] if has_p_values else None
        return format_coefficient_table(params, self.bse.iloc[rows].set_axis(params.index), pvalues, self.test)

    @cached_property
    def _transformation(self) -> Floats:
        matrix = self._parameter_map.matrix
        return np.where(matrix.any(axis=1, keepdims=True), matrix, np.nan)

    @cached_property
    def _coordinate_covariance(self) -> Floats:
        return np.linalg.inv(self._maximum.information) / self._mean_weight

    @cached_property
    def _covariance(self) -> Floats:
        return self._transformation @ self._coordinate_covariance @ self._transformation.T
