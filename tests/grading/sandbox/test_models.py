"""The expected values are from R 4.2.2."""

import numpy as np
import pytest

from tests.support.sandbox import make_python_param, make_r_param

POISSON = ("poisson", "log", [-0.428405, 0.589304], 0.0650171)
QUASI = ("quasipoisson", "log", [-0.428405, 0.589304], 0.115098)
LOGIT = ("binomial", "logit", [15.0429, -0.232163], 0.108237)
PROBIT = ("binomial", "probit", [8.77490, -0.135096], None)
NEGATIVE_BINOMIAL = ("negative.binomial", "log", [-0.864657, 0.760279], None)
GAUSSIAN = ("gaussian", "identity", [-1.99110, 2.01470], 0.387684)
INVERSE_LINKS = {"log": np.exp, "logit": lambda eta: 1 / (1 + np.exp(-eta)), "identity": lambda eta: eta}


@pytest.mark.parametrize(
    ("language", "fit", "expected"),
    [
        make_python_param("smf.glm('sat ~ weight', crab, family=sm.families.Poisson()).fit()", POISSON),
        make_python_param(
            "sm.GLM(crab.sat.values, sm.add_constant(crab.weight.values), sm.families.Poisson()).fit()", POISSON
        ),
        make_python_param("smf.poisson('sat ~ weight', crab).fit()", POISSON),
        make_python_param("smf.glm('sat ~ weight', crab, family=sm.families.Poisson()).fit(scale='X2')", QUASI),
        make_python_param("smf.logit('failure ~ temperature', challenger).fit()", LOGIT),
        make_python_param("smf.probit('failure ~ temperature', challenger).fit()", PROBIT),
        make_python_param(
            "smf.glm('failure ~ temperature', challenger, "
            "family=sm.families.Binomial(sm.families.links.Probit())).fit()",
            PROBIT,
        ),
        make_python_param("smf.negativebinomial('sat ~ weight', crab).fit()", NEGATIVE_BINOMIAL),
        make_python_param("sm.NegativeBinomialP(crab.sat, sm.add_constant(crab.weight)).fit()", NEGATIVE_BINOMIAL),
        make_python_param(
            "smf.glm('sat ~ weight', crab, family=sm.families.NegativeBinomial(alpha=1.074)).fit()", NEGATIVE_BINOMIAL
        ),
        make_python_param("smf.ols('sat ~ weight', crab).fit()", GAUSSIAN),
        make_r_param("glm(sat ~ weight, poisson, crab, y = FALSE)", POISSON),
        make_r_param("glm(sat ~ weight, quasipoisson, crab)", QUASI),
        make_r_param("glm(factor(failure) ~ temperature, binomial, challenger)", LOGIT),
        make_r_param("glm(failure ~ temperature, binomial('probit'), challenger)", PROBIT),
        make_r_param("MASS::glm.nb(sat ~ weight, crab)", NEGATIVE_BINOMIAL),
        make_r_param("lm(sat ~ weight, crab)", GAUSSIAN),
    ],
)
def test_a_fit_serializes_the_same_for_any_method(run_analysis, language, fit, expected):
    family, link, coefficients, slope_error = expected
    model = run_analysis(language, f"v = {fit}").values["v"]
    assert (model.family, model.link) == (family, link)
    assert model.coefficients == pytest.approx(coefficients, rel=1e-3)
    assert sum(model.response) == pytest.approx(7 if family == "binomial" else 505)
    assert model.theta == (pytest.approx(0.931, rel=1e-3) if family == "negative.binomial" else None)
    if slope_error:
        assert model.standard_errors[1] == pytest.approx(slope_error, rel=1e-3)
    if link in INVERSE_LINKS:
        assert model.fitted == pytest.approx(INVERSE_LINKS[link](model.design.to_array() @ model.coefficients))


