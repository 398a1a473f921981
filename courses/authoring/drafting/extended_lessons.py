"""Drafts a lesson on a multinomial, ordinal, two-part or mixed model."""

from collections.abc import Iterator
from functools import singledispatch

from courses.authoring.drafting.builders import (
    Display,
    LessonElement,
    Yaml,
    build_exercise,
    build_number_part,
    build_quantity,
    describe_case,
    format_fit_instruction,
)
from courses.authoring.drafting.context import AnyContext, quote_code
from courses.authoring.drafting.diagnostic_exercises import draft_comparison_exercises
from courses.authoring.drafting.effect_exercises import draft_coefficient_exercises
from courses.authoring.drafting.extended_contexts import (
    MixedContext,
    MultinomialContext,
    OrdinalContext,
    TwoPartContext,
)
from courses.authoring.drafting.extended_solutions import draft_code_exercise
from courses.authoring.drafting.lesson import draft_data_section, draft_writing_section


def draft_extended_elements(context: AnyContext) -> Iterator[LessonElement]:
    yield f"You will fit {context.model_description}, say what the fit means, and predict from it."
    yield from draft_data_section(context)
    yield "## The model {#model}"
    yield from _describe_model(context)
    yield Display("summary", {"summary": build_quantity()}, "The estimates, with their standard errors.")
    if context.effect:
        yield from draft_coefficient_exercises(context, context.effect)
    yield from draft_comparison_exercises(context)
    yield from _draft_type_section(context)
    yield "## In code {#code}"
    yield draft_code_exercise(context)
    yield from draft_writing_section(context)


@singledispatch
def _describe_model(context: AnyContext) -> list[str]:
    raise NotImplementedError(type(context))


@singledispatch
def _draft_type_section(context: AnyContext) -> Iterator[LessonElement]:
    """The section on the quantities that only this type of model has."""
    raise NotImplementedError(type(context))


def _build_prediction_exercise(context: AnyContext, hint: str, solution: str, parts: list[Yaml]) -> Yaml:
    case = f" Consider a case in which {describe_case(context.case)}." if context.case else ""
    prompt = format_fit_instruction(context) + case
    return build_exercise("prediction", "A prediction", prompt, [hint], solution, parts=parts, variants={})


def _build_probability_part(context: AnyContext, id: str, event: str, **condition: str | int) -> Yaml:
    return build_number_part(id, f"What is the probability of {event}?", probability={"at": context.case, **condition})


@_describe_model.register
def _describe_multinomial_model(context: MultinomialContext) -> list[str]:
    return [
        f"A multinomial model compares each category $k$ with a **baseline**, here "
        f"{quote_code(context.model.categories[0])}. Each comparison has its own coefficients:",
        "$$\n\\log\\frac{P(Y = k)}{P(Y = \\text{baseline})} = \\eta_k .\n$$",
    ]


@_draft_type_section.register
def _draft_multinomial_section(context: MultinomialContext) -> Iterator[LessonElement]:
    baseline, *_, last = context.model.categories
    yield "## Probabilities {#predictions}"
    yield r"The baseline has $\eta = 0$. A category's probability is $\exp(\eta_k)$, divided by the sum of these terms."
    yield _build_prediction_exercise(
        context,
        "The sum includes the baseline, which adds 1.",
        "The baseline has the probability {{ baseline }}. Multiply it by the odds against the baseline: {{ last }}.",
        [
            _build_probability_part(context, "baseline", quote_code(baseline), equal_to=baseline),
            _build_probability_part(context, "last", quote_code(last), equal_to=last),
        ],
    )


@_describe_model.register
def _describe_ordinal_model(context: OrdinalContext) -> list[str]:
    return [
        f"An ordinal model describes the cumulative probabilities. With the link $g$, here "
        f"{quote_code(context.model.link)}, and a **threshold** $\\zeta_k$ after each category except the last,",
        "$$\ng\\bigl(P(Y \\le k)\\bigr) = \\zeta_k - \\eta .\n$$",
        "The slopes are the same at every threshold. A positive slope makes the higher categories more likely.",
    ]


