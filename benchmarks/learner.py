"""A learner's forms and pages over HTTP, in the bundled course: every typed exercise and every lesson."""

import random
import secrets
from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Any

from benchmarks.results import SCALES, Measurement, Row, build_timing_row, limit_slowdown, time_interleaved
from benchmarks.sites import BenchmarkContext, BenchmarkSite, build_measurement, check_status
from tests.support.http_client import HttpClient, Response

Answer = dict[str, Any]  # from `bundled.list_text_answers`
ClientAnswer = tuple[HttpClient, Answer]
# Enough learners that none reaches the per-minute submission rate limit.
SUBMITTER_COUNT = 30
ANSWERS_PER_LESSON = [0, 5, 50]
PAGES = {
    "course page": "/c/glm/",
    "review of mistakes": "/c/glm/review/",
    "data set": "/c/glm/data/crab/",
    "formula explorer": "/c/glm/displays/formulas/explorer/matrix?formula=~species*soil",
}


def post_form(client: HttpClient, url: str, form: dict[str, str], **headers: str) -> Response:
    return check_status(client.request(url, form | {"token": secrets.token_hex(16)}, HX_Request="true", **headers))


def send_answer(client: HttpClient, answer: Answer, url_suffix: str = "submit/", **headers: str) -> Response:
    return post_form(client, f"{answer['url']}{url_suffix}?variant=0", answer["form"], **headers)


def compare_form_to_baseline(submissions: Sequence[ClientAnswer], url_suffix: str) -> Measurement:
    seconds, baseline_seconds = time_interleaved(
        [
            lambda submission: send_answer(*submission, url_suffix),
            lambda submission: post_form(submission[0], "/bare/insert/", submission[1]["form"]),
        ],
        submissions,
    )
    return build_measurement(
        seconds,
        [send_answer(*submission, url_suffix, X_Gauge="1") for submission in submissions[:10]],
        baseline_seconds,
    )


def compare_page_to_baseline(visits: Sequence[tuple[HttpClient, str]], round_count: int) -> Measurement:
    """Return the slowest page relative to the baseline. Pages are timed separately, including the first request."""

    def measure_page(client: HttpClient, url: str) -> Measurement:
        actions = [lambda _: check_status(client.request(url)), lambda _: check_status(client.request("/bare/"))]
        seconds, baseline_seconds = time_interleaved(actions, range(round_count))
        return build_measurement(seconds, [check_status(client.request(url, X_Gauge="1"))], baseline_seconds)

    return max(
        (measure_page(*visit) for visit in visits),
        key=lambda measurement: measurement.seconds / measurement.peer_seconds,
    )


def measure_forms(context: BenchmarkContext, learners: list[HttpClient], answers: list[Answer]) -> Iterator[Row]:
    def sample_submissions(pool: list[Answer], count: int) -> list[ClientAnswer]:
        return list(zip(cycle(learners), random.choices(pool, k=context.scale_count(count))))

    kinds = {
        kind: [answer for answer in answers if answer["kind"] == kind] for kind in sorted({a["kind"] for a in answers})
    }
    # Warm-up: each web process imports a kind's libraries on its first answer of that kind.
    for pool in kinds.values():
        compare_form_to_baseline(sample_submissions(pool, 10), "submit/")
    baseline_name = "a bare insert"
    name = "a typed answer, marked and stored"
    yield build_timing_row(
        name,
        [compare_form_to_baseline(sample_submissions(answers, 400), "submit/")],
        limit_slowdown(3),
        peer=baseline_name,
    )
    for kind, pool in kinds.items():
        yield build_timing_row(
            f"… of the kind: {kind}",
            [compare_form_to_baseline(sample_submissions(pool, 60), "submit/")],
            peer=baseline_name,
        )
    yield build_timing_row(
        "its reading, shown while typing",
        [compare_form_to_baseline(sample_submissions(answers, 100), "reading/")],
        peer=baseline_name,
    )


def measure_lesson_pages(context: BenchmarkContext, site: BenchmarkSite, answers: list[Answer]) -> Iterator[Row]:
    lessons, names = (
        site.call_function("bundled.list_lesson_urls"),
        (f"learner{n}" for n in range(SUBMITTER_COUNT, 500)),
    )
    measurements = []
    for count in ANSWERS_PER_LESSON:
        visits = [(site.create_signed_in_client(next(names)), url) for url in lessons]
        for client, url in visits:
            pool = [candidate for candidate in answers if f"/{candidate['exercise'].partition('/')[0]}/" in url]
            for answer in random.choices(pool, k=count):
                send_answer(client, answer)
        measurements.append(compare_page_to_baseline(visits, context.scale_count(31)))
    name = f"the slowest lesson, with {' / '.join(map(str, ANSWERS_PER_LESSON))} answers in it"
    yield build_timing_row(name, measurements, limit_slowdown(5), SCALES, peer="a bare page")


def run_benchmark(context: BenchmarkContext) -> Iterator[Row]:
    with context.open_site() as site:
        site.serve_instrumented()
        answers = site.call_function("bundled.list_text_answers")
        learners = [site.create_signed_in_client(f"learner{number}") for number in range(SUBMITTER_COUNT)]
        yield from measure_forms(context, learners, answers)
        yield from measure_lesson_pages(context, site, answers)
        reader = site.create_signed_in_client("learner0")
        for name, url in PAGES.items():
            yield build_timing_row(
                name, [compare_page_to_baseline([(reader, url)], context.scale_count(31))], peer="a bare page"
            )
