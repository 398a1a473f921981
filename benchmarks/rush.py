"""Deadline load over HTTP: 500 learners sign in from one IP address, and each submits a Python fit in the last 10 s.

The clients share the machine's cores with the site.
"""

import random
import statistics
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from benchmarks.code_submissions import generate_python_fit
from benchmarks.resources import get_cpu_seconds, get_memory_mib
from benchmarks.results import Row, format_durations, get_percentile, time_call
from benchmarks.sites import BUNDLED_LEARNER_COUNT, BenchmarkContext, BenchmarkSite, check_status
from tests.support.http_client import HttpClient

LESSON_URL = "/c/glm/lessons/challenger/"
SUBMISSIONS_PER_SECOND = 50
LEAD_SECONDS = 2


@dataclass(frozen=True)
class SubmissionResult:
    acknowledged_seconds: float
    graded_at: float
    is_error: bool


def sign_in_learners(site: BenchmarkSite, count: int) -> list[HttpClient]:
    def sign_in(number: int) -> HttpClient:
        client = site.create_signed_in_client(f"learner{number}")
        client.close()
        return client

    with ThreadPoolExecutor(300) as executor:
        return list(executor.map(sign_in, range(count)))


def submit_at(client: HttpClient, timestamp: float, url: str) -> SubmissionResult:
    code = generate_python_fit(random.Random())
    time.sleep(max(0, timestamp - time.time()))
    try:
        response = client.submit_python(url, code, "only")
        acknowledged_seconds = time.time() - timestamp
        is_error = client.wait_for_verdict(response).status != 200
    except OSError:
        acknowledged_seconds, is_error = time.time() - timestamp, True
    return SubmissionResult(acknowledged_seconds, time.time(), is_error)


def read_lessons(reader: HttpClient, stop_event: threading.Event) -> list[float]:
    times = []
    while not stop_event.wait(0.25):
        times.append(time_call(lambda: check_status(reader.request(LESSON_URL))))
    return times


def measure_deadline_load(site: BenchmarkSite, reader: HttpClient, clients: list[HttpClient]) -> Iterator[Row]:
    url, seconds = site.call_function("bundled.create_assignment"), len(clients) / SUBMISSIONS_PER_SECOND
    submit_at(reader, time.time(), url)
    for _ in range(10):
        reader.close()
        reader.request(LESSON_URL)
    # The last submission is sent half a second before the deadline.
    start = site.call_function("bundled.set_deadline", LEAD_SECONDS + seconds + 0.5) + LEAD_SECONDS
    processes = {
        "web server": site.get_child_process("web server"),
        "grader and sandbox": site.grading_site.get_child_process("grader"),
    }
    cpu_before = {name: get_cpu_seconds(process) for name, process in processes.items()}
    finished = threading.Event()
    with ThreadPoolExecutor(len(clients) + 1) as executor:
        futures = [executor.submit(submit_at, client, start + random.uniform(0, seconds), url) for client in clients]
        time.sleep(max(0, start - time.time()))
        reader_future = executor.submit(read_lessons, reader, finished)
        try:
            outcomes = [future.result() for future in futures]
        finally:
            finished.set()
    for name, process in processes.items():
        cpu_per_submission = (get_cpu_seconds(process) - cpu_before[name]) / len(clients)
        yield Row(
            f"CPU time for a submission: {name}",
            format_durations([cpu_per_submission]),
            memory=f"{get_memory_mib(process):.0f}",
        )
    yield from build_report_rows(
        outcomes, reader_future.result(), site.call_function("bundled.count_results", "learner0"), start
    )


def build_report_rows(
    outcomes: list[SubmissionResult], page_times: list[float], counts: dict[str, int], start: float
) -> Iterator[Row]:
    count, error_count = len(outcomes), sum(outcome.is_error for outcome in outcomes)
    acknowledgement_times = [outcome.acknowledged_seconds for outcome in outcomes]
    grading_seconds = max(outcome.graded_at for outcome in outcomes) - start

    def build_latency_row(name: str, times: list[float], goal_seconds: float) -> Row:
        result = format_durations([statistics.median(times), get_percentile(times, 95), max(times)])
        goal = {f"95% in {goal_seconds} s": get_percentile(times, 95) <= goal_seconds}
        return Row(f"{name}: median / 95% / slowest", result, goal)

    yield Row("errors", str(error_count), {"none": error_count == 0})
    yield Row("on time, with full marks", str(counts["full_marks"]), {f"all {count}": counts["full_marks"] == count})
    yield Row("verdicts stored", str(counts["verdicts"]), {"one each": counts["verdicts"] == count})
    yield build_latency_row("acknowledged", acknowledgement_times, 0.5)
    yield build_latency_row("a lesson page meanwhile", page_times, 1)
    yield Row("all verdicts shown after", format_durations([grading_seconds]), {"within 40 s": grading_seconds <= 40})
    rate = count / grading_seconds
    yield Row("Python fits a second, sustained", f"{rate:.1f}", {"at least 20": rate >= 20})


def run_benchmark(context: BenchmarkContext) -> Iterator[Row]:
    with context.open_site() as site:
        site.serve_instrumented()
        started = time.monotonic()
        # The first learner warms up the site and then only requests lesson pages.
        reader, *clients = sign_in_learners(site, context.scale_count(BUNDLED_LEARNER_COUNT))
        yield Row("all signed in, 300 at a time", format_durations([time.monotonic() - started]))
        yield from measure_deadline_load(site, reader, clients)
