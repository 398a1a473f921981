"""Generates R and Python code that fits a multinomial, ordinal, two-part or mixed model, and its code exercise."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import singledispatch

from courses.authoring.drafting.builders import (
    RERUN_NOTE,
    Yaml,
    build_exercise,
    build_quantity,
    describe_case,
    format_code_instruction,
)
from courses.authoring.drafting.code_fragments import (
    RECODINGS,
    UnsupportedInPatsyError,
    format_literal,
    format_python_case,
    format_r_cells,
    format_r_data_arguments,
    format_r_libraries,
    format_r_response,
    to_patsy_response,
    to_patsy_terms,
)
from courses.authoring.drafting.context import AnyContext, quote_code
from courses.authoring.drafting.extended_contexts import (
    MixedContext,
    MultinomialContext,
    OrdinalContext,
    TwoPartContext,
)
from glmkit.formula.parser import parse_formula
from glmkit.variables.columns import format_label

# With its default tolerance, statsmodels can stop too far from the maximum for a `model` check.
BFGS_OPTIONS = 'method="bfgs", maxiter=1000, gtol=1e-7, disp=False'


@dataclass(frozen=True)
class CodeTask:
    """Both programs store the fit in `model`, and the quantity in `predicted`."""

    quantity: Yaml
    description: str  # a noun phrase for the quantity
    r_fit: str
    r_prediction: str  # uses the data frame `case`
    # Returns the lines after `complete` and `case` are defined, or raises UnsupportedInPatsyError.
    generate_python: Callable[[], list[str]]
    checks_model: bool = True


def draft_code_exercise(context: AnyContext) -> Yaml:
    task = _create_task(context)
    checks: list[Yaml] = [{"variable": "model", "model": "fit"}] if task.checks_model else []
    prompt = format_code_instruction(context) + (", and call the fit `model`." if task.checks_model else ".")
    solution = {"r": f"{format_r_libraries(context)}model <- {task.r_fit}\n"}
    # predict() of polr ignores an offset.
    if context.case and not (isinstance(context, OrdinalContext) and context.design.terms.offsets):
        checks.append({"variable": "predicted", "number": task.quantity})
        prompt += f" For a case in which {describe_case(context.case)}, store {task.description} in `predicted`."
        solution["r"] += f"case <- data.frame({format_r_cells(context)})\npredicted <- {task.r_prediction}\n"
        with suppress(UnsupportedInPatsyError):
            lines = [*_generate_python_table(context), format_python_case(context), *task.generate_python()]
            imports = [line for line in lines if line.startswith("from ")]
            solution["python"] = "\n".join([*imports, *(line for line in lines if line not in imports), ""])
    return build_exercise(
        "fit",
        "Fit it yourself",
        f"{prompt} {RERUN_NOTE}",
        [f"In R, use `{task.r_fit.partition('(')[0]}`."],
        "Fit the model, and predict for a new data frame of one row.",
        code={"checks": checks, "solution": solution},
    )


@singledispatch
def _create_task(context: AnyContext) -> CodeTask:
    raise NotImplementedError(type(context))


@_create_task.register
def _create_multinomial_task(context: MultinomialContext) -> CodeTask:
    def generate_python() -> list[str]:
        column, categories = _format_python_categories(context)
        formula = format_literal(f"{column} ~ {to_patsy_terms(context.design)}")
        return [
            f'complete["{column}"] = {categories}.codes',
            f"model = smf.mnlogit({formula}, complete).fit(maxiter=100, disp=False)",
            "predicted = model.predict(case).iloc[0, -1]",
        ]

    return _create_categorical_task(context, "nnet::multinom", "maxit = 1000, trace = FALSE", generate_python)


@_create_task.register
def _create_ordinal_task(context: OrdinalContext) -> CodeTask:
    link = context.model.link

    def generate_python() -> list[str]:
        if link == "cloglog" or not context.design.has_intercept:
            raise UnsupportedInPatsyError
        column, categories = _format_python_categories(context)
        formula = format_literal(f"{column} ~ {to_patsy_terms(context.design)}")
        return [
            "from statsmodels.miscmodels.ordinal_model import OrderedModel",
            f'complete["{column}"] = {categories}',
            f'model = OrderedModel.from_formula({formula}, complete, distr="{link}").fit({BFGS_OPTIONS})',
            "predicted = model.predict(case).iloc[0, -1]",
        ]

    method = "logistic" if link == "logit" else link
    return _create_categorical_task(context, "MASS::polr", f'method = "{method}"', generate_python)


def _create_categorical_task(
    context: MultinomialContext | OrdinalContext, function: str, options: str, generate_python: Callable[[], list[str]]
) -> CodeTask:
    response, last = context.response, context.model.categories[-1]
    left = response.text if response.value in {*RECODINGS, "cbind"} else f"factor({response.text})"
    return CodeTask(
        build_quantity(probability={"at": context.case, "equal_to": last}),
        f"the probability of {quote_code(last)}",
        f"{function}({left} ~ {context.design.formula.right.text}, {format_r_data_arguments(context)}, {options})",
        'tail(predict(model, case, type = "probs"), 1)',
        generate_python,
    )


@_create_task.register
def _create_two_part_task(context: TwoPartContext) -> CodeTask:
    model = context.model
    function, distribution = model.family.split(".")
    return CodeTask(
        build_quantity(prediction=context.case),
        "the mean of the response",
        f'pscl::{function}({context.formula}, {format_r_data_arguments(context)}, dist = "{distribution}")',
        'predict(model, case, type = "response")',
        lambda: _generate_python_two_part_fit(context),
        # statsmodels has no hurdle model with a logistic zero part, so its two parts are separate objects.
        checks_model=not (context.is_hurdle and context.case),
    )


def _generate_python_two_part_fit(context: TwoPartContext) -> list[str]:
    model, response = context.model, to_patsy_response(context)
    if context.response.kind != "name":
        raise UnsupportedInPatsyError
    count_formula = format_literal(f"{response} ~ {to_patsy_terms(context.design)}")
    zero_terms = to_patsy_terms(model.zero_design)
    event = f"{response} > 0" if context.is_hurdle else f"{response} == 0"
    distribution, alpha = ("Poisson", "") if model.theta is None else ("NegativeBinomialP", ", 0.5")
    lines = [
        f"zeros = smf.logit({format_literal(f'I(1 * ({event})) ~ {zero_terms}')}, complete).fit(disp=False)",
        f"start = smf.glm({count_formula}, complete, family=sm.families.Poisson()).fit().params",
    ]
    if context.is_hurdle:
        return [
            f"from statsmodels.discrete.truncated_model import TruncatedLF{distribution}",
            *lines,
            f"counts = TruncatedLF{distribution}.from_formula({count_formula}, complete)",
            f"counts = counts.fit([*start{alpha}], {BFGS_OPTIONS})",
            "predicted = zeros.predict(case) * counts.predict(case)",
        ]
    return [
        "from patsy import dmatrix",
        *lines,
        f"zero_matrix = dmatrix({format_literal(zero_terms)}, complete)",
        f"model = sm.ZeroInflated{distribution}.from_formula({count_formula}, complete, exog_infl=zeros.model.exog)",
        f"model = model.fit([*zeros.params, *start{alpha}], {BFGS_OPTIONS})",
        "predicted = model.predict(case, exog_infl=np.asarray(dmatrix(zero_matrix.design_info, case)))",
    ]


@_create_task.register
def _create_mixed_task(context: MixedContext) -> CodeTask:
    model = context.model

    def generate_python() -> list[str]:
        random, *others = model.random_designs
        if others or not model.is_gaussian or model.weights or random.group_columns != [random.group_name]:
            raise UnsupportedInPatsyError
        formula = format_literal(f"{to_patsy_response(context)} ~ {to_patsy_terms(context.design)}")
        arguments = f'groups="{random.group_name}", re_formula={format_literal(f"~ {to_patsy_terms(random.design)}")}'
        return [f"model = smf.mixedlm({formula}, complete, {arguments}).fit()", "predicted = model.predict(case)"]

    right = parse_formula(context.formula).right.text
    arguments = f"{format_r_response(context)} ~ {right}, {format_r_data_arguments(context)}"
    family = f'{model.family}(link = "{model.link}")'
    return CodeTask(
        build_quantity(prediction=context.case),
        f"the fitted {context.mean}, with random effects of zero,",
        f"lme4::lmer({arguments})" if model.is_gaussian else f"lme4::glmer({arguments}, family = {family})",
        'predict(model, case, re.form = NA, type = "response")',
        generate_python,
    )


def _generate_python_table(context: AnyContext) -> list[str]:
    """These models of statsmodels have no weights, so each row is repeated."""
    if any(design.terms.offsets for design in context.designs):
        raise UnsupportedInPatsyError
    lines = [f"complete = {context.table}.dropna(subset={json.dumps(context.used_columns)}).copy()"]
    if weights := context.model.weights:
        if (context.model.data[weights].dropna() % 1).any():
            raise UnsupportedInPatsyError
        lines.append(f'complete = complete.loc[complete.index.repeat(complete["{weights}"])].reset_index(drop=True)')
    return lines


def _format_python_categories(context: MultinomialContext | OrdinalContext) -> tuple[str, str]:
    """The response's column, and an expression that gives its values the order of the model's categories."""
    column, *others = context.response.names()
    values = {format_label(value): value for value in context.model.data[column].dropna().unique().tolist()}
    if others or not values.keys() >= {*context.model.categories} or context.response.value not in {column, *RECODINGS}:
        raise UnsupportedInPatsyError
    if len(values) > len(context.model.categories):
        raise UnsupportedInPatsyError
    levels = ", ".join(format_literal(values[category]) for category in context.model.categories)
    return column, f'pd.Categorical(complete["{column}"], [{levels}], ordered=True)'
