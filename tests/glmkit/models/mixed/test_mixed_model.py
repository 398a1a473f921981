"""Expected values are from lme4 1.1-31."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import glmkit
from glmkit.models.mixed import factorization
from tests.support.oracle import load_oracle_cases, load_oracle_table

SLEEP = load_oracle_table("sleepstudy.csv")
HERDS = load_oracle_table("cbpp.csv")
SLOPES = "Reaction ~ Days + (Days | Subject)"
INTERCEPTS = "Reaction ~ Days + (1 | Subject)"
INCIDENCE = "cbind(incidence, size - incidence) ~ factor(period) + (1 | herd)"


@pytest.mark.parametrize(
    "case", [case for case in load_oracle_cases("extended") if case["random"]], ids=lambda case: case["id"]
)
def test_fit_equals_oracle(case):
    model = glmkit.fit(case["formula"], load_oracle_table(case["data"]), case["family"], case["link"])
    expected, actual = pd.DataFrame(case["random"]), model.variance_components

    assert isinstance(model, glmkit.FittedModel)
    assert list(model.params.index) == case["coef_names"]
    assert_allclose((model.params - case["estimates"]) / model.bse, 0, atol=0.002)
    assert_allclose(model.bse, case["std_errors"], rtol=0.01)
    assert_allclose([model.loglik, model.aic / 2], [case["loglik"], case["aic"] / 2], rtol=0, atol=0.001)
    for column in ("grp", "var1", "var2"):
        assert list(actual[column].fillna("")) == list(expected[column].fillna(""))
    assert_allclose(actual["sdcor"], expected["sdcor"], rtol=1e-4)


@pytest.mark.parametrize(
    ("formula", "columns", "groups"),
    [
        ("Reaction ~ (1 | Subject)", ["(Intercept)"], ["Subject"]),
        ("Reaction ~ (1 | Subject) - 1 + Days", ["Days"], ["Subject"]),
        ("Reaction ~ (Days + (1 | Subject))", ["(Intercept)", "Days"], ["Subject"]),
        ("Reaction ~ Days + (Days || Subject)", ["(Intercept)", "Days"], ["Subject", "Subject.1"]),
        ("Reaction ~ 1 + (1 | Subject/I(Days > 4))", ["(Intercept)"], ["I(Days > 4):Subject", "Subject"]),
        ("Reaction ~ 1 + (1 | Days) + (1 | factor(Subject))", ["(Intercept)"], ["factor(Subject)", "Days"]),
    ],
)
def test_fit_reads_bar_syntax(formula, columns, groups):
    model = glmkit.fit(formula, SLEEP)
    assert list(model.params.index) == columns
    assert list(model.variance_components["grp"]) == [*groups, "Residual"]


@pytest.mark.parametrize(
    ("formula", "code"),
    [
        ("Reaction ~ Days + 1 | Subject", "misplaced-random-effect"),
        ("Reaction ~ Days:(1 | Subject)", "misplaced-random-effect"),
        ("Reaction ~ Days - (1 | Subject)", "misplaced-random-effect"),
        ("Reaction ~ ((1 | Days) | Subject)", "misplaced-random-effect"),
        ("Reaction ~ (1 | Subject + Days)", "invalid-grouping"),
        ("Reaction ~ (1 | subject)", "unknown-column"),
        ("Reaction ~ (0 | Subject)", "invalid-random-columns"),
        ("Reaction ~ (Days + I(2 * Days) | Subject)", "invalid-random-columns"),
        ("Reaction ~ (1 | I(Days < 99))", "single-level"),
        ("Reaction ~ (1 | Subject:Days)", "too-many-random-effects"),
        ("~ (1 | Subject)", "missing-response"),
        ("I(2 * Days) ~ Days + (1 | Subject)", "exact-fit"),
        ("I(Days^2) ~ Days + (1 | Subject)", "zero-variance"),
        ("I(Reaction / 1e6 + Days^2) ~ Days + (Days | Subject)", "singular-covariance"),
        ("Reaction ~ factor(Subject) + (1 | Subject)", "unidentified-variances"),
        ("Reaction ~ Days + (1 | Subject) + (1 | Subject)", "unidentified-variances"),
        ("I(Subject^2) ~ Days + (1 | Subject)", "mixed-no-convergence"),
    ],
)
def test_fit_names_the_cause_of_an_error(formula, code):
    with pytest.raises(glmkit.GlmError) as error:
        glmkit.fit(formula, SLEEP)
    assert error.value.code == code
    assert "{" not in str(error.value)


def test_fit_reports_separation_and_unsupported_families():
    with pytest.raises(glmkit.SeparationError):
        glmkit.fit("I(Days > 4) ~ Days + (1 | Subject)", SLEEP, "binomial")
    with pytest.raises(glmkit.FormulaError, match="random effect"):
        glmkit.fit(INTERCEPTS, SLEEP, "Gamma")
    with pytest.raises(glmkit.UsageError, match="identity"):
        glmkit.fit(INTERCEPTS, SLEEP, link="log")


def test_fit_is_invariant_to_units():
    original = glmkit.fit(SLOPES, SLEEP)
    rescaled = glmkit.fit(SLOPES, SLEEP.assign(Reaction=SLEEP.Reaction * 1e-9 + 1, Days=SLEEP.Days * 86400 + 1e9))
    assert rescaled.statistics["Days"] == pytest.approx(original.statistics["Days"], rel=1e-5)


def test_sparse_products_equal_dense_products(monkeypatch):
    formula = "Reaction ~ Days + (Days | Subject) + (1 | Subject:I(Days > 4))"
    dense = glmkit.fit(formula, SLEEP)
    monkeypatch.setattr(factorization, "MIN_SPARSE_CELL_COUNT", 0)
    monkeypatch.setattr(factorization, "MAX_SPARSE_DENSITY", 1)
    assert_allclose(glmkit.fit(formula, SLEEP).variance_components["sdcor"], dense.variance_components["sdcor"], 1e-5)


def test_compute_icc_uses_variances():
    assert glmkit.fit(INTERCEPTS, SLEEP).compute_icc() == pytest.approx(1378.1785 / (1378.1785 + 960.4566))
    assert glmkit.fit(INCIDENCE, HERDS, "binomial").compute_icc("herd") == pytest.approx(
        0.4125 / (0.4125 + np.pi**2 / 3), rel=1e-4
    )
    with pytest.raises(glmkit.UsageError, match="random slope"):
        glmkit.fit(SLOPES, SLEEP).compute_icc()


def test_predict_adds_the_effects_of_given_groups():
    model = glmkit.fit(SLOPES, SLEEP)
    assert_allclose(model.predict({"Days": 2}), 272.3397, rtol=1e-6)
    assert_allclose(model.predict({"Days": 2, "Subject": 308}), 292.9962, rtol=1e-6)
    assert_allclose(model.predict(SLEEP), model.fitted)
    with pytest.raises(glmkit.UsageError, match="level of Subject"):
        model.predict({"Days": 2, "Subject": 1})


def test_compare_refits_by_maximum_likelihood():
    slopes, intercepts = glmkit.fit(SLOPES, SLEEP), glmkit.fit(INTERCEPTS, SLEEP)
    assert glmkit.compare(intercepts, slopes).statistic == pytest.approx(42.139, abs=1e-3)
    against_linear = glmkit.compare(glmkit.fit("Reaction ~ Days", SLEEP), intercepts)
    assert (against_linear.statistic, against_linear.df) == (pytest.approx(106.21, abs=0.01), 1)
    with pytest.raises(glmkit.UsageError, match="random effects"):
        glmkit.compare(slopes, intercepts)


def test_simulate_draws_new_random_effects():
    model, rng = glmkit.fit(INTERCEPTS, SLEEP), np.random.default_rng(1)
    tables = [model.simulate(rng) for _ in range(40)]
    variances = [glmkit.fit(INTERCEPTS, table).variance_components["vcov"] for table in tables]

    assert tables[0].drop(columns="Reaction").equals(SLEEP.drop(columns="Reaction"))
    assert_allclose(np.mean(variances, axis=0), [1378, 960], rtol=0.15)
    assert np.mean([table.Reaction[:10].mean() for table in tables]) == pytest.approx(SLEEP.Reaction.mean(), abs=20)


def test_simulate_preserves_binomial_trials():
    table = glmkit.fit(INCIDENCE, HERDS, "binomial").simulate(np.random.default_rng(1))
    assert table["size"].equals(HERDS["size"])
    assert table.incidence.between(0, table["size"]).all()
    assert not table.incidence.equals(HERDS.incidence)


def test_summary_has_the_layout_of_lme4():
    lines = [" ".join(line.split()) for line in glmkit.fit(SLOPES, SLEEP).summary().splitlines()]
    for expected in ("REML criterion at convergence: 1743.6", "Days 35.07 5.922 0.07", "Days 10.467 1.546 6.771"):
        assert expected in lines
    assert "194.1 204.2 -92.0 184.1 51" in " ".join(glmkit.fit(INCIDENCE, HERDS, "binomial").summary().split())