@_draft_type_section.register
def _draft_ordinal_section(context: OrdinalContext) -> Iterator[LessonElement]:
    first, second, *_ = context.model.categories
    yield "## Probabilities {#predictions}"
    yield "Each threshold gives a cumulative probability. The probability of one category is a difference of two."
    yield _build_prediction_exercise(
        context,
        "Subtract the linear predictor from a threshold, and apply the inverse link.",
        "The first two thresholds give {{ first }} and {{ cumulative }}. Their difference is {{ second }}.",
        [
            _build_probability_part(context, "first", quote_code(first), equal_to=first),
            _build_probability_part(
                context, "cumulative", f"{quote_code(first)} or {quote_code(second)}", at_most=second
            ),
            _build_probability_part(context, "second", quote_code(second), equal_to=second),
        ],
    )


@_describe_model.register
def _describe_two_part_model(context: TwoPartContext) -> list[str]:
    if context.is_hurdle:
        return [
            r"A hurdle model has two parts. The **zero part** is a logistic regression for the probability $\pi$ of a "
            "*positive* count. The **count part** describes the positive counts, by a distribution that is truncated "
            r"at zero. Before truncation, its mean $\mu$ has the log link."
        ]
    return [
        r"A zero-inflated model has two parts. The **zero part** is a logistic regression for the probability $\pi$ of "
        r"a *structural zero*. Any other observation comes from the **count part**, whose mean $\mu$ has the log link. "
        "The count part can give a zero too."
    ]


@_draft_type_section.register
def _draft_two_part_section(context: TwoPartContext) -> Iterator[LessonElement]:
    event = "a positive count" if context.is_hurdle else "a structural zero"
    yield "## Predictions {#predictions}"
    if context.is_hurdle:
        yield r"A zero has the probability $1 - \pi$. The mean is $\pi$ times the mean of the truncated distribution."
    else:
        yield r"The mean is $(1 - \pi)\mu$. A zero has the probability $\pi + (1 - \pi) p_0$."
        yield "Here $p_0$ is the probability of a zero in the count part."
    yield _build_prediction_exercise(
        context,
        "Convert the zero part with the inverse logit, and the count part with the exponential function.",
        r"With $\pi = {{ zero_part }}$ and $\mu = {{ count_part }}$, the mean of the response is {{ mean }}, and the "
        "probability of a zero is {{ none }}.",
        [
            build_number_part("zero_part", f"What is the probability of {event}?", zero_part=context.case),
            build_number_part("count_part", f"What is the mean of {context.outcome}?", count_part=context.case),
            build_number_part("mean", "What is the mean of the response?", prediction=context.case),
            _build_probability_part(context, "none", "a count of zero", equal_to=0),
        ],
    )


@_describe_model.register
def _describe_mixed_model(context: MixedContext) -> list[str]:
    return [
        "Rows of the same cluster are not independent. A mixed model allows for this by adding **random effects** for "
        "each cluster to the linear predictor. They are normally distributed about zero, and the model estimates "
        "their variances. The **fixed effects** are the coefficients of a cluster whose random effects are zero."
    ]


@_draft_type_section.register
def _draft_mixed_section(context: MixedContext) -> Iterator[LessonElement]:
    model = context.model
    effects = [(random.group_name, term) for random in model.random_designs for term in random.design.columns]
    parts = [
        build_number_part(
            f"sd{number}",
            f"What is the standard deviation of {quote_code(term)} between the levels of {quote_code(group)}?",
            random={"measure": "sd", "group": group, "term": term},
        )
        for number, (group, term) in enumerate(effects, 1)
    ]
    solution = "The first standard deviation is {{ sd1 }}. It is on the scale of the linear predictor."
    if model.is_gaussian:
        parts.append(build_number_part("sigma", "What is the residual standard deviation?", measure="sigma"))
    if model.is_gaussian and all(term == "(Intercept)" for _, term in effects):
        parts.append(build_number_part("icc", "What proportion of the variance is not residual?", measure="icc"))
        solution += " The proportion, {{ icc }}, is the intraclass correlation. It is a ratio of variances."
    yield "## Variation between clusters {#clusters}"
    yield "The standard deviation of a random effect measures how much the clusters differ in that coefficient."
    hints = ["A standard deviation is the square root of a variance. R's `VarCorr(model)` prints them."]
    prompt = format_fit_instruction(context)
    yield build_exercise("components", "Variance components", prompt, hints, solution, parts=parts, variants={})
    question = f"What is the fitted {context.mean}, in a cluster whose random effects are zero?"
    yield _build_prediction_exercise(
        context,
        "Use only the fixed effects. In R, give `predict` the argument `re.form = NA`.",
        "Add up the fixed effects, and apply the inverse link: {{ mean }}.",
        [build_number_part("mean", question, prediction=context.case)],
    )
