"""Generates R and Python code that fits a GLM, and the code exercises that use it."""

import json
from collections.abc import Iterator

from courses.authoring.drafting.builders import (
    RERUN_NOTE,
    Yaml,
    build_exercise,
    build_quantity,
    describe_case,
    format_code_instruction,
)
from courses.authoring.drafting.code_fragments import (
    UnsupportedInPatsyError,
    format_literal,
    format_python_case,
    format_r_cells,
    format_r_data_arguments,
    format_r_libraries,
    format_r_response,
    to_patsy_response,
    to_patsy_terms,
    to_python,
)
from courses.authoring.drafting.context import DraftContext
from glmkit.fitting.families import get_family


def draft_code_exercises(context: DraftContext) -> Iterator[Yaml]:
    instruction = format_code_instruction(context)
    r_fit = format_r_libraries(context) + _generate_r_fit(context)
    solution = {"r": r_fit + f'predicted <- predict(model, data.frame({format_r_cells(context)}), type = "response")\n'}
    try:
        python_fit = _generate_python_fit(context)
        solution = {"python": python_fit + _generate_python_prediction(context)} | solution
    except UnsupportedInPatsyError:
        python_fit = ""
    if context.case:
        yield build_exercise(
            "fit",
            "Fit it yourself",
            f"{instruction}, and call the fit `model`. Store the fitted {context.mean} where "
            f"{describe_case(context.case)} in "
            f"`predicted`. {RERUN_NOTE}",
            ['Give `predict` a data frame of one row. In R, add `type = "response"`.'],
            "Fit the model, and predict for a new data frame on the scale of the response.",
            code={
                "checks": [
                    {"variable": "model", "model": "fit"},
                    {"variable": "predicted", "number": build_quantity(prediction=context.case)},
                ],
                "solution": solution,
            },
            variants={},
        )
    fitted = {"python": python_fit + "means = model.predict()\n"} if python_fit else {}
    yield build_exercise(
        "fitted",
        "Every fitted value",
        f"{instruction}. Store the fitted {context.mean} of every row that the fit uses in `means`. {RERUN_NOTE}",
        ["R has `fitted(model)`. In Python, `predict` with no argument does the same."],
        "The fitted values are on the scale of the response.",
        code={
            "checks": [{"variable": "means", "vector": build_quantity(of="fitted")}],
            "solution": fitted | {"r": r_fit + "means <- fitted(model)\n"},
        },
    )


def _generate_r_fit(context: DraftContext) -> str:
    model = context.model
    formula = f"{format_r_response(context)} ~ {model.design.formula.right.text}"
    arguments = format_r_data_arguments(context)
    # confint() of a Gaussian glm() uses z, and that of lm() uses t.
    if context.is_linear:
        return f"model <- lm({formula}, {arguments})\n"
    is_default_link = model.link == get_family(model.family, None).link.name
    if model.theta is not None:
        return f"model <- MASS::glm.nb({formula}, {arguments}{'' if is_default_link else f', link = {model.link}'})\n"
    family = model.family if is_default_link else f'{model.family}(link = "{model.link}")'
    return f"model <- glm({formula}, family = {family}, {arguments})\n"


def _generate_python_fit(context: DraftContext) -> str:
    model, design = context.model, context.design
    lines, table = [], context.table
    if len(design.rows) < len(model.data):
        lines.append(f"complete = {table}.dropna(subset={json.dumps(context.used_columns)})")
        table = "complete"
    arguments = [format_literal(f"{to_patsy_response(context)} ~ {to_patsy_terms(design)}"), f"data={table}"]
    if design.terms.offsets:
        arguments.append(f"offset={_generate_python_offset(context, table)}")
    family = get_family(model.family, model.link)
    if model.theta is not None:
        if model.weights or model.link != "log":
            raise UnsupportedInPatsyError
        lines.append(f"start = smf.glm({', '.join(arguments)}, family=sm.families.Poisson()).fit().params")
        fit = f"smf.negativebinomial({', '.join(arguments)}).fit([*start, 0.5], maxiter=500, gtol=1e-7, disp=False)"
        return "\n".join([*lines, f"model = {fit}\n"])
    link = "" if family.is_canonical else f"sm.families.links.{family.link.statsmodels_name}()"
    arguments.append(f"family=sm.families.{family.statsmodels_name}({link})")
    if model.weights:
        arguments.append(f'var_weights={table}["{model.weights}"]')
    glm = f"smf.glm({', '.join(arguments)})"
    if family.is_quasi and context.response.value == "cbind":
        lines.append(f"start = {glm}.fit()")
        lines.append('# With a two-column response, scale="X2" ignores the numbers of trials.')
        options = "scale=start.pearson_chi2 / start.df_resid, use_t=True"
    elif family.is_quasi:
        options = 'scale="X2", use_t=True'
    else:
        options = "use_t=True" if context.is_linear else ""
    return "\n".join([*lines, f"model = {glm}.fit({options})\n"])


def _generate_python_prediction(context: DraftContext) -> str:
    offset = f", offset={_generate_python_offset(context, 'case')}" if context.design.terms.offsets else ""
    return f"{format_python_case(context)}\npredicted = model.predict(case{offset})\n"


def _generate_python_offset(context: DraftContext, table: str) -> str:
    terms = context.design.terms
    return " + ".join(to_python(terms.variables[text].operands[0], table) for text in terms.offsets)
