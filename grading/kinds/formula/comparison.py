"""Compares a learner's formula with the key by the response, offset and design matrix that each gives."""

import numpy as np

import glmkit
from glmkit.fitting.families import get_family
from glmkit.fitting.responses import Response, read_response
from glmkit.variables.numeric_functions import SUMMARIES
from glmkit.variables.splines import SPLINE_FUNCTIONS
from glmkit.variables.values import Matrix
from grading.core.caches import MIB, cache_by_size
from grading.core.verdicts import PartVerdict
from grading.designs import are_close, diagnose_design
from grading.designs.mistakes import build_mistaken_formulas, get_unused_columns
from grading.kinds.formula.key import FormulaKey
from grading.kinds.formula.parser import load_table, parse_formula

WHOLE_COLUMN_FUNCTIONS = {*SUMMARIES, *SPLINE_FUNCTIONS, "quantile", "scale", "standardize", "poly", "cut"}


def compare_formula(key: FormulaKey, text: str) -> PartVerdict:
    submitted, key_design = parse_formula(text, key.sampled), _get_key_design(key.sampled)
    # A design with far more columns is wrong on any rows, and would be costly on all of them.
    if (
        key.sample
        and len(submitted.columns) <= 2 * len(key_design.columns)
        and any(map(_depends_on_other_rows, (key_design, submitted)))
    ):
        return _compare_designs(key, _get_key_design(key), parse_formula(text, key))
    return _compare_designs(key.sampled, key_design, submitted)


def _depends_on_other_rows(design: glmkit.Design) -> bool:
    nodes = (node for side in (design.formula.response, design.formula.right) if side for node in side.walk())
    return any(node.kind == "call" and node.value in WHOLE_COLUMN_FUNCTIONS for node in nodes)


def _compare_designs(key: FormulaKey, key_design: glmkit.Design, submitted: glmkit.Design) -> PartVerdict:
    read_as = submitted.formula.text
    shared_rows, key_indices, submitted_indices = np.intersect1d(key_design.rows, submitted.rows, return_indices=True)
    if mistake := _diagnose_response(key, key_design, submitted, key_indices, submitted_indices):
        return PartVerdict.incorrect(mistake, read_as=read_as)
    offsets = (key_design.offset[key_indices], submitted.offset[submitted_indices])
    diagnosis = diagnose_design(
        key_design.matrix[key_indices], submitted.matrix[submitted_indices], key.coding, offsets=offsets
    )
    if diagnosis is None and len(shared_rows) < len(key_design.rows):
        diagnosis = "drops-rows"
    if diagnosis == "missing-term" and key_design.terms.offsets and not submitted.terms.offsets:
        return PartVerdict.incorrect(diagnosis, {"offset": True}, read_as=read_as)
    return PartVerdict.incorrect(diagnosis, read_as=read_as) if diagnosis else PartVerdict.correct(read_as=read_as)


def derive_mistakes(key: FormulaKey) -> list[tuple[str, str | None]]:
    """Formulas with their diagnoses, or with None where the exercise accepts any coding."""
    design, frame = _get_key_design(key.sampled), load_table(key.sampled)
    accepted = ("other-coding", "wrong-reference") if key.coding == "any" else ()
    mistakes = [(text, None if code in accepted else code) for code, text, _ in build_mistaken_formulas(design, frame)]
    terms = " + ".join([str(int(design.has_intercept)), *design.term_labels, *design.terms.offsets])
    response = read_response(design, get_family(key.family, None), has_weights=True).values
    others = [
        name for name in get_unused_columns(design, frame) if not are_close(response, frame[name].iloc[design.rows])
    ]
    return mistakes + [(f"`{name}` ~ {terms}", "wrong-response") for name in others[:1]]


@cache_by_size(16 * MIB, lambda design: 2 * design.matrix.nbytes + design.rows.nbytes)
def _get_key_design(key: FormulaKey) -> glmkit.Design:
    return parse_formula(key.formula, key)


def _diagnose_response(
    key: FormulaKey,
    key_design: glmkit.Design,
    submitted: glmkit.Design,
    key_indices: np.ndarray,
    submitted_indices: np.ndarray,
) -> str | None:
    def get_response(design: glmkit.Design, rows: np.ndarray) -> Response:
        full_response = read_response(design, get_family(key.family, None), has_weights=key.weights is not None)
        return Response(full_response.values[rows], full_response.trials[rows])

    if not len(submitted_indices):
        return "wrong-response"
    try:
        actual = get_response(submitted, submitted_indices)
    except glmkit.InvalidResponseError:
        return "wrong-response"
    expected = get_response(key_design, key_indices)
    # Proportions weighted by their trials are the same model as cbind(successes, failures).
    trials = [expected.trials]
    if key.weights:
        trials.append(expected.trials * load_table(key)[key.weights].to_numpy()[key_design.rows[key_indices]])
    if are_close(expected.values, actual.values) and any(are_close(counts, actual.trials) for counts in trials):
        return None
    if isinstance(submitted.response, Matrix) and len(submitted.response.names) == 2:
        return _diagnose_counts(submitted.response.values[submitted_indices], expected.values * trials[-1], trials[-1])
    return "wrong-response"


def _diagnose_counts(columns: np.ndarray, successes: np.ndarray, totals: np.ndarray) -> str:
    mistakes = {"counts-swapped": (totals - successes, successes), "totals-for-failures": (successes, totals)}
    return next(
        (code for code, mistake in mistakes.items() if are_close(np.column_stack(mistake), columns)), "wrong-response"
    )
