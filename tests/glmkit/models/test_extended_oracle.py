import pytest
from numpy.testing import assert_allclose

import glmkit
from tests.support.oracle import load_oracle_cases, load_oracle_table

FIXED_EFFECT_CASES = [case for case in load_oracle_cases("extended") if not case["random"]]


@pytest.mark.parametrize("case", FIXED_EFFECT_CASES, ids=lambda case: case["id"])
def test_fit_matches_r(case):
    model = glmkit.fit(case["formula"], load_oracle_table(case["data"]), case["family"], case["link"], case["weights"])

    assert isinstance(model, glmkit.FittedModel)
    assert list(model.params.index) == case["coef_names"]
    assert_allclose((model.params - case["estimates"]) / case["std_errors"], 0, atol=0.002)
    assert_allclose(model.bse, case["std_errors"], rtol=0.01)
    assert (model.loglik, model.aic) == pytest.approx((case["loglik"], case["aic"]), abs=0.001)
