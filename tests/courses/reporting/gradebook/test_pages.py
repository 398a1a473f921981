from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from courses.assessment.loading.loader import load_course
from courses.assessment.regrading import services
from courses.enrolment.models import Role
from tests.support.factories import make_assignment, make_client, make_enrolment, submit_answer
from tests.support.jobs import run_ready_jobs
from tests.support.small_course import read_small_course
from tests.support.staff import (
    BASELINE,
    RATE_RATIO,
    correct_course,
    fetch_export,
    fetch_text,
    get_score_url,
    get_staff_url,
    get_table_rows,
    parse_main,
)


def fetch_learner_names(client, **parameters):
    return [link.text for link in parse_main(client.get(get_staff_url("gradebook"), parameters)).select("tbody th a")]


def test_the_grid_distinguishes_a_score_of_zero_from_no_score(instructor_client, learner):
    submit_answer(learner, RATE_RATIO, "1.80")
    submit_answer(learner, BASELINE, "9.99")
    submit_answer(learner, "challenger/p-29f", "unreadable")
    submit_answer(learner, "poisson/explain", "In my own words.")
    # In the lesson's order: fit, rate-ratio, baseline, link, steps, explain; then p-29f.
    [row] = get_table_rows(instructor_client.get(get_staff_url("gradebook")))
    assert row == ["Ada Lovelace", "1 14%", "–", "1", "0", "–", "–", "…", "–"]


def test_page_export_and_learner_see_the_same_rounded_total(course, instructor_client, learner, learner_client):
    due_at = timezone.now() - timedelta(hours=1)
    policy = {"due_at": due_at, "late_days": 2, "late_percent_per_day": 15}
    assignment = make_assignment(course, RATE_RATIO, BASELINE, points="2.5", **policy)
    for item in assignment.items.all():
        submit_answer(learner, item)
    # Each is 2.5 × 0.85 = 2.125, which rounds to 2.13. The total sums the rounded values, so it is not 4.25.
    [row] = get_table_rows(instructor_client.get(get_staff_url("gradebook"), {"sheet": assignment.pk}))
    assert row[1:] == ["4.26 85%", "2.13 ◷", "2.13 ◷"]
    assert fetch_export(instructor_client)[0]["Homework total (out of 5)"] == "4.26"
    assert "4.26 out of 5" in fetch_text(instructor_client, get_staff_url("learner_report", learner.pk))
    assert "4.26" in fetch_text(learner_client, get_staff_url("assignment", assignment.pk))


def test_assignments_that_have_not_opened_are_not_in_the_total_so_far(course, instructor_client, learner):
    submit_answer(learner, make_assignment(course, RATE_RATIO, points=4).items.get())
    make_assignment(course, BASELINE, points=6, title="Later", opens_at=timezone.now() + timedelta(hours=1))
    [row] = get_table_rows(instructor_client.get(get_staff_url("gradebook"), {"sheet": "totals"}))
    assert row[1:4] == ["4 100%", "4 100%", "0 0%"]


def test_staff_and_inactive_learners_are_not_listed(course, instructor, instructor_client, learner):
    submit_answer(instructor, RATE_RATIO)
    make_enrolment(course, name="Gone", is_active=False)
    assert fetch_learner_names(instructor_client) == ["Ada Lovelace"]
    assert [row["Name"] for row in fetch_export(instructor_client)] == ["Ada Lovelace"]


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ({}, ["Ayşe Işık", "Çetin Öz", "zeno"]),
        ({"section": "B"}, ["Çetin Öz"]),
        ({"section": "gone\0"}, []),
        ({"search": "ISIK ayse"}, ["Ayşe Işık"]),
        ({"search": "007"}, ["zeno"]),
        ({"order": "highest"}, ["zeno", "Ayşe Işık", "Çetin Öz"]),
    ],
)
def test_learners_can_be_filtered_searched_and_ordered(course, instructor_client, parameters, expected):
    submit_answer(make_enrolment(course, name="zeno", student_id="007"), RATE_RATIO)
    make_enrolment(course, name="Çetin Öz", section="B")
    make_enrolment(course, name="Ayşe Işık", section="A")
    assert fetch_learner_names(instructor_client, **parameters) == expected


