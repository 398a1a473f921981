import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import glmkit

FRAME = pd.DataFrame(
    {"x": [1.0, 2, 4, 8, 9, 12], "n": [1, 2, 3, 1, 2, 3], "g": list("bacabc"), "flag": [True, False] * 3}
)


def test_a_categorical_column_keeps_its_order_and_its_unused_levels():
    frame = pd.DataFrame({"y": [1, 2, 4], "g": pd.Categorical(["low", "high", "low"], ["low", "mid", "high"])})
    assert list(glmkit.model_matrix("~ g", frame)) == ["(Intercept)", "gmid", "ghigh"]
    assert list(glmkit.fit("y ~ g", frame).params.index) == ["(Intercept)", "ghigh"]


def test_an_ordered_categorical_gets_polynomial_contrasts():
    design = glmkit.design("~ g", {"g": pd.Categorical(["s", "m", "l"], ["s", "m", "l"], ordered=True)})
    assert (design.columns, design.contrasts) == (["(Intercept)", "g.L", "g.Q"], {"g": "contr.poly"})
    assert_allclose(design.matrix[:, 1:].T, [np.array([-1, 0, 1]) / 2**0.5, np.array([1, -2, 1]) / 6**0.5], atol=1e-15)


@pytest.mark.parametrize(
    ("column", "name"),
    [
        (pd.array([0, None, 1], dtype="Int64"), "v"),
        (pd.array([False, None, True], dtype="boolean"), "vTRUE"),
        (np.array([False, np.nan, True], dtype=object), "vTRUE"),
        (np.array([0, None, 1.0], dtype=object), "v"),
        (pd.array(["NA", None, "None"], dtype="string"), "vNone"),
        (np.array([1, None, "one"], dtype=object), "vone"),
    ],
)
def test_missing_values_are_dropped_whatever_the_type(column, name):
    matrix = glmkit.model_matrix("~ v", pd.DataFrame({"v": column}, index=list("pqr")))
    assert matrix[name].to_dict() == {"p": 0, "r": 1}


@pytest.mark.parametrize(
    "term",
    [
        "poly(x, 2)",
        "scale(x)",
        "I(x - mean(x))",
        "cut(x, 2)",
        "factor(n, labels = 'L')",
        "relevel(g, 'c')",
        "as.numeric(g)",
        "interaction(g, flag)",
        "ordered(n):x",
    ],
)
def test_a_new_row_is_coded_as_it_was_in_the_training_data(term):
    design = glmkit.design(f"~ {term}", FRAME)
    assert_allclose(design.encode(FRAME.iloc[[4]])[0], design.matrix[[4]])


def test_new_values_are_read_as_the_type_that_the_column_had():
    design = glmkit.design("~ x + factor(n) + flag", FRAME)
    assert design.encode({"x": "2.5", "n": "3", "flag": "TRUE"})[0].tolist() == [[1, 2.5, 0, 1, 1]]


@pytest.mark.parametrize(
    ("formula", "row"), [("~ g", {"g": "d"}), ("~ factor(n)", {"n": 4}), ("~ C(g):x", {"g": "A", "x": 1})]
)
def test_a_new_level_is_an_error(formula, row):
    with pytest.raises(glmkit.UnknownLevelError, match="The levels are"):
        glmkit.design(formula, FRAME).encode(row)


def test_a_column_that_new_data_lack_is_an_error():
    with pytest.raises(glmkit.UnknownColumnError, match="no column “x”"):
        glmkit.design("~ g + offset(x)", FRAME).encode({"g": "a"})


@pytest.mark.parametrize(
    "frame", [pd.DataFrame({"v": pd.to_datetime(["2020-01-01"])}), pd.DataFrame([[1, 2]], columns=["v", "v"])]
)
def test_dates_and_repeated_names_are_rejected(frame):
    with pytest.raises(glmkit.FormulaError, match="must appear once and hold numbers"):
        glmkit.model_matrix("~ v", frame)
