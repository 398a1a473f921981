"""A difference of two means, with Tukey's simultaneous limits and adjusted p-value."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from glmkit.fitting.critical_values import get_t_quantile
from glmkit.models.glm.tukey import compute_group_means, compute_range_tail, get_range_quantile
from glmkit.variables.columns import format_label
from grading.core.schema import SpecError, create_unknown_name_error
from grading.numbers.builders import build_product
from grading.numbers.expressions import Expression, evaluate, evaluate_finite
from grading.quantities.derivation import Derivation, MistakeRule, Scope
from grading.quantities.estimates import resolve_number
from grading.quantities.inference import build_p_value_derivation
from grading.quantities.methods import combine_methods
from grading.quantities.spec import QuantitySpec
from grading.sources.fit_expressions import SIGNIFICANCE, FitExpressions, LinearCombination

# Tables of the studentized range print two or three decimals.
TABLE_DECIMALS = (2, 3)
DEFAULT_LEVEL = 0.95


@dataclass(frozen=True, slots=True)
class Difference:
    fit: FitExpressions
    label: str
    estimate: Expression
    standard_error: Expression
    group_count: int

    @property
    def pair_count(self) -> int:
        return math.comb(self.group_count, 2)

    def derive_estimate(self) -> Derivation:
        return Derivation(self.estimate, [MistakeRule("wrong-sign", ("negate", self.estimate))])

    def derive_limit(self, level: float, side: int) -> Derivation:
        df = self.fit.model.df_resid
        quantile = get_range_quantile(level, self.group_count, df)

        def build_limit(multiplier: float, sign: int = 1) -> Expression:
            return ("+", build_product(sign, self.estimate), build_product(side * multiplier, self.standard_error))

        def generate_mistakes() -> Iterator[MistakeRule]:
            yield MistakeRule("wrong-sign", build_limit(quantile / math.sqrt(2), -1))
            yield MistakeRule("other-end", build_limit(-quantile / math.sqrt(2)))
            yield MistakeRule("unadjusted-comparison", build_limit(get_t_quantile(level, df)), minor=True)
            bonferroni_level = 1 - (1 - level) / self.pair_count
            yield MistakeRule("bonferroni", build_limit(get_t_quantile(bonferroni_level, df)), minor=True)
            yield MistakeRule("range-not-scaled", build_limit(quantile))
            yield MistakeRule("one-standard-error", build_limit(1))
            if level != DEFAULT_LEVEL:
                default = get_range_quantile(DEFAULT_LEVEL, self.group_count, df) / math.sqrt(2)
                yield MistakeRule("wrong-level", build_limit(default), {"level": round(100 * DEFAULT_LEVEL)})

        # Each is a separate method, so the values between it and the exact limit are not accepted.
        from_tables = (build_limit(round(quantile, decimals) / math.sqrt(2)) for decimals in TABLE_DECIMALS)
        return Derivation(build_limit(quantile / math.sqrt(2)), generate_mistakes(), software_results=from_tables)

    def derive_p_value(self) -> Derivation:
        statistic, df = ("abs", ("/", self.estimate, self.standard_error)), self.fit.model.df_resid
        if (size := evaluate_finite(statistic)) is None:
            raise SpecError((), "The residual variance is 0 or undefined, so the difference has no p-value.")
        p_value = compute_range_tail(math.sqrt(2) * size, self.group_count, df)
        unadjusted = build_product(2, ("pt", ("negate", statistic), float(df)))
        rules = [
            MistakeRule("unadjusted-comparison", unadjusted, minor=True),
            MistakeRule("bonferroni", build_product(self.pair_count, unadjusted), minor=True),
        ]
        return build_p_value_derivation(self.fit.create_leaf(f"adjusted p-value of {self.label}", p_value), rules)


def derive_tukey(spec: QuantitySpec, scope: Scope) -> Derivation:
    assert spec.tukey
    fit, term = scope.get_fit(spec.model), str(scope.resolve_cell(spec.tukey.term))
    first, second = (format_label(scope.resolve_cell(level)) for level in spec.tukey.levels)
    differences = _create_differences(fit, term, first, second)
    if not fit.model.df_resid:
        raise SpecError((), "The model has 0 residual degrees of freedom, so its means cannot be compared.")
    in_r = differences["r"]
    critical_value = get_range_quantile(1 - SIGNIFICANCE, in_r.group_count, fit.model.df_resid) / math.sqrt(2)
    is_significant = abs(evaluate(in_r.estimate)) > critical_value * evaluate(in_r.standard_error)
    scope.record_conclusion(f"{in_r.label} in {fit.name}", is_significant)
    if spec.tukey.measure == "p_value":
        return combine_methods({name: item.derive_p_value() for name, item in differences.items()}, spec.method)
    level, side = resolve_number(scope, spec.level), 1 if spec.end == "upper" else -1
    methods = {
        name: item.derive_limit(level, side) if spec.end else item.derive_estimate()
        for name, item in differences.items()
    }
    tolerance_scale = fit.get_tolerance_scale(evaluate(in_r.standard_error))
    return replace(combine_methods(methods, spec.method), tolerance_scale=tolerance_scale)


def _create_differences(fit: FitExpressions, term: str, first: str, second: str) -> dict[str, Difference]:
    """By method. In an unbalanced design, emmeans adjusts for every other term, and TukeyHSD() for earlier ones."""
    groups = compute_group_means(fit.model, term)
    for level in (first, second):
        if not groups.counts.get(level):
            raise create_unknown_name_error("level", level, [name for name, count in groups.counts.items() if count])
    if first == second:
        raise SpecError(("levels",), f'"levels" names "{first}" twice. Name two different levels.')
    means = [fit.create_leaf(f"mean of {term} {level}", groups.means[level]) for level in (first, second)]
    variance = build_product(1 / groups.counts[first] + 1 / groups.counts[second], ("/", fit.deviance, fit.df_residual))
    difference = Difference(fit, f"{term} {first}-{second}", ("-", *means), ("sqrt", variance), len(groups.means))
    design = fit.model.design
    is_additive = sum(term in variables for variables in design.terms.terms) == 1
    if not is_additive or fit.model.rank < len(design.columns):
        return {"r": difference}
    codes, levels = design.get_level_codes(term, fit.model.data), design.levels[term]
    first_row, second_row = (design.matrix[codes == levels.index(level)][0] for level in (first, second))
    cells = zip(design.columns, design.assign, (first_row - second_row).tolist(), strict=True)
    index = design.term_labels.index(term) + 1
    linear = LinearCombination(tuple((name, x) for name, assigned, x in cells if assigned == index and x))
    adjusted = replace(
        difference, estimate=fit.build_combination(linear), standard_error=fit.build_combination_error(linear)
    )
    return {"r": difference, "emmeans": adjusted}
