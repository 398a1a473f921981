"""A class at the end of term, over HTTP: 100 exercises, 20 / 200 / 2,000 learners, and 250 submissions from each."""

import time
from collections.abc import Iterator

from benchmarks.resources import track_peak_memory
from benchmarks.results import (
    FIXED_QUERIES,
    Measurement,
    NamedMeasurement,
    Row,
    build_rows_by_size,
    require_time_under,
    time_call,
    time_interleaved,
)
from benchmarks.sites import BenchmarkContext, BenchmarkSite, build_measurement, check_status
from tests.support.http_client import HttpClient

TYPICAL_LEARNER_COUNT = 200
COURSE_URL = "/c/large/"
STAFF_PAGES = {
    "overview": "",
    "overview of a section": "?section=S1",
    "who is stuck": "stuck/?page=20",
    "gradebook": "gradebook/",
    "gradebook, by total": "gradebook/?order=lowest&page=3",
    "gradebook, searched": "gradebook/?search=learner+00",
    "gradebook of an assignment": "gradebook/?sheet={assignment}&order=highest",
    "gradebook of totals": "gradebook/?sheet=totals&order=highest",
    "one learner": "gradebook/{learner}/",
    "one submission": "gradebook/submissions/{submission}/",
    "list of exercises": "exercises/",
    "report on a number": "exercises/{number}/",
    "report in an assignment": "exercises/{number}/?sheet={assignment}",
    "report on a choice": "exercises/{choice}/",
    "report on several parts": "exercises/{parts}/",
    "written answers": "written/",
    "audit trail": "audit/?cause=all",
    "corrected exercises": "remarking/",
    "choice of exports": "gradebook/export/",
    "roster": "roster/",
    "assignments": "assignments/",
    "editing an assignment": "assignments/{assignment}/",
    "extensions": "assignments/{assignment}/extensions/",
    "content": "content/",
}
LEARNER_PAGES = {"course page": "", "lesson": "lessons/lesson-1/", "assignment": "assignments/{assignment}/"}
PAGE_GOALS = [require_time_under(0.5), FIXED_QUERIES]


def measure_page(client: HttpClient, url: str, round_count: int = 3) -> Measurement:
    [seconds] = time_interleaved([lambda _: check_status(client.request(url))], range(round_count))
    return build_measurement(seconds, [check_status(client.request(url, X_Gauge="1"))])


def wait_for_regrade(instructor: HttpClient, url: str) -> None:
    """Poll like the page, but at a shorter interval for better time resolution."""
    deadline = time.monotonic() + 300
    while "HX-Refresh" not in check_status(instructor.request(url, HX_Request="true")).headers:
        if time.monotonic() > deadline:
            raise SystemExit(f"{url} did not finish within 300 s.")
        time.sleep(0.1)


def measure_regrade(site: BenchmarkSite, instructor: HttpClient) -> Iterator[NamedMeasurement]:
    def regrade_and_apply() -> None:
        url = check_status(instructor.request(f"{COURSE_URL}teach/remarking/", {"exercise": ""}), 302).headers[
            "Location"
        ]
        wait_for_regrade(instructor, url)
        check_status(instructor.request(f"{url}decide/", {"decision": "apply"}), 302)
        wait_for_regrade(instructor, url)

    with track_peak_memory(site.grading_site.get_child_process("grader")) as peak:
        seconds = time_call(regrade_and_apply)
    if stale_count := site.call_function("classes.count_stale_submissions"):
        raise SystemExit(f"{stale_count} submissions were not regraded.")
    yield (
        "marking again and applying it, about 6 answers a learner",
        Measurement(seconds, peak.mib),
        [require_time_under(10)],
    )
    yield "the marks that it changed", measure_page(instructor, f"{COURSE_URL}teach/remarking/1/"), PAGE_GOALS


def measure_class(context: BenchmarkContext, learner_count: int) -> Iterator[NamedMeasurement]:
    with context.open_site("classes", learner_count) as site:
        site.serve_instrumented()
        ids, instructor = site.call_function("classes.get_sample_ids"), site.create_signed_in_client("instructor")
        for name, path in STAFF_PAGES.items():
            yield name, measure_page(instructor, f"{COURSE_URL}teach/{path.format(**ids)}"), PAGE_GOALS
        yield "site status", measure_page(instructor, "/status/"), PAGE_GOALS
        learner = site.create_signed_in_client("learner1")
        for name, path in LEARNER_PAGES.items():
            yield f"a learner's {name}", measure_page(learner, COURSE_URL + path.format(**ids)), PAGE_GOALS
        for name in ("csv", "xlsx", "moodle", "canvas"):
            yield (
                f"export: {name}",
                measure_page(instructor, f"{COURSE_URL}teach/gradebook/export/{name}/", 1),
                [require_time_under(5)],
            )
        yield from measure_regrade(site, instructor)


def run_benchmark(context: BenchmarkContext) -> Iterator[Row]:
    return build_rows_by_size(
        measure_class(context, learner_count) for learner_count in context.get_sizes(TYPICAL_LEARNER_COUNT)
    )
