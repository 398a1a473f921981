import numpy as np
import pytest

import glmkit
from tests.support.oracle import load_oracle_table
from tests.support.r_session import evaluate_in_r, format_r_frame

CASES = [
    ("factor(color) ~ width + weight", "ordinal", "logit", "MASS::polr({}, Hess = TRUE)"),
    ("factor(color) ~ width", "ordinal", "probit", 'MASS::polr({}, Hess = TRUE, method = "probit")'),
    ("factor(spine) ~ width", "ordinal", "cloglog", 'MASS::polr({}, Hess = TRUE, method = "cloglog")'),
    ("factor(spine) ~ width + weight", "multinomial", "logit", "nnet::multinom({}, Hess = TRUE, trace = FALSE)"),
    ("sat ~ width | width", "zeroinfl.poisson", "log", "pscl::zeroinfl({})"),
    ("sat ~ weight | width", "zeroinfl.negbin", "log", 'pscl::zeroinfl({}, dist = "negbin")'),
    ("sat ~ width | width", "hurdle.negbin", "log", 'pscl::hurdle({}, dist = "negbin")'),
]


@pytest.mark.needs("R")
def test_r_fit_equals_the_default_fit_of_r_where_that_is_not_the_maximum():
    crabs = load_oracle_table("crab.csv")
    samples = [crabs.sample(frac=1, replace=True, random_state=seed, ignore_index=True) for seed in range(2)]
    runs = [(sample, *case) for sample in samples for case in CASES]
    results = evaluate_in_r(
        [
            f"m <- {call.format(f'{formula}, {format_r_frame(sample)}')}\n"
            "list(c(t(coef(m)), m$zeta), sqrt(diag(vcov(m))))"
            for sample, formula, _, _, call in runs
        ]
    )
    distances = []
    for (sample, formula, family, link, _), (estimates, errors) in zip(runs, results, strict=True):
        model = glmkit.fit(formula, sample, family, link)

        assert ((model.r_fit.params - estimates).abs() / model.bse).max() < 1e-5, (formula, family)
        np.testing.assert_allclose(model.r_fit.bse, errors, rtol=1e-5, err_msg=f"{formula}, {family}")
        distances.append(((model.params - estimates).abs() / model.bse).max())
    assert max(distances) > 1e-3
