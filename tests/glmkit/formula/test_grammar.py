import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import glmkit
from glmkit.formula.parser import parse_formula
from glmkit.variables.evaluation import FUNCTIONS

FRAME = pd.DataFrame(
    {
        "y": [3, 1, 4, 1, 5, 9],
        "x": [1.5, 2, 3.25, 4, 5.5, 6],
        "z": [2, -1, None, 0, 3, 3],
        "n": [10, 2, 1, 2, 10, 1],
        "g": ["b", "a", "c", "a", None, "c"],
        "flag": [True, False] * 3,
        "body mass": [1, 2, 3, 5, 8, 13],
        "น้ำหนัก": [2, 7, 1, 8, 2, 8],
    }
)


@pytest.mark.parametrize(
    ("patsy", "r"),
    [
        ("C(n) + np.log(x)", "factor(n) + log(x)"),
        ("I(x**2) + (x + n + flag)**2", "I(x^2) + (x + n + flag)^2"),
        ("C(n, levels=[10, 1, 2])", "factor(n, levels = c(10, 1, 2))"),
        ("Q('body mass') + numpy.sqrt(x)", "`body mass` + sqrt(x)"),
        ("center(x) + np.where(flag == True, x, 0)", "scale(x, scale = FALSE) + ifelse(flag == TRUE, x, 0)"),
        ("น้ำหนัก × factor(g, labels = “L”) − 1", "น้ำหนัก * factor(g, labels = 'L') - 1"),
    ],
)
def test_aliases_give_the_columns_and_names_of_r(patsy, r):
    pd.testing.assert_frame_equal(glmkit.model_matrix(f"y ~ {patsy}", FRAME), glmkit.model_matrix(f"y ~ {r}", FRAME))


@pytest.mark.parametrize(
    "term",
    [
        "C(n, Treatment(reference=10))",
        "C(g, Treatment('c'))",
        "C(g, Treatment(1))",
        "C(n, Sum)",
        "C(n, Helmert)",
        "standardize(x)",
    ],
)
def test_codings_that_only_patsy_has_give_its_numbers(term):
    import patsy

    frame = FRAME.dropna(subset="g")
    assert_allclose(glmkit.model_matrix(f"~ {term}", frame), patsy.dmatrix(term, frame))


@pytest.mark.parametrize(
    ("formula", "code", "offending"),
    [
        ("y ~ x +", "unfinished", "+"),
        ("y ~ x z", "unexpected-text", "z"),
        ("y ~ x ~ z", "unexpected-text", "~"),
        ("y ~ FRAME$x", "unexpected-text", "$"),
        ("y ~ x[0]", "unexpected-text", "["),
        ("y ~ I(lambda: 1)", "unknown-column", "lambda"),
        ("y ~ log(x + 1", "unclosed", "("),
        ("y ~ factor(g, 'a)", "unclosed", "'"),
        ("y ~ x + 2", "invalid-term", "2"),
        ("y ~ (1 | g)", "random-effect", "1 | g"),
        ("y ~ (1 + x | g)", "random-effect", "1 + x | g"),
        ("y ~ (x || g)", "random-effect", "x || g"),
        ("y ~ I(1 | g)", "random-effect", "1 | g"),
        ("y ~ I(0 + x | g)", "random-effect", "0 + x | g"),
        ("y ~ I(x | g)", "random-effect", "x | g"),
        ("y ~ (x < 1 | x > 2)", "invalid-term", "x < 1 | x > 2"),
        ("y ~ x^0.5", "invalid-power", "x^0.5"),
        ("y ~ x + y", "response-as-term", "y"),
        ("y ~ x + system('ls')", "unknown-function", "system('ls')"),
        ("y ~ np.load('x')", "unknown-function", "np.load('x')"),
        ("y ~ x + log(X)", "unknown-column", "X"),
        ("y ~ I(1 + log(g))", "needs-numbers", "log(g)"),
        ("y ~ relevel(n, 2)", "needs-factor", "relevel(n, 2)"),
        ("y ~ relevel(g, 'd')", "unknown-level", "relevel(g, 'd')"),
        ("y ~ log(x, 2, 3)", "invalid-arguments", "log(x, 2, 3)"),
        ("y ~ I(x + 1:1e9)", "invalid-arguments", "1:1e9"),
        ("y ~ I(x * c(1, 2))", "wrong-length", "x * c(1, 2)"),
        ("y ~ mean(x)", "wrong-length", "mean(x)"),
        ("y ~ poly(n, 3)", "invalid-degree", "poly(n, 3)"),
        ("y ~ poly(z, 2)", "missing-values", "poly(z, 2)"),
        ("y ~ log(n - 1)", "not-finite", "log(n - 1)"),
        ("y ~ factor(x > 0)", "single-level", "factor(x > 0)"),
    ],
)
def test_an_error_points_at_the_offending_text(formula, code, offending):
    with pytest.raises(glmkit.FormulaError) as error:
        glmkit.model_matrix(formula, FRAME)
    assert (error.value.code, formula[slice(*error.value.span)]) == (code, offending)


