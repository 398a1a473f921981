"""Incorrect formulas that a learner might submit, each with the diagnosis that it should receive."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import glmkit


def build_mistaken_formulas(key: glmkit.Design, frame: pd.DataFrame) -> list[tuple[str, str, glmkit.Design]]:
    """The code, formula and design of each mistake. Those that these data cannot produce are omitted."""
    mistakes = []
    for code, right_side, rank_change in _generate_rewrites(key, frame):
        formula = f"{key.formula.response.text if key.formula.response else ''} ~ {right_side}".strip()
        try:
            design = glmkit.design(formula, frame, drop_unused_levels=True)
        except glmkit.GlmError:
            continue
        if np.array_equal(design.rows, key.rows) and np.sign(_get_rank(design) - _get_rank(key)) == rank_change:
            mistakes.append((code, formula, design))
    return mistakes


def get_unused_columns(key: glmkit.Design, frame: pd.DataFrame) -> list[str]:
    """The complete numeric columns that the formula does not use."""
    used = {*key.predictors, *(key.formula.response.names() if key.formula.response else [])}
    numeric = frame.select_dtypes("number").dropna(axis="columns")
    return [str(column) for column in numeric if column not in used]


def _generate_rewrites(key: glmkit.Design, frame: pd.DataFrame) -> Iterator[tuple[str, str, int]]:
    terms = key.terms.terms

    def format_terms(terms: list[tuple[str, ...]], has_intercept: bool = key.has_intercept, **replacements: str) -> str:
        labels = [":".join(replacements.get(text, text) for text in term) for term in terms]
        return " + ".join([str(int(has_intercept)), *labels, *key.terms.offsets])

    if terms and len(terms) + key.has_intercept > 1:
        yield "missing-term", format_terms(terms[:-1]), -1
    for unused_column in get_unused_columns(key, frame)[:1]:
        yield "extra-term", format_terms([*terms, (f"`{unused_column}`",)]), 1
    main_factors = [text for text in key.levels if (text,) in terms]
    if main_factors:
        yield "other-coding", format_terms(terms, not key.has_intercept), 0
    for text in main_factors:
        if key.has_intercept and key.contrasts[text] == "contr.treatment" and not text.startswith("C("):
            yield "wrong-reference", format_terms(terms, True, **{text: f"relevel(factor({text}), ref = 2)"}), 0
        if key.contrasts[text] == "contr.treatment" and len(key.levels[text]) > 2:
            yield (
                "factor-as-number",
                format_terms(terms, key.has_intercept, **{text: f"as.numeric(factor({text}))"}),
                -1,
            )


def _get_rank(design: glmkit.Design) -> int:
    return int(np.linalg.matrix_rank(design.matrix)) if design.columns else 0
