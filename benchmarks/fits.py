"""The glmkit API, on new Poisson data in each round. Triples are for 1,000, 10,000 and 100,000 rows."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf

import glmkit
from benchmarks.resources import track_peak_allocation
from benchmarks.results import SCALES, Measurement, Row, build_timing_row, require_speedup, time_interleaved
from benchmarks.sites import BenchmarkContext

SLOPE_FORMULA, FACTOR_FORMULA = "sat ~ weight", "sat ~ weight + color"
# Row count, formula and required speedup over statsmodels.
GOALS = [(173, SLOPE_FORMULA, 3), (173, FACTOR_FORMULA, 3), (100_000, SLOPE_FORMULA, 1), (100_000, FACTOR_FORMULA, 2)]
OPERATIONS: dict[str, Callable[[glmkit.Model], object]] = {
    "`model_matrix`": lambda model: glmkit.model_matrix("~ weight * color", model.data),
    "`predict_interval`": lambda model: model.predict_interval(model.data),
    "`conf_int`, profile": lambda model: model.conf_int(0.95, "profile", ["weight"]),
    "`summary`": lambda model: model.summary(),
    "`anova`": lambda model: model.anova(),
    "`cooks_distance`": lambda model: model.cooks_distance,
}


def generate_crab_data(row_count: int) -> pd.DataFrame:
    rng = np.random.default_rng()
    weight, color_index = rng.gamma(18, 0.135, row_count), rng.integers(0, 4, row_count)
    color = np.array(["light", "medium", "dusky", "dark"])[color_index]
    return pd.DataFrame(
        {"weight": weight, "color": color, "sat": rng.poisson(np.exp(0.59 * weight - 0.3 - color_index / 9))}
    )


def fit_with_glmkit(formula: str, frame: pd.DataFrame) -> tuple[float, float]:
    model = glmkit.fit(formula, frame, family="poisson")
    return model.params["weight"], model.bse["weight"]


def fit_with_statsmodels(formula: str, frame: pd.DataFrame) -> tuple[float, float]:
    results = smf.glm(formula, frame, family=sm.families.Poisson()).fit()
    return results.params["weight"], results.bse["weight"]


def get_rounds(context: BenchmarkContext, row_count: int) -> range:
    return range(context.scale_count(min(200, 5 + 20_000 // row_count)))


def measure_fit(context: BenchmarkContext, formula: str, row_count: int) -> Measurement:
    run_glmkit, run_statsmodels, first_frame = (
        partial(fit_with_glmkit, formula),
        partial(fit_with_statsmodels, formula),
        generate_crab_data(row_count),
    )
    np.testing.assert_allclose(run_glmkit(first_frame), run_statsmodels(first_frame), rtol=1e-3)
    with track_peak_allocation() as peak:
        run_glmkit(first_frame)
    seconds, peer_seconds = time_interleaved(
        [run_glmkit, run_statsmodels], (generate_crab_data(row_count) for _ in get_rounds(context, row_count))
    )
    return Measurement(seconds, peak.mib, peer_seconds=peer_seconds)


def measure_operation(
    context: BenchmarkContext, action: Callable[[glmkit.Model], object], row_count: int
) -> Measurement:
    def fit_new_model() -> glmkit.Model:
        return glmkit.fit(FACTOR_FORMULA, generate_crab_data(row_count), family="poisson")

    [seconds], model = (
        time_interleaved([action], (fit_new_model() for _ in get_rounds(context, row_count))),
        fit_new_model(),
    )
    with track_peak_allocation() as peak:
        action(model)
    return Measurement(seconds, peak.mib)


def run_benchmark(context: BenchmarkContext) -> Iterator[Row]:
    for row_count, formula, speedup in GOALS:
        name = f"`fit`, `{formula}`, {row_count:,} rows"
        yield build_timing_row(
            name, [measure_fit(context, formula, row_count)], require_speedup(speedup), peer="`smf.glm`"
        )
    sizes = context.get_sizes(10_000)
    formula = "sat ~ weight * color"
    yield build_timing_row(
        f"`fit`, `{formula}`",
        [measure_fit(context, formula, row_count) for row_count in sizes],
        SCALES,
        peer="`smf.glm`",
    )
    for name, action in OPERATIONS.items():
        yield build_timing_row(name, [measure_operation(context, action, row_count) for row_count in sizes], SCALES)
