"""Translates a model's formula and values into fragments of R and Python."""

import json
from typing import Any

import glmkit
from courses.authoring.drafting.context import AnyContext
from glmkit.formula.parser import parse_formula
from glmkit.formula.syntax import Node
from glmkit.variables.columns import format_label
from grading.core.factors import get_factors

NUMPY_FUNCTIONS = {"log", "log2", "log10", "log1p", "exp", "sqrt", "abs"}
OPERATORS = {"^": "**"} | {sign: sign for sign in ("+", "-", "*", "/", "<", "<=", ">", ">=", "==", "!=", "&", "|")}
RECODINGS = {"factor", "as.factor", "ordered", "as.ordered", "relevel"}


class UnsupportedInPatsyError(Exception):
    """The formula has no patsy equivalent, so the exercise is offered only in R."""


def format_r_libraries(context: AnyContext) -> str:
    nodes = parse_formula(context.formula).right.walk()
    return "library(splines)\n" if any(node.kind == "call" and node.value in ("ns", "bs") for node in nodes) else ""


def format_r_data_arguments(context: AnyContext) -> str:
    return f"data = {context.table}" + (f", weights = {context.model.weights}" if context.model.weights else "")


def format_r_response(context: AnyContext) -> str:
    """glm() and glmer() reject a response that is text."""
    response = context.response.text
    return f"factor({response})" if getattr(context.design.response, "is_text", False) else response


def format_r_cells(context: AnyContext) -> str:
    # predict() rejects a number for a column that is a factor.
    factors = get_factors(context.model.data)
    case = {name: format_label(cell) if name in factors else cell for name, cell in context.case.items()}
    return ", ".join(
        f"{name} = {format_literal(cell).upper() if isinstance(cell, bool) else format_literal(cell)}"
        for name, cell in case.items()
    )


def format_python_case(context: AnyContext) -> str:
    cells = ", ".join(f'"{name}": [{format_literal(cell)}]' for name, cell in context.case.items())
    return f"case = pd.DataFrame({{{cells}}})"


def to_patsy_terms(design: glmkit.Design) -> str:
    """The right side of a formula, without offsets."""
    terms = [":".join(_to_patsy_variable(design, text) for text in term) for term in design.terms.terms]
    return " + ".join(terms or ["1"]) + ("" if design.has_intercept else " - 1")


def to_patsy_response(context: AnyContext) -> str:
    response = context.response
    if response.kind == "call" and response.value == "cbind":
        return " + ".join(map(_to_patsy_numeric, response.operands))
    if levels := getattr(context.design.response, "levels", None):
        if response.kind != "name":
            raise UnsupportedInPatsyError
        factor = get_factors(context.model.data).get(response.value)
        failure = next(level for level in factor["levels"] if format_label(level) == levels[0]) if factor else levels[0]
        return f"I(1 * ({response.value} != {failure!r}))"
    is_number = response.kind != "binary" and context.model.data[response.names()[0]].dtype.kind in "if"
    # A logical column with missing values has object dtype, which patsy would treat as categorical.
    return _to_patsy_numeric(response) if is_number else f"I(({to_python(response)}).astype(int))"


def _to_patsy_variable(design: glmkit.Design, text: str) -> str:
    """Any coding of the same model is right, so a factor's reference and a polynomial's basis may differ from R's."""
    node = design.terms.variables[text]
    inner = node
    while inner.kind == "call" and inner.value in RECODINGS and "labels" not in inner.keywords:
        inner = inner.operands[0]
    if inner is not node:
        return f"C({to_python(inner)})"
    if node.kind == "call" and node.value == "poly" and len(node.operands) > 1 and node.operands[1].kind == "number":
        base = f"standardize({to_python(node.operands[0])})"
        if not design.has_intercept:
            raise UnsupportedInPatsyError
        return f"({' + '.join(f'I({base}**{power})' for power in range(1, int(float(node.operands[1].value)) + 1))})"
    if node.kind == "call" and node.value == "scale" and len(node.operands) == 1:
        return f"standardize({to_python(node.operands[0])}, ddof=1)"
    return _to_patsy_numeric(node)


def _to_patsy_numeric(node: Node) -> str:
    is_atomic = node.kind == "name" or (node.kind == "call" and node.value != "I")
    return to_python(node) if is_atomic else f"I({to_python(node)})"


def to_python(node: Node, table: str = "") -> str:
    operands = [to_python(operand, table) for operand in node.operands]
    match node.kind:
        case "name" if node.value not in ("TRUE", "FALSE"):
            return f'{table}["{node.value}"]' if table else node.value
        case "number":
            return node.text
        case "string":
            return repr(node.value)
        case "group":
            return f"({operands[0]})"
        case "unary" if node.value in "+-":
            return node.value + operands[0]
        case "binary" if node.value in OPERATORS:
            if node.value in "&|":
                operands = [f"({operand})" for operand in operands]
            return f" {OPERATORS[node.value]} ".join(operands)
        case "call" if node.value == "I":
            return operands[0] if node.operands[0].kind == "name" else f"({operands[0]})"
        case "call" if node.value in NUMPY_FUNCTIONS and len(operands) == 1:
            return f"np.{node.value}({operands[0]})"
    raise UnsupportedInPatsyError


def format_literal(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)
