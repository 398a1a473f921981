import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import glmkit
from tests.support.oracle import load_oracle_table

SATISFACTION = 'ordered(Sat, levels = c("Low", "Medium", "High"))'
for_each_family = pytest.mark.parametrize("family", ["multinomial", "ordinal"])


def fit_housing(family, terms="Infl + Type + Cont", frame=None):
    frame = load_oracle_table("housing.csv") if frame is None else frame
    return glmkit.fit(f"{SATISFACTION} ~ {terms}", frame, family, weights="Freq")


def test_ordinal_summary_has_the_layout_of_polr():
    lines = [" ".join(line.split()) for line in fit_housing("ordinal").summary().splitlines()]
    assert lines.index("Coefficients:") < lines.index("Intercepts:")
    assert {"Residual Deviance: 3479.149", "AIC: 3495.149"} <= set(lines)
    assert any(line.startswith("ContLow -0.360") and line.endswith("-3.771") for line in lines)


def test_multinomial_summary_has_a_table_for_each_logit():
    summary = fit_housing("multinomial").summary()
    assert "Coefficients (Medium against Low):" in summary
    assert "Coefficients (High against Low):" in summary
    assert "Residual Deviance: 3470.084" in summary


def test_predictions_are_labelled_by_category():
    model, row = fit_housing("ordinal"), {"Infl": "Low", "Type": "Tower", "Cont": "Low"}
    expected = {"Low": 0.3784493, "Medium": 0.2876752, "High": 0.3338755}

    assert model.predict_probabilities(row).iloc[0].to_dict() == pytest.approx(expected, abs=1e-5)
    assert model.predict_cumulative(row).loc[0, "Medium"] == pytest.approx(1 - expected["High"], abs=1e-5)
    assert list(model.predict_category(row)) == ["Low"]
    assert (model.nobs, model.df_resid) == (1681, 1673)


def test_multinomial_with_two_categories_equals_logistic_regression():
    crabs = load_oracle_table("crab.csv")
    multinomial, binomial = (glmkit.fit("y ~ width", crabs, family) for family in ("multinomial", "binomial"))
    pd.testing.assert_frame_equal(multinomial.cov_params, binomial.cov_params, rtol=1e-5)
    assert_allclose(multinomial.conf_int(method="profile"), binomial.conf_int(method="profile"), rtol=1e-5)


def test_count_columns_are_equivalent_to_a_frequency_table():
    wide = (
        load_oracle_table("housing.csv")
        .pivot(index=["Infl", "Type", "Cont"], columns="Sat", values="Freq")
        .reset_index()
    )
    model, expected = (
        glmkit.fit("cbind(Low, Medium, High) ~ Infl", wide, "multinomial"),
        fit_housing("multinomial", "Infl"),
    )
    simulated = model.simulate(np.random.default_rng(0))

    pd.testing.assert_series_equal(model.params, expected.params, atol=1e-6)
    assert model.bic == pytest.approx(expected.bic)
    assert not simulated.equals(wide)
    assert simulated.sum(axis=1, numeric_only=True).equals(wide.sum(axis=1, numeric_only=True))


@for_each_family
def test_simulated_frequency_table_keeps_its_cells_and_group_totals(family):
    model = fit_housing(family, "Infl")
    simulated, groups = model.simulate(np.random.default_rng(0)), ["Infl", "Type", "Cont"]

    assert simulated.drop(columns="Freq").equals(model.data.drop(columns="Freq"))
    assert not simulated["Freq"].equals(model.data["Freq"])
    assert simulated.groupby(groups)["Freq"].sum().equals(model.data.groupby(groups)["Freq"].sum())


def test_incomplete_frequency_table_cannot_be_simulated():
    with pytest.raises(glmkit.UsageError, match="each category of each group"):
        fit_housing("ordinal", frame=load_oracle_table("housing.csv").iloc[1:]).simulate(np.random.default_rng(0))


def test_recoding_of_the_response_follows_the_simulated_response():
    names = {1: "light", 2: "medium", 3: "dusky", 4: "dark"}
    crabs = load_oracle_table("crab.csv").assign(shade=lambda frame: frame["color"].map(names))
    simulated = glmkit.fit("shade ~ weight", crabs, "multinomial").simulate(np.random.default_rng(0))

    assert not simulated["shade"].equals(crabs["shade"])
    assert simulated["shade"].equals(simulated["color"].map(names))
    assert simulated.drop(columns=["shade", "color"]).equals(crabs.drop(columns=["shade", "color"]))


@pytest.mark.parametrize(
    ("family", "link"), [("multinomial", "logit"), *(("ordinal", link) for link in ("logit", "probit", "cloglog"))]
)
@pytest.mark.parametrize(
    ("formula", "row_count", "coefficient"), [("y ~ x", 12, "x"), ("y ~ g", 2, "gq")], ids=["complete", "quasi"]
)
def test_separation_is_an_error_that_names_the_coefficient(family, link, formula, row_count, coefficient):
    frame = {"y": list("aaaabbbbcccc"), "x": range(12), "g": list("ppppppppppqq")}
    with pytest.raises(glmkit.SeparationError) as error:
        glmkit.fit(formula, frame, family, link)
    assert f"in {row_count} of 12 rows" in str(error.value)
    assert coefficient in error.value.parameters["coefficients"]


@pytest.mark.parametrize(
    ("family", "formula", "weights", "message"),
    [
        ("ordinal", "y ~ width", None, "3 to 50 categories, but “y” has 2"),
        ("multinomial", "width ~ weight", None, "2 to 50 categories, but “width” has 66"),
        ("ordinal", "cbind(sat, y, color) ~ width", None, "one column"),
        ("multinomial", "cbind(sat, -y) ~ width", None, "not negative"),
        ("multinomial", "sat ~ 1", "y", "has none in “0”"),
        ("multinomial", "color ~ offset(width)", None, "cannot have the offset"),
        ("ordinal", "color ~ width + (1 | spine)", None, "random effect"),
        ("ordinal", "~ width", None, "needs a response"),
    ],
)
def test_invalid_model_is_rejected(family, formula, weights, message):
    with pytest.raises(glmkit.GlmError, match=message):
        glmkit.fit(formula, load_oracle_table("crab.csv"), family, weights=weights)
