"""Drafts exercises on interpreting one coefficient."""

from collections.abc import Iterator

from courses.authoring.drafting.builders import Yaml, build_exercise, build_part, build_quantity, format_fit_instruction
from courses.authoring.drafting.context import AnyContext, Effect, quote_code


def draft_coefficient_exercises(context: AnyContext, effect: Effect) -> Iterator[Yaml]:
    # lmer() prints t values, although it does not refer them to the t distribution.
    name, test = effect.coefficient, "t" if context.model.family == "gaussian" else context.model.test
    yield build_exercise(
        "wald-test",
        "Read the summary",
        f"{format_fit_instruction(context)} Look at the row of {quote_code(name)} in the summary.",
        [f"The {test} statistic is the estimate divided by its standard error."],
        "Your estimate is {{ estimate }} and its standard error is {{ error }}. Their ratio is {{ statistic }}.",
        parts=[
            build_part("estimate", "What is the estimate?", number=build_quantity(coefficient=name)),
            build_part("error", "What is its standard error?", number=build_quantity(standard_error=name)),
            build_part("statistic", f"What is the {test} statistic?", number=build_quantity(statistic=name)),
        ],
        variants={},
    )
    values = {"b": build_quantity(coefficient=name, digits=4), "se": build_quantity(standard_error=name, digits=4)}
    scale = context.effect_scale
    if context.is_multiplicative:
        size = build_quantity(ratio=name, **({"step": effect.step} if effect.step != 1 else {}))
        question_stem, method = f"By what factor does the model multiply the {scale}", "and then exponentiate"
    else:
        size = build_quantity(coefficient=name) if effect.step == 1 else build_quantity(contrast={name: effect.step})
        question_stem, method = f"How much does the model add to the {scale}", "and keep its sign"
    premise = (
        f"On your own data, the fit of {context.model_description} gives {quote_code(name)} the coefficient {{{{ b }}}}"
    )
    question = f"{question_stem} of {context.outcome} for {effect.change}?{effect.fixed_terms_note}"
    yield build_exercise(
        "effect",
        "The size of the effect",
        f"{premise}. {question}"
        if size != build_quantity(coefficient=name)
        else f"{format_fit_instruction(context)} {question}",
        [f"The link is {quote_code(context.model.link)}. On which scale do the coefficients add?"],
        f"Take the coefficient{'' if effect.step == 1 else f' times {effect.step:g}'}, {method}: {{{{ answer }}}}.",
        values={"b": values["b"]},
        number=size,
        variants={},
    )
    yield build_exercise(
        "interval",
        "How sure are we?",
        f"{premise}, with a standard error of {{{{ se }}}}. Give the 95% confidence interval of the "
        f"{'factor on' if context.is_multiplicative else 'change in'} the {scale} for {effect.change}.",
        [
            f"Multiply the standard error by {context.critical_value_text}, and go that far to each side.",
            "Then treat each end as you would the estimate.",
        ],
        "Form the interval on the scale of the coefficient, and then convert both ends: {{ answer }}.",
        values=values,
        interval=size,
        variants={},
    )
    yield _draft_interpretation_exercise(context, effect, scale, premise, values["b"])


def _draft_interpretation_exercise(
    context: AnyContext, effect: Effect, scale: str, premise: str, coefficient: Yaml
) -> Yaml:
    name, unit = effect.coefficient, " percent" if context.is_multiplicative else ""
    size = (
        {"percent_change": name, "step": effect.step}
        if context.is_multiplicative
        else {"contrast": {name: effect.step}}
    )
    sentence = f"For {effect.change}, the model [[direction]] the {scale} of {context.outcome} by [[size]]{unit}."
    directions = {"raises": {"text": "raises", "right": "b > 0"}, "lowers": {"text": "lowers", "right": "b < 0"}}
    return build_exercise(
        "meaning",
        "Say it in words",
        f"{premise}. Complete the sentence.{effect.fixed_terms_note}",
        ["The sign gives the direction.", *["A factor of 0.8 is a fall of 20 percent."] * context.is_multiplicative],
        "{{ answer }}",
        values={"b": coefficient},
        interpretation={
            "sentence": sentence,
            "blanks": {
                "direction": {"options": directions},
                "size": {"number": build_quantity(**size, absolute=True, digits=2)},
            },
        },
        variants={},
    )


def draft_written_exercise(effect: Effect) -> Yaml:
    rubric = {
        "size": {"text": "Gives the direction and size of the effect on the right scale.", "points": 2},
        "uncertainty": {"text": "Says how uncertain it is.", "points": 1},
        "limits": {"text": "Claims no more than the study can show.", "points": 1},
    }
    return build_exercise(
        "report",
        "Write it up",
        f"In a short paragraph, tell a reader who has not studied regression what the fit says of {effect.change}.",
        ["Cover what was compared, how large the difference is, how sure you are, and what you cannot say."],
        "A good answer gives the effect in everyday words, with its interval, and does not claim a cause.",
        written={"rubric": rubric},
    )