SMALL_TABLE_CODE = {
    "python": "d = pd.DataFrame(dict(x=[1, 2, 3, 4, np.nan], y=[1, 3, 2, 6, 1], n=[4, 5, 8, 10, 2]))",
    "r": "d <- data.frame(x = c(1:4, NA), y = c(1, 3, 2, 6, 1), n = c(4, 5, 8, 10, 2))",
}
TRIALS = [4, 5, 8, 10]
PROPORTIONS = {"response": [0.25, 0.6, 0.25, 0.6], "weights": TRIALS, "offset": [0] * 4}
RATES = {"response": [1, 3, 2, 6], "weights": [1] * 4, "offset": np.log(TRIALS)}
WEIGHTED = {"response": [1, 3, 2, 6], "weights": TRIALS, "offset": [0] * 4}


@pytest.mark.parametrize(
    ("language", "fit", "expected"),
    [
        make_python_param("smf.glm('y + I(n - y) ~ x', d, family=sm.families.Binomial()).fit()", PROPORTIONS),
        make_python_param(
            "smf.glm('I(y / n) ~ x', d, family=sm.families.Binomial(), var_weights=d.n).fit()", PROPORTIONS
        ),
        make_python_param("smf.glm('y ~ x', d, family=sm.families.Poisson(), exposure=d.n).fit()", RATES),
        make_python_param("smf.poisson('y ~ x', d, offset=np.log(d.n)).fit()", RATES),
        make_python_param("smf.wls('y ~ x', d, weights=d.n).fit()", WEIGHTED),
        make_r_param("glm(cbind(y, n - y) ~ x, binomial, d, na.action = na.exclude)", PROPORTIONS),
        make_r_param("glm(y ~ x + offset(log(n)), poisson, d)", RATES),
        make_r_param("lm(y ~ x, d, weights = n)", WEIGHTED),
    ],
)
def test_trials_offsets_and_weights_are_those_of_the_rows_used(run_analysis, language, fit, expected):
    model = run_analysis(language, f"{SMALL_TABLE_CODE[language]}\nv = {fit}").values["v"]
    for field, values in expected.items():
        assert getattr(model, field) == pytest.approx(values)
    assert model.names[1] == "x"


@pytest.mark.needs("sandbox", "R")
def test_an_aliased_coefficient_keeps_its_index(run_analysis):
    model = run_analysis("r", "v <- glm(sat ~ weight + I(2 * weight) + width, poisson, crab)").values["v"]
    assert np.isnan([model.coefficients, model.standard_errors]).tolist() == [[False, False, True, False]] * 2


@pytest.mark.needs("sandbox")
@pytest.mark.parametrize(
    ("kind", "gap", "rows"), [("float", "5", 5), ("float", "np.nan", 4), ("None", "None", 4), ("'Int64'", "5", 5)]
)
def test_a_python_formula_leaves_out_just_the_rows_with_a_missing_value(run_analysis, kind, gap, rows):
    data = f"pd.DataFrame(dict(x=pd.Series([1, 2, 3, 4, {gap}], dtype={kind}), y=[1, 3, 2, 6, 1]))"
    assert len(run_analysis("python", f"v = smf.ols('y ~ x', {data}).fit()").values["v"].response) == rows


@pytest.mark.parametrize(
    ("language", "fit"),
    [
        make_python_param("smf.ols('sat ~ weight', crab.loc[crab.index.repeat(600)]).fit()"),
        make_r_param("lm(sat ~ weight, data.frame(lapply(crab, rep, 600)))"),
    ],
)
def test_large_fit_returns_merged_rows_without_design(run_analysis, language, fit):
    model = run_analysis(language, f"v = {fit}").values["v"]
    assert (model.large_fit.rank, model.design.shape, sum(model.weights)) == (2, (0, 2), 173 * 600)
    assert len(model.response) < 1000
    assert np.average(model.get_linear_predictor(), weights=model.weights) == pytest.approx(505 / 173)
