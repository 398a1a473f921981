from concurrent.futures import ThreadPoolExecutor, wait
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connections
from django.utils import timezone

from courses.assessment.assignments.models import Item
from courses.assessment.loading.loader import apply_plan
from courses.assessment.scores.models import MarkChange
from courses.authoring.assignments import services
from courses.authoring.assignments.copying import copy_assignments
from tests.support.factories import get_assigned_question, get_small_plan, make_assignment, make_client, submit_answer
from tests.support.staff import (
    BASELINE,
    RATE_RATIO,
    fetch_text,
    get_score,
    get_staff_url,
    get_table_rows,
    get_text,
    parse_main,
)

DEFAULTS = {
    **{"title": "Homework", "is_published": "on", "uses_variants": "on", "shows_hints": "on", "max_attempts": 3},
    **{"late_days": 2, "late_percent_per_day": 10, "counting": "best"},
    **{"feedback_release": "at-once", "solution_release": "after-close"},
}


def post_assignment(client, course, points, assignment=None, **fields):
    form = DEFAULTS | fields
    for slug, item_points in points.items():
        pk = course.exercises.get(slug=slug).pk
        form |= {f"use-{pk}": "on", f"points-{pk}": item_points}
    url = get_staff_url("edit_assignment", assignment.pk) if assignment else get_staff_url("new_assignment")
    return get_text(parse_main(client.post(url, form, follow=True)))


def format_time(timestamp):
    return f"{timestamp:%Y-%m-%dT%H:%M}"


@pytest.fixture
def tallinn_time_zone(course):
    course.time_zone = "Europe/Tallinn"
    course.save()


@pytest.fixture
def late_item(course, learner):
    homework = make_assignment(course, BASELINE, due_at=timezone.now() - timedelta(hours=1), late_days=2)
    submit_answer(learner, item := homework.items.get())
    assert get_score(learner, BASELINE, item) == 0.9
    return item


def test_times_are_read_in_the_courses_zone_on_both_sides_of_a_dst_transition(
    course, instructor_client, tallinn_time_zone
):
    times = {"opens_at": "2027-03-27T12:00", "due_at": "2027-03-28T12:00"}
    page = post_assignment(instructor_client, course, {RATE_RATIO: "2.5", BASELINE: 1}, **times)
    saved = course.assignments.get()
    assert (saved.opens_at, saved.due_at) == (
        datetime(2027, 3, 27, 10, tzinfo=UTC),
        datetime(2027, 3, 28, 9, tzinfo=UTC),
    )
    assert list(saved.items.values_list("points", flat=True)) == [2.5, 1]
    assert "everybody gets the same question: The baseline." in page


@pytest.mark.parametrize(
    ("fields", "expected_error"),
    [
        ({"due_at": "2027-03-28T03:30"}, "There is no 03:30"),
        ({"due_at": "2027-10-31T03:30"}, "03:30 comes twice"),
        ({"due_at": "0027-10-31T03:30"}, "Check the year"),
        ({"opens_at": "2027-02-02T10:00", "due_at": "2027-02-01T10:00"}, "due after it opens"),
        ({"feedback_release": "after-close"}, "never be shown"),
        ({"late_percent_per_day": 101}, "100"),
    ],
)
def test_an_invalid_policy_is_rejected_with_the_reason(
    course, instructor_client, tallinn_time_zone, fields, expected_error
):
    assert expected_error in post_assignment(instructor_client, course, {BASELINE: 1}, **fields)
    assert not course.assignments.exists()


def test_a_stored_time_in_the_ambiguous_hour_is_preserved(course, instructor_client, tallinn_time_zone):
    homework = make_assignment(course, BASELINE, due_at=(due := datetime(2027, 10, 31, 1, 30, tzinfo=UTC)))
    post_assignment(instructor_client, course, {BASELINE: 1}, homework, due_at="2027-10-31T03:30", title="Renamed")
    assert course.assignments.get(title="Renamed").due_at == due


