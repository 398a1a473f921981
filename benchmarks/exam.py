"""An exam over HTTP: 1,000 learners start within 10 s, save every 10 s for a minute, and expire together.

Each has one Python exercise and three numeric ones. The exam is then repeated with SIGKILL: of the web server during
the saves, and of the grader while it submits the answers. The clients share the machine's cores with the site.
"""

import http.client
import random
import re
import secrets
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from benchmarks.code_submissions import generate_python_fit
from benchmarks.resources import get_cpu_seconds, kill_process_tree
from benchmarks.results import Row, format_durations, get_percentile
from benchmarks.sites import BenchmarkContext, BenchmarkSite
from tests.support.http_client import HttpClient, Response

LEARNER_COUNT = 1000
START_SECONDS = 10
SAVE_INTERVAL_SECONDS = 10
RETRY_SECONDS = 2
EXPIRY_JITTER_SECONDS = 10  # as in exam-clock.js
GRADING_TIMEOUT_SECONDS = 600
CARD_PATTERN = re.compile(r'data-save-url="([^"]+)"(.*?)</section>', re.DOTALL)


@dataclass
class Learner:
    """Sends the requests of the exam page's scripts, and retries after a network error as they do."""

    client: HttpClient
    durations: dict[str, list[float]] = field(default_factory=dict)  # by kind of request
    failure_count: int = 0
    retry_count: int = 0
    is_code_by_url: dict[str, bool] = field(default_factory=dict)
    acknowledged: dict[int, str] = field(default_factory=dict)  # the last saved answer, by instance item id

    def send_request(self, kind: str, path: str, form: dict[str, str] | None = None, **headers: str) -> Response:
        started = time.monotonic()
        while True:
            try:
                response = self.client.request(path, form, **headers)
                break
            except OSError, http.client.HTTPException:
                self.retry_count += 1
                if time.monotonic() - started > 60:
                    raise
                time.sleep(RETRY_SECONDS)
        self.durations.setdefault(kind, []).append(time.monotonic() - started)
        self.failure_count += response.status != 200
        return response

    def start_exam(self, url: str, start_time: float) -> None:
        sleep_until(start_time)
        self.send_request("start", f"{url}start/", {"code": "benchmark"}, HX_Request="true")
        cards = CARD_PATTERN.findall(self.send_request("exam page", url).text)
        self.is_code_by_url = {save_url: "data-run" in html for save_url, html in cards}

    def take_exam(self, url: str, start_time: float, deadline: float) -> None:
        self.start_exam(url, start_time)
        save_urls, rng = list(self.is_code_by_url), random.Random()
        revision = 1
        while save_urls and (save_time := start_time + revision * SAVE_INTERVAL_SECONDS) < deadline - 1:
            sleep_until(save_time)
            save_url = save_urls[revision % len(save_urls)]
            text = generate_python_fit(rng) if self.is_code_by_url[save_url] else f"{rng.random():.6f}"
            form = (
                {"answer.language": "python", "answer.python": text}
                if self.is_code_by_url[save_url]
                else {"answer": text}
            )
            path = f"{save_url}?writer=1&base=0&revision={revision}"
            if self.send_request("save", path, form, HX_Request="true").status == 200:
                self.acknowledged[int(save_url.split("/")[-2])] = text
            revision += 1
        sleep_until(deadline + rng.uniform(0, EXPIRY_JITTER_SECONDS))
        self.send_request("clock at expiry", f"{url}clock/", HX_Request="true")
        self.send_request("final page", url)


def sleep_until(timestamp: float) -> None:
    time.sleep(max(0, timestamp - time.time()))


def create_learner(site: BenchmarkSite, session_key: str) -> Learner:
    client = HttpClient(site.port)
    client.cookies.load({"sessionid": session_key, "csrftoken": secrets.token_hex(16)})
    return Learner(client)


def wait_for_grading(site: BenchmarkSite, deadline: float) -> None:
    while any(site.call_function("exams.count_progress").values()) and time.time() < deadline + GRADING_TIMEOUT_SECONDS:
        time.sleep(5)


