"""Translates patsy's and NumPy's names to R's, so that both give the same columns under the same names."""

from collections.abc import Sequence

from glmkit.errors import Span
from glmkit.formula import syntax
from glmkit.formula.syntax import Node

MODULE_PREFIXES = ("np.", "numpy.", "math.")
R_CONSTANTS = {"True": "TRUE", "False": "FALSE", "np.pi": "pi", "math.pi": "pi", "np.inf": "Inf"}
R_FUNCTIONS = {
    "absolute": "abs",
    "fabs": "abs",
    "ceil": "ceiling",
    "arcsin": "asin",
    "where": "ifelse",
    "minimum": "pmin",
    "maximum": "pmax",
}


def translate_name(value: str, span: Span) -> Node:
    return syntax.make_name(R_CONSTANTS.get(value, value), span)


def translate_call(function: str, operands: Sequence[Node], keywords: Sequence[str], span: Span) -> Node:
    if function.startswith(MODULE_PREFIXES):
        function = function.partition(".")[2]
        function = R_FUNCTIONS.get(function, function)
    is_simple = list(keywords) == [""]
    if function == "Q" and is_simple and operands[0].kind == "string":
        return syntax.make_name(operands[0].value, span)
    if function == "C" and list(keywords) in ([""], ["", "levels"]):
        function = "factor"
    if function == "center" and is_simple:
        return syntax.make_call("scale", [*operands, syntax.make_name("FALSE", span)], ["", "scale"], span)
    return syntax.make_call(function, operands, keywords, span)
