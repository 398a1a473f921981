"""Drafts exercises on model comparison and diagnostics."""

from collections.abc import Iterator

from courses.authoring.drafting.builders import Yaml, build_exercise, build_part, build_quantity, format_fit_instruction
from courses.authoring.drafting.context import COUNT_FAMILIES, AnyContext, DraftContext, quote_code
from courses.authoring.drafting.linear_exercises import draft_linear_diagnostic_exercises


def draft_comparison_exercises(context: AnyContext) -> Iterator[Yaml]:
    if smaller := context.smaller_formula:
        uses_f = context.model.test == "t"
        options = {
            "keep": {"text": "The term improves the fit by more than chance would.", "right": "p < 0.05"},
            "drop": {"text": "These data give no clear evidence that the term is needed.", "right": "p >= 0.05"},
            "none": {"text": "The term has been shown to have no effect.", "feedback": "No test can show that."},
        }
        yield build_exercise(
            "comparison",
            "Is the last term needed?",
            f"{format_fit_instruction(context)} Fit {quote_code(smaller)} too, and compare the two.",
            [
                "In R, `anova(smaller, larger, test = 'F')` makes the comparison."
                if uses_f
                else "Fit both by maximum likelihood. The statistic is twice the difference of their log-likelihoods."
            ],
            "The statistic is {{ statistic }}, and its p-value is {{ p }}.",
            values={"p": build_quantity(comparison={"against": "smaller", "measure": "p_value"}, digits=2)},
            parts=[
                build_part(
                    "statistic",
                    f"What is the {'F' if uses_f else 'likelihood-ratio'} statistic?",
                    number=build_quantity(comparison={"against": "smaller", "measure": "statistic"}),
                ),
                build_part("decision", "What follows at the 5% level?", choice={"options": options}),
            ],
            variants={},
        )


def draft_diagnostic_exercises(context: DraftContext) -> Iterator[Yaml]:
    yield from draft_comparison_exercises(context)
    if context.is_linear:
        yield from draft_linear_diagnostic_exercises(context)
    elif not context.is_binary:
        is_count_model = context.model.is_binomial or context.model.family in COUNT_FAMILIES
        yield build_exercise(
            "dispersion",
            "The dispersion",
            f"{format_fit_instruction(context)} Estimate the dispersion from the Pearson residuals.",
            ["Add up the squared Pearson residuals, and divide by the residual degrees of freedom."],
            "The estimate is {{ answer }}." + " Well above 1, it is a sign of overdispersion." * is_count_model,
            number=build_quantity(measure="pearson_dispersion"),
            variants={},
        )
    yield build_exercise(
        "residual",
        "The worst-fitted row",
        f"{format_fit_instruction(context)} Find the row whose deviance residual is farthest from zero. What is "
        f"that residual?",
        [
            "In R, `residuals(model)` gives the deviance residuals of a `glm` fit. In Python they are "
            "`model.resid_deviance`, after `smf.glm`."
        ],
        "It is {{ answer }}. A positive residual means that the response was above its fitted value.",
        number=build_quantity(row={"number": "largest_residual", "measure": "deviance_residual"}),
        variants={},
    )
    yield _draft_limitations_exercise()


def _draft_limitations_exercise() -> Yaml:
    options = {
        "assumed": {"text": "Its intervals take the family and the link on trust.", "right": True},
        "cause": {"text": "A small p-value shows that a predictor is a cause.", "feedback": "What else may differ?"},
        "outside": {"text": "It is less trustworthy outside the range of the data.", "right": True},
        "single": {
            "text": "The interval of a fitted mean holds 95% of single observations.",
            "feedback": "Which varies more: a mean, or one observation?",
        },
    }
    return build_exercise(
        "limits",
        "What can we claim?",
        "Which of these statements about the fitted model are true?",
        ["For each statement, ask whether the fit could have checked it."],
        "A fit describes these data under its own assumptions. It shows no cause, and its band is for the mean.",
        multiple_choice={"options": options},
    )
