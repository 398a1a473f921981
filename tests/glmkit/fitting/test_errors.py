"""If no estimate exists or an argument is invalid, glmkit raises an error instead of returning numbers."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import glmkit

pytestmark = pytest.mark.filterwarnings("error")
X = [1.0, 2, 3, 4, 5, 6]
GROUPS = list("aabbcc")


@pytest.mark.parametrize("link", ["logit", "probit", "cloglog", "cauchit"])
@pytest.mark.parametrize(
    ("formula", "data", "rows"),
    [
        ("y ~ x", {"x": X, "y": [0, 0, 0, 1, 1, 1]}, 6),
        ("y ~ x", {"x": np.multiply(X, 1e7), "y": [1, 1, 0, 0, 0, 0]}, 6),
        ("y ~ x", {"x": [1, 2, 3, 3, 5, 6], "y": [0, 0, 0, 1, 1, 1]}, 4),
        ("y ~ g", {"g": GROUPS, "y": [0, 1, 1, 1, 0, 1]}, 2),
        ("y ~ 1", {"y": [1, 1, 1]}, 3),
        ("cbind(s, f) ~ g", {"g": list("abc"), "s": [3, 0, 4], "f": [2, 9, 1]}, 1),
    ],
)
def test_separation_is_an_error(formula, data, rows, link):
    with pytest.raises(glmkit.SeparationError) as error:
        glmkit.fit(formula, data, "binomial", link)
    assert error.value.parameters["rows"] == rows


@pytest.mark.parametrize("family", ["poisson", "quasipoisson", "negative.binomial"])
def test_a_group_of_zero_counts_is_separation_and_is_named(family):
    with pytest.raises(
        glmkit.SeparationError, match="2 of 6 rows where every count is zero, so the estimates of gb are"
    ):
        glmkit.fit("y ~ g", {"g": GROUPS, "y": [1, 14, 0, 0, 9, 0]}, family)


def test_a_row_with_no_weight_does_not_undo_separation():
    with pytest.raises(glmkit.SeparationError):
        glmkit.fit("y ~ x", {"x": X, "y": [1, 0, 0, 1, 1, 1], "w": [0, 1, 1, 1, 1, 1]}, "binomial", weights="w")


@pytest.mark.parametrize(("z", "message"), [([np.nan, np.nan], "for “z”"), ([1, np.nan], "for everything")])
def test_data_with_no_complete_row_are_rejected_and_an_empty_column_is_named(z, message):
    with pytest.raises(glmkit.DataError, match=message):
        glmkit.fit("y ~ x + z", {"y": [1, 2], "x": [np.nan, 2], "z": z})


def test_separation_is_found_in_a_large_table():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"x": rng.normal(size=12_000), "y": rng.integers(0, 2, 12_000), "rare": 0})
    frame.loc[[5, 77], ["y", "rare"]] = 1
    with pytest.raises(glmkit.SeparationError, match="estimates of rare are"):
        glmkit.fit("y ~ x + rare", frame, "binomial")


def test_fitted_values_near_0_and_1_are_not_separation_where_the_outcomes_overlap():
    near, far = {"x": [-1, 0, 1, 2], "y": [0, 1, 0, 1]}, {"x": [-900, -1, 0, 1, 2, 900], "y": [0, 0, 1, 0, 1, 1]}
    assert_allclose(glmkit.fit("y ~ x", far, "binomial").params, glmkit.fit("y ~ x", near, "binomial").params)


@pytest.mark.parametrize(
    ("family", "link", "y", "code"),
    [
        ("poisson", "identity", [0, 0, 0, 1, 5, 20], "boundary"),
        ("poisson", "sqrt", [0, 0, 0, 0, 5, 40], "boundary"),
        ("binomial", "log", [0, 0, 1, 1, 1, 1], "boundary"),
        ("binomial", "identity", [0, 0, 1, 0, 1, 1], "boundary"),
        ("gaussian", "log", [-1, -2, -1, -3, -1, -2], "no-convergence"),
        ("negative.binomial", "log", [3, 3, 4, 4, 5, 5], "infinite-theta"),
    ],
)
def test_a_likelihood_with_no_maximum_inside_its_range_is_an_error(family, link, y, code):
    with pytest.raises(glmkit.ConvergenceError) as error:
        glmkit.fit("y ~ x", {"x": X, "y": y}, family, link)
    assert error.value.code == code


@pytest.mark.parametrize(
    ("family", "response", "message"),
    [
        ("binomial", "x", "values from 0 to 1.* is 2 in row 2"),
        ("binomial", "I(x/10)", "numbers of trials as weights"),
        ("binomial", "cbind(x, 3 - x)", "is -1 in row 4"),
        ("binomial", "cbind(x/2, x)", "whole counts"),
        ("poisson", "I(x - 2)", "not negative.* is -1 in row 1"),
        ("poisson", "I(x/2)", "quasipoisson takes others"),
        ("poisson", "cbind(x, x)", "has 2 columns"),
        ("Gamma", "I(x - 1)", "positive values"),
        ("inverse.gaussian", "I(-x)", "positive values"),
        ("gaussian", "g", "is text or a factor"),
    ],
)
def test_a_response_that_the_family_cannot_have_is_an_error(family, response, message):
    with pytest.raises(glmkit.InvalidResponseError, match=message):
        glmkit.fit(f"{response} ~ 1", {"x": X, "g": GROUPS}, family)


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("x ~ 1", {"family": "gamma"}, "Did you mean “Gamma”"),
        ("x ~ 1", {"family": "poisson", "link": "logit"}, "Choose from: log, identity, sqrt"),
        ("x ~ 1", {"weights": "g"}, "weights in “g”"),
        ("x ~ 1", {"weights": "zero"}, "not all zero"),
        ("x ~ 1", {"weights": "w"}, "no column “w”"),
        ("x ~ log(-x)", {}, "No row"),
        ("~ x", {}, "needs a response"),
    ],
)
def test_an_invalid_argument_is_an_error(formula, options, message):
    with pytest.raises(glmkit.GlmError, match=message) as error:
        glmkit.fit(formula, {"x": X, "g": GROUPS, "zero": [0] * 6}, **options)
    assert str(pickle.loads(pickle.dumps(error.value))) == str(error.value)
