"""A confidence limit of an estimate: Wald or profile, made on the link scale and then transformed."""

from collections.abc import Iterator
from dataclasses import replace

from glmkit import GlmError
from glmkit.fitting.critical_values import get_normal_quantile, get_t_quantile
from grading.core.schema import SpecError
from grading.numbers.builders import build_product
from grading.numbers.expressions import Expression, evaluate, evaluate_finite
from grading.quantities.derivation import Derivation, MistakeRule, Scope
from grading.quantities.estimates import Estimate, LinearEvaluator, resolve_number
from grading.quantities.methods import combine_methods
from grading.quantities.spec import QuantitySpec
from grading.sources.fit_expressions import LinearCombination

COMMON_LEVELS = (0.8, 0.9, 0.95, 0.99)
# The multipliers that textbooks give in place of the normal quantile.
TEXTBOOK_CRITICAL_VALUES = {0.9: 1.65, 0.95: 2.0, 0.99: 2.58}
T_TABLE_DECIMALS = 3


def derive_limit(estimate: Estimate, spec: QuantitySpec, scope: Scope) -> Derivation:
    model = scope.get_fit(spec.model).model
    if spec.type == "prediction":
        model.require_linear("a prediction interval")
    if model.is_linear:
        distributions = ["t"]
    else:
        distributions = ["z", "t"] if model.test == "t" and spec.method != "profile" else ["z"]
    return combine_methods(
        {name: ConfidenceLimit(estimate, spec, scope, name).derive() for name in distributions}, spec.method
    )