def test_policy_and_point_changes_update_the_scores_and_the_audit_trail(
    course, learner, instructor, instructor_client, late_item
):
    homework = late_item.assignment
    page = post_assignment(
        instructor_client, course, {BASELINE: 4}, homework, due_at=format_time(homework.due_at), late_percent_per_day=50
    )
    assert "1 mark has changed" in page and get_score(learner, BASELINE, late_item) == 0.5
    audit_rows = MarkChange.objects.filter(cause="rules", actor=instructor.user).order_by("pk")
    assert list(audit_rows.values_list("before", "comment")) == [(0.9, ""), (0.5, "Its points went from 1 to 4.")]
    points = [row[2] for row in get_table_rows(instructor_client.get(get_staff_url("audit")))]
    assert points == ["0.50 / 1 → 2 / 4", "0.90 → 0.50 / 1"]


@pytest.mark.parametrize("rule", [{"late_days": 0}, {"max_attempts": 1}])
def test_an_answer_excluded_by_a_stricter_policy_is_labelled(course, learner, instructor_client, rule):
    due_at = timezone.now() - timedelta(hours=1)
    homework = make_assignment(course, BASELINE, due_at=due_at, late_days=2)
    item, client = homework.items.get(), make_client(learner)
    counted, excluded = (
        submit_answer(learner, item, "0.3", now=due_at - timedelta(hours=1)),
        submit_answer(learner, item),
    )
    post_assignment(instructor_client, course, {BASELINE: 1}, homework, due_at=format_time(due_at), **rule)
    assert get_score(learner, BASELINE, item) == 0
    for user_client, name in [(client, "submission"), (instructor_client, "staff_submission")]:
        page = fetch_text(user_client, get_staff_url(name, excluded.pk))
        assert "does not count" in page and "loses 10%" not in page
        assert "does not count" not in fetch_text(user_client, get_staff_url(name, counted.pk))


def test_a_staff_submission_is_not_counted_in_changed_scores(course, instructor, instructor_client):
    homework = make_assignment(course, BASELINE)
    submit_answer(instructor, homework.items.get())
    assert "audit trail." not in post_assignment(instructor_client, course, {BASELINE: 4}, homework)


@pytest.mark.parametrize(("points", "rules"), [(1, {"late_percent_per_day": 0}), (4, {})])
def test_a_form_opened_before_a_colleagues_change_does_not_undo_it(course, instructor_client, late_item, points, rules):
    homework = late_item.assignment
    form = parse_main(instructor_client.get(get_staff_url("edit_assignment", homework.pk)))
    form_fields = {"due_at": format_time(homework.due_at), "seen": form.select_one("[name=seen]")["value"]}
    for _double_click in range(2):
        assert "is saved" in post_assignment(
            instructor_client, course, {BASELINE: points}, homework, **form_fields, **rules
        )
    stored_rows = list(Item.objects.values("points", "assignment__title", "assignment__late_percent_per_day"))
    assert "Somebody else" in post_assignment(
        instructor_client, course, {BASELINE: 1}, homework, **form_fields, title="Renamed"
    )
    assert list(Item.objects.values(*stored_rows[0])) == stored_rows


def test_an_extension_given_afterwards_removes_the_penalty_until_it_is_removed(learner, instructor_client, late_item):
    url = get_staff_url("extensions", late_item.assignment_id)
    instructor_client.post(url, {"enrolment": learner.pk, "due_at": format_time(timezone.now() + timedelta(days=1))})
    assert get_score(learner, BASELINE, late_item) == 1
    instructor_client.post(url, {"remove": learner.pk})
    assert list(MarkChange.objects.filter(cause="extension").order_by("pk").values_list("after", flat=True)) == [1, 0.9]


