"""R's rules for which factors of a term get a column for every level, and for the names and order of the columns."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from glmkit.designs.contrasts import build_contrast_matrix, get_contrast
from glmkit.errors import FormulaError
from glmkit.formula.terms import Terms
from glmkit.limits import MAX_CELLS
from glmkit.variables.evaluation import add_error_span
from glmkit.variables.values import Factor, Floats, Matrix, Value, as_factor, as_numbers


@dataclass(frozen=True)
class CodedVariable:
    """One variable as it enters one term. A factor has `levels`, and a row of `table` for each."""

    text: str
    names: list[str]
    levels: tuple[str, ...] = ()
    table: Floats | None = None

    def encode(self, value: Value) -> Floats:
        if self.table is None:
            return value.values if isinstance(value, Matrix) else as_numbers(value)[:, None]
        codes = as_factor(value).require_levels(self.levels).codes
        with_missing = np.vstack([self.table, np.full(len(self.names), np.nan)])
        return with_missing.T.take(codes, axis=1).T


CodedTerm = list[CodedVariable]


def code_terms(terms: Terms, values: Mapping[str, Value], row_count: int, max_columns: int) -> list[CodedTerm]:
    fully_coded = _find_fully_coded(terms, values)
    column_count = terms.has_intercept + sum(
        math.prod(_count_columns(values[text], (term, text) in fully_coded) for text in term) for term in terms.terms
    )
    if column_count > max_columns or column_count * row_count > MAX_CELLS:
        raise FormulaError("too-large", {"columns": max_columns, "cells": MAX_CELLS})

    def code_variable(term: tuple[str, ...], text: str) -> CodedVariable:
        with add_error_span(terms.variables[text]):
            return _code_variable(text, values[text], (term, text) in fully_coded)

    return [[code_variable(term, text) for text in term] for term in terms.terms]


def get_column_names(term: CodedTerm) -> list[str]:
    """In an interaction, the levels of the first variable vary fastest, as in R."""
    names = term[0].names
    for variable in term[1:]:
        names = [f"{earlier}:{name}" for name in variable.names for earlier in names]
    return names


def build_matrix(terms: Terms, coded: Sequence[CodedTerm], values: Mapping[str, Value], row_count: int) -> Floats:
    blocks = [np.ones((row_count, int(terms.has_intercept)))]
    for term in coded:
        parts = []
        for variable in term:
            with add_error_span(terms.variables[variable.text]):
                parts.append(variable.encode(values[variable.text]))
        block = parts[0]
        for part in parts[1:]:
            block = (part[:, :, None] * block[:, None, :]).reshape(row_count, part.shape[1] * block.shape[1])
        blocks.append(block)
    matrix = np.empty((row_count, sum(block.shape[1] for block in blocks)), order="F")
    np.concatenate(blocks, axis=1, out=matrix)
    matrix += 0.0  # a dummy times a negative number is -0, which would print as such
    return matrix


def _find_fully_coded(terms: Terms, values: Mapping[str, Value]) -> set[tuple[tuple[str, ...], str]]:
    """Return the (term, factor) pairs coded without contrasts: those whose margin is in no earlier term."""
    term_sets = [frozenset(term) for term in terms.terms]
    factors = [
        (index, text) for index, term in enumerate(terms.terms) for text in term if isinstance(values[text], Factor)
    ]
    full = {
        (index, text)
        for index, text in factors
        if (remainder := term_sets[index] - {text}) and not any(remainder <= other for other in term_sets[:index])
    }
    if not terms.has_intercept:
        full.update(factors[:1])
    return {(terms.terms[index], text) for index, text in full}


def _count_columns(value: Value, is_full: bool) -> int:
    if isinstance(value, Factor):
        return max(1, len(value.levels) - (not is_full))
    return len(value.names) if isinstance(value, Matrix) else 1


def _code_variable(text: str, value: Value, is_full: bool) -> CodedVariable:
    if not isinstance(value, Factor):
        suffixes = list(value.names) if isinstance(value, Matrix) and len(value.names) > 1 else [""]
        return CodedVariable(text, [text + suffix for suffix in suffixes])
    if len(value.levels) < 2:
        raise FormulaError("single-level")
    table, suffixes = (
        (np.eye(len(value.levels)), list(value.levels))
        if is_full
        else build_contrast_matrix(get_contrast(value), value.levels)
    )
    return CodedVariable(text, [text + suffix for suffix in suffixes], value.levels, table)
