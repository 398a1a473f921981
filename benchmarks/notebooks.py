"""Grading a notebook of 20 code cells, one of which plots, by `fitmark grade` and by `otter run`, interleaved.

Only Fitmark is sandboxed, and only Fitmark reruns the notebook on hidden data. Fitmark's grader is already running, as
on a site; `otter run` starts a kernel for each submission, as it does in use. Fitmark's CPU time includes preparing
the next run's processes.
"""

import random
import statistics
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import psutil

from benchmarks import code_peers, code_submissions
from benchmarks.resources import get_cpu_seconds
from benchmarks.results import Measurement, Row, build_timing_row, require_speedup
from benchmarks.sites import BenchmarkContext
from tests.support.notebooks import create_ipynb, create_markdown_cell

REQUIRED_SPEEDUP = 20


def generate_notebook(rng: random.Random, data_path: Path) -> str:
    sources = [
        f"%matplotlib inline\n{code_submissions.PYTHON_IMPORTS}import matplotlib.pyplot as plt",
        f"challenger = pd.read_csv({str(data_path)!r})",
        "challenger.head()",
        "challenger.shape",
        "challenger.describe()",
        "challenger.isna().sum()",
        "challenger['failure'].value_counts()",
        "challenger.groupby('failure')['temperature'].mean()",
        "pd.crosstab(challenger['temperature'] < 65, challenger['failure'])",
        "plt.scatter(challenger['temperature'], challenger['failure'])\nplt.xlabel('Temperature')\nplt.show()",
        "null = smf.glm('failure ~ 1', data=challenger, family=sm.families.Binomial()).fit()",
        rng.choice(code_submissions.PYTHON_FITS),
        "print(model.summary())",
        "np.exp(model.params)",
        "model.conf_int()",
        "from scipy import stats\nstats.chi2.sf(2 * (model.llf - null.llf), 1)",
        "model.aic, null.aic",
        "challenger.assign(fitted=model.predict(challenger)).tail()",
        rng.choice(code_submissions.PYTHON_PREDICTIONS),
        f"print({rng.random()}, p_29)",
    ]
    return create_ipynb(create_markdown_cell("# Challenger"), *sources)


def measure_grading(grader: code_peers.Grader, text: str) -> tuple[float, float]:
    """Wall-clock and CPU seconds."""
    start_cpu_seconds = get_cpu_seconds(psutil.Process())
    seconds = code_peers.time_verdict(grader, text)
    time.sleep(1)
    return seconds, get_cpu_seconds(psutil.Process()) - start_cpu_seconds


def run_benchmark(context: BenchmarkContext) -> Iterator[Row]:
    otter_bin = code_peers.install_peer(context.peers_directory, "otter")
    otter = code_peers.make_otter_grader(otter_bin, context.make_directory(), "submission.ipynb")
    rng = random.Random()
    manage_path = code_peers.BENCHMARKS_DIRECTORY.parent / "manage.py"
    with code_peers.start_json_lines_server(sys.executable, manage_path, "grade") as server:
        fitmark = partial(code_peers.request_verdict, server, exercise="challenger/fit", filename="submission.ipynb")
        measure_grading(fitmark, generate_notebook(rng, code_peers.DATA_PATH))  # excludes start-up
        notebooks = [generate_notebook(rng, code_peers.DATA_PATH) for _ in range(context.scale_count(5))]
        rounds = [(*measure_grading(fitmark, text), *measure_grading(otter, text)) for text in notebooks]
    seconds, cpu_seconds, peer_seconds, peer_cpu_seconds = map(statistics.median, zip(*rounds, strict=True))
    latency = Measurement(seconds, peer_seconds=peer_seconds)
    yield build_timing_row("until the verdict", [latency], require_speedup(REQUIRED_SPEEDUP), peer="otter-grader")
    yield build_timing_row("CPU time", [Measurement(cpu_seconds, peer_seconds=peer_cpu_seconds)], peer="otter-grader")
