"""The two parts of zero-inflated and hurdle models, as expressions."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

import glmkit
from grading.core.schema import SpecError
from grading.numbers.builders import build_product, build_sum
from grading.numbers.expressions import Expression
from grading.sources.extended_models.base import ExtendedExpressions, MistakenFit, Substitution
from grading.sources.extended_models.statsmodels_fits import fit_two_part
from grading.sources.fit_expressions import LinearCombination

COUNT_PREFIX, ZERO_PREFIX = "count_", "zero_"


class TwoPartExpressions(ExtendedExpressions):
    def __init__(self, name: str, model: Any) -> None:
        super().__init__(name, model)
        if model.family == "zeroinfl.negbin" and (model.prior_weights != 1).any():
            cause = "With weights, pscl::zeroinfl() stops short of the maximum of a zeroinfl.negbin model"
            raise SpecError(("weights",), f"{cause}, so its answers would be graded wrong. Give each case its own row.")

    @property
    def is_hurdle(self) -> bool:
        return bool(self.model.family.startswith("hurdle"))

    @property
    def theta(self) -> Expression:
        if self.model.theta is None:
            raise SpecError((), f"A {self.model.family} model has no theta.")
        error = self.convergence_error * self.model.theta * self.model.log_theta_se
        return self.create_inexact_leaf("theta", self.model.theta, error)

    def list_designs(self) -> list[tuple[str, glmkit.Design]]:
        return [(COUNT_PREFIX, self.model.design), (ZERO_PREFIX, self.model.zero_design)]

    def get_part_predictor(self, prefix: str, cells: Mapping[str, Any]) -> LinearCombination:
        """`cells` may omit the columns that only the other part reads."""
        design = dict(self.list_designs())[prefix]
        self.validate_cells(cells, self.model.predictors, design.predictors)
        return self.encode_row(design, cells, prefix)

    def build_count_probability(self, eta: Expression, count: int) -> Expression:
        """Under the untruncated count distribution, whose mean is exp(`eta`)."""
        mean = ("exp", eta)
        if self.model.theta is None:
            logarithms: list[Expression] = [("negate", mean)]
            logarithms += [build_product(count, eta), -math.lgamma(count + 1)] if count else []
        else:
            logarithms = [("negate", ("*", self.theta, ("log1p", ("/", mean, self.theta))))]
            ratio = ("/", mean, ("+", mean, self.theta))
            logarithms += [("log", ("*", ratio, ("/", ("+", self.theta, float(k)), k + 1.0))) for k in range(count)]
        return ("exp", build_sum(logarithms))

    def build_count_share(self, eta: Expression, logit: Expression) -> Expression:
        """The factor that multiplies the count distribution's mean, and its probability of each positive count."""
        if self.is_hurdle:
            return ("/", ("plogis", logit), ("-", 1.0, self.build_count_probability(eta, 0)))
        return ("-", 1.0, ("plogis", logit))

    def generate_statsmodels_substitutions(self) -> Iterator[Substitution]:
        yield from self.substitute_statsmodels_fit(fit_two_part)

    def list_default_fits(self) -> list[Substitution]:
        fits = super().list_default_fits()
        if self.model.theta:
            return [fit | {self.theta: self.model.r_fit.theta} for fit in fits]
        # ZeroInflatedPoisson omits a block of the Hessian, which changes standard errors by several percent.
        return fits if self.is_hurdle else [*fits, *self.generate_statsmodels_substitutions()]

    def list_accepted_logliks(self) -> list[float]:
        """The zero part of statsmodels' HurdleCountModel is a censored Poisson, which is the cloglog link."""
        model, logliks = self.model, super().list_accepted_logliks()
        if self.is_hurdle:
            formula = f"I(({model.response_node.text}) > 0) ~ {model.zero_design.formula.right.text}"
            data = model.data.iloc[model.design.rows]
            with suppress(glmkit.GlmError):
                logit, cloglog = (
                    glmkit.fit(formula, data, "binomial", link, model.weights) for link in ("logit", "cloglog")
                )
                logliks.append(model.loglik - logit.loglik + cloglog.loglik)
        return logliks

    def list_extra_parameters(self, is_standard_error: bool) -> list[float]:
        """statsmodels has alpha, and pscl's summary has log(theta)."""
        if (theta := self.model.theta) is None:
            return []
        error = self.model.log_theta_se
        return [error / theta, error] if is_standard_error else [1 / theta, math.log(theta)]

    def generate_misread_coefficients(self) -> Iterator[MistakenFit]:
        names = list(self.estimates)
        for code, prefix, other_prefix in (
            ("zero-part-for-count", COUNT_PREFIX, ZERO_PREFIX),
            ("count-part-for-zero", ZERO_PREFIX, COUNT_PREFIX),
        ):
            params = self.model.params[names]
            renamed = [
                prefix + name.removeprefix(other_prefix) if name.startswith(other_prefix) else "" for name in names
            ]
            yield MistakenFit(code, self.substitute_estimates(params.set_axis(renamed), self.covariance))

    def generate_mistaken_fits(self) -> Iterator[MistakenFit]:
        model = self.model
        signs = [-1.0 if name.startswith(ZERO_PREFIX) else 1.0 for name in self.estimates]
        theta = {self.theta: model.theta} if model.theta else {}
        yield MistakenFit("zero-part-direction", self.transform_estimates(np.diag(signs)) | theta)
        family = "negative.binomial" if model.theta else "poisson"
        if ordinary := self.refit_model(model.design.formula.text, family, model.weights):
            theta = {self.theta: ordinary.theta} if model.theta else {}
            yield MistakenFit("excess-zeros-ignored", self.substitute_fit(ordinary, COUNT_PREFIX) | theta)
        yield from super().generate_mistaken_fits()
