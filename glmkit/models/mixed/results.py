"""The public class of a mixed model: the fit, with its variance components, summary and simulation."""

from functools import cached_property

import numpy as np
import pandas as pd

from glmkit.models.mixed import components, summary
from glmkit.models.mixed.model import MixedFit
from glmkit.models.simulation.responses import simulate_response


class MixedModel(MixedFit):
    def __repr__(self) -> str:
        return f"<MixedModel {self.formula}, {self.family}({self.link}), {self.nobs} rows>"

    @cached_property
    def variance_components(self) -> pd.DataFrame:
        """R's as.data.frame(VarCorr(model))."""
        return components.tabulate_components(self)

    def compute_icc(self, group: str | None = None) -> float:
        """The correlation of two rows that share a level of `group`, or by default of every grouping factor."""
        return components.compute_icc(self, group)

    def summary(self) -> str:
        return summary.format_summary(self)

    def simulate(self, rng: np.random.Generator) -> pd.DataFrame:
        """A copy of the data with a response drawn from new random effects."""
        problem, structure = self.problem, self.problem.structure
        effects = np.empty(structure.size)
        factors = structure.build_factors(self.estimates.covariance_parameters)
        for indices, factor in zip(structure.effect_indices, factors, strict=True):
            effects[indices] = self.sigma * rng.standard_normal(indices.shape) @ factor.T
        eta = problem.matrix @ self.estimates.coordinates + structure.multiply(effects) + problem.offset
        family, codes = problem.likelihood.family, [term.codes for term in structure.terms]
        return simulate_response(self, family, self.trials, family.link.inverse(eta), self.sigma**2, rng, codes)
