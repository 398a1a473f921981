"""Summary and ANOVA tables, whose cells can be blanked out."""

import math
from collections.abc import Callable, Iterable
from typing import Any, Literal

from pydantic import Field

from courses.content.displays.blanks import BlankableSpec, blank_cells
from courses.content.displays.labels import (
    Label,
    format_aligned,
    format_code,
    format_deviance,
    format_message,
    format_number,
    format_p_value,
)
from courses.content.displays.schemas import Grid
from courses.content.displays.scope import DisplayScope
from grading.core.schema import SpecError
from grading.sources.base import SourceId
lazy from glmkit import FittedModel, MixedModel, Model
lazy from grading.sources.extended_models.categorical import MultinomialExpressions, OrdinalExpressions
lazy from grading.sources.extended_models.mixed import MixedExpressions
lazy from grading.sources.extended_models.zero_counts import TwoPartExpressions
lazy from grading.sources.fit_expressions import FitExpressions


class SummarySpec(BlankableSpec):
    model: str


class AnovaSpec(BlankableSpec):
    model: str
    type: Literal["sequential", "II"] = Field("sequential", description="The sums of squares of a linear model.")
    total: bool = Field(False, description="Add the row of totals to a linear model's table.")


def build_summary_grid(spec: SummarySpec, scope: DisplayScope) -> Grid:
    result = scope.get_result(SourceId("model", spec.model))
    if not (build := _get_summary_builders().get(type(result))):
        raise SpecError(("model",), f'The model "{spec.model}" is of a type that has no summary table.')
    return blank_cells(build(result.model, spec.resolve_digits(scope.answer_digits)), spec)


def build_anova_grid(spec: AnovaSpec, scope: DisplayScope) -> Grid:
    model = scope.get_view(spec.model).model
    is_classical = model.is_linear or spec.type == "II" or spec.total
    build = _build_variance_table if is_classical else _build_deviance_table
    return blank_cells(build(model, spec.resolve_digits(scope.answer_digits)), spec)


def _get_summary_builders() -> dict[type, Callable[[Any, SummarySpec], Grid]]:
    """By the class of a model's result. A function, so that web processes import no result class."""
    likelihood_classes = (OrdinalExpressions, MultinomialExpressions, TwoPartExpressions)
    return {
        FitExpressions: _build_glm_summary,
        MixedExpressions: _build_mixed_summary,
        **dict.fromkeys(likelihood_classes, _build_likelihood_summary),
    }


def _build_glm_summary(model: Model, spec: SummarySpec) -> Grid:
    null_deviance, deviance, aic = _format_column([model.null_deviance, model.deviance, model.aic], spec)
    digits = spec.digits or 4
    facts = [
        (format_message("null-deviance"), null_deviance),
        (format_message("null-df"), format_number(model.df_null)),
        (format_message("residual-deviance"), deviance),
        (format_message("residual-df"), format_number(model.df_resid)),
        (format_message("aic"), aic),
        (
            format_message("dispersion"),
            format_number(model.dispersion if model.test == "t" else math.nan, digits=digits),
        ),
        (Label(text="θ", name="theta"), format_number(model.theta or math.nan, digits=digits)),
        (format_message("iterations"), format_number(model.iterations)),
    ]
    if model.is_linear:
        facts += [
            (format_message("sigma"), format_number(model.sigma, digits=digits)),
            (Label(text="R²", name="r_squared"), format_number(model.r_squared, digits=digits)),
            (format_message("adj-r-squared"), format_number(model.adj_r_squared, digits=digits)),
        ]
    return _build_coefficient_grid(model, spec, model.design.formula.text, facts)


def _build_likelihood_summary(model: Any, spec: SummarySpec) -> Grid:
    return _build_coefficient_grid(model, spec, model.formula, _list_likelihood_facts(model, spec))


def _build_mixed_summary(model: MixedModel, spec: SummarySpec) -> Grid:
    level_counts = {random.group_name: random.term.level_count for random in model.random_designs}
    facts = [
        (_name_fact("level-count", group, "levels"), format_number(count)) for group, count in level_counts.items()
    ]
    for group, first, second, _covariance, value in model.variance_components.fillna("").itertuples(index=False):
        if second:
            label = _name_fact("random-correlation", f"{group} {first}, {second}", "correlation")
        else:
            label = _name_fact("random-sd", f"{group} {first}", "sd") if first else format_message("sigma")
        facts.append((label, format_number(value, digits=spec.digits or 4)))
    grid = _build_coefficient_grid(model, spec, model.formula, facts + _list_likelihood_facts(model, spec))
    if not model.is_gaussian:
        return grid
    # As in lmer(), the t statistics have no p-values.
    header = [*grid.header[:3], Label(text="t", name="statistic")]
    return grid.model_copy(update={"header": header, "rows": [row[:4] for row in grid.rows]})


