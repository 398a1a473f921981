"""Wall time of one run of each `fitmark` command. Memory is the total over its processes."""

import json
import random
import subprocess
import time
from collections.abc import Iterator

import psutil

from benchmarks.dashboards import TYPICAL_LEARNER_COUNT
from benchmarks.fits import generate_crab_data
from benchmarks.resources import track_peak_memory
from benchmarks.results import SCALES, Measurement, Row, build_timing_row, require_time_under
from benchmarks.sites import BenchmarkContext, BenchmarkSite
from fixtures import BUNDLED_COURSE
from tests.support.servers import wait_until

MeasurementsByName = dict[str, Measurement]


def measure_command(site: BenchmarkSite, *arguments: object, stdin: str = "") -> Measurement:
    command, started = [*site.program, *map(str, arguments)], time.perf_counter()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with (
        psutil.Popen(command, env=site.get_environment(), text=True, **pipes) as process,
        track_peak_memory(process) as peak,
    ):
        stderr = process.communicate(stdin)[1]
        seconds = time.perf_counter() - started
    if process.returncode:
        raise SystemExit(f"fitmark {arguments[0]} failed:\n{stderr}")
    return Measurement(seconds, peak.mib)


def measure_startup(site: BenchmarkSite, command: str) -> Measurement:
    started = time.perf_counter()
    process = site.start(command, "--port", site.port)
    with track_peak_memory(process) as peak:
        wait_until(lambda: site.is_healthy("/c/glm/"), timeout_seconds=300)
        seconds = time.perf_counter() - started
    process.terminate()
    process.wait(30)
    return Measurement(seconds, peak.mib)


def measure_basic_commands(context: BenchmarkContext) -> Iterator[Row]:
    with context.open_empty_site() as site:
        yield build_timing_row("`--help`", [measure_command(site, "--help")], require_time_under(0.5))
        yield build_timing_row("`demo`, to the first page", [measure_startup(site, "demo")], require_time_under(15))
        yield build_timing_row("`demo` again", [measure_startup(site, "demo")], require_time_under(3))
        yield build_timing_row(
            "`validate`, the bundled course", [measure_command(site, "validate")], require_time_under(60)
        )
        yield build_timing_row("`load`, the bundled course", [measure_command(site, "load", BUNDLED_COURSE)])
        yield build_timing_row("`serve`, to the first page", [measure_startup(site, "serve")])
        yield build_timing_row("`user add`", [measure_command(site, "user", "add", "somebody")])
        yield build_timing_row("`schema`", [measure_command(site, "schema")])
        yield build_timing_row("`doctor`", [measure_command(site, "doctor")])


def measure_authoring_commands(context: BenchmarkContext, row_count: int) -> MeasurementsByName:
    directory = context.make_directory()
    data, course = directory / "crabs.csv", directory / "crabs"
    generate_crab_data(row_count).round(3).to_csv(data, index=False)
    model = ["--data", data, "--formula", "sat ~ weight + color", "--family", "poisson"]
    with context.open_empty_site() as site:
        return {
            "`new --data`": measure_command(site, "new", course, *model),
            "`validate --no-code` on that draft": measure_command(site, "validate", "--no-code", course),
            "`load` that draft": measure_command(site, "load", course),
        }


def measure_grade_command(site: BenchmarkSite, answers: list[dict], line_count: int) -> MeasurementsByName:
    selected = random.choices(answers, k=line_count)
    requests = [
        {"exercise": answer["exercise"], "answer": answer["form"].get("answer", answer["form"])} for answer in selected
    ]
    return {"`grade`": measure_command(site, "grade", stdin="".join(json.dumps(line) + "\n" for line in requests))}


def measure_admin_commands(context: BenchmarkContext, learner_count: int) -> MeasurementsByName:
    directory = context.make_directory()
    roster_lines = (
        f"Newcomer {number};n{number}@example.edu;9{number:06};S{number % 7}\n" for number in range(learner_count)
    )
    (directory / "roster.csv").write_text("Name;E-mail;Student ID;Section\n" + "".join(roster_lines))
    with context.open_site("classes", learner_count) as site, context.open_empty_site() as new_site:
        return {
            "`gradebook`": measure_command(site, "gradebook", "large"),
            "`roster`, as many again": measure_command(site, "roster", "large", directory / "roster.csv"),
            "`user export`": measure_command(site, "user", "export", "learner1"),
            "`backup`": measure_command(site, "backup", directory / "backup"),
            "`restore`": measure_command(new_site, "restore", directory / "backup"),
        }


def build_scaling_rows(tables: dict[int, MeasurementsByName], unit: str) -> Iterator[Row]:
    sizes = " / ".join(f"{size:,}" for size in tables)
    for name in next(iter(tables.values())):
        yield build_timing_row(f"{name}, {sizes} {unit}", [table[name] for table in tables.values()], SCALES)


def run_benchmark(context: BenchmarkContext) -> Iterator[Row]:
    yield from measure_basic_commands(context)
    yield from build_scaling_rows(
        {row_count: measure_authoring_commands(context, row_count) for row_count in (50, 200, 2000)}, "rows"
    )
    with context.open_site() as site:
        answers = site.call_function("bundled.list_text_answers")
        yield from build_scaling_rows(
            {line_count: measure_grade_command(site, answers, line_count) for line_count in context.get_sizes(1000)},
            "typed answers",
        )
    yield from build_scaling_rows(
        {size: measure_admin_commands(context, size) for size in context.get_sizes(TYPICAL_LEARNER_COUNT)}, "learners"
    )
