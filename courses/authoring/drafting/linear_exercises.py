"""Drafts exercises on the quantities that only a linear model has."""

from collections.abc import Iterator

from courses.authoring.drafting.builders import (
    Yaml,
    build_exercise,
    build_number_part,
    build_quantity,
    describe_case,
    format_fit_instruction,
)
from courses.authoring.drafting.context import DraftContext, quote_code

INVERTIBLE_TRANSFORMS = {"log", "log2", "log10", "log1p", "sqrt"}


def draft_linear_fit_exercises(context: DraftContext) -> Iterator[Yaml]:
    design, instruction = context.design, format_fit_instruction(context)
    if not design.term_labels:
        return
    yield build_exercise(
        "r-squared",
        "The quality of the fit",
        instruction,
        ["R prints all three under the coefficients. In Python, `scale` is the square of the last."],
        "The model explains the proportion {{ explained }} of the variation in the response. With a penalty for each "
        "coefficient, this is {{ adjusted }}. The errors have an estimated standard deviation of {{ sigma }}.",
        parts=[
            build_number_part("explained", "What is $R^2$?", measure="r_squared"),
            build_number_part("adjusted", "What is the adjusted $R^2$?", measure="adj_r_squared"),
            build_number_part("sigma", "What is the residual standard error?", measure="sigma"),
        ],
        variants={},
    )
    term = design.term_labels[-1]
    questions = {"sum_sq": "sum of squares", "mean_sq": "mean square", "statistic": "F statistic"}
    yield build_exercise(
        "anova",
        "The analysis of variance",
        f"{instruction} In the sequential analysis of variance, find the row of {quote_code(term)}, which enters last.",
        ["A mean square is a sum of squares divided by its degrees of freedom."],
        "The mean square is {{ mean_sq }}. Divide it by the residual mean square to get {{ statistic }}.",
        parts=[
            build_number_part(measure, f"What is its {name}?", anova={"term": term, "measure": measure})
            for measure, name in questions.items()
        ],
        variants={},
    )
    # With more terms, Tukey's intervals depend on the software.
    if len(design.term_labels) == 1 and len(levels := design.levels.get(term, ())) > 2 and not context.model.weights:
        yield build_exercise(
            "tukey",
            "Compare two groups",
            f"{instruction} Give Tukey's 95% interval for the mean of {quote_code(levels[1])} minus the mean of "
            f"{quote_code(levels[0])}.",
            ["In R, use `TukeyHSD(aov(...))`. In Python, use `scipy.stats.tukey_hsd`."],
            "It is {{ answer }}. It is wider than a t interval, because it allows for all the pairs of groups.",
            interval=build_quantity(tukey={"term": term, "levels": [levels[1], levels[0]]}),
            variants={},
        )


def draft_linear_prediction_exercises(context: DraftContext) -> Iterator[Yaml]:
    if not context.case or context.model.weights:
        return
    instruction, case, response = format_fit_instruction(context), describe_case(context.case), context.response
    yield build_exercise(
        "new-observation",
        "One new observation",
        f"{instruction} Give the 95% prediction interval of {context.outcome} for a new observation where {case}.",
        ['In R, give `predict` the argument `interval = "prediction"`.'],
        "It is {{ answer }}. It is wider than the interval of the mean, because one observation has its own error.",
        interval=build_quantity(prediction=context.case, type="prediction"),
        variants={},
    )
    if response.kind == "call" and response.value in INVERTIBLE_TRANSFORMS and response.operands[0].kind == "name":
        yield build_exercise(
            "original-scale",
            "Back to the original scale",
            f"{instruction} Estimate the median of {quote_code(response.operands[0].text)} where {case}.",
            [f"Predict {context.outcome} first, and then apply the inverse function."],
            "It is {{ answer }}. A transformed prediction estimates the median, and not the mean.",
            number=build_quantity(prediction=context.case, scale="original"),
            variants={},
        )


def draft_linear_diagnostic_exercises(context: DraftContext) -> Iterator[Yaml]:
    terms = context.design.term_labels
    if len(terms) > 1 and context.design.has_intercept and (columns := {*context.numeric_columns} & {*terms}):
        column = min(columns, key=terms.index)
        yield build_exercise(
            "collinearity",
            "Correlated predictors",
            f"{format_fit_instruction(context)} What is the variance inflation factor of {quote_code(column)}?",
            ["Regress this predictor on the other columns of the design matrix, and compute $1 / (1 - R^2)$."],
            "It is {{ answer }}. A value of 1 would mean no correlation with the other predictors.",
            number=build_quantity(vif=column),
            variants={},
        )
    yield build_exercise(
        "outlier",
        "A possible outlier",
        f"{format_fit_instruction(context)} Which standardised residual is farthest from zero? Give its value.",
        ["In R, use `rstandard(model)`. In Python, use `model.get_influence().resid_studentized_internal`."],
        "It is {{ answer }}. If the model is right, about 95% of these residuals lie between −2 and 2.",
        number=build_quantity(row={"number": "largest_residual", "measure": "standardised_residual"}),
        variants={},
    )