class ConfidenceLimit:
    """With `distribution` "z", the Wald and profile limits; with "t", the Wald limit at the residual df."""

    def __init__(self, estimate: Estimate, spec: QuantitySpec, scope: Scope, distribution: str) -> None:
        self.estimate, self.fit, self.distribution = estimate, scope.get_fit(spec.model), distribution
        # The t interval of a linear model is exact, and is what confint() returns, so it serves for either type.
        self.method = spec.method if distribution == "z" else "wald"
        self.level = resolve_number(scope, spec.level)
        if not 0 < self.level < 1:
            raise SpecError(("level",), "A level lies between 0 and 1, as in 0.95.")
        self.critical_value = self.get_critical_value(self.level)
        # A multiple of one coefficient has that multiple of its profile limits.
        is_one_coefficient = spec.subject != "prediction" and len(estimate.linear.multipliers) == 1
        self.can_profile = is_one_coefficient and distribution == "z"
        self.is_prediction, self.is_for_new_row = spec.subject == "prediction", spec.type == "prediction"
        self.centre, self.error = self.fit.build_combination(estimate.linear), self.build_error(estimate.linear)
        # A decreasing transformation, such as a negative step, swaps the lower and upper limits.
        perturbed = ("+", self.centre, build_product(1e-3, self.error))
        self.gradient = (evaluate(estimate.transform(perturbed)) - evaluate(estimate.transform(self.centre))) / 1e-3
        self.end = 1 if spec.end == "upper" else -1
        self.side = self.end if self.gradient >= 0 else -self.end

    def build_error(self, linear: LinearCombination) -> Expression:
        error = self.fit.build_combination_error(linear)
        return self.add_residual_variance(error) if self.is_for_new_row else error

    def add_residual_variance(self, error: Expression) -> Expression:
        return ("sqrt", ("+", ("^", error, 2.0), self.fit.dispersion))

    def get_critical_value(self, level: float) -> float:
        return (
            get_t_quantile(level, self.fit.model.df_resid) if self.distribution == "t" else get_normal_quantile(level)
        )

    def derive(self) -> Derivation:
        estimate = self.estimate
        evaluator = (
            self.build_profile_limit if self.method == "profile" else self.create_wald_evaluator(self.critical_value)
        )
        return Derivation(
            self.transform_limit(evaluator),
            self.generate_mistakes(),
            (self.transform_limit(evaluator) for evaluator in self.generate_evaluators()),
            estimate.minimum,
            estimate.maximum,
            link=estimate.link,
            unit=estimate.unit,
            software_results=self.generate_interpolated_limits(),
        )

    def generate_interpolated_limits(self) -> Iterator[Expression]:
        if self.method != "wald" and self.has_profile():
            ((name, multiplier),) = self.estimate.linear.multipliers
            if limits := self.fit.get_interpolated_limits(name, self.level):
                yield self.estimate.transform(multiplier * limits[self.side * multiplier > 0])

    def transform_limit(self, evaluator: LinearEvaluator) -> Expression:
        return self.estimate.transform(evaluator(self.estimate.linear))

    def create_wald_evaluator(self, critical_value: float) -> LinearEvaluator:
        multiplier = self.side * critical_value
        return lambda linear: (
            "+",
            self.fit.build_combination(linear),
            build_product(multiplier, self.build_error(linear)),
        )

    def build_profile_limit(self, linear: LinearCombination) -> Expression:
        """Profiling is slow, so a mistake about another coefficient uses the Wald limit instead."""
        if linear != self.estimate.linear:
            return self.create_wald_evaluator(self.critical_value)(linear)
        return self.fit.create_profile_leaf(linear, self.level, self.side)

    def has_profile(self) -> bool:
        try:
            return self.can_profile and evaluate_finite(self.build_profile_limit(self.estimate.linear)) is not None
        except GlmError:
            return False

    def generate_evaluators(self) -> Iterator[LinearEvaluator]:
        if self.method != "profile":
            yield self.create_wald_evaluator(self.critical_value)
            if self.fit.model.is_linear:
                yield self.create_wald_evaluator(round(self.critical_value, T_TABLE_DECIMALS))
            elif self.distribution == "z" and self.level in TEXTBOOK_CRITICAL_VALUES:
                yield self.create_wald_evaluator(TEXTBOOK_CRITICAL_VALUES[self.level])
        if self.method != "wald" and self.has_profile():
            yield self.build_profile_limit

    def generate_mistakes(self) -> Iterator[MistakeRule]:
        transform, wald = self.estimate.transform, self.create_wald_evaluator(self.critical_value)
        if self.fit.model.is_linear:
            if self.is_prediction:
                yield from self.generate_interval_type_mistakes()
            yield from self.generate_normal_mistakes()
        for evaluator in self.generate_evaluators():
            yield from self.estimate.generate_mistakes(evaluator)
            # A limit departs from Wald's by about the square of the critical value, which saves profiling each level.
            deviation = evaluate(evaluator(self.estimate.linear)) - evaluate(wald(self.estimate.linear))
            for level in COMMON_LEVELS:
                other = self.get_critical_value(level)
                limit = (
                    "+",
                    self.create_wald_evaluator(other)(self.estimate.linear),
                    deviation * (other / self.critical_value) ** 2,
                )
                if level != self.level:
                    yield MistakeRule("wrong-level", transform(limit), {"level": round(100 * level)})
        yield MistakeRule("one-standard-error", self.transform_limit(self.create_wald_evaluator(1)))
        yield MistakeRule("other-end", self.transform_limit(self.create_wald_evaluator(-self.critical_value)))
        point, multiplier = transform(self.centre), self.end * self.critical_value
        if point != self.centre:
            symmetric = MistakeRule(
                "symmetric-interval", ("+", point, build_product(multiplier, self.error)), minor=True
            )
            yield symmetric
            yield replace(symmetric, expression=("+", point, multiplier * abs(self.gradient)), form="delta")
        if self.method == "profile":
            yield MistakeRule("wald-interval", self.transform_limit(wald), minor=True)
            if self.fit.model.test == "t":
                with_t = self.create_wald_evaluator(get_t_quantile(self.level, self.fit.model.df_resid))
                yield MistakeRule("wald-interval", self.transform_limit(with_t), minor=True, form="t")
        elif self.method == "wald" and self.has_profile():
            yield MistakeRule("profile-interval", self.transform_limit(self.build_profile_limit), minor=True)
        if self.fit.is_quasi:
            narrow = self.create_wald_evaluator(self.critical_value / evaluate(("sqrt", self.fit.dispersion)))
            yield MistakeRule("dispersion-ignored", self.transform_limit(narrow))

    def generate_interval_type_mistakes(self) -> Iterator[MistakeRule]:
        mean_error, sigma = self.fit.build_combination_error(self.estimate.linear), ("sqrt", self.fit.dispersion)
        errors: dict[str, Expression] = {"prediction-not-confidence": self.add_residual_variance(mean_error)}
        if self.is_for_new_row:
            errors = {
                "confidence-not-prediction": mean_error,
                "estimation-error-ignored": sigma,
                "errors-added": ("+", sigma, mean_error),
            }
        for code, error in errors.items():
            limit = ("+", self.centre, build_product(self.side * self.critical_value, error))
            yield MistakeRule(code, self.estimate.transform(limit), minor=error is not mean_error)

    def generate_normal_mistakes(self) -> Iterator[MistakeRule]:
        yield MistakeRule(
            "normal-not-t",
            self.transform_limit(self.create_wald_evaluator(get_normal_quantile(self.level))),
            minor=True,
        )
        if textbook_value := TEXTBOOK_CRITICAL_VALUES.get(self.level):
            yield MistakeRule(
                "normal-not-t",
                self.transform_limit(self.create_wald_evaluator(textbook_value)),
                minor=True,
                form="textbook",
            )