@pytest.mark.parametrize(
    ("right_side", "code"),
    [
        ("x" * 2000, "too-long"),
        ("(" * 26 + "x" + ")" * 26, "too-deep"),
        ("-" * 1000 + "x", "too-deep"),
        ("x^" * 500 + "2", "too-deep"),
        ("x+" * 500 + "x", "too-deep"),
        ("*".join(f"v{n}" for n in range(40)), "too-many-terms"),
        ("(" + "+".join(f"v{n}" for n in range(100)) + ")^20", "too-many-terms"),
        (":".join(f"factor(x + {n})" for n in range(50)), "too-large"),
    ],
    ids=range(8),
)
def test_a_formula_over_a_limit_is_rejected(right_side, code):
    with pytest.raises(glmkit.FormulaError) as error:
        glmkit.model_matrix(f"y ~ {right_side}", FRAME)
    assert error.value.code == code


def test_a_formula_at_the_limits_is_parsed():
    assert glmkit.design("y ~ " + "(" * 25 + "x" + ")" * 25, FRAME).term_labels == ["x"]
    assert glmkit.model_matrix("~ I(" + "+".join(["n"] * 140) + ")", FRAME).iloc[0, 1] == 1400


def test_designs_need_neither_statsmodels_nor_matplotlib():
    code = "import sys, glmkit; glmkit.model_matrix('~ g', {'g': ['a', 'b']}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "pandas" in loaded
    assert not {"statsmodels", "matplotlib"} & set(loaded)


ATOMS = [
    "x",
    "z",
    "n",
    "g",
    "flag",
    ".",
    "0",
    "1",
    "2",
    "-3",
    "0.5",
    "1e308",
    "1e999",
    "'a'",
    "''",
    "TRUE",
    "NA",
    "Sum",
]
OPERATORS = ["+", "-", "*", "/", ":", "^", "%in%", "%%", "==", "<", "&", "|"]
KEYWORDS = ["", "", "", "", "levels=", "labels=", "ref=", "raw=", "base=", "x=", "contr=", "ordered=", "sep=", "right="]


def build_compound_strategy(inner):
    arguments = st.lists(st.tuples(st.sampled_from(KEYWORDS), inner).map("".join), max_size=3).map(", ".join)
    return st.one_of(
        st.builds("{} {} {}".format, inner, st.sampled_from(OPERATORS), inner),
        st.builds("{}({})".format, st.sampled_from(["", "-", "!", "I"]), inner),
        st.builds("{}({})".format, st.sampled_from([*FUNCTIONS, "Treatment", "Q", "center"]), arguments),
    )


EXPRESSIONS = st.recursive(st.sampled_from(ATOMS), build_compound_strategy, max_leaves=8)
RANDOM_TOKENS = st.lists(st.sampled_from([*ATOMS, *OPERATORS, *"()[],~`\"'= \\", "log("]), max_size=12).map("".join)


@settings(max_examples=600)
@pytest.mark.filterwarnings("error")
@given(st.one_of(st.text(), st.one_of(st.text(), RANDOM_TOKENS, EXPRESSIONS, EXPRESSIONS).map("y ~ {}".format)))
def test_any_text_gives_a_finite_matrix_or_an_error_with_a_message(formula):
    try:
        design = glmkit.design(formula, FRAME)
    except glmkit.GlmError as error:
        assert str(error)
    else:
        assert np.isfinite(design.matrix).all()
        assert_allclose(design.encode(FRAME.iloc[design.rows])[0], design.matrix)


@given(EXPRESSIONS)
def test_a_printed_formula_round_trips(expression):
    def to_tree(node):
        return node.text, [to_tree(operand) for operand in node.operands]

    formula = parse_formula(f"y ~ {expression}")
    assert to_tree(parse_formula(formula.text).right) == to_tree(formula.right)
