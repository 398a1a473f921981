"""Expected values that the test does not derive are from R 4.2.2."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

import glmkit
from tests.support.oracle import load_oracle_table

CRAB, CHALLENGER = load_oracle_table("crab.csv"), load_oracle_table("challenger.csv")


@pytest.fixture(scope="module")
def challenger_model():
    return glmkit.fit("failure ~ temperature", CHALLENGER, "binomial")


def test_the_summary_reads_like_that_of_r(challenger_model):
    lines = challenger_model.summary().splitlines()
    assert lines[4:7] == [
        "            Estimate Std. Error z value Pr(>|z|)",
        "(Intercept)  15.0429     7.3786   2.039   0.0415 *",
        "temperature  -0.2322     0.1082  -2.145   0.0320 *",
    ]
    assert lines[-5:] == [
        "    Null deviance: 28.267  on 22  degrees of freedom",
        "Residual deviance: 20.315  on 21  degrees of freedom",
        "AIC: 24.315",
        "",
        "Number of Fisher Scoring iterations: 5",
    ]


def test_the_summary_reports_aliasing_missing_rows_and_theta():
    ozone = glmkit.fit("Ozone ~ Wind + I(2 * Wind)", load_oracle_table("airquality.csv")).summary()
    assert "(1 not defined because of singularities)" in ozone
    assert "(37 observations deleted due to missingness)" in ozone
    assert glmkit.fit("sat ~ width", CRAB, "negative.binomial").summary().endswith("Theta: 0.905\nStd. Err.: 0.161")


def test_the_interval_of_a_prediction_is_made_on_the_link_scale(challenger_model):
    bounds = 8.31018206536314 + np.array([-1, 1]) * stats.norm.ppf(0.975) * 4.25514696064036
    assert_allclose(challenger_model.predict_interval({"temperature": 29}).iloc[0], 1 / (1 + np.exp(-bounds)))


def test_the_interval_of_a_prediction_stops_at_the_end_of_the_range_of_an_inverse_link():
    model = glmkit.fit("Volume ~ Girth", load_oracle_table("trees.csv"), "Gamma")
    pole = -model.params.iloc[0] / model.params.iloc[1]
    lower, upper = model.predict_interval({"Girth": pole - 0.01}).iloc[0]
    assert 0 < lower < upper == np.inf


@pytest.mark.parametrize("level", [0.5, 0.95, 0.9999])
@pytest.mark.parametrize("temperature", [29, 70])
def test_a_profile_limit_is_where_the_best_constrained_deviance_has_risen_enough(challenger_model, temperature, level):
    distance, signs = CHALLENGER.temperature - temperature, 1 - 2 * CHALLENGER.failure
    for eta in challenger_model.combination_interval([1, temperature], level, "profile"):
        best = optimize.minimize_scalar(
            lambda slope, eta=eta: 2 * np.logaddexp(0, signs * (eta + slope * distance)).sum()
        )
        assert best.fun - challenger_model.deviance == pytest.approx(stats.chi2.ppf(level, 1), rel=1e-7)


def test_the_log_likelihood_at_other_coefficients_is_that_of_the_distribution():
    model = glmkit.fit("sat ~ weight", CRAB, "poisson")
    assert model.loglik_at([0.1, 0.3]) == pytest.approx(
        stats.poisson.logpmf(CRAB.sat, np.exp(0.1 + 0.3 * CRAB.weight)).sum()
    )


@pytest.mark.parametrize(
    ("family", "expected"),
    [
        ("poisson", (9.061478, 3, 0.028485, "Chisq")),
        ("quasipoisson", (0.94873, 3, 0.41847, "F")),
        ("negative.binomial", (2.708717, 3, 0.438748, "Chisq")),
    ],
)
def test_nested_models_are_compared_as_by_anova(family, expected):
    smaller, larger = (glmkit.fit(f"sat ~ weight{more}", CRAB, family) for more in ("", " + factor(color)"))
    comparison = glmkit.compare(smaller, larger)
    assert (comparison.statistic, comparison.df, comparison.p_value) == pytest.approx(expected[:3], rel=2e-5)
    assert comparison.test == expected[3]


def test_poisson_against_negative_binomial_halves_the_p_value():
    smaller, larger = (glmkit.fit("sat ~ width", CRAB, family) for family in ("poisson", "negative.binomial"))
    comparison = glmkit.compare(smaller, larger)
    assert (comparison.statistic, comparison.df) == (pytest.approx(171.885, rel=1e-5), 1)
    assert comparison.p_value == pytest.approx(stats.chi2.sf(comparison.statistic, 1) / 2, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("formula", "family", "message"),
    [
        ("sat ~ width", "poisson", "special case"),
        ("y ~ 1", "poisson", "responses"),
        ("sat ~ 1", "gaussian", "families"),
    ],
)
def test_models_that_are_not_nested_are_not_compared(formula, family, message):
    with pytest.raises(glmkit.UsageError, match=message):
        glmkit.compare(glmkit.fit(formula, CRAB, family), glmkit.fit("sat ~ weight + color", CRAB, "poisson"))


def test_a_saturated_model_and_an_empty_one_are_fitted():
    counts = {"g": list("abc"), "y": [2, 5, 9]}
    saturated = glmkit.fit("y ~ g - 1", counts, "poisson")
    assert_allclose([*np.exp(saturated.params), saturated.deviance], [2, 5, 9, 0], atol=1e-9)
    assert np.isnan(glmkit.fit("y ~ g", counts).bse).all()
    assert glmkit.fit("y ~ 0", counts).deviance == 4 + 25 + 81


@pytest.mark.parametrize(
    ("family", "link"), [("poisson", "log"), ("binomial", "logit"), ("binomial", "cloglog"), ("Gamma", "identity")]
)
def test_a_large_table_of_copies_gives_the_fit_to_one_copy(family, link):
    rows = CRAB.assign(y={"poisson": CRAB.sat, "binomial": CRAB.sat > 0, "Gamma": CRAB.width}[family])
    formula, copies = "y ~ weight * factor(color) + I(2 * weight)", 121
    once, large = (glmkit.fit(formula, frame, family, link) for frame in (rows, pd.concat([rows] * copies)))
    assert_allclose(large.params, once.params, rtol=1e-7)
    assert_allclose(large.bse**2 / large.dispersion * copies, once.bse**2 / once.dispersion, rtol=1e-7)


def test_a_large_table_gives_the_group_means():
    rng = np.random.default_rng(2)
    frame = pd.DataFrame(
        {"g": rng.choice(list("abcd"), 30_000, p=[0.5, 0.3, 0.1999, 0.0001]), "y": rng.poisson(4, 30_000)}
    )
    for rows in (frame, frame[frame.g != "d"]):
        assert_allclose(np.exp(glmkit.fit("y ~ g - 1", rows, "poisson").params), rows.groupby("g").y.mean(), rtol=1e-9)


@pytest.mark.parametrize(
    ("data", "formula", "family", "weights"),
    [
        ("crab.csv", "sat ~ weight", "poisson", None),
        ("crab.csv", "sat ~ weight", "quasipoisson", None),
        ("crab.csv", "sat ~ weight", "negative.binomial", None),
        ("quine.csv", "Lrn ~ Days", "binomial", None),
        ("esoph.csv", "cbind(ncases, ncontrols) ~ alcgp", "binomial", None),
        ("menarche.csv", "cbind(Menarche, Total - Menarche) ~ Age", "quasibinomial", None),
        ("menarche.csv", "Prop ~ Age", "binomial", "Total"),
        ("airquality.csv", "log(Ozone) ~ Temp", "gaussian", None),
        ("toothgrowth.csv", "len ~ supp", "Gamma", None),
        ("toothgrowth.csv", "len ~ supp", "inverse.gaussian", None),
    ],
)
def test_simulated_data_have_the_mean_and_the_variance_of_the_fit(data, formula, family, weights):
    frame, rng = load_oracle_table(data), np.random.default_rng(5)
    model = glmkit.fit(formula, frame, family, weights=weights)
    tables = [model.simulate(rng) for _ in range(25)]
    draws = np.array([glmkit.fit(formula, table, family, weights=weights).response for table in tables])
    standardised = (draws - model.fitted) / np.sqrt(
        model.dispersion * model.variance(model.fitted) / model.prior_weights
    )

    assert abs(standardised.mean()) < 0.1
    assert standardised.var() == pytest.approx(1, abs=0.2)
    assert tables[0].dtypes.equals(frame.dtypes)
    assert frame.equals(load_oracle_table(data))


def test_a_response_that_is_computed_cannot_be_simulated():
    with pytest.raises(glmkit.UsageError, match="column of its own"):
        glmkit.fit("I(sat > 2) ~ weight", CRAB, "binomial").simulate(np.random.default_rng(0))


def test_the_plotted_curve_follows_the_fit_through_the_data(challenger_model):
    (axes,) = glmkit.plots.curve(challenger_model, "temperature", 50, 85).axes
    x, y = axes.lines[0].get_xydata().T
    band, points = axes.collections
    assert (x[0], x[-1]) == (50, 85)
    assert_allclose(y, 1 / (1 + np.exp(0.232162744218597 * x - 15.0429016477024)))
    assert band.get_paths()[0].contains_points(np.column_stack([x, y])[1:-1]).all()
    assert points.get_offsets().tolist() == CHALLENGER.to_numpy().tolist()


def test_the_curve_holds_other_predictors_at_typical_values():
    model = glmkit.fit("sat ~ weight + width + factor(color)", CRAB, "poisson")
    assert glmkit.plots.get_typical_row(model) == {"weight": CRAB.weight.mean(), "width": CRAB.width.mean(), "color": 2}


def test_residuals_are_plotted_against_a_column(challenger_model):
    (axes,) = glmkit.plots.residuals(challenger_model, against="temperature").axes
    x, y = axes.collections[0].get_offsets().T
    assert list(x) == list(CHALLENGER.temperature)
    assert y @ y == pytest.approx(20.3151926878668)


@pytest.mark.parametrize(
    ("family", "link", "needs_start"),
    [("poisson", "identity", True), ("poisson", "sqrt", False), ("gaussian", "log", True), ("poisson", "log", False)],
)
def test_needs_start_is_true_where_r_asks_for_starting_values(family, link, needs_start):
    assert glmkit.fit("sat ~ width", CRAB, family, link).needs_start == needs_start
