"""summary(), confint(), anova() and predict() of a model."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import numpy as np

import glmkit
from courses.authoring.builder.level_prompts import REFERENCE_SENTENCE
from courses.authoring.builder.outputs.blocks import (
    NUMBER,
    ExerciseFactory,
    OutputBlock,
    format_matrix,
    quote_expression,
)
from courses.authoring.builder.outputs.question_texts import ANOVA_TEXTS, MODEL_TEXTS
from courses.authoring.builder.outputs.tables import create_resampled_variants, describe_rows, format_assignments
from courses.authoring.drafting.builders import Yaml
from courses.authoring.drafting.context import DraftContext, join_items, quote_code
from glmkit.hypothesis_tests.printing import format_numbers
from glmkit.models.formatting import format_coefficient_table, format_dropped_rows, format_legend
from glmkit.variables.columns import format_label
from grading.draws.context import BuildContext
from grading.quantities.spec import QuantitySpec
from grading.sources.base import SourceId
from grading.sources.models import ModelSpec

COEFFICIENT_COLUMNS = ("coefficient", "standard_error", "statistic", "p_value")
ANOVA_COLUMNS = {"Df": 7, "Sum Sq": 5, "Mean Sq": 5, "F value": 5, "Pr(>F)": 4}  # significant digits
# The measures that each line of a summary prints.
MEASURES_BY_PATTERN = {
    r"^Residual standard error: # on #": ("sigma", "df_residual"),
    r"^Multiple R-squared: +#,\s+Adjusted R-squared: +#": ("r_squared", "adj_r_squared"),
    r"^F-statistic: # on .*p-value: #": ("f_statistic", "f_p_value"),
    r"^ *Null deviance: +# +on +#": ("null_deviance", "df_null"),
    r"^Residual deviance: +# +on +#": ("deviance", "df_residual"),
    r"^AIC: +#": ("aic",),
    r"^Log-likelihood: +#": ("loglik",),
    r"^Theta(?::| =) +#": ("theta",),
}


def generate_model_blocks(context: BuildContext, name: str) -> Iterator[OutputBlock]:
    model, spec = context.get_fit(name).model, context.dataset.get_spec(SourceId("model", name))
    assert isinstance(spec, ModelSpec)
    variants = create_resampled_variants(context.dataset.get_table(spec.data))
    displays = {f"{name}-summary": {"summary": {"model": name}}}
    factory = ExerciseFactory({"model": name}, _write_instruction(model, spec), variants, displays)
    is_glm = isinstance(model, glmkit.Model)
    is_linear = is_glm and model.is_linear
    yield _build_summary(model, factory, _format_linear_summary(model, context, name) if is_linear else model.summary())
    yield _build_intervals(model, factory, is_linear)
    if model.link in ("log", "logit") and (is_glm or isinstance(model, glmkit.MixedModel)):
        yield _build_ratios(model, factory)
    # A saturated model has no F tests, and a formula such as `y ~ I(x > mean(x))` may not predict a new row.
    with suppress(glmkit.GlmError):
        if is_linear and model.design.term_labels:
            yield _build_anova(model, replace(factory, displays={f"{name}-anova": {"anova": {"model": name}}}))
    with suppress(glmkit.GlmError):
        if is_glm and model.design.predictors:
            yield _build_prediction(model, factory)


def _write_instruction(model: Any, spec: ModelSpec) -> str:
    table, formula = quote_code(PurePosixPath(spec.data).stem), quote_expression(spec.formula)
    if (model.family, model.link) == ("gaussian", "identity"):
        kind = "linear mixed model" if isinstance(model, glmkit.MixedModel) else "linear model"
        sentences = [f"Fit the {kind} {formula} to the table {table}."]
    else:
        settings = f"the {model.family} family and the {model.link} link"
        sentences = [f"Fit the model {formula} to the table {table}, with {settings}."]
    sentences += describe_rows(spec.subset, spec.weights)
    # A downloaded CSV file does not record the order of levels.
    if categories := getattr(model, "categories", None):
        sentences.append(f"The categories of the response are, in order, {join_items([*map(quote_code, categories)])}.")
    elif isinstance(model, glmkit.Model) and (levels := getattr(model.design.response, "levels", None)):
        success = quote_code(levels[1]) if len(levels) == 2 else f"any response but {quote_code(levels[0])}"
        sentences.append(f"Model the probability of {success}.")
    for design in filter(None, (getattr(model, field, None) for field in ("design", "zero_design"))):
        sentences += [
            REFERENCE_SENTENCE.format(variable=quote_code(variable), level=quote_code(levels[0]))
            for variable, levels in design.levels.items()
            if design.contrasts.get(variable) == "contr.treatment"
        ]
    return " ".join(dict.fromkeys(sentences))


def _format_linear_summary(model: glmkit.Model, context: BuildContext, name: str) -> str:
    """glmkit prints a linear model as R prints a gaussian glm()."""
    lines = [
        "Coefficients:",
        *format_coefficient_table(model.params, model.bse, model.pvalues, model.test),
        *format_legend(model.pvalues),
        "",
        f"Residual standard error: {_format_value(model.sigma)} on {model.df_resid} degrees of freedom",
        *format_dropped_rows(len(model.data) - len(model.design.rows)),
    ]
    if (model_df := model.df_null - model.df_resid) and model.df_resid and model.deviance:
        statistic, p_value = (
            float(context.evaluate_quantity(QuantitySpec(model=name, measure=measure)).value)
            for measure in ("f_statistic", "f_p_value")
        )
        lines += [
            f"Multiple R-squared:  {_format_value(model.r_squared)},\t"
            f"Adjusted R-squared:  {_format_value(model.adj_r_squared)}",
            f"F-statistic: {_format_value(statistic)} on {model_df} and {model.df_resid} DF,  "
            f"p-value: {_format_p_value(p_value)}",
        ]
    return "\n".join(lines)


def _format_value(value: float) -> str:
    return format_numbers([value], 4)[0]


def _format_p_value(value: float) -> str:
    return "< 2.2e-16" if value < 2.2e-16 else _format_value(value)


def _build_summary(model: Any, factory: ExerciseFactory, text: str) -> OutputBlock:
    block = OutputBlock("summary(fit)", text)
    if isinstance(model, glmkit.MixedModel):
        _mark_variance_components(model, factory, block)
    for name in model.params.index:
        # A table of one part or one category omits that prefix.
        prefix = re.match(
            r"count_|zero_|[^:]*:" if not isinstance(model, glmkit.Model | glmkit.MixedModel) else "", name
        )
        labels = [name, name[prefix.end() :]] if prefix else [name]
        block.mark_row(
            labels, *(factory.create_cell(MODEL_TEXTS[key], {key: name}, name) for key in COEFFICIENT_COLUMNS)
        )
    patterns = MEASURES_BY_PATTERN | ({r"family taken to be #": ("dispersion",)} if model.test == "t" else {})
    for pattern, measures in patterns.items():
        block.mark_groups(pattern, *(factory.create_cell(MODEL_TEXTS[key], {"measure": key}) for key in measures))
    return block


def _mark_variance_components(model: glmkit.MixedModel, factory: ExerciseFactory, block: OutputBlock) -> None:
    components = model.variance_components.fillna("").itertuples(index=False)
    rows = [(group, term) for group, term, other_term, *_values in components if not other_term]
    for index, (group, term) in enumerate(rows):
        random = {"group": group} | ({"term": term} if term else {})
        cells = [
            factory.create_cell(MODEL_TEXTS[key], {"random": {"measure": key, **random}}, f"{group} {term}".strip())
            for key in ("variance", "sd")
        ]
        label = re.escape(term or group).replace(r"\#", r"\x23")
        block.mark_groups(rf"^Random effects:\n(?:.*\n){{{index + 1}}}.*?{label} +# +#", *cells)


def _format_columns(values: dict[str, Any]) -> dict[str, list[str]]:
    return {heading: format_numbers(column) for heading, column in values.items()}


def _compute_limits(model: Any, is_linear: bool = False) -> Any:
    return model.conf_int(method="t" if is_linear else "wald").dropna()


def _build_intervals(model: Any, factory: ExerciseFactory, is_linear: bool) -> OutputBlock:
    limits = _compute_limits(model, is_linear)
    columns = _format_columns({"2.5 %": limits.iloc[:, 0], "97.5 %": limits.iloc[:, 1]})
    block = OutputBlock("confint(fit)" if is_linear else "confint.default(fit)", format_matrix(limits.index, columns))
    for name in limits.index:
        cell = factory.create_cell(MODEL_TEXTS["interval"], {"coefficient": name}, name, "interval")
        block.mark_row([name], cell, cell)
    return block


def _build_ratios(model: Any, factory: ExerciseFactory) -> OutputBlock:
    limits = _compute_limits(model)
    with np.errstate(over="ignore"):
        values = {"": model.params[limits.index], "2.5 %": limits.iloc[:, 0], "97.5 %": limits.iloc[:, 1]}
        columns = _format_columns({heading: np.exp(column) for heading, column in values.items()})
    block = OutputBlock("exp(cbind(coef(fit), confint.default(fit)))", format_matrix(limits.index, columns))
    text = MODEL_TEXTS["odds_ratio" if model.link == "logit" else "rate_ratio"]
    # The exponential of the intercept is a baseline, and not a ratio.
    for name in limits.index.drop("(Intercept)", errors="ignore"):
        interval = factory.create_cell(MODEL_TEXTS["ratio_interval"], {"ratio": name}, name, "interval")
        block.mark_row([name], factory.create_cell(text, {"ratio": name}, name), interval, interval)
    return block


def _build_anova(model: glmkit.Model, factory: ExerciseFactory) -> OutputBlock:
    table = model.anova_lm("sequential").query("Df > 0")
    columns = {}
    for heading, digits in ANOVA_COLUMNS.items():
        values = [value for value in table[heading] if math.isfinite(value)]
        if heading == "Pr(>F)" or not values:
            cells = [*map(_format_p_value, values)]
        else:
            # R rounds away what is negligible beside a column's largest value, and F to four decimals.
            magnitude = math.log10(max(*values, 1e-300))
            decimals = 4 if heading == "F value" else max(0, round(digits - magnitude))
            cells = format_numbers([round(value, decimals) for value in values], digits)
        columns[heading] = [*cells, *[""] * (len(table) - len(cells))]
    block = OutputBlock("anova(fit)", format_matrix(list(table.index), columns))
    for term in table.index:
        quantities = {key: {"anova": {"term": term, "measure": key}} for key in ANOVA_TEXTS}
        block.mark_row([term], *(factory.create_cell(ANOVA_TEXTS[key], quantities[key], term) for key in ANOVA_TEXTS))
    return block


def _build_prediction(model: glmkit.Model, factory: ExerciseFactory) -> OutputBlock:
    case: Yaml = DraftContext(model, "").case
    subject, quantity = format_assignments(case), {"prediction": case}
    arguments = ", ".join(f"{name} = {_format_r_literal(value)}" for name, value in case.items())
    fitted = float(np.ravel(model.predict(case))[0])
    text = MODEL_TEXTS["probability" if model.is_binomial else "prediction"]
    if model.is_linear:
        response = quote_expression(DraftContext(model, "").response.text).replace("{", "{{").replace("}", "}}")
        text = replace(text, question=f"What value of {response} does the model predict for {{subject}}?")
    prediction = factory.create_cell(text, quantity, subject)
    if not model.is_linear:
        block = OutputBlock(f'predict(fit, data.frame({arguments}), type = "response")', format_numbers([fitted])[0])
        block.mark_groups(f"({NUMBER})", prediction)
        return block
    kinds = ("confidence", "prediction")
    limits = [model.predict_interval(case, kind=kind).iloc[0] for kind in kinds]
    values = {"fit": [fitted] * 2, "lwr": [row["lower"] for row in limits], "upr": [row["upper"] for row in limits]}
    block = OutputBlock(
        f"predict(fit, data.frame({arguments}), interval = ...)", format_matrix(kinds, _format_columns(values))
    )
    for kind in kinds:
        interval = factory.create_cell(MODEL_TEXTS[f"{kind}_limits"], quantity | {"type": kind}, subject, "interval")
        block.mark_row([kind], prediction, interval, interval)
    return block


def _format_r_literal(value: Any) -> str:
    return f'"{value}"' if isinstance(value, str) else format_label(value)
