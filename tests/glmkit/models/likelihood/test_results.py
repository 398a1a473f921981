import numpy as np
import pytest
from numpy.testing import assert_allclose

import glmkit
from tests.support.oracle import load_oracle_table

RESPONSES = {
    **dict.fromkeys(["multinomial", "ordinal"], "factor(color)"),
    **dict.fromkeys(["zeroinfl.poisson", "zeroinfl.negbin", "hurdle.poisson", "hurdle.negbin"], "sat"),
}
for_each_family = pytest.mark.parametrize("family", RESPONSES)


def fit_crabs(family, terms, frame=None, **options):
    frame = load_oracle_table("crab.csv") if frame is None else frame
    return glmkit.fit(f"{RESPONSES[family]} ~ {terms}", frame, family, **options)


@for_each_family
def test_weights_are_equivalent_to_repeated_rows(family):
    frame = load_oracle_table("crab.csv").assign(w=lambda crabs: crabs.index % 3)
    weighted = fit_crabs(family, "weight", frame, weights="w")
    repeated = fit_crabs(family, "weight", frame.loc[frame.index.repeat(frame["w"])])

    assert_allclose(weighted.params, repeated.params, atol=1e-5)
    assert_allclose(weighted.cov_params, repeated.cov_params, rtol=1e-4, atol=1e-9)
    assert_allclose(weighted.conf_int(method="profile"), repeated.conf_int(method="profile"), atol=1e-4)
    assert weighted.loglik == pytest.approx(repeated.loglik)


@for_each_family
def test_aliased_column_is_nan_and_changes_nothing_else(family):
    plain, aliased = fit_crabs(family, "weight"), fit_crabs(family, "weight + I(2 * weight)")

    assert all("2 * weight" in name for name in aliased.params.index[aliased.params.isna()])
    assert_allclose(aliased.bse.dropna(), plain.bse)
    assert_allclose(aliased.predict({"weight": [2, 3]}), plain.predict({"weight": [2, 3]}))
    assert aliased.aic == pytest.approx(plain.aic)


@for_each_family
def test_fit_does_not_depend_on_the_units_of_a_predictor(family):
    assert fit_crabs(family, "I(weight * 1e6 + 1e9)").loglik == pytest.approx(fit_crabs(family, "weight").loglik)


@for_each_family
def test_missing_predictor_gives_a_missing_prediction(family):
    predictions = fit_crabs(family, "weight").predict_probabilities({"weight": [2, np.nan]})
    assert predictions.isna().mean(axis=1).tolist() == [0, 1]


@pytest.mark.parametrize(("family", "name"), [("hurdle.negbin", "count_weight"), ("zeroinfl.poisson", "count_weight")])
def test_profile_limit_lowers_the_loglik_by_the_chi_squared_quantile(family, name):
    model = fit_crabs(family, "weight | width")
    for limit in model.conf_int(method="profile").loc[name]:
        constrained = fit_crabs(family, f"offset({limit:.10f} * weight) | width")
        assert 2 * (model.loglik - constrained.loglik) == pytest.approx(3.841459, abs=1e-4)
        assert glmkit.compare(constrained, model).p_value == pytest.approx(0.05, abs=1e-5)


def test_poisson_count_part_is_tested_on_the_boundary_of_theta():
    comparison = glmkit.compare(fit_crabs("hurdle.poisson", "weight"), fit_crabs("hurdle.negbin", "weight"))
    assert (comparison.df, comparison.test) == (1, "Chisq")
    assert (comparison.statistic, comparison.p_value) == pytest.approx((21.90668, 1.431176e-06), rel=1e-4, abs=0)


@pytest.mark.parametrize(
    ("smaller", "larger", "reason"),
    [
        (("ordinal", "weight"), ("multinomial", "weight"), "families"),
        (("hurdle.negbin", "1"), ("hurdle.poisson", "weight"), "families"),
        (("hurdle.poisson", "1"), ("zeroinfl.poisson", "weight"), "families"),
        (("ordinal", "weight"), ("ordinal", "width + spine"), "special case"),
        (("hurdle.poisson", "1 | width"), ("hurdle.poisson", "width + weight | weight"), "special case"),
        (("multinomial", "weight"), ("multinomial", "I(2 * weight)"), "same model"),
        (("ordinal", "1"), ("ordinal", "ifelse(width > 23, weight, NA)"), "different rows"),
    ],
)
def test_models_that_are_not_nested_cannot_be_compared(smaller, larger, reason):
    with pytest.raises(glmkit.UsageError, match=reason):
        glmkit.compare(fit_crabs(*smaller), fit_crabs(*larger))


@for_each_family
def test_refit_to_simulated_data_recovers_the_parameters(family):
    frame = load_oracle_table("crab.csv")[["color", "sat", "weight"]].sample(20_000, replace=True, random_state=0)
    model = fit_crabs(family, "weight", frame)
    simulated = model.simulate(np.random.default_rng(1))
    refit = fit_crabs(family, "weight", simulated)

    assert not simulated.equals(frame)
    assert simulated.dtypes.equals(frame.dtypes)
    assert (abs(refit.params - model.params) < 4 * model.bse).all()
    assert simulated.equals(model.simulate(np.random.default_rng(1)))