def test_nothing_with_submissions_is_deleted(course, learner, instructor_client, late_item):
    homework, unused = late_item.assignment, make_assignment(course, BASELINE)
    locked_fields = {f"points-{late_item.exercise_id}": 1}
    post_assignment(instructor_client, course, {RATE_RATIO: 1}, homework, **locked_fields)
    for assignment in (homework, unused):
        instructor_client.post(get_staff_url("delete_assignment", assignment.pk))
    assert course.assignments.get().items.count() == 2 and learner.submissions.get().item == late_item


def test_enabling_variants_reassigns_only_learners_who_have_not_submitted(
    course, learner, other_learner, instructor_client
):
    homework = make_assignment(course, RATE_RATIO, uses_variants=False)
    submit_answer(learner, item := homework.items.get())
    assert get_assigned_question(other_learner, item).variant == 0
    post_assignment(instructor_client, course, {RATE_RATIO: 1}, homework)
    item = course.assignments.get().items.get()
    assert (
        get_assigned_question(learner, item).variant == 0 and get_assigned_question(other_learner, item).variant > 1000
    )


@pytest.mark.django_db(transaction=True)
def test_an_answer_concurrent_with_a_save_is_scored_by_the_new_policy(course, learner, monkeypatch):
    homework = make_assignment(course, BASELINE, due_at=timezone.now() - timedelta(hours=1), late_days=2)
    item = Item.objects.get()

    def submit_concurrently():
        try:
            submit_answer(learner, item)
        finally:
            connections.close_all()

    with ThreadPoolExecutor(1) as pool:
        monkeypatch.setattr(
            services, "_record_point_changes", lambda *_: wait([pool.submit(submit_concurrently)], timeout=1)
        )
        homework.due_at += timedelta(days=1)
        services.save_assignment(homework, {item.exercise_id: item.points}, None)
    assert get_score(learner, BASELINE, item) == 1


@pytest.mark.parametrize(("late_days", "percent", "is_warned"), [(0, 10, True), (0, 0, False), (1, 10, False)])
def test_a_penalty_without_late_days_gives_a_warning(course, instructor_client, late_days, percent, is_warned):
    page = post_assignment(instructor_client, course, {BASELINE: 1}, late_days=late_days, late_percent_per_day=percent)
    assert ("will never apply" in page) == is_warned


@pytest.mark.django_db(transaction=True)
def test_concurrent_saves_of_one_form_store_only_the_first(course, instructor, monkeypatch):
    homework = make_assignment(course, BASELINE)
    first_client, second_client = make_client(instructor), make_client(instructor)
    form = parse_main(first_client.get(get_staff_url("edit_assignment", homework.pk)))
    fingerprint, save_assignment, futures = form.select_one("[name=seen]")["value"], services.save_assignment, []

    def post_second_form():
        try:
            return post_assignment(second_client, course, {BASELINE: 1}, homework, seen=fingerprint, title="Second")
        finally:
            connections.close_all()

    def save_after_second_request(*arguments):
        if not futures:
            futures.append(pool.submit(post_second_form))
            wait(futures, timeout=1)
        return save_assignment(*arguments)

    with ThreadPoolExecutor(1) as pool:
        monkeypatch.setattr(services, "save_assignment", save_after_second_request)
        post_assignment(first_client, course, {BASELINE: 1}, homework, seen=fingerprint, title="First")
    assert "Somebody else" in futures[0].result()
    assert course.assignments.get().title == "First"


def test_a_copy_opens_nothing_at_once_and_keeps_exercises_dropped(course):
    make_assignment(course, BASELINE, RATE_RATIO, title="Exam").items.filter(position=0).update(is_dropped=True)
    make_assignment(course, BASELINE, opens_at=timezone.now())
    course.exercises.filter(slug="poisson/link").update(is_dropped=True)
    next_term = apply_plan(get_small_plan(), "next-term")
    copy_assignments(course, next_term, 26)
    assert dict(next_term.assignments.values_list("title", "is_published")) == {"Exam": False, "Homework": True}
    assert [item.is_dropped for item in next_term.assignments.get(title="Exam").items.all()] == [True, False]
    assert next_term.exercises.get(is_dropped=True).slug == "poisson/link"
