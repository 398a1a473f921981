"""Code grading latency of `fitmark grade` and its peers, on the same correct answers, interleaved at 1 s intervals.

Only Fitmark is sandboxed, and only Fitmark reruns the code on hidden data.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import psutil

from benchmarks import code_submissions as submissions
from benchmarks.resources import get_memory_mib
from benchmarks.results import Measurement, Row, build_timing_row, require_speedup
from benchmarks.sites import BenchmarkContext
from tests.support.programs import require_program

BENCHMARKS_DIRECTORY = Path(__file__).resolve().parent
DATA_PATH = BENCHMARKS_DIRECTORY.parent / "fixtures" / "glm" / "data" / "challenger.csv"
PYTHON_SETUP = f"import pandas as pd\nchallenger = pd.read_csv({str(DATA_PATH)!r})\n"
PEERS = {"pythonwhat": ["pythonwhat==2.30.1"], "otter": ["otter-grader==7.0.0", "ipykernel"]}
PEER_ENVIRONMENT = os.environ | {"MPLBACKEND": "agg"}
IDLE_MEMORY_GOAL_MIB = 600
OTTER_TEST = """\
from otter.test_files import test_case
OK_FORMAT = False
name = "fit"

@test_case(points=1)
def test_fit(model, p_29):
    assert abs(model.params.iloc[1] + 0.2322) < 1e-3 and abs(p_29 - 0.999754) < 1e-5
