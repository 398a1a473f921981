"""The public class of a fitted generalized linear model: the fit, plus the analyses that are built on it."""

import numpy as np
import pandas as pd

from glmkit.models.glm import comparisons, diagnostics, summaries, tukey, variance_tables
from glmkit.models.glm.model import GlmFit
from glmkit.models.simulation import responses
from glmkit.variables.values import Floats


class Model(GlmFit):
    def anova(self) -> pd.DataFrame:
        return comparisons.build_anova_table(self)

    def anova_lm(self, kind: str = "sequential") -> pd.DataFrame:
        """R's anova() of an lm, or with `kind="II"` car::Anova()."""
        return variance_tables.build_variance_table(self, kind)

    def tukey_hsd(self, term: str, level: float = 0.95) -> pd.DataFrame:
        return tukey.build_tukey_table(self, term, level)

    @property
    def r_squared(self) -> float:
        self.require_linear("an R-squared")
        return 1 - self.deviance / self.null_deviance if self.null_deviance else np.nan

    @property
    def adj_r_squared(self) -> float:
        return 1 - (1 - self.r_squared) * (self.df_null / self.df_resid if self.df_resid else np.nan)

    @property
    def sigma(self) -> float:
        self.require_linear("a residual standard error")
        return float(np.sqrt(self.dispersion))

    def standardised_residuals(self, kind: str = "deviance") -> Floats:
        """R's rstandard()."""
        return diagnostics.compute_standardised_residuals(self, kind)

    def studentised_residuals(self) -> Floats:
        """R's rstudent()."""
        return diagnostics.compute_studentised_residuals(self)

    def vif(self, by: str = "term") -> pd.Series:
        """car::vif(), or with `by="coefficient"` the VIF of each column."""
        return diagnostics.compute_inflation_factors(self, by)

    def summary(self) -> str:
        return summaries.format_summary(self)

    def simulate(self, rng: np.random.Generator) -> pd.DataFrame:
        return responses.simulate_response(self, self._family, self.trials, self.fitted, self.dispersion, rng)
