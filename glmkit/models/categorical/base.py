"""What multinomial and ordinal models share: reading the response, predicting categories, and separation."""

from abc import abstractmethod
from functools import cached_property

import numpy as np
import pandas as pd

from glmkit.designs.matrix import NewData
from glmkit.errors import GlmError, SeparationError, require_option
from glmkit.fitting.separation import SOLVER_TOLERANCE, find_unbounded_direction
from glmkit.models.categorical.simulation import simulate_categories
from glmkit.models.formatting import format_statistic
from glmkit.models.likelihood.results import LikelihoodModel
from glmkit.variables.values import Floats, Integers, Matrix, as_factor

MAX_CATEGORY_COUNT = 50


class CategoricalModel(LikelihoodModel):
    """`response` has a column for each of `categories`, holding each row's proportions: usually a single 1."""

    def __init__(self, formula: str, data: pd.DataFrame, family: str, link: str, weights: str | None) -> None:
        super().__init__(formula, data, family, link, weights)
        self.design = self._build_design(formula)
        self.categories, counts = self._read_counts()
        self.trials = counts.sum(axis=1)
        self.response = counts / np.where(self.trials > 0, self.trials, 1)[:, None]
        self._set_weights(self._row_weights[self.design.rows] * self.trials)
        self._category_totals = self.prior_weights @ self.response
        if not self._category_totals.all():
            empty_category = self.categories[self._category_totals.argmin()]
            raise self.make_response_error("observations in every category", f"has none in “{empty_category}”")
        self.nobs = round(self.prior_weights.sum())
        self._fit_parameters()
        self.df_resid = self.nobs - self.parameter_count

    @abstractmethod
    def _fit_parameters(self) -> None: ...

    @abstractmethod
    def _predict_link(self, newdata: NewData | None) -> Floats: ...

    @abstractmethod
    def _compute_probabilities(self, eta: Floats) -> Floats: ...

    @property
    def deviance(self) -> float:
        return -2 * self.loglik

    @property
    def bic(self) -> float:
        # `nobs` is rounded, and weights need not be integers.
        return float(np.log(self.prior_weights.sum())) * self.parameter_count + self.deviance

    @cached_property
    def fitted(self) -> Floats:
        return self.predict()

    def predict(self, newdata: NewData | None = None, scale: str = "response") -> Floats:
        """On the response scale, a column of probabilities for each of `categories`."""
        require_option("scale", scale, ["response", "link"])
        eta = self._predict_link(newdata)
        with np.errstate(all="ignore"):
            return eta if scale == "link" else self._compute_probabilities(eta)

    def predict_probabilities(self, newdata: NewData | None = None) -> pd.DataFrame:
        return pd.DataFrame(self.predict(newdata), columns=list(self.categories))

    def predict_category(self, newdata: NewData | None = None) -> pd.Categorical[str]:
        """The most probable category of each row, or NaN where a predictor is missing."""
        probabilities = self.predict(newdata)
        codes = np.where(np.isnan(probabilities).any(axis=1), -1, probabilities.argmax(axis=1))
        return pd.Categorical.from_codes(codes.tolist(), pd.Index(self.categories))

    def simulate(self, rng: np.random.Generator) -> pd.DataFrame:
        return simulate_categories(self, self.fitted, self.trials, rng)

    def _format_footer(self) -> list[str]:
        return [f"Residual Deviance: {format_statistic(self.deviance, 7)}", f"AIC: {format_statistic(self.aic, 7)}"]

    def _read_counts(self) -> tuple[tuple[str, ...], Floats]:
        value = self.design.response
        assert value is not None
        if isinstance(value, Matrix) and len(value.names) > 1:
            if self.family == "ordinal":
                raise self.make_response_error("one column", f"has {len(value.names)} columns")
            if (value.values < 0).any():
                raise self.make_response_error("counts that are not negative", "has a negative value")
            return tuple(name or str(index + 1) for index, name in enumerate(value.names)), value.values
        factor = as_factor(value)
        levels, min_count = factor.get_used_levels(), 3 if self.family == "ordinal" else 2
        if not min_count <= len(levels) <= MAX_CATEGORY_COUNT:
            raise self.make_response_error(f"{min_count} to {MAX_CATEGORY_COUNT} categories", f"has {len(levels)}")
        return levels, np.eye(len(levels))[:, factor.with_levels(levels).codes].T

    def _diagnose_divergence(self, inequalities: Floats, row_indexes: Integers) -> GlmError:
        """Each of `inequalities` is a direction that raises the likelihood of the row at its entry of `row_indexes`."""
        separation = find_unbounded_direction(inequalities, inequalities[:0])
        if separation is None:
            return self._make_convergence_error()
        is_separated = inequalities @ separation.direction > SOLVER_TOLERANCE
        parameters: dict[str, str | int] = {
            "rows": len(np.unique(row_indexes[is_separated])),
            "total": int(self._has_weight.sum()),
            "coefficients": self._parameter_map.format_affected_names(separation.direction[:, None]),
        }
        return SeparationError("category-separation", parameters)
