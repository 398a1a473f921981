"""Draws from pools, and the totals of learners who have different items."""

import csv
import io
from collections import Counter
from decimal import Decimal

import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse

from courses.assessment.instances.draws import draw_items, ensure_instance, get_assigned_items, list_items
from courses.assessment.loading.loader import apply_plan
from courses.assessment.manual_grading.overrides import set_dropped, set_override
from courses.authoring.assignments.copying import copy_assignments
from courses.integrations.lti.totals import compute_learner_totals
from courses.integrations.roster.matching import merge_enrolments
from tests.support.exams import BASELINE, LAUNCH, RATE_RATIO, STEPS, make_exam, make_pool
from tests.support.factories import get_small_plan, make_assignment, make_client, make_enrolment, submit_answer
from tests.support.staff import get_staff_url

POOL = (RATE_RATIO, BASELINE, STEPS, "poisson/link")


@pytest.fixture
def homework(course):
    """One fixed exercise and any 2 of 4, each worth 2 points."""
    assignment = make_assignment(course, LAUNCH, *POOL, points=2)
    make_pool(assignment, 2, *POOL)
    return assignment


def open_assignment(learner, assignment):
    page = make_client(learner).get(reverse("courses:assignment", args=[learner.course.slug, assignment.pk]))
    return page.text, get_assigned_items(assignment, [learner.pk])[learner.pk]


def export_totals(client, name):
    rows = list(csv.reader(io.StringIO(client.get(get_staff_url("export", name)).content.decode("utf-8-sig"))))
    index = next(index for index, heading in enumerate(rows[0]) if heading.startswith("Homework"))
    return [row[index] for row in rows]


def test_draws_and_orders_are_uniform(homework):
    homework.is_shuffled, items = True, list_items(homework)
    draws = [[item.exercise.slug for item in draw_items(homework, seed, items)] for seed in range(3000)]
    assert all(len(draw) == 3 and LAUNCH in draw for draw in draws)
    # Six pairs and three positions; each bound is five standard deviations wide.
    assert [abs(count - 500) < 102 for count in Counter(map(frozenset, draws)).values()] == [True] * 6
    assert [abs(count - 1000) < 130 for count in Counter(draw.index(LAUNCH) for draw in draws).values()] == [True] * 3


def test_a_learner_can_open_only_the_drawn_items(homework, learner, learner_client, instructor_client):
    page, drawn = open_assignment(learner, homework)
    for item in list_items(homework):
        url = reverse("courses:submit", args=[learner.course.slug, item.exercise_id])
        assert (item.exercise.title in page) == (item in drawn)
        assert (learner_client.post(f"{url}?item={item.pk}", {"answer": "1"}).status_code == 404) == (item not in drawn)
    undrawn = next(item for item in list_items(homework) if item not in drawn)
    query = f"?exercise={undrawn.exercise_id}&item={undrawn.pk}"
    assert instructor_client.get(get_staff_url("work", learner.pk) + query).status_code == 404
    with pytest.raises(ValidationError, match="not drawn"):
        set_override(learner, undrawn.exercise, undrawn, 1, "", None)


def test_every_total_agrees_after_a_drawn_item_is_dropped(course, homework, instructor_client):
    learner = make_enrolment(course, name="Ada", student_id="1")
    make_enrolment(course, name="Absent", student_id="2")
    fixed, correct, dropped = open_assignment(learner, homework)[1]
    submit_answer(learner, correct)

    def check_totals(expected):
        assert f"Points: {expected} of 6" in open_assignment(learner, homework)[0]
        total = compute_learner_totals(homework)[learner.pk]
        assert (total.earned, total.possible) == (expected, 6)
        for name in ("csv", "moodle", "canvas"):
            *headings, absent, exported = export_totals(instructor_client, name)
            assert "6" in headings[-1]
            assert (Decimal(absent), Decimal(exported)) == (0, expected)
        for sheet in (homework.pk, "totals"):
            response = instructor_client.get(get_staff_url("gradebook"), {"sheet": sheet, "order": "highest"})
            assert response.context["rows"][0].totals[0] == total

    check_totals(2)
    lines = instructor_client.get(get_staff_url("exercise_reports"), {"sheet": homework.pk}).context["lines"]
    assert sum(line.progress.possible for line in lines) == 2 * 3
    set_dropped(dropped.exercise, dropped, True, "Ambiguous", None)
    check_totals(3)  # 2 of the remaining 4, out of 6
    assert all(dropped not in draw_items(homework, seed, list_items(homework)) for seed in range(20))
    for item in (fixed, correct):
        set_dropped(item.exercise, item, True, "Ambiguous", None)
    assert export_totals(instructor_client, "moodle")[-1] == ""


def test_the_form_validates_and_saves_an_exam_with_a_pool(course, instructor_client):
    first, second = (course.exercises.get(slug=slug).pk for slug in POOL[:2])
    form = {"title": "Final", "late_days": 0, "late_percent_per_day": 0, "counting": "best", "time_limit_minutes": 45}
    form |= {"feedback_release": "at-once", "solution_release": "never", "draw-B": 3}
    for pk, points in ((first, 1), (second, 2)):
        form |= {f"use-{pk}": "on", f"points-{pk}": points, f"pool-{pk}": "B"}
    errors = instructor_client.post(get_staff_url("new_assignment"), form).context["form"].errors
    assert {name: len(messages) for name, messages in errors.items()} == {"due_at": 1, "draw-B": 2}
    form |= {"due_at": "2099-01-01T10:00", "draw-B": 1, f"points-{first}": 2}
    instructor_client.post(get_staff_url("new_assignment"), form)
    exam = course.assignments.get()
    assert (exam.time_limit_minutes, exam.draw_counts) == (45, {"B": 1})
    assert list(exam.items.values_list("pool", flat=True)) == ["B", "B"]


def test_a_copy_has_the_pools_a_new_start_code_and_no_instances(course, learner):
    exam = make_exam(course, *POOL, start_code="OLD")
    make_pool(exam, 2, *POOL)
    ensure_instance(exam, learner.pk)
    copy_assignments(course, next_term := apply_plan(get_small_plan(), "next"), 52)
    copy = next_term.assignments.get()
    assert (copy.time_limit_minutes, copy.instances.count(), len(draw_items(copy, 1, list_items(copy)))) == (30, 0, 2)
    assert copy.start_code not in ("", "OLD")


def test_merging_enrolments_keeps_the_draw_that_has_the_overrides(course, homework, learner):
    imported = course.enrolments.create(name="Ada", student_id="7")
    drawn = get_assigned_items(homework, [imported.pk])[imported.pk]
    for item in drawn:
        set_override(imported, item.exercise, item, 1, "On paper", None)
    merge_enrolments(imported, learner, None)
    assert get_assigned_items(homework, [learner.pk])[learner.pk] == drawn
    assert compute_learner_totals(homework)[learner.pk].earned == 6
