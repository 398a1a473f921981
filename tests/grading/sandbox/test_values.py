import math

import numpy as np
import pytest

from grading.sandbox import Frame, Numbers, Other, UnfittedModel
from tests.support.sandbox import make_python_param, make_r_param


@pytest.mark.parametrize(
    ("language", "expression", "expected", "names", "columns"),
    [
        make_python_param("1.5", 1.5, None, None),
        make_python_param("True", 1.0, None, None),
        make_python_param("np.float32(1.5)", 1.5, None, None),
        make_python_param("__import__('decimal').Decimal('1.5')", 1.5, None, None),
        make_python_param("pd.Series({'a': 1.5})", [1.5], ("a",), None),
        make_python_param("pd.Series([1, None], dtype='Int64')", [1, math.nan], ("0", "1"), None),
        make_python_param("(1, pd.Series([2.0]))", [1, 2], None, None),
        make_python_param("{'low': 1, 'high': np.array([2])}", [1, 2], ("low", "high"), None),
        make_python_param("[[1, 2], [3, float('inf')]]", [[1, 2], [3, math.inf]], None, None),
        make_python_param(
            "__import__('patsy').dmatrix('x', {'x': [4, 5]})", [[1, 4], [1, 5]], None, ("Intercept", "x")
        ),
        make_r_param("c(a = 1.5, b = NA)", [1.5, math.nan], ("a", "b"), None),
        make_r_param("1:2 > 1", [0, 1], None, None),
        make_r_param("list(low = c(x = 1), high = 2)", [1, 2], ("low", "high"), None),
        make_r_param("table(c('a', 'b', 'a'))", [2, 1], ("a", "b"), None),
        make_r_param("model.matrix(~ x, list(x = 4:5))", [[1, 4], [1, 5]], ("1", "2"), ("(Intercept)", "x")),
    ],
)
def test_numbers_are_returned_from_any_form(run_analysis, language, expression, expected, names, columns):
    value = run_analysis(language, f"v = {expression}").values["v"]
    assert isinstance(value, Numbers)
    np.testing.assert_array_equal(value.to_array(), np.array(expected, dtype=float), strict=True)
    assert (value.names, value.columns) == (names, columns)


@pytest.mark.parametrize(
    ("language", "expression"),
    [
        make_python_param("pd.DataFrame({'x': [1, 2], 'g': ['1', None], 'y': [True, False]})"),
        make_python_param("{'x': [1, 2], 'g': ['1', None], 'y': [1, 0]}"),
        make_r_param("data.frame(x = 1:2, g = factor(c('1', NA)), y = c(TRUE, FALSE))"),
        make_r_param("list(x = 1:2, g = c('1', NA), y = 1:0)"),
    ],
)
def test_a_frame_distinguishes_numbers_from_text(run_analysis, language, expression):
    value = run_analysis(language, f"v = {expression}").values["v"]
    assert isinstance(value, Frame)
    assert value.columns == {"x": (1.0, 2.0), "g": ("1", None), "y": (1.0, 0.0)}
    assert value.to_numbers().to_array().tolist() == [[1, 1], [2, 0]]


@pytest.mark.parametrize(
    ("language", "expression", "expected"),
    [
        make_python_param("None", Other(type="NoneType")),
        make_python_param("'1.5\\0'", Other(type="str", text="1.5␀")),
        make_python_param("['1', '2']", Other(type="list", items=("1", "2"))),
        make_python_param("1j", Other(type="complex")),
        make_python_param("np.zeros(10**6)", Other(type="ndarray")),
        make_python_param("smf.glm('sat ~ weight', crab)", UnfittedModel(type="GLM")),
        make_r_param("NULL", Other(type="NULL")),
        make_r_param("rawToChar(as.raw(c(97, 255)))", Other(type="character", text="a<ff>")),
        make_r_param("factor(1)", Other(type="factor", items=("1",))),
        make_r_param("numeric(1e6)", Other(type="numeric")),
        make_r_param("summary(lm(sat ~ weight, crab))", Other(type="summary.lm")),
    ],
)
def test_anything_else_is_named_by_its_type(run_analysis, language, expression, expected):
    assert run_analysis(language, f"v = {expression}").values["v"] == expected