def _name_fact(key: str, subject: str, prefix: str) -> Label:
    return Label(phrase=key, text=subject, name=f"{prefix} {subject}")


def _list_likelihood_facts(model: Any, spec: SummarySpec) -> list[tuple[Label, Label]]:
    loglik, aic = _format_column([model.loglik, model.aic], spec)
    theta = format_number(getattr(model, "theta", None) or math.nan, digits=spec.digits or 4)
    loglik_label = Label(phrase="reml-loglik" if getattr(model, "is_reml", False) else "loglik", name="loglik")
    return [(Label(text="θ", name="theta"), theta), (loglik_label, loglik), (format_message("aic"), aic)]


def _build_coefficient_grid(
    model: FittedModel, spec: SummarySpec, formula: str, facts: list[tuple[Label, Label]]
) -> Grid:
    count = len(model.params)
    estimates = [*model.params, *model.bse]
    estimate_cells = format_aligned(estimates, digits=spec.digits or 3, min_decimals=4)
    rows = [
        [
            format_code(name),
            estimate_cells[index],
            estimate_cells[count + index],
            *_format_column([statistic], spec, lambda value: format_number(value, decimals=3)),
            format_p_value(model.pvalues[name], spec.digits),
        ]
        if math.isfinite(model.params[name])
        else [format_code(name), format_message("aliased"), Label(), Label(), Label()]
        for index, (name, statistic) in enumerate(zip(model.params.index, model.statistics, strict=True))
    ]
    return Grid(
        header=[
            *map(format_message, ("coefficient", "estimate", "standard-error")),
            Label(text=model.test, name="statistic"),
            format_message("p-value"),
        ],
        rows=rows,
        facts_above=[
            (format_message("formula"), format_code(formula)),
            (format_message("family"), format_code(model.family)),
            (format_message("link"), format_code(model.link)),
            (format_message("nobs"), format_number(model.nobs)),
        ],
        facts_below=[(name, value) for name, value in facts if value.text],
    )


def _build_deviance_table(model: Model, spec: AnovaSpec) -> Grid:
    table = model.anova()
    columns = [
        [format_message("null-model", "NULL"), *(format_code(str(term)) for term in table.index[1:])],
        [*map(format_number, table["Df"])],
        _format_column(table["Deviance"], spec),
        [*map(format_number, table["Resid. Df"])],
        _format_column(table["Resid. Dev"], spec),
        *([_format_column(table["F"], spec, _format_statistic)] if "F" in table else []),
        [format_p_value(value, spec.digits) for value in table.iloc[:, -1]],
    ]
    header = [*map(format_message, ("term", "df", "deviance-drop", "residual-df", "residual-deviance"))]
    header += [*[Label(text="F", name="statistic")] * ("F" in table), format_message("p-value")]
    return Grid(header=header, rows=[list(row) for row in zip(*columns, strict=True)])


def _build_variance_table(model: Model, spec: AnovaSpec) -> Grid:
    table = model.anova_lm(spec.type).query("Df > 0 or index == 'Residuals'")
    *sum_cells, total_cell = _format_column([*table["Sum Sq"], model.null_deviance], spec)
    columns = [
        [*(format_code(str(term)) for term in table.index[:-1]), format_message("residuals", "Residuals")],
        [*map(format_number, table["Df"])],
        sum_cells,
        _format_column(table["Mean Sq"], spec),
        _format_column(table["F value"], spec, _format_statistic),
        [format_p_value(value, spec.digits) for value in table["Pr(>F)"]],
    ]
    rows = [list(row) for row in zip(*columns, strict=True)]
    if spec.total:
        rows.append([format_message("total", "Total"), format_number(model.df_null), total_cell, *[Label()] * 3])
    header = [*map(format_message, ("source", "df", "sum-sq", "mean-sq"))]
    header += [Label(text="F", name="statistic"), format_message("p-value")]
    return Grid(header=header, rows=rows, has_total_row=spec.total)


def _format_column(
    values: Iterable[float], spec: BlankableSpec, format_default: Callable[[float], Label] = format_deviance
) -> list[Label]:
    return format_aligned([*values], spec.digits) if spec.digits else [*map(format_default, values)]


def _format_statistic(value: float) -> Label:
    return format_number(value, decimals=2)