"""

Grader = Callable[[str], bool]


@dataclass(frozen=True)
class Peer:
    name: str
    grader: Grader
    required_speedup: float
    round_count: int
    is_persistent: bool = False


def install_peer(directory: Path, name: str) -> Path:
    bin_directory = directory / name / "bin"
    if not bin_directory.exists():
        subprocess.run([sys.executable, "-m", "venv", directory / name], check=True)
    packages = [*PEERS[name], "statsmodels", "matplotlib"]
    subprocess.run([bin_directory / "python", "-m", "pip", "install", "--quiet", "--quiet", *packages], check=True)
    return bin_directory


@contextmanager
def start_json_lines_server(*command: str | Path, env: dict[str, str] | None = None) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=env) as server:
        yield server


def request_verdict(server: subprocess.Popen[str], answer: str, **request: str) -> bool:
    assert server.stdin and server.stdout
    print(json.dumps(request | {"answer": answer}), file=server.stdin, flush=True)
    return json.loads(server.stdout.readline())["status"] == "correct"


def make_otter_grader(bin_directory: Path, temp_directory: Path, filename: str = "submission.py") -> Grader:
    environment = PEER_ENVIRONMENT | {"PATH": f"{bin_directory}{os.pathsep}{os.environ['PATH']}"}
    run = partial(subprocess.run, cwd=temp_directory, env=environment, check=True, capture_output=True)
    (temp_directory / "tests").mkdir()
    (temp_directory / "tests" / "fit.py").write_text(OTTER_TEST)
    run([bin_directory / "otter", "generate"])

    def grade(code: str) -> bool:
        (temp_directory / filename).write_text(PYTHON_SETUP + code if filename.endswith(".py") else code)
        run([bin_directory / "otter", "run", "--no-logo", "--autograder", "autograder.zip", filename])
        return (
            sum(test.get("score", 0) for test in json.loads((temp_directory / "results.json").read_text())["tests"])
            == 1
        )

    return grade


def grade_with_rscript(temp_directory: Path, code: str, *, before: str = "", check: str) -> bool:
    script = temp_directory / "submission.R"
    script.write_text(f"challenger <- read.csv({json.dumps(str(DATA_PATH))})\n{before}\n{code}\nstopifnot({check})\n")
    return (
        subprocess.run(["Rscript", script], cwd=temp_directory, env=PEER_ENVIRONMENT, capture_output=True).returncode
        == 0
    )


def time_verdict(grader: Grader, code: str) -> float:
    time.sleep(1)
    start = time.perf_counter()
    if not grader(code):
        raise SystemExit(f"A correct answer was graded as incorrect:\n{code}")
    return time.perf_counter() - start


def compare_with_peers(
    case_name: str, generate_code: Callable[[random.Random], str], fitmark_grader: Grader, peers: list[Peer]
) -> Iterator[Row]:
    rng = random.Random()
    # Excludes the start-up time of persistent graders.
    for grader in [fitmark_grader, *(peer.grader for peer in peers if peer.is_persistent)]:
        time_verdict(grader, generate_code(rng))
    fitmark_times, times = [], {peer.name: list[float]() for peer in peers}
    for index in range(max(peer.round_count for peer in peers)):
        code = generate_code(rng)
        fitmark_times.append(time_verdict(fitmark_grader, code))
        for peer in peers:
            if index < peer.round_count:
                times[peer.name].append(time_verdict(peer.grader, code))
    for peer in peers:
        measurement = Measurement(statistics.median(fitmark_times), peer_seconds=statistics.median(times[peer.name]))
        yield build_timing_row(case_name, [measurement], require_speedup(peer.required_speedup), peer=peer.name)


def run_benchmark(context: BenchmarkContext) -> Iterator[Row]:
    require_program("Rscript")
    peers, temp_directory, round_count, otter_rounds = (
        context.peers_directory,
        context.make_directory(),
        context.scale_count(7),
        context.scale_count(3),
    )
    otter_peer = Peer(
        "otter-grader", make_otter_grader(install_peer(peers, "otter"), temp_directory), 100, otter_rounds
    )
    peer_python = install_peer(peers, "pythonwhat") / "python"
    with (
        start_json_lines_server(sys.executable, BENCHMARKS_DIRECTORY.parent / "manage.py", "grade") as fitmark,
        start_json_lines_server(
            peer_python, BENCHMARKS_DIRECTORY / "code_pythonwhat.py", env=PEER_ENVIRONMENT
        ) as pythonwhat,
    ):

        def make_pythonwhat_peer(exercise: str, solution: str, required_speedup: float) -> Peer:
            grader = partial(request_verdict, pythonwhat, exercise=exercise, solution=solution, setup=PYTHON_SETUP)
            return Peer("warm pythonwhat", grader, required_speedup, round_count, is_persistent=True)

        fit, curve, rng = "challenger/fit", "challenger/curve", random.Random(0)
        fit_peer = make_pythonwhat_peer(fit, submissions.generate_python_fit(rng), 4)
        plot_peer = make_pythonwhat_peer(curve, submissions.generate_python_plot(rng), 2)
        r_fit = partial(grade_with_rscript, temp_directory, check="abs(p_29 - 0.999754) < 1e-5")
        r_plot = partial(
            grade_with_rscript, temp_directory, before="png('plot.png')", check="abs(grid$p[1] - 0.9688) < 1e-3"
        )
        cases = [
            ("Python fit", "python", fit, submissions.generate_python_fit, [fit_peer, otter_peer]),
            ("Python plot", "python", curve, submissions.generate_python_plot, [plot_peer]),
            ("R fit", "r", fit, submissions.generate_r_fit, [Peer("cold Rscript", r_fit, 8, round_count)]),
            (
                "R plot",
                "r",
                curve,
                submissions.generate_r_plot,
                [Peer("cold Rscript, ggplot2", r_plot, 5, round_count)],
            ),
        ]
        for case_name, language, exercise, generate_code, case_peers in cases:
            yield from compare_with_peers(
                case_name,
                generate_code,
                partial(request_verdict, fitmark, exercise=exercise, language=language),
                case_peers,
            )
        time.sleep(3)
        idle_mib = sum(map(get_memory_mib, psutil.Process(fitmark.pid).children()))
    goal = {f"under {IDLE_MEMORY_GOAL_MIB} MiB": idle_mib < IDLE_MEMORY_GOAL_MIB}
    yield Row("the idle sandbox, both languages", f"{idle_mib:.0f} MiB", goal)
