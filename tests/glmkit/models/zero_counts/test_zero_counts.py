import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import glmkit
from tests.support.oracle import load_oracle_table

FAMILIES = ["zeroinfl.poisson", "zeroinfl.negbin", "hurdle.poisson", "hurdle.negbin"]
BASELINE_COUNTS = [0, 0, 0, 0, 0, 1, 2, 2, 3, 4, 4, 5, 9, 12]


def make_two_groups(second_counts):
    return {"y": BASELINE_COUNTS + second_counts, "g": ["a"] * len(BASELINE_COUNTS) + ["b"] * len(second_counts)}


@pytest.mark.parametrize("family", FAMILIES)
def test_predicted_distribution_sums_to_one_and_has_the_predicted_mean(family):
    model, newdata = (
        glmkit.fit("sat ~ weight | width", load_oracle_table("crab.csv"), family),
        {"weight": 2, "width": 25},
    )
    probabilities = model.predict_probabilities(newdata, range(200))

    assert_allclose(probabilities.sum(axis=1), 1)
    assert_allclose(probabilities @ np.arange(200), model.predict(newdata))
    assert_allclose(probabilities[0], model.predict_zero_probability(newdata))


def test_summary_has_the_layout_of_pscl():
    model = glmkit.fit("sat ~ weight | weight + color", load_oracle_table("crab.csv"), "zeroinfl.negbin")
    lines = [" ".join(line.split()) for line in model.summary().splitlines()]

    assert "Count model coefficients (negbin with log link):" in lines
    assert "Zero-inflation model coefficients (binomial with logit link):" in lines
    assert any(line.startswith("Log(theta) 1.5802 0.3574 4.422 9.79e-06") for line in lines)
    assert lines[-1] == "Log-likelihood: -349.87 on 6 Df"


def test_row_missing_from_one_part_is_dropped_from_both():
    crabs = load_oracle_table("crab.csv")
    crabs.loc[0, "weight"] = crabs.loc[1, "width"] = np.nan
    model, expected = (glmkit.fit("sat ~ weight | width", rows, "hurdle.poisson") for rows in (crabs, crabs.iloc[2:]))

    pd.testing.assert_series_equal(model.params, expected.params)
    assert "2 observations deleted" in model.summary()


def test_indicator_of_a_positive_count_follows_the_simulated_count():
    simulated = glmkit.fit("sat ~ weight", load_oracle_table("crab.csv"), "hurdle.negbin").simulate(
        np.random.default_rng(0)
    )
    assert simulated["y"].eq(simulated["sat"] > 0).all()


@pytest.mark.parametrize(
    ("family", "formula", "second_counts", "code", "message"),
    [
        *((family, "y ~ 1 | g", [0, 0, 0], "zero-part-separation", "3 of 17 rows.* zero_gb ") for family in FAMILIES),
        *((family, "y ~ g", [2, 3, 8], "zero-part-separation", "3 of 17 rows.* zero_gb ") for family in FAMILIES),
        ("zeroinfl.poisson", "y ~ g | 1", [0, 0, 0], "zero-counts", "3 of 17 rows.* count_gb "),
        ("hurdle.poisson", "y ~ g | 1", [0, 0, 0], "flat-likelihood", "determine count_gb"),
        ("hurdle.poisson", "y ~ g", [0, 1, 1], "unit-counts", "2 of 11 positive.* count_gb "),
        ("hurdle.negbin", "y ~ g", [0, 1, 1], "unit-counts", "2 of 11 positive.* count_gb "),
        ("zeroinfl.poisson", "y ~ g", [0, 1, 1, 1, 1, 2], "no-inflation", "6 of 20 rows"),
        ("hurdle.negbin", "y ~ 1", [4] * 200, "infinite-count-theta", "Use hurdle.poisson"),
        ("zeroinfl.negbin", "y ~ 1", [4] * 200, "infinite-count-theta", "Use zeroinfl.poisson"),
        ("hurdle.negbin", "y ~ 1", [1] * 50 + [900], "zero-theta", "tends to 0"),
    ],
)
def test_likelihood_without_a_maximum_is_an_error_that_names_the_cause(family, formula, second_counts, code, message):
    with pytest.raises((glmkit.SeparationError, glmkit.ConvergenceError), match=message) as error:
        glmkit.fit(formula, make_two_groups(second_counts), family)
    assert error.value.code == code


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("weight ~ width", "is 3.05 in row 1"),
        ("I(sat - 1) ~ width", "is -1 in row 2"),
        ("I(sat + 1) ~ width", "has no zeros"),
        ("I(0 * sat) ~ width", "is always zero"),
        ("factor(sat) ~ width", "one column of counts"),
        ("sat ~ width | wieght", "Did you mean “weight”"),
    ],
)
def test_invalid_model_is_rejected(formula, message):
    with pytest.raises(glmkit.GlmError, match=message):
        glmkit.fit(formula, load_oracle_table("crab.csv"), "zeroinfl.poisson")
