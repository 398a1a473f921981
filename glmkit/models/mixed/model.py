"""A fitted mixed model."""

from collections.abc import Mapping
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from glmkit.designs.matrix import NewData, as_frame
from glmkit.errors import ConvergenceError, require_option
from glmkit.fitting.basis import build_orthogonal_basis
from glmkit.fitting.critical_values import get_normal_quantile
from glmkit.fitting.families import get_family
from glmkit.fitting.responses import read_response
from glmkit.fitting.solution import fit_arrays
from glmkit.models.mixed.design import build_designs
from glmkit.models.mixed.estimation import MixedEstimates, MixedProblem, estimate_mixed, find_profile_limit
from glmkit.models.mixed.laplace import ConditionalLikelihood
from glmkit.models.mixed.structure import RandomStructure
from glmkit.models.mixed.validation import validate_estimates, validate_problem
from glmkit.models.results import FittedModel
from glmkit.variables.values import Floats


class MixedFit(FittedModel):
    """`params` are the fixed effects. Arrays have one entry for each of `design.rows`."""

    def __init__(self, formula: str, data: pd.DataFrame, family: str, link: str, weights: str | None) -> None:
        super().__init__(formula, data, family, link, weights)
        distribution = get_family(family, link)
        self.is_gaussian = self.is_reml = family == "gaussian"
        self.design, self.random_designs = build_designs(formula, data, usable=self._row_weights > 0)
        response = read_response(self.design, distribution, has_weights=weights is not None)
        self.response, self.trials = response.values, response.trials
        self.prior_weights = self._row_weights[self.design.rows] * self.trials
        self.nobs = len(self.response)
        self._index = pd.Index(self.design.columns)

        self.basis = build_orthogonal_basis(self.design.matrix)
        structure = RandomStructure([each.term for each in self.random_designs], self.prior_weights)
        likelihood = ConditionalLikelihood(distribution, self.response, self.prior_weights)
        self.problem = MixedProblem(structure, likelihood, self.basis.matrix, self.design.offset)
        validate_problem(self.problem, self.random_designs)
        self.estimates = estimate_mixed(
            self.problem, self._find_initial_coordinates(), structure.get_initial_parameters(), self.is_reml
        )
        validate_estimates(self.problem, self.estimates, self.random_designs)
        self.df_resid = self.nobs - self.parameter_count

    def replace_estimates(self, estimates: MixedEstimates, is_reml: bool) -> Self:
        """A copy with other estimates of the same model."""
        other = self._copy_without_caches()
        other.estimates, other.is_reml = estimates, is_reml
        return other

    @property
    def predictors(self) -> list[str]:
        """The columns of the data that the right side of the formula reads, including the grouping factors."""
        random = (name for each in self.random_designs for name in (*each.design.predictors, *each.group_columns))
        return list(dict.fromkeys([*self.design.predictors, *random]))

    @cached_property
    def params(self) -> pd.Series:
        return self._create_series(self.basis.to_coefficients @ self.estimates.coordinates)

    @cached_property
    def cov_params(self) -> pd.DataFrame:
        transform, values = self.basis.to_coefficients, np.full((len(self._index),) * 2, np.nan)
        values[np.ix_(self.basis.estimable_columns, self.basis.estimable_columns)] = (
            transform @ self.estimates.covariance @ transform.T
        )
        return pd.DataFrame(values, index=self._index, columns=self._index)

    @cached_property
    def bse(self) -> pd.Series:
        transform = self.basis.to_coefficients
        return self._create_series(np.sqrt((transform @ self.estimates.covariance * transform).sum(axis=1)))

    @property
    def parameter_count(self) -> int:
        return len(self.basis.estimable_columns) + len(self.estimates.covariance_parameters) + self.is_gaussian

    @cached_property
    def loglik(self) -> float:
        """The restricted log-likelihood if `is_reml`."""
        if self.is_gaussian:
            # Unlike the likelihood, the REML criterion depends on the basis of the fixed effects.
            jacobian = np.linalg.slogdet(self.basis.to_coefficients).logabsdet if self.is_reml else 0
            return float(jacobian - self.estimates.deviance / 2)
        likelihood, is_observed = self.problem.likelihood, self.trials > 0
        arrays = (self.response, self.fitted, self.prior_weights, self.trials)
        conditional = likelihood.family.compute_loglik(*(array[is_observed] for array in arrays))
        return conditional - (self.estimates.deviance - likelihood.compute_deviance(self.linear_predictor)) / 2

    @property
    def sigma(self) -> float:
        """The residual standard deviation; 1 unless the model is linear."""
        return float(np.sqrt(self.estimates.residual_variance))

    @cached_property
    def random_covariances(self) -> list[Floats]:
        """The covariance matrix of each of `random_designs`."""
        factors = self.problem.structure.build_original_factors(self.estimates.covariance_parameters)
        return [self.estimates.residual_variance * factor @ factor.T for factor in factors]

    @cached_property
    def random_effects(self) -> dict[str, pd.DataFrame]:
        """R's ranef(): by grouping factor, the conditional modes with a row for each level."""
        structure = self.problem.structure
        tables: dict[str, list[pd.DataFrame]] = {}
        for random, indices, transform in zip(
            self.random_designs, structure.effect_indices, structure.transforms, strict=True
        ):
            table = pd.DataFrame(self.estimates.effects[indices] @ transform.T, random.levels, random.design.columns)
            tables.setdefault(random.group_name, []).append(table)
        return {name: pd.concat(parts, axis=1) for name, parts in tables.items()}

    @cached_property
    def linear_predictor(self) -> Floats:
        """With the random effects."""
        problem, estimates = self.problem, self.estimates
        return problem.matrix @ estimates.coordinates + problem.structure.multiply(estimates.effects) + problem.offset

    @cached_property
    def fitted(self) -> Floats:
        return self.problem.likelihood.family.link.inverse(self.linear_predictor)

    def predict(self, newdata: NewData | None = None, scale: str = "response") -> Floats:
        """Includes the random effects of those grouping factors whose columns `newdata` has."""
        require_option("scale", scale, ["response", "link"])
        eta = self.linear_predictor if newdata is None else self._predict_link(as_frame(newdata))
        return eta if scale == "link" else self.problem.likelihood.family.link.inverse(eta)

    @cached_property
    def ml_estimates(self) -> MixedEstimates:
        """The maximum-likelihood fit, which likelihood-ratio tests and profiles use."""
        if not self.is_reml:
            return self.estimates
        return estimate_mixed(self.problem, self.estimates.coordinates, self.estimates.covariance_parameters)

    @property
    def ml_loglik(self) -> float:
        return -self.ml_estimates.deviance / 2 if self.is_reml else self.loglik

    def find_profile_interval(self, multipliers: Mapping[str, float] | ArrayLike, level: float) -> tuple[float, float]:
        row, critical_value = self._read_multipliers(multipliers), get_normal_quantile(level)
        direction = row[self.basis.estimable_columns] @ self.basis.to_coefficients
        if not np.abs(direction).max() > 0:
            return self.combination_interval(multipliers, level)
        lower, upper = (
            find_profile_limit(self.problem, self.ml_estimates, direction, side * critical_value) for side in (-1, 1)
        )
        if lower is None or upper is None:
            raise ConvergenceError("open-profile", {"name": ", ".join(self.params.index[row != 0])})
        return lower, upper

    def _create_series(self, estimable_values: Floats) -> pd.Series:
        values = np.full(len(self._index), np.nan)
        values[self.basis.estimable_columns] = estimable_values
        return pd.Series(values, index=self._index, copy=False)

    def _find_initial_coordinates(self) -> Floats:
        """The GLM without random effects, whose fit also reports separation."""
        if self.is_gaussian:
            return np.zeros(len(self.basis.estimable_columns))
        family, design = self.problem.likelihood.family, self.design
        solution = fit_arrays(family, design.matrix, design.columns, self.response, self.prior_weights, design.offset)
        return (
            design.matrix[:, solution.basis.estimable_columns] @ solution.coefficients @ self.basis.matrix / self.nobs
        )

    def _predict_link(self, frame: pd.DataFrame) -> Floats:
        matrix, offset = self.design.encode(frame)
        eta = matrix @ np.nan_to_num(self.params.to_numpy()) + offset
        for random in self.random_designs:
            if set(random.group_columns) <= set(frame.columns):
                labels = random.label_rows(frame)
                for label in set(labels):
                    require_option(f"level of {random.group_name}", label, random.levels)
                effects = self.random_effects[random.group_name].loc[labels, random.design.columns].to_numpy()
                eta = eta + (random.design.encode(frame)[0] * effects).sum(axis=1)
        return eta
