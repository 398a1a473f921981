"""Seeded random mixed models, checked against the installed lme4."""

from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import glmkit
from glmkit.errors import SingularFitError
from glmkit.models.mixed.software_defaults import emulate_glmer
from tests.support.rscript import run_r_script

pytestmark = pytest.mark.needs("R")

RANDOM_PARTS = [
    "(1 | school)",
    "(x | school)",
    "(x || school)",
    "(0 + x | school)",
    "(1 | school/room)",
    "(1 | school) + (1 | rater)",
    "(1 | rater) + (x | school)",
    "(1 | school:room) + (arm | rater)",
    "(1 | school) + (1 | rater) + (1 | school:room)",
]
RESPONSES = [
    ("binomial", "logit", "passed", None),
    ("poisson", "log", "count", None),
    ("binomial", "probit", "cbind(hits, trials - hits)", None),
    ("binomial", "cloglog", "hits/trials", "trials"),
]


def create_table(seed, row_count=220):
    rng = np.random.default_rng(seed)
    school, room, rater, arm = (rng.integers(count, size=row_count) for count in (14, 3, 9, 2))
    x, trials = rng.normal(size=row_count).round(3), rng.integers(2, 9, size=row_count)
    eta = 0.4 * x + 0.3 * arm + rng.normal(0, 0.6, 14)[school] + rng.normal(0, 0.5, 14)[school] * x
    eta += rng.normal(0, 0.5, (14, 3))[school, room] + rng.normal(0, 0.5, (9, 2))[rater, arm]
    columns = {
        "school": [f"s{index}" for index in school],
        "room": room + 1,
        "rater": np.where(rng.random(row_count) < 0.02, np.nan, rater),
        "arm": np.array(["control", "treated"])[arm],
        "x": np.where(rng.random(row_count) < 0.02, np.nan, x),
        "trials": trials,
        "score": (500 + 20 * (eta + rng.normal(size=row_count))).round(1),
        "passed": np.where(rng.logistic(size=row_count) < 1.5 * eta, "yes", "no"),
        "hits": rng.binomial(trials, 1 / (1 + np.exp(-eta))),
        "count": rng.poisson(trials * np.exp(eta / 2)),
    }
    return pd.DataFrame(columns).to_csv(index=False, na_rep="NA")


def create_case(seed, random_part, family, link, response, weights, **options):
    offset = " + offset(log(trials))" if family == "poisson" else ""
    formula = f"{response} ~ x + arm{offset} + {random_part}"
    return {
        "data": create_table(seed),
        "formula": formula,
        "family": family,
        "link": link,
        "weights": weights,
    } | options


LINEAR = ("gaussian", "identity", "score", None)
EXACT_CASES = [
    *(
        create_case(seed, part, *LINEAR[:3], "trials" if seed % 3 else None)
        for seed, part in enumerate(RANDOM_PARTS * 2)
    ),
    *(create_case(seed, part, *RESPONSES[seed % 4]) for seed, part in enumerate(RANDOM_PARTS)),
]
DEFAULT_CASES = [create_case(seed, "(1 | school)", *each, uses_defaults=True) for seed, each in enumerate(RESPONSES)]
INFERENCE_CASES = [
    create_case(5, "(1 | school)", *LINEAR, profile="x", smaller="score ~ arm + I(0 * x) + (1 | school)"),
    create_case(6, "(1 | school)", *RESPONSES[0], profile="x", smaller="passed ~ x + (1 | school)"),
]


@pytest.fixture(scope="module")
def lme4_results(tmp_path_factory):
    cases = [*EXACT_CASES, *DEFAULT_CASES, *INFERENCE_CASES]
    results = run_r_script(Path(__file__).with_name("lme4.R"), cases, tmp_path_factory.mktemp("lme4"))
    return lambda case: results[cases.index(case)]


def fit_case(case, formula=None):
    table = pd.read_csv(StringIO(case["data"]))
    return glmkit.fit(formula or case["formula"], table, case["family"], case["link"], case["weights"])


def get_case_id(case):
    return f"{case['link']}: {case['formula']}"


@pytest.mark.parametrize("case", EXACT_CASES, ids=get_case_id)
def test_fit_equals_lme4(case, lme4_results):
    expected = lme4_results(case)
    if expected["is_singular"]:
        with pytest.raises(SingularFitError):
            fit_case(case)
        return
    model = fit_case(case)

    assert list(model.params.index) == expected["names"]
    assert_allclose((model.params - expected["params"]) / model.bse, 0, atol=0.002)
    # glmer() differentiates a truncated iteration numerically; `emulate_glmer` reproduces that error.
    assert_allclose(model.bse, expected["bse"], rtol=1e-4 if model.is_gaussian else 0.01)
    assert_allclose(
        [model.loglik, model.aic, model.bic], [expected[key] for key in ("loglik", "aic", "bic")], atol=1e-3, rtol=0
    )
    assert list(model.variance_components["grp"]) == expected["groups"]
    assert_allclose(model.variance_components["sdcor"], expected["sdcor"], rtol=1e-3, atol=1e-4)
    assert_allclose(model.fitted, expected["fitted"], rtol=1e-3)
    modes = next(iter(model.random_effects.values())).iloc[:, 0]
    assert_allclose(modes[expected["levels"]], expected["modes"], atol=1e-3 * modes.std())


@pytest.mark.parametrize("case", DEFAULT_CASES, ids=get_case_id)
def test_emulate_glmer_equals_default_control(case, lme4_results):
    expected, model = lme4_results(case), fit_case(case)
    emulated = model.replace_estimates(emulate_glmer(model.problem, model.estimates), is_reml=False)

    assert_allclose((emulated.params - expected["params"]) / model.bse, 0, atol=2e-4)
    assert_allclose(emulated.bse, expected["bse"], rtol=2e-4)
    assert emulated.loglik == pytest.approx(expected["loglik"], abs=1e-5)


@pytest.mark.parametrize("case", INFERENCE_CASES, ids=get_case_id)
def test_profile_interval_and_comparison_equal_lme4(case, lme4_results):
    expected, model = lme4_results(case), fit_case(case)
    comparison = glmkit.compare(fit_case(case, case["smaller"]), model)

    assert_allclose(
        model.conf_int(method="profile", names=["x"]).iloc[0], expected["profile"], atol=2e-3 * model.bse["x"]
    )
    assert_allclose([comparison.statistic, comparison.df, comparison.p_value], expected["test"], rtol=1e-3)
