"""Drafts exercises on model specification and prediction."""

from collections.abc import Iterator

from courses.authoring.drafting.builders import (
    INVERSE_LINKS,
    Yaml,
    build_exercise,
    build_part,
    build_quantity,
    describe_case,
    format_fit_instruction,
)
from courses.authoring.drafting.context import DraftContext, join_items, quote_code

VARIANCES = {
    "constant": ("It is the same whatever the mean.", {"gaussian"}),
    "proportional": ("It is proportional to the mean.", {"poisson", "quasipoisson"}),
    "bounded": ("It is largest at a mean of one half, and vanishes at 0 and 1.", {"binomial", "quasibinomial"}),
    "faster": ("It grows faster than the mean does.", {"Gamma", "inverse.gaussian", "negative.binomial"}),
}


def draft_model_exercises(context: DraftContext) -> Iterator[Yaml]:
    family, design = context.model.family, context.design
    options = {
        id: {"text": text} | ({"right": True} if family in families else {})
        for id, (text, families) in VARIANCES.items()
    }
    yield build_exercise(
        "variance",
        "The family's assumption",
        f"What does the {quote_code(family)} family assume about the variance of the response?",
        ["Think of the values that such a response can take, and of how much room it has to vary at each mean."],
        "The family ties the variance to the mean. {{ answer }}",
        choice={"options": options},
    )
    terms = [_describe_term(context, term) for term in design.terms.terms]
    terms += [f"the offset {quote_code(offset.removeprefix('offset(')[:-1])}" for offset in design.terms.offsets]
    yield build_exercise(
        "formula",
        "Write the formula",
        f"Write a formula for the response {quote_code(context.response.text)} with "
        f"{join_items(['an intercept' if design.has_intercept else 'no intercept', *terms])}.",
        ["The response goes to the left of `~`, and the terms are joined by `+`. An interaction is written `a:b`."],
        "One such formula is {{ answer }}. Any other that gives the same model is right too.",
        formula={"model": "fit", "coding": "any"},
    )
    for column in (context.group_columns or context.numeric_columns)[:1]:
        values = context.get_unique_values(column)
        is_factor = column in context.factor_columns and not isinstance(values[0], str | bool)
        formula = f"~ factor({column})" if is_factor else f"~ {column}"
        rows = [*values[1:3], values[0]]
        yield build_exercise(
            "matrix",
            "The design matrix",
            f"In a small table, the rows have {quote_code(column)} equal to "
            f"{join_items([quote_code(row) for row in rows])}, in "
            f"that order. Write the design matrix of {quote_code(formula)}.",
            [
                "The first column is the intercept.",
                "A number is one column. A factor has one for each level but its first.",
            ],
            "The intercept comes first, and then the term's columns, with a factor's levels sorted: {{ answer }}",
            matrix={"formula": formula, "rows": {column: rows}},
        )


def draft_prediction_exercises(context: DraftContext) -> Iterator[Yaml]:
    if not context.case:
        return
    drawn = dict.fromkeys(context.numeric_columns[:1], "$x")
    case, link = context.case | drawn, context.model.link
    parts = [build_part("mu", f"What is the fitted {context.mean}?", number=build_quantity(prediction=case))]
    solution = "Put the values into the linear predictor, which gives {{ mu }}."
    if link != "identity":
        parts.insert(
            0, build_part("eta", "What is the linear predictor?", number=build_quantity(prediction=case, scale="link"))
        )
        solution = f"The linear predictor is {{{{ eta }}}}. Then ${INVERSE_LINKS[link]}$ gives {{{{ mu }}}}."
    yield build_exercise(
        "prediction",
        "A prediction",
        f"{format_fit_instruction(context)} Predict for a case in which {describe_case(case)}.",
        [
            "Multiply each coefficient by its column's value, and add them up, with any offset.",
            f"Here ${INVERSE_LINKS[link]}$.",
        ],
        solution,
        parts=parts,
        variants={"draw": {"x": context.get_typical_values(context.numeric_columns[0])}} if drawn else {},
    )
    yield build_exercise(
        "prediction-interval",
        "Its uncertainty",
        f"{format_fit_instruction(context)} Give the 95% confidence interval of the {context.mean} where "
        f"{describe_case(context.case)}.",
        [
            "Ask for the prediction and its standard error on the scale of the link. "
            f"Multiply the standard error by {context.critical_value_text}, and go that far to each side."
        ],
        "Make the interval for the linear predictor, and pass both ends through the inverse link: {{ answer }}.",
        interval=build_quantity(prediction=context.case),
        variants={},
    )


def _describe_term(context: DraftContext, term: tuple[str, ...]) -> str:
    descriptions = []
    for text in term:
        node = context.design.terms.variables[text]
        if text in context.design.levels and node.value in ("factor", "as.factor") and len(node.operands) == 1:
            descriptions.append(f"{quote_code(node.operands[0].text)} as a factor")
        else:
            descriptions.append(quote_code(text))
    return descriptions[0] if len(descriptions) == 1 else f"the interaction of {' with '.join(descriptions)}"
