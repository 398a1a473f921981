"""The fixed effects, variance components and conditional modes of a mixed model, as expressions."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from glmkit import GlmError
from glmkit.designs.matrix import as_frame
from glmkit.models.mixed.components import LATENT_VARIANCES, RESIDUAL
from glmkit.models.mixed.design import RandomDesign
from glmkit.models.mixed.estimation import MixedEstimates
from glmkit.models.mixed.software_defaults import compute_statsmodels_covariance, emulate_glmer
from grading.core.schema import create_unknown_name_error
from grading.numbers.builders import build_product
from grading.numbers.expressions import Expression
from grading.sources.extended_models.base import (
    LOGLIK_ERROR,
    ExtendedExpressions,
    MistakenFit,
    Substitution,
    shift_leaves,
)
from grading.sources.extended_models.statsmodels_fits import fit_linear_mixed, try_refit

type Component = tuple[str, str, str]  # a grouping factor and two of its columns, equal for a variance

# lme4's standard errors are within this fraction of the errors below. With one variance parameter, so is the rest.
LME4_FRACTION = 0.25


class MixedExpressions(ExtendedExpressions):
    convergence_error = 5e-4
    hessian_error = 2e-4

    def __init__(self, name: str, model: Any) -> None:
        super().__init__(name, model)
        if model.is_gaussian:
            self.profile_error = 2e-5  # lmer()'s splines are far more accurate.
        self.is_binomial = model.family == "binomial"
        self._modes: dict[Expression, tuple[str, str, str]] = {}

    @cached_property
    def components(self) -> dict[Component, float]:
        return _list_components(self.model)

    @property
    def ml_loglik(self) -> Expression:
        if not self.model.is_reml:
            return self.loglik
        return self.create_inexact_leaf("ML log-likelihood", self.model.ml_loglik, LOGLIK_ERROR)

    @property
    def logliks(self) -> dict[str, Expression]:
        """statsmodels has no AIC for a REML fit, and anova() refits by maximum likelihood, so both are standard."""
        return {"reml": self.loglik, "ml": self.ml_loglik} if self.model.is_reml else {"ml": self.loglik}

    @property
    def residual_variance(self) -> Expression:
        """On the latent scale for a binomial model."""
        return self.get_component((RESIDUAL, "", "")) if self.model.is_gaussian else LATENT_VARIANCES[self.model.link]

    def get_component(self, component: Component) -> Expression:
        error = self.convergence_error * self._component_errors[component]
        return self.create_inexact_leaf(f"covariance {component}", self.components[component], error)

    def get_mode(self, group: str, level: str, column: str) -> Expression:
        if level not in (levels := self.model.random_effects[group].index):
            raise create_unknown_name_error("level", level, levels)
        error = self.convergence_error * math.sqrt(self.components[group, column, column])
        value = self.model.random_effects[group].loc[level, column]
        leaf = self.create_inexact_leaf(f"random effect {group} {level} {column}", value, error)
        self._modes[leaf] = (group, level, column)
        return leaf

    def list_row_effects(self, random: RandomDesign, cells: Mapping[str, Any]) -> list[Expression]:
        """The terms that one grouping factor adds to the linear predictor of a new row."""
        frame = as_frame(cells)
        [level], [row] = random.label_rows(frame), random.design.encode(frame)[0].tolist()
        pairs = zip(random.design.columns, row, strict=True)
        return [
            build_product(value, self.get_mode(random.group_name, level, column)) for column, value in pairs if value
        ]

    def list_likelihood_ratios(self, smaller: Any) -> tuple[list[Expression], list[Expression]]:
        """REML likelihoods are comparable only if the fixed effects are the same."""
        is_mixed = isinstance(smaller, MixedExpressions)
        statistic = build_product(2, ("-", self.ml_loglik, smaller.ml_loglik if is_mixed else smaller.loglik))
        if not (self.model.is_reml and is_mixed):
            return [statistic], []
        restricted = build_product(2, ("-", self.loglik, smaller.loglik))
        return (
            ([statistic, restricted], [])
            if self._has_same_fixed_effects(smaller.model)
            else ([statistic], [restricted])
        )

    def has_boundary_parameter(self, smaller_model: Any) -> bool:
        def count_variances(model: Any) -> int:
            return sum(random.term.width for random in getattr(model, "random_designs", ()))

        return count_variances(self.model) == count_variances(smaller_model) + 1

    def _has_same_fixed_effects(self, other_model: Any) -> bool:
        return sorted(other_model.design.columns) == sorted(self.model.design.columns)

    def list_default_fits(self) -> list[Substitution]:
        return [self._substitute_mixed(self._default_fit)]

    def generate_software_substitutions(self) -> Iterator[Substitution]:
        yield from ()

    def generate_convergence_substitutions(self) -> Iterator[Substitution]:
        """lme4's optimizers use no derivatives, and where they stop cannot be reproduced."""
        model = self.model
        fraction = 1 if len(model.estimates.covariance_parameters) > 1 else LME4_FRACTION
        # lmer() solves for the fixed effects, so they move only as far as the variances move them.
        sensitivity = (
            math.sqrt(max(((self._default_fit.bse / model.bse) ** 2).max() - 1, 0)) if model.is_gaussian else 1
        )
        for centre in ({}, *self.list_default_fits()):
            yield centre
            yield from shift_leaves(centre, self.generate_shifts(fraction * sensitivity, LME4_FRACTION, fraction))

    def generate_statsmodels_substitutions(self) -> Iterator[Substitution]:
        if fit := self._statsmodels_fit:
            yield self._substitute_mixed(fit)

    @cached_property
    def _statsmodels_fit(self) -> Any:
        model = self.model
        estimates = try_refit(fit_linear_mixed, model) if model.is_gaussian and len(model.random_designs) == 1 else None
        return estimates and model.replace_estimates(estimates, is_reml=True)

    def generate_mistaken_fits(self) -> Iterator[MistakenFit]:
        model, fixed = self.model, self.model.design.formula.text
        if independent := self.refit_model(fixed, model.family, model.weights):
            residual = {self.residual_variance: independent.dispersion} if model.is_gaussian else {}
            yield MistakenFit("clusters-ignored", self.substitute_fit(independent) | residual)
        if model.is_reml and self._ml_fit:
            yield MistakenFit("ml-not-reml", self._substitute_mixed(self._ml_fit))
        if any(random.design.predictors for random in model.random_designs):
            groupings = (
                ":".join(node.text for node in each.effect.grouping.variables) for each in model.random_designs
            )
            formula = " + ".join([fixed, *(f"(1 | {grouping})" for grouping in dict.fromkeys(groupings))])
            if intercepts_only := self.refit_model(formula, model.family, model.weights):
                yield MistakenFit("random-slope-omitted", self._substitute_mixed(intercepts_only))
        yield from super().generate_mistaken_fits()

    def _substitute_mixed(self, other: Any) -> Substitution:
        substitution = self.substitute_fit(other)
        for component, value in _list_components(other).items():
            if component in self.components:
                substitution[self.create_leaf(f"covariance {component}", self.components[component])] = value
        for leaf, (group, level, column) in self._modes.items():
            if column in other.random_effects.get(group, ()):
                substitution[leaf] = float(other.random_effects[group].loc[level, column])
        return substitution

    @cached_property
    def _default_fit(self) -> Any:
        """statsmodels' MixedLM, or glmer() with its default control."""
        problem, estimates = self.model.problem, self.model.estimates
        if self.model.is_gaussian:
            defaults: MixedEstimates = replace(estimates, covariance=compute_statsmodels_covariance(problem, estimates))
        else:
            defaults = emulate_glmer(problem, estimates)
        return self.model.replace_estimates(defaults, self.model.is_reml)

    @cached_property
    def _ml_fit(self) -> Any:
        try:
            return self.model.replace_estimates(self.model.ml_estimates, is_reml=False)
        except GlmError:
            return None

    @cached_property
    def _component_errors(self) -> dict[Component, float]:
        """Approximate standard errors: those of the sample covariance of each level's own estimates."""
        model = self.model
        errors = {(RESIDUAL, "", ""): model.sigma**2 * math.sqrt(2 / model.nobs)}
        for random, covariance, transform in zip(
            model.random_designs, model.random_covariances, model.problem.structure.transforms, strict=True
        ):
            variances = (covariance + model.sigma**2 * transform @ transform.T).diagonal()
            for (row, column), product in np.ndenumerate(np.outer(variances, variances)):
                component = (random.group_name, random.design.columns[row], random.design.columns[column])
                errors[component] = math.sqrt(2 * product / random.term.level_count)
        return errors


def _list_components(model: Any) -> dict[Component, float]:
    """Each covariance appears once, with its columns in the order of the formula."""
    components = {
        (random.group_name, random.design.columns[row], random.design.columns[column]): float(value)
        for random, covariance in zip(model.random_designs, model.random_covariances, strict=True)
        for (row, column), value in np.ndenumerate(covariance)
        if row <= column
    }
    return components | ({(RESIDUAL, "", ""): model.sigma**2} if model.is_gaussian else {})
