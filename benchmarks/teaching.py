"""An instructor's forms over HTTP, each with the page that follows it, in the class of 20 / 200 / 2,000 learners."""

from collections.abc import Iterator

from benchmarks.dashboards import COURSE_URL, TYPICAL_LEARNER_COUNT
from benchmarks.results import FIXED_QUERIES, Measurement, NamedMeasurement, Row, build_rows_by_size
from benchmarks.sites import BenchmarkContext
from benchmarks.web_client import MeasuringClient

STAFF_URL = f"{COURSE_URL}teach/"


def measure_override(instructor: MeasuringClient, enrolment_id: int, exercise_id: int) -> Measurement:
    def run_scenario(number: int) -> None:
        form = {"points": f"0.{number + 1}", "comment": f"Looked at {number + 1} times"}
        page = instructor.open_url(f"{STAFF_URL}gradebook/{enrolment_id}/override/?exercise={exercise_id}", form)
        page.assert_contains("The mark is overridden.").assert_contains(form["comment"])

    return instructor.measure_scenario(run_scenario, 5)


def measure_policy_change(instructor: MeasuringClient, assignment_id: int) -> Measurement:
    """All submissions were on time. An earlier `due_at` makes them late, and each round changes the late penalty."""
    url = f"{STAFF_URL}assignments/{assignment_id}/"
    year, _, rest = instructor.open_url(url).get_form("due_at")[1]["due_at"].partition("-")
    late_policy = {"due_at": f"{int(year) - 1}-{rest.replace('02-29', '02-28')}", "late_days": 365}

    def run_scenario(number: int) -> None:
        page = instructor.open_url(url)
        instructor.submit(page, late_policy | {"late_percent_per_day": (number + 1) % 2}).assert_contains(
            "marks have changed"
        )

    return instructor.measure_scenario(run_scenario, 3)


def generate_roster_file(learner_count: int, term: int) -> tuple[str, bytes]:
    roster_lines = (
        f"Newcomer {term}-{n};n{term}-{n}@example.edu;9{term}{n:05};S{n % 7}\n" for n in range(learner_count)
    )
    return "roster.csv", ("Name;E-mail;Student ID;Section\n" + "".join(roster_lines)).encode()


def measure_roster_import(instructor: MeasuringClient, learner_count: int) -> Measurement:
    page = instructor.open_url(f"{STAFF_URL}roster/import/")

    def run_scenario(number: int) -> None:
        preview = instructor.submit(page, {}, file=generate_roster_file(learner_count, number))
        instructor.submit_unchanged(preview, "list").assert_contains(f"New: {learner_count}. Changed: 0.")

    return instructor.measure_scenario(run_scenario, 1)


def measure_class(context: BenchmarkContext, learner_count: int) -> Iterator[NamedMeasurement]:
    with context.open_site("classes", learner_count) as site:
        site.serve_instrumented()
        ids, instructor = site.call_function("classes.get_sample_ids"), MeasuringClient(site, "instructor")
        yield "an override", measure_override(instructor, ids["learner"], ids["number"]), [FIXED_QUERIES]
        yield (
            "an assignment opened, and most of its marks changed",
            measure_policy_change(instructor, ids["assignment"]),
            [],
        )
        yield (
            "a roster of as many again: upload, preview and import",
            measure_roster_import(instructor, learner_count),
            [],
        )


def run_benchmark(context: BenchmarkContext) -> Iterator[Row]:
    return build_rows_by_size(
        measure_class(context, learner_count) for learner_count in context.get_sizes(TYPICAL_LEARNER_COUNT)
    )
