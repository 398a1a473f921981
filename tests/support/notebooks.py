"""Notebooks and documents, built from the sources of their cells."""

import json

PYTHON_FIT = """\
import numpy as np, statsmodels.api as sm, statsmodels.formula.api as smf
model = smf.glm("sat ~ weight", crab, family=sm.families.Poisson()).fit()
rate_ratio = np.exp(model.params["weight"])"""
R_FIT = """\
model <- glm(sat ~ weight, poisson, crab)
rate_ratio <- exp(coef(model)[["weight"]])"""


def create_ipynb(*cells, language="python"):
    """A cell is the source of a code cell, or a dict of fields."""
    defaults = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [defaults | (cell if isinstance(cell, dict) else {"source": cell.splitlines(True)}) for cell in cells]
    for cell in cells:
        if cell["cell_type"] != "code":
            del cell["outputs"], cell["execution_count"]
    return json.dumps(
        {
            "cells": cells,
            "metadata": {"kernelspec": {"language": language, "name": "python3", "display_name": language}},
            "nbformat": 4,
            "nbformat_minor": 4,
        }
    )


def create_markdown_cell(source, **fields):
    return {"cell_type": "markdown", "source": source, **fields}


def create_document(*chunks, front_matter="title: Crabs"):
    """A chunk is R code, or a pair of a header and code."""
    pairs = [("r", chunk) if isinstance(chunk, str) else chunk for chunk in chunks]
    return f"---\n{front_matter}\n---\n" + "".join(
        f"\nText.\n\n```{{{header}}}\n{code}\n```\n" for header, code in pairs
    )
