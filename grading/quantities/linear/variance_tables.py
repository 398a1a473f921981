"""The cells of a linear model's analysis of variance."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

from glmkit.models.glm.variance_tables import RESIDUALS
from grading.core.schema import SpecError, create_unknown_name_error
from grading.numbers.expressions import Expression, evaluate, evaluate_finite
from grading.quantities.derivation import Derivation, MistakeRule, Scope
from grading.quantities.inference import build_p_value_derivation
from grading.quantities.spec import QuantitySpec
from grading.sources.fit_expressions import SIGNIFICANCE, FitExpressions

TOTAL = "Total"
# Sequential and type II sums of squares that agree to this relative tolerance share a leaf.
_EQUALITY_TOLERANCE = 1e-9


@dataclass(frozen=True, slots=True)
class FTest:
    """One row of the table. Each cell is an expression over the cells to its left, so errors carry forward."""

    fit: FitExpressions
    term: str
    sum_sq: Expression
    df: Expression

    @property
    def mean_sq(self) -> Expression:
        return ("/", self.sum_sq, self.df)

    @property
    def statistic(self) -> Expression:
        return ("/", self.mean_sq, ("/", self.fit.deviance, self.fit.df_residual))

    @property
    def p_value(self) -> Expression:
        return ("f_above", self.statistic, self.df, self.fit.df_residual)

    def derive_statistic(self) -> Derivation:
        rules = [
            MistakeRule("upside-down", ("/", 1.0, self.statistic)),
            MistakeRule("ratio-of-sums", ("/", self.sum_sq, self.fit.deviance)),
            MistakeRule("ratio-of-sums", ("*", self.statistic, self.df), form="numerator"),
            MistakeRule("mean-square", self.mean_sq),
            MistakeRule("square-root", ("sqrt", self.statistic), minor=True),
        ]
        return Derivation(self.statistic, rules, minimum=0)

    def derive_p_value(self, scope: Scope) -> Derivation:
        if (p_value := evaluate_finite(self.p_value)) is not None:
            scope.record_conclusion(f"{self.term} in {self.fit.name}", p_value < SIGNIFICANCE)
        statistic, df, df_residual = self.statistic, self.df, self.fit.df_residual
        rules = [
            MistakeRule("swapped-df", ("f_above", statistic, df_residual, df), minor=True),
            MistakeRule("wrong-df", ("f_above", statistic, ("+", df, 1.0), df_residual), minor=True),
            MistakeRule("wrong-df", ("f_above", statistic, df, ("-", self.fit.nobs, 1.0)), minor=True, form="total"),
            MistakeRule("doubled-f-tail", ("*", 2.0, self.p_value), minor=True),
            MistakeRule("chi-squared-not-f", ("chi_squared_above", ("*", statistic, df), df), minor=True),
        ]
        return build_p_value_derivation(self.p_value, rules)


def derive_anova_cell(spec: QuantitySpec, scope: Scope) -> Derivation:
    assert spec.anova
    fit, measure, kind = scope.get_fit(spec.model), spec.anova.measure, spec.anova.type
    term, rows = str(scope.resolve_cell(spec.anova.term)), _create_rows(fit, kind)
    if term not in rows:
        raise create_unknown_name_error("term", term, rows)
    if term in (RESIDUALS, TOTAL) and measure in ("statistic", "p_value"):
        raise SpecError(("measure",), f'The row "{term}" has no {measure}. Name a term of the model.')
    if not evaluate(rows[term].df):
        raise SpecError(("term",), f'The row "{term}" has 0 degrees of freedom, so its cells are undefined.')

    def generate_row_mistakes() -> Iterator[MistakeRule]:
        other_kind = "II" if kind == "sequential" else "sequential"
        code = "type-ii-sums" if kind == "sequential" else "sequential-sums"
        yield MistakeRule(code, getattr(_create_rows(fit, other_kind)[term], measure), minor=True)
        for name, other in rows.items():
            if name != term and (name not in (RESIDUALS, TOTAL) or measure not in ("statistic", "p_value")):
                yield MistakeRule("wrong-anova-row", getattr(other, measure), {"name": name}, minor=True)

    derivation = _derive_cell(rows[term], measure, scope)
    return replace(derivation, mistake_rules=chain(derivation.mistake_rules, generate_row_mistakes()))


def _create_rows(fit: FitExpressions, kind: str) -> dict[str, FTest]:
    table, sequential = fit.model.anova_lm(kind), fit.model.anova_lm()
    rows = {}
    for term, df, sum_sq, first in zip(
        fit.model.design.term_labels, table["Df"], table["Sum Sq"], sequential["Sum Sq"], strict=False
    ):
        sum_sq = first if abs(sum_sq - first) <= _EQUALITY_TOLERANCE * first else sum_sq
        df_leaf = fit.create_leaf(f"df of {term}", df, is_count=True)
        rows[term] = FTest(fit, term, fit.create_leaf(f"sum of squares of {term}", sum_sq), df_leaf)
    total_df = fit.df_null
    return rows | {
        RESIDUALS: FTest(fit, RESIDUALS, fit.deviance, fit.df_residual),
        TOTAL: FTest(fit, TOTAL, fit.null_deviance, total_df),
    }


def _derive_cell(row: FTest, measure: str, scope: Scope) -> Derivation:
    fit = row.fit
    if measure == "statistic":
        return row.derive_statistic()
    if measure == "p_value":
        return row.derive_p_value(scope)
    if measure == "df":
        code = {RESIDUALS: "parameter-count", TOTAL: "row-count"}.get(row.term, "reference-counted")
        return Derivation(row.df, [MistakeRule(code, ("+", row.df, 1.0))], minimum=0, is_integer=True)
    tolerance_scale = fit.get_tolerance_scale()
    if measure == "sum_sq":
        is_only_term = fit.model.design.term_labels == [row.term]
        solutions = [("-", fit.null_deviance, fit.deviance)] if is_only_term else []
        rules = [MistakeRule("mean-square", row.mean_sq)]
        return Derivation(row.sum_sq, rules, solutions, minimum=0, tolerance_scale=tolerance_scale)
    rules = [
        MistakeRule("not-divided-by-df", row.sum_sq),
        MistakeRule("divided-by-n", ("/", row.sum_sq, fit.nobs), minor=True),
        MistakeRule("mean-square-df", ("/", row.sum_sq, ("+", row.df, 1.0)), minor=True),
        MistakeRule("square-root", ("sqrt", row.mean_sq)),
    ]
    return Derivation(row.mean_sq, rules, minimum=0, tolerance_scale=tolerance_scale)
