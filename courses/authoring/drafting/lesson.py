"""Drafts a lesson's text, interleaved with its displays and exercises."""

from collections.abc import Iterator

from courses.authoring.drafting.builders import INVERSE_LINKS, Display, LessonElement, build_quantity
from courses.authoring.drafting.context import AnyContext, DraftContext, join_items, quote_code
from courses.authoring.drafting.diagnostic_exercises import draft_diagnostic_exercises
from courses.authoring.drafting.effect_exercises import draft_coefficient_exercises, draft_written_exercise
from courses.authoring.drafting.linear_exercises import draft_linear_fit_exercises, draft_linear_prediction_exercises
from courses.authoring.drafting.model_exercises import draft_model_exercises, draft_prediction_exercises
from courses.authoring.drafting.solutions import draft_code_exercises

MAX_GROUP_COUNT = 4  # per figure


def draft_lesson_elements(context: DraftContext) -> Iterator[LessonElement]:
    predictors = join_items([quote_code(name) for name in context.term_columns]) or "nothing but an intercept"
    yield (
        f"You will model the {context.mean} of {context.outcome} by {predictors}, say what the fit means, and check "
        "its assumptions."
    )
    for draft_section in (
        draft_data_section,
        _draft_model_section,
        _draft_fit_section,
        _draft_prediction_section,
        _draft_diagnostics_section,
    ):
        yield from draft_section(context)
    yield "## In code {#code}"
    yield from draft_code_exercises(context)
    yield from draft_writing_section(context)


def draft_writing_section(context: AnyContext) -> Iterator[LessonElement]:
    if context.effect:
        yield "## In words {#words}"
        yield draft_written_exercise(context.effect)


def draft_data_section(context: AnyContext) -> Iterator[LessonElement]:
    omission_note = (
        " The other rows lack a value, and are left out." if len(context.design.rows) < len(context.model.data) else ""
    )
    yield "## The data {#data}"
    yield (
        f"The table {quote_code(context.table)} has {{{{ n }}}} observations that the model can use.{omission_note} "
        "Most exercises give you data of your own, drawn from these, so your numbers will differ from the page's."
    )
    yield Display("rows", {"data": {"file": f"{context.table}.csv"}}, "The first rows of the data.")


def _draft_model_section(context: DraftContext) -> Iterator[LessonElement]:
    model = context.model
    yield "## The model {#model}"
    yield (
        "A generalized linear model has three parts. The terms of a formula add up to a **linear predictor** "
        rf"$\eta$. A **link** ties that to the {context.mean} $\mu$; ours is {quote_code(model.link)}, for which"
    )
    yield f"$$\n{INVERSE_LINKS[model.link]} .\n$$"
    yield f"And a **family** says how the response varies about $\\mu$. Ours is {quote_code(model.family)}."
    yield from draft_model_exercises(context)


def _draft_fit_section(context: DraftContext) -> Iterator[LessonElement]:
    yield "## The fit {#fit}"
    yield (
        "Each row of the summary is one column of the design matrix. Its p-value tests whether that coefficient "
        "could be zero, with all the others left in the model."
    )
    yield Display("summary", {"summary": build_quantity()}, "The coefficients, with their standard errors and tests.")
    if context.effect:
        yield _describe_coefficient(context)
        yield from draft_coefficient_exercises(context, context.effect)
    if context.is_linear:
        yield from draft_linear_fit_exercises(context)


def _draft_prediction_section(context: DraftContext) -> Iterator[LessonElement]:
    yield "## Predictions {#predictions}"
    yield (
        "To predict, work out the linear predictor, and then undo the link. An interval is made on the scale of "
        "the link too, and its two ends are converted afterwards."
    )
    yield from _draft_fit_displays(context)
    yield from draft_prediction_exercises(context)
    if context.is_linear:
        yield from draft_linear_prediction_exercises(context)


def _draft_diagnostics_section(context: DraftContext) -> Iterator[LessonElement]:
    yield "## Checking the model {#checking}"
    yield (
        "The deviance measures what a model leaves unexplained, so the drop in deviance measures what a term adds. "
        "Residuals show where the model misses: a trend or a funnel in them calls for another term, link or family."
    )
    yield Display("residuals", {"residuals": build_quantity()}, "Deviance residuals against the fitted values.")
    yield from draft_diagnostic_exercises(context)


def _describe_coefficient(context: DraftContext) -> str:
    if context.is_multiplicative:
        scale = "odds" if context.model.link == "logit" else context.mean
        return (
            rf"A step of $c$ in a column adds $c\beta$ to $\eta$, so it **multiplies** the {scale} by $\exp(c\beta)$."
        )
    if context.model.link == "identity":
        return rf"A step of $c$ in a column **adds** $c\beta$ to the {context.mean}."
    return r"A step of $c$ in a column adds $c\beta$ to $\eta$. What that does to $\mu$ depends on where it starts."


def _draft_fit_displays(context: DraftContext) -> Iterator[Display]:
    """Plots the fit against one predictor (numeric if possible), grouped by another."""
    if not context.term_columns:
        return
    x = (context.numeric_columns or context.group_columns)[0]
    by = next(
        (
            name
            for name in context.group_columns
            if name != x and len(context.get_unique_values(name)) <= MAX_GROUP_COUNT
        ),
        None,
    )
    spec = build_quantity(x=x, by=by) if by else build_quantity(x=x)
    caption = f"The data and the fitted {context.mean}"
    fixed_note = " Any other predictor is held at a typical value." if set(context.term_columns) - {x, by} else ""
    if x in context.group_columns:
        yield Display(
            "groups", {"groups": spec}, f"{caption} at each level of {quote_code(x)}, with 95% intervals.{fixed_note}"
        )
        return
    if not by:
        spec["band"] = True
    if context.is_binary:
        spec["jitter"] = True
    lines = f"for each value of {quote_code(by)}" if by else "with its 95% confidence band"
    yield Display("curve", {"curve": spec}, f"{caption} against {quote_code(x)}, {lines}.{fixed_note}")
