import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import glmkit
from tests.support.oracle import load_oracle_cases, load_oracle_table


def get_case_id(case):
    return case["id"]


@pytest.mark.parametrize("case", load_oracle_cases("designs"), ids=get_case_id)
def test_design_matrix_matches_r(case):
    frame = pd.DataFrame(case["data"])
    design = glmkit.design(case["formula"], frame)
    matrix = glmkit.model_matrix(case["formula"], frame)

    assert list(matrix.columns) == case["columns"]
    assert list(matrix.index + 1) == case["rows"]
    assert_allclose(matrix, case["matrix"], rtol=1e-12, atol=1e-13)
    assert (design.assign, design.term_labels) == (case["assign"], case["term_labels"])


@pytest.mark.parametrize("case", load_oracle_cases("fits"), ids=get_case_id)
def test_fit_matches_r(case):
    data, newdata = load_oracle_table(case["data"]), pd.DataFrame(case["newdata"])
    model = glmkit.fit(case["formula"], data, case["family"], case["link"], case["weights"])

    assert list(model.params.index) == case["coef_names"]
    assert (model.test, model.rank, model.nobs) == (case["test"], case["rank"], case["nobs"])
    assert (model.df_resid, model.df_null) == (case["df_residual"], case["df_null"])
    assert len(data) - len(model.design.rows) == case["n_dropped"]
    assert model.iterations == case["default_control"]["iterations"]
    assert_allclose(
        model.trace().iloc[-1, :-1], [b for b in case["default_control"]["estimates"] if b is not None], rtol=1e-6
    )
    for field, actual in {
        "estimates": model.params,
        "std_errors": model.bse,
        "statistics": model.statistics,
        "p_values": model.pvalues,
        "wald_ci": model.conf_int(),
        "profile_ci_exact": model.conf_int(method="profile"),
        "deviance": model.deviance,
        "null_deviance": model.null_deviance,
        "aic": model.aic,
        "loglik": model.loglik,
        "dispersion": model.dispersion,
        "theta": model.theta,
        "pred_link": model.predict(newdata, "link"),
        "pred_link_se": model.predict_se(newdata),
        "pred_response": model.predict(newdata),
    }.items():
        assert_allclose(np.array(actual, dtype=float), np.array(case[field], dtype=float), rtol=1e-7, err_msg=field)