def measure_exam(site: BenchmarkSite, duration_seconds: int, is_interrupted: bool) -> Iterator[Row]:
    prefix = "with kills: " if is_interrupted else ""
    url = site.call_function("exams.create_exam")
    learners = [create_learner(site, key) for key in site.call_function("exams.create_sessions")]
    # Learners wait on the start page, so this request is not part of the load.
    for learner in learners:
        learner.client.request(url)
        learner.client.close()
    web_server = site.get_child_process("web server")
    cpu_before = get_cpu_seconds(web_server)
    deadline = site.call_function("exams.set_closing_time", duration_seconds + 3)
    start_time = deadline - duration_seconds
    with ThreadPoolExecutor(len(learners)) as executor:
        futures = [
            executor.submit(learner.take_exam, url, start_time + random.uniform(0, START_SECONDS), deadline)
            for learner in learners
        ]
        if is_interrupted:
            sleep_until(start_time + 1.5 * START_SECONDS)
            kill_process_tree(web_server)
            sleep_until(deadline - 5)
            grader_id = site.grading_site.get_child_process("grader").pid
            unclosed_count = site.call_function("exams.kill_at_first_closure", grader_id)
            yield Row(
                f"{prefix}instances unclosed at the grader's kill", str(unclosed_count), {"some": unclosed_count > 0}
            )
        for future in futures:
            future.result()
    if not is_interrupted:
        request_count = sum(len(times) for learner in learners for times in learner.durations.values())
        yield Row(
            "web server CPU time for a request",
            format_durations([(get_cpu_seconds(web_server) - cpu_before) / request_count]),
        )
    wait_for_grading(site, deadline)
    yield Row(f"{prefix}all graded, after the deadline", format_durations([time.time() - deadline]))
    yield from build_request_rows(learners, prefix, is_interrupted)
    yield from build_answer_rows(learners, prefix, site.call_function("exams.list_submissions"))


def build_request_rows(learners: list[Learner], prefix: str, is_interrupted: bool) -> Iterator[Row]:
    """A kill breaks the open connections, so the interrupted run has no goal for retries or latency."""
    by_kind = {
        kind: [time for learner in learners for time in learner.durations.get(kind, [])]
        for kind in learners[0].durations
    }
    by_kind["all requests"] = [time for times in by_kind.values() for time in times]
    for kind, times in by_kind.items():
        percentile = get_percentile(times, 95)
        goals = {"95% in 0.5 s": percentile < 0.5} if kind == "all requests" and not is_interrupted else {}
        result = format_durations([statistics.median(times), percentile, max(times)])
        yield Row(f"{prefix}{kind} ({len(times)}): median / 95% / slowest", result, goals)
    failure_count = sum(learner.failure_count for learner in learners)
    retry_count = sum(learner.retry_count for learner in learners)
    yield Row(f"{prefix}error responses", str(failure_count), {"none": failure_count == 0})
    yield Row(
        f"{prefix}retries after a network error", str(retry_count), {} if is_interrupted else {"none": retry_count == 0}
    )


def build_answer_rows(learners: list[Learner], prefix: str, submissions: list[Any]) -> Iterator[Row]:
    expected = {row_id: text for learner in learners for row_id, text in learner.acknowledged.items()}
    valid_ids = {
        row_id
        for row_id, text, verdict_count, is_in_time in submissions
        if expected.get(row_id) == text and verdict_count == 1 and is_in_time
    }
    yield Row(
        f"{prefix}last saved answers submitted in time and graded once",
        f"{len(valid_ids)} of {len(expected)}, in {len(submissions)} submissions",
        {"all": 0 < len(valid_ids) == len(expected) == len(submissions)},
    )


def run_benchmark(context: BenchmarkContext) -> Iterator[Row]:
    for is_interrupted in (False, True):
        with context.open_site("exams", context.scale_count(LEARNER_COUNT)) as site:
            site.serve_instrumented()
            yield from measure_exam(site, 40 if context.is_quick else 70, is_interrupted)
