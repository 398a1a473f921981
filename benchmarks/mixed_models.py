"""Mixed models: CPU time to estimates and standard errors, against lme4 in a warm session and statsmodels."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf

import glmkit
from benchmarks.models import ROW_COUNTS, measure_cpu_time, measure_r_cpu_time
from benchmarks.results import Measurement, Row, build_timing_row, require_speedup
from benchmarks.sites import BenchmarkContext

ROWS_PER_ROOM, ROOMS_PER_SCHOOL = 10, 5


@dataclass(frozen=True)
class Case:
    formula: str
    family: str = "gaussian"
    # statsmodels has no Laplace fit, and fits crossed factors only as one dense group.
    mixedlm_options: dict[str, Any] | None = None


CASES = [
    Case("score ~ x + (1 | room)", mixedlm_options={"groups": "room"}),
    Case("score ~ x + (x | room)", mixedlm_options={"groups": "room", "re_formula": "~x"}),
    Case(
        "score ~ x + (1 | school/room)",
        mixedlm_options={"groups": "school", "re_formula": "1", "vc_formula": {"room": "0 + C(room)"}},
    ),
    Case("score ~ x + (1 | room) + (1 | rater)"),
    Case("passed ~ x + (1 | room)", "binomial"),
    Case("count ~ x + (1 | room)", "poisson"),
]


def generate_data(row_count: int) -> pd.DataFrame:
    rng = np.random.default_rng(1)
    room, x = np.arange(row_count) // ROWS_PER_ROOM, rng.normal(size=row_count)
    school, rater = room // ROOMS_PER_SCHOOL, rng.integers(max(8, int(row_count**0.5 / 2)), size=row_count)
    effects = rng.normal(0, 0.7, (4, row_count))
    eta = (0.5 + effects[0, room]) * x + effects[1, room] + effects[2, school] + effects[3, rater]
    responses = {
        "score": eta + rng.normal(size=row_count),
        "passed": (rng.logistic(size=row_count) < eta).astype(int),
        "count": rng.poisson(np.exp(eta / 2)),
    }
    return pd.DataFrame({"x": x, "room": room, "school": school, "rater": rater, **responses})


def fit_with_glmkit(case: Case, frame: pd.DataFrame) -> float:
    model = glmkit.fit(case.formula, frame, case.family)
    assert model.bse.notna().all()
    return model.loglik


def fit_with_statsmodels(case: Case, frame: pd.DataFrame) -> float:
    with warnings.catch_warnings(action="ignore"):
        results = smf.mixedlm("score ~ x", frame, **case.mixedlm_options).fit()
    assert results.bse_fe is not None
    return results.llf


def run_benchmark(context: BenchmarkContext) -> Iterator[Row]:
    for case in CASES:
        function = "lmer" if case.family == "gaussian" else "glmer"
        call = f"lme4::{function}(formula, data{'' if case.family == 'gaussian' else f', {case.family}'})"
        against_r, against_statsmodels = [], []
        for row_count in ROW_COUNTS:
            frame, round_count = generate_data(row_count), context.scale_count(1 + 2000 // row_count)
            loglik, seconds = measure_cpu_time(partial(fit_with_glmkit, case, frame), round_count)
            r_loglik, r_seconds = measure_r_cpu_time(call, case.formula, frame, round_count)
            np.testing.assert_allclose(loglik, r_loglik, rtol=1e-4)
            against_r.append(Measurement(seconds, peer_seconds=r_seconds))
            if case.mixedlm_options:
                _, peer_seconds = measure_cpu_time(partial(fit_with_statsmodels, case, frame), 1)
                against_statsmodels.append(Measurement(seconds, peer_seconds=peer_seconds))
        name = f"`{case.formula}`".replace("|", r"\|")
        yield build_timing_row(name, against_r, require_speedup(2), peer=f"`{function}`")
        if against_statsmodels:
            yield build_timing_row(name, against_statsmodels, require_speedup(1), peer="statsmodels")
