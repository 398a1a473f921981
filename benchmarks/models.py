"""Models beyond the GLM: CPU time to estimates and standard errors, at 200, 2,000 and 20,000 rows.

R is timed inside one warm session. Every program starts from a formula and the same data frame.
"""

import statistics
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import special
from statsmodels.discrete.truncated_model import HurdleCountModel
from statsmodels.miscmodels.ordinal_model import OrderedModel

import glmkit
from benchmarks.results import Measurement, Row, build_timing_row, require_speedup
from benchmarks.sites import BenchmarkContext

ROW_COUNTS = [200, 2000, 20_000]
TERMS = "x + z + g"
# By family: the response column, and the R call.
R_CALLS = {
    "multinomial": ("category", "nnet::multinom(formula, data, Hess = TRUE, trace = FALSE)"),
    "ordinal": ("category", "MASS::polr(formula, data, Hess = TRUE)"),
    "zeroinfl.poisson": ("poisson", "pscl::zeroinfl(formula, data)"),
    "zeroinfl.negbin": ("negbin", "pscl::zeroinfl(formula, data, dist = 'negbin')"),
    "hurdle.poisson": ("poisson", "pscl::hurdle(formula, data)"),
    "hurdle.negbin": ("negbin", "pscl::hurdle(formula, data, dist = 'negbin')"),
}
R_TEMPLATE = """
data <- read.csv("{path}", stringsAsFactors = TRUE)
formula <- {formula}
for (round in 1:{warm_up_count}) model <- {call}
times <- system.time(for (round in 1:{round_count}) vcov({call}))
cat(logLik(model), (times[["user.self"]] + times[["sys.self"]]) / {round_count})
"""


def generate_data(row_count: int) -> pd.DataFrame:
    rng = np.random.default_rng(row_count)
    x, z, group = rng.normal(size=row_count), rng.normal(size=row_count), rng.integers(3, size=row_count)
    eta = 0.4 * x - 0.2 * z + 0.2 * group
    mu, is_sampled = np.exp(1 + eta), rng.random(row_count) > special.expit(0.5 * z - 0.5)
    columns = {
        "category": np.array(list("abcd"))[np.searchsorted([-1, 0.2, 1.4], eta + rng.logistic(size=row_count))],
        "poisson": rng.poisson(mu) * is_sampled,
        "negbin": rng.poisson(mu * rng.gamma(3, 1 / 3, row_count)) * is_sampled,
    }
    return pd.DataFrame({"x": x, "z": z, "g": np.array(list("pqr"))[group], **columns})


def fit_with_glmkit(family: str, response: str, frame: pd.DataFrame) -> float:
    model = glmkit.fit(f"{response} ~ {TERMS}", frame, family)
    assert model.bse.notna().all()
    return model.loglik


def fit_with_statsmodels(family: str, response: str, frame: pd.DataFrame) -> float:
    """Given glmkit's design matrix, which is quicker to build than that of statsmodels' formula interface."""
    matrix = glmkit.design(f"~ {TERMS}", frame).matrix
    y = pd.factorize(frame[response], sort=True)[0] if response == "category" else frame[response].to_numpy()
    match family.split("."):
        case ["multinomial"]:
            results = sm.MNLogit(y, matrix).fit(disp=False)
        case ["ordinal"]:
            results = OrderedModel(y, matrix[:, 1:], distr="logit").fit(method="bfgs", disp=False)
        case ["zeroinfl", distribution]:
            model_class = sm.ZeroInflatedPoisson if distribution == "poisson" else sm.ZeroInflatedNegativeBinomialP
            results = model_class(y, matrix, exog_infl=matrix).fit(maxiter=200, disp=False)
        case [_, distribution]:
            # Its zero part is a censored Poisson, not a logistic model, so the log-likelihood differs a little.
            results = HurdleCountModel(y, matrix, dist=distribution).fit(maxiter=200, disp=False)
    assert results.bse is not None
    return results.llf


def measure_cpu_time(action: Callable[[], float], round_count: int) -> tuple[float, float]:
    """The log-likelihood from a warm-up call, and the mean CPU seconds of `round_count` further calls."""
    loglik, durations = action(), []
    for _ in range(round_count):
        started = time.process_time()
        action()
        durations.append(time.process_time() - started)
    return loglik, statistics.mean(durations)


def measure_r_cpu_time(call: str, formula: str, frame: pd.DataFrame, round_count: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "data.csv"
        frame.to_csv(path, index=False)
        # R compiles a function on its second call.
        script = R_TEMPLATE.format(
            path=path.as_posix(), formula=formula, call=call, warm_up_count=2, round_count=round_count
        )
        output = subprocess.run(["Rscript", "-"], input=script, capture_output=True, text=True, check=True).stdout
    loglik, seconds = map(float, output.split())
    return loglik, seconds


def run_benchmark(context: BenchmarkContext) -> Iterator[Row]:
    for family, (response, call) in R_CALLS.items():
        against_r, against_statsmodels = [], []
        for row_count in ROW_COUNTS:
            frame, round_count = generate_data(row_count), context.scale_count(2 + 6000 // row_count)
            loglik, seconds = measure_cpu_time(partial(fit_with_glmkit, family, response, frame), round_count)
            r_loglik, r_seconds = measure_r_cpu_time(call, f"{response} ~ {TERMS}", frame, round_count)
            np.testing.assert_allclose(loglik, r_loglik, rtol=1e-5)
            with warnings.catch_warnings(action="ignore"):
                _, peer_seconds = measure_cpu_time(partial(fit_with_statsmodels, family, response, frame), round_count)
            against_r.append(Measurement(seconds, peer_seconds=r_seconds))
            against_statsmodels.append(Measurement(seconds, peer_seconds=peer_seconds))
        yield build_timing_row(f"`{family}`", against_r, require_speedup(2), peer=f"`{call.partition('(')[0]}`")
        yield build_timing_row(f"`{family}`", against_statsmodels, require_speedup(1), peer="statsmodels")