def test_a_large_class_is_paginated(course, instructor_client):
    for number in range(52):
        course.enrolments.create(name=f"Learner {number:02}")
    assert fetch_learner_names(instructor_client, page=2) == ["Learner 50", "Learner 51"]


def test_a_submission_opens_with_its_answer_and_every_verdict(course, instructor_client, learner):
    submission = submit_answer(learner, RATE_RATIO, "0.589")
    correct_course(course, "ratio: weight, digits: 3", "coefficient: weight, digits: 3")
    url = get_staff_url("staff_submission", submission.pk)
    assert "has been corrected since" in fetch_text(instructor_client, url)
    regrade = services.start_regrade(course, None)
    run_ready_jobs()
    services.apply_regrade(regrade.pk, None)
    run_ready_jobs()
    page = fetch_text(instructor_client, url)
    assert "0.589" in page
    assert page.index("Correct 100%") < page.index("Current") < page.index("Incorrect 0%")


@pytest.mark.needs("sandbox")
def test_code_opens_with_what_it_printed(instructor_client, learner, sandbox):
    submission = submit_answer(learner, "poisson/fit", "print('<b>', 6 * 7)", language="python")
    assert "being marked" in fetch_text(instructor_client, get_staff_url("staff_submission", submission.pk))
    run_ready_jobs(sandbox)
    assert "<b> 42" in fetch_text(instructor_client, get_staff_url("staff_submission", submission.pk))


def populate_class(course, items, learner_count):
    for number in range(learner_count):
        enrolment = make_enrolment(course, name=f"<script>{number}</script>", section="A")
        for text in ("0.589", "7.77", "7.78"):
            submit_answer(enrolment, RATE_RATIO, text)
        submit_answer(enrolment, "poisson/link", "logit")
        submit_answer(enrolment, "poisson/steps", {"slope": "9.99", "ratio": "1.11"})
        submit_answer(enrolment, items[0])
        submission = submit_answer(enrolment, "poisson/explain", "<script>words</script>")
    return enrolment, submission


def get_staff_urls(course, enrolment, submission):
    pages = ["overview", "stuck", "gradebook", "exports", "exercise_reports", "written_queue", "remarking"]
    return [
        *map(get_staff_url, pages),
        get_staff_url("audit") + "?cause=all",
        *(get_staff_url("export", name) for name in ("csv", "xlsx", "moodle", "canvas")),
        *(get_staff_url("exercise_report", exercise.pk) for exercise in course.exercises.all()),
        get_staff_url("learner_report", enrolment.pk),
        get_score_url("work", enrolment, RATE_RATIO),
        get_staff_url("staff_submission", submission.pk),
        get_staff_url("written_answer", submission.pk),
    ]


def test_no_page_needs_more_queries_for_a_larger_class_or_shows_raw_html(course, instructor_client):
    def count_queries(url):
        with CaptureQueriesContext(connection) as queries:
            response = instructor_client.get(url)
        assert response.status_code == 200
        assert b"<script>" not in response.content or "export" in url
        return len(queries)

    items = list(make_assignment(course, "challenger/p-29f").items.all())
    urls = get_staff_urls(course, *populate_class(course, items, 1))
    before = {url: count_queries(url) for url in urls}
    populate_class(course, list(make_assignment(course, BASELINE).items.all()), 5)
    assert {url: count for url in urls if (count := count_queries(url)) > before[url]} == {}


@pytest.mark.any_database
def test_learners_and_the_staff_of_another_course_are_denied_access(course, learner_client):
    items = list(make_assignment(course, BASELINE).items.all())
    enrolment, submission = populate_class(course, items, 1)
    other_course_client = make_client(make_enrolment(load_course(read_small_course(), slug="other"), Role.INSTRUCTOR))
    for url in get_staff_urls(course, enrolment, submission):
        assert (learner_client.get(url).status_code, other_course_client.get(url).status_code) == (403, 404)
        if any(character.isdigit() for character in url):
            assert other_course_client.get(url.replace("/small/", "/other/")).status_code == 404


@pytest.mark.parametrize("query", ["", "?exercise=x", "?exercise=" + "9" * 30, "?exercise=²", "?exercise=-1"])
def test_a_malformed_url_is_not_found(instructor_client, learner, query):
    assert instructor_client.get(get_staff_url("work", learner.pk) + query).status_code == 404
