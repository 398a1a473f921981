"""Seeded random data and formulas, checked against the installed nnet, MASS and pscl."""

from io import StringIO
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import special

import glmkit
from tests.support.rscript import run_r_script

pytestmark = pytest.mark.needs("R")

SEED = 11
CATEGORICAL_TERMS = ["x + g", "x * g", "ns(x, 3) + gap", "1"]
COUNT_TERMS = ["x + g", "x * g | z", "bs(x, 4) | gap", "0 + g | 1", "x + offset(z / 4)", "x + offset(z / 4) | g"]
COUNT_FAMILIES = ["zeroinfl.poisson", "zeroinfl.negbin", "hurdle.poisson", "hurdle.negbin"]
SPECIFICATIONS = [
    *product(["multinomial"], ["logit"], [*CATEGORICAL_TERMS, "0 + g + z"]),
    *product(["ordinal"], ["logit", "probit", "cloglog"], [*CATEGORICAL_TERMS, "x + offset(z / 4)"]),
    *product(COUNT_FAMILIES, ["log"], COUNT_TERMS),
]


def make_random_case(rng, family, link, terms):
    row_count = int(rng.integers(200, 400))
    x, z, group = rng.normal(size=row_count), rng.normal(size=row_count), rng.integers(3, size=row_count)
    eta = rng.normal(0, 0.3) * x + rng.normal(0, 0.2, 3)[group]
    if link == "log":
        mu = np.exp(1.3 + eta) * (rng.gamma(2, 0.5, row_count) if family.endswith("negbin") else 1)
        y = rng.poisson(mu) * (rng.random(row_count) > special.expit(-0.3 + 0.5 * z))
    else:
        thresholds = np.linspace(-1, 1.2, rng.integers(2, 5))
        y = np.array(list("abcde"))[np.searchsorted(thresholds, eta + rng.logistic(size=row_count))]
    # zeroinfl() omits the weights from its gradient for theta, so with weights it stops short of the maximum.
    weights = rng.integers(1, 4, row_count) if rng.random() < 0.5 and family != "zeroinfl.negbin" else 1
    gap = np.where(rng.random(row_count) < 0.05, np.nan, z)
    frame = pd.DataFrame({"y": y, "x": x, "z": z, "g": np.array(list("pqr"))[group], "gap": gap, "w": weights})
    profile = family == "ordinal" and terms == "x + g"
    return {"family": family, "link": link, "formula": f"y ~ {terms}", "data": frame.to_csv(), "profile": profile}


@pytest.fixture(scope="module")
def r_fits(tmp_path_factory):
    rng = np.random.default_rng(SEED)
    cases = [make_random_case(rng, *specification) for specification in SPECIFICATIONS]
    fits = run_r_script(Path(__file__).with_name("random_fits.R"), cases, tmp_path_factory.mktemp("r"))
    return dict(zip(SPECIFICATIONS, zip(cases, fits, strict=True), strict=True))


@pytest.mark.parametrize("specification", SPECIFICATIONS, ids=" ".join)
def test_fit_matches_r(r_fits, specification):
    case, expected = r_fits[specification]
    frame = pd.read_csv(StringIO(case["data"]))
    model = glmkit.fit(case["formula"], frame, case["family"], case["link"], "w")

    assert list(model.params.index) == expected["names"]
    assert_allclose((model.params - expected["params"]) / expected["bse"], 0, atol=0.002)
    assert_allclose(model.bse, expected["bse"], rtol=0.002)
    assert_allclose(
        [model.loglik, model.aic, model.bic], [expected[key] for key in ("loglik", "aic", "bic")], atol=1e-4
    )
    if case["profile"]:
        assert_allclose(model.conf_int(method="profile").iloc[:3], expected["profile"], atol=0.001)
    if case["link"] != "log":
        assert_allclose(model.predict(frame.iloc[model.design.rows]), expected["probabilities"], atol=1e-4)
        return
    newdata = frame.dropna().head(6).assign(x=lambda rows: rows["x"] + 0.5)
    for scale, predictions in expected["predictions"].items():
        assert_allclose(model.predict(newdata, scale), predictions, rtol=0.001)
    assert_allclose(model.predict_probabilities(newdata, range(4)), expected["probabilities"], atol=1e-4)
    assert_allclose(model.residuals(), expected["residuals"], atol=0.001)
    if expected["theta"] is None:
        assert model.theta is model.log_theta_se is None
    else:
        assert (model.theta, model.log_theta_se) == pytest.approx(
            (expected["theta"], expected["log_theta_se"]), rel=0.002
        )
