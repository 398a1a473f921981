from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import glmkit
from tests.support.rscript import run_r_script

TERMS = [
    *(f"ns(x, {df}, intercept = {intercept})" for df in range(2, 10) for intercept in ("TRUE", "FALSE")),
    *(f"bs(x, df = {degree + extra}, degree = {degree})" for degree in range(1, 6) for extra in (0, 1, 4)),
    *("ns(x)", "ns(x, 1)", "bs(x)", "bs(x, 6, intercept = TRUE)", "ns(log(x), df = 3)"),
    *("ns(x, knots = c(6, 3))", "bs(x, knots = c(4, 4, 6))", "ns(x, df = 9, knots = 5)"),
    *("ns(x, 4, Boundary.knots = c(8, 2))", "bs(x, 5, Boundary.knots = c(2, 8))", "ns(x, 3, B = c(0, 20))"),
]


@pytest.mark.needs("R")
@pytest.mark.parametrize("seed", [1, 2])
def test_spline_basis_matches_r_on_training_and_new_data(tmp_path, seed):
    x = [*np.random.default_rng(seed).uniform(1, 10, 40).round(seed).tolist(), None]
    new_x = [0.1, min(x[:-1]), 4, 5.5, max(x[:-1]), 14]
    results = run_r_script(Path(__file__).with_name("splines.R"), {"x": x, "new_x": new_x, "terms": TERMS}, tmp_path)

    for term, expected in zip(TERMS, results, strict=True):
        design = glmkit.design(f"~ {term}", pd.DataFrame({"x": x}))
        assert design.columns == expected["columns"]
        assert_allclose(design.matrix, expected["matrix"], atol=1e-10, err_msg=term)
        assert_allclose(design.encode({"x": new_x})[0], expected["new_matrix"], rtol=1e-8, atol=1e-9, err_msg=term)


@pytest.mark.parametrize(
    ("term", "code"),
    [
        ("ns(x, knots = 20)", "invalid-knots"),
        ("ns(pmin(x, 3), df = 4)", "invalid-knots"),
        ("bs(0 * x)", "invalid-knots"),
        ("bs(x, df = 2)", "invalid-arguments"),
        ("ns(x, df = 2.5)", "invalid-arguments"),
        ("ns(x, Boundary.knots = 1)", "invalid-arguments"),
        ("bs(x, degree = 0)", "invalid-degree"),
        ("ns(x, df = 1e9)", "too-large"),
        ("ns(log(x), 2)", "not-finite"),
        ("ns(factor(x), 2)", "needs-numbers"),
    ],
)
def test_invalid_spline_is_rejected(term, code):
    with pytest.raises(glmkit.FormulaError) as error:
        glmkit.design(f"~ {term}", {"x": range(10)})
    assert (error.value.code, error.value.parameters["text"]) == (code, term.replace("1e9", "1e+09"))
