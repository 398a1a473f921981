"""Parse a submitted formula into its design matrix on the question's data."""

import json
import re

import pandas as pd

import glmkit
from glmkit.limits import MAX_FORMULA_LENGTH
from grading.core.caches import MIB, cache_by_size
from grading.core.csv_tables import parse_csv
from grading.core.diagnoses import InvalidAnswerError
from grading.core.factors import apply_factors
from grading.kinds.formula.errors import PREFIX
from grading.kinds.formula.key import FormulaKey
from grading.numbers.cleanup import find_outside_brackets

MAX_COLUMNS = 200

_ASSIGNMENT = re.compile(r"[\w.]+\s*(?:<-|=(?!=))\s*(?=.*~)", re.DOTALL)
_QUOTED = re.compile(r"""["'“‘]+([^~]*~.*?)["'”’]+|`+([^`]*~[^`]*)`+""", re.DOTALL)
_PLUS = re.compile(r"\+")
_MODEL_CALL = re.compile(r"((?:\w+[.:]+)*(?:g?lm|nb|ols|logit|poisson|formula|from_formula|matrix|dmatri\w+))\s*\(")


@cache_by_size(16 * MIB)
def load_table(key: FormulaKey) -> pd.DataFrame:
    return apply_factors(parse_csv(key.table, key.text_columns), json.loads(key.factors))


def parse_formula(text: str, key: FormulaKey) -> glmkit.Design:
    """Raises InvalidAnswerError. The formula may be quoted or assigned to a name, as in code."""
    text = text.strip()
    if len(text) <= MAX_FORMULA_LENGTH:
        text = _unwrap_formula(text)
        if key.formula.startswith("cbind("):
            text = _convert_to_cbind(text)
    try:
        design = glmkit.design(text, load_table(key), drop_unused_levels=True, max_columns=MAX_COLUMNS)
    except glmkit.GlmError as error:
        raise InvalidAnswerError(PREFIX + error.code, **error.parameters) from error
    if design.response is None:
        raise InvalidAnswerError(PREFIX + "missing-response")
    return design


def _convert_to_cbind(text: str) -> str:
    """Patsy writes R's `cbind(a, b) ~` as `a + b ~`."""
    response, tilde, terms = text.partition("~")
    match list(find_outside_brackets(_PLUS, response)):
        case [plus] if tilde:
            return f"cbind({response[: plus.start()]}, {response[plus.end() :]}) ~{terms}"
    return text


def _unwrap_formula(text: str) -> str:
    if assignment := _ASSIGNMENT.match(text):
        text = text[assignment.end() :]
    # The call's other arguments (an offset, a subset) could change the model, so they cannot be ignored.
    if call := _MODEL_CALL.match(text):
        raise InvalidAnswerError(PREFIX + "inside-call", name=call[1])
    quoted = _QUOTED.fullmatch(text)
    return quoted[1] or quoted[2] if quoted else text
