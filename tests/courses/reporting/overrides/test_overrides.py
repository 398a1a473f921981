import pytest

from courses.assessment.scores.models import MarkChange, Override
from tests.support.factories import make_assignment, submit_answer
from tests.support.staff import (
    BASELINE,
    RATE_RATIO,
    fetch_export,
    fetch_text,
    get_score,
    get_score_url,
    get_staff_url,
    get_table_rows,
    parse_main,
)


@pytest.fixture
def item(course):
    return make_assignment(course, RATE_RATIO, BASELINE, points=3).items.first()


def test_an_override_of_zero_applies_until_it_is_removed(assistant_client, learner, learner_client, item):
    url = get_score_url("override", learner, item)
    submit_answer(learner, item)
    assistant_client.post(url, {"points": "0", "comment": "Copied <from> a neighbour"})
    submit_answer(learner, item)
    assert get_score(learner, RATE_RATIO, item) == 0
    assert "Copied <from> a neighbour" in fetch_text(learner_client, get_staff_url("assignment", item.assignment_id))
    assistant_client.post(url, {"remove": ""})
    assert get_score(learner, RATE_RATIO, item) == 1
    audit_rows = get_table_rows(assistant_client.get(get_staff_url("audit")))
    assert [row[2:4] for row in audit_rows] == [
        ["0 → 3 / 3", "Override removed"],
        ["3 → 0 / 3", "Overridden Copied <from> a neighbour"],
    ]
    assert all(row[4].endswith("Gertrude Cox") for row in audit_rows)


def test_an_exercise_with_no_submission_can_be_given_points(instructor_client, learner, item):
    instructor_client.post(get_score_url("override", learner, item), {"points": "1"})
    assert fetch_export(instructor_client)[0][f"Homework: {RATE_RATIO} (out of 3)"] == "1.00"


@pytest.mark.parametrize("points", ["", "-1", "3.01", "nan", "inf", "1.234", "many"])
def test_invalid_points_are_rejected_and_the_comment_is_not_lost(instructor_client, learner, item, points):
    response = instructor_client.post(get_score_url("override", learner, item), {"points": points, "comment": "Kept"})
    assert response.status_code == 400
    assert b"Kept" in response.content
    assert not Override.objects.exists()


def test_a_new_comment_on_the_same_score_is_in_the_audit_trail(instructor_client, learner, item):
    for comment in ("First", "First", "Second"):
        instructor_client.post(get_score_url("override", learner, item), {"points": "1", "comment": comment})
    assert list(MarkChange.objects.order_by("pk").values_list("comment", flat=True)) == ["First", "Second"]


def get_fingerprint_field(response):
    return {"seen": parse_main(response).select_one("[name=seen]")["value"]}


@pytest.mark.parametrize("action", [{}, {"remove": ""}])
def test_a_colleagues_override_is_not_silently_replaced(assistant_client, instructor_client, learner, item, action):
    url = get_score_url("override", learner, item)
    fingerprint_field = get_fingerprint_field(assistant_client.get(get_score_url("work", learner, item)))
    for _double_click in range(2):
        assert instructor_client.post(url, {"points": "3", **fingerprint_field}).status_code == 302
    form = {"points": "0", "comment": "Mine", **action}
    conflict_response = assistant_client.post(url, form | fingerprint_field)
    assert b"by somebody else" in conflict_response.content and b"Mine" in conflict_response.content
    assert get_score(learner, RATE_RATIO, item) == 1
    assistant_client.post(url, form | get_fingerprint_field(conflict_response))
    assert not Override.objects.filter(fraction=1).exists()


def test_points_entered_out_of_three_are_not_taken_as_out_of_ten(assistant_client, learner, item):
    fingerprint_field = get_fingerprint_field(assistant_client.get(get_score_url("work", learner, item)))
    item.assignment.items.update(points=10)
    assert (
        assistant_client.post(
            get_score_url("override", learner, item), {"points": "3", **fingerprint_field}
        ).status_code
        == 400
    )
    assert not Override.objects.exists()


def test_a_learner_cannot_override(learner_client, learner, item):
    assert learner_client.post(get_score_url("override", learner, item), {"points": "3"}).status_code == 403


def test_a_dropped_exercise_is_excluded_from_the_total_until_restored(instructor_client, learner, learner_client, item):
    for assignment_item in item.assignment.items.all():
        submit_answer(learner, assignment_item, None if assignment_item != item else "9.99")
    url = get_staff_url("drop", item.exercise_id)
    for _ in range(2):
        instructor_client.post(url, {"item": item.pk, "is_dropped": "on", "comment": "Ambiguous"})
    [row] = fetch_export(instructor_client)
    assert (row["Homework total (out of 3)"], row[f"Homework: {RATE_RATIO} (dropped)"]) == ("3.00", "0.00")
    assert "Practice total (out of 7)" in row
    assert list(MarkChange.objects.filter(cause="dropped").values_list("before", "comment")) == [(0, "Ambiguous")]
    instructor_client.post(url, {"item": item.pk})
    assert fetch_export(instructor_client)[0]["Homework total (out of 6)"] == "3.00"


def test_dropping_everywhere_covers_practice_and_assignments(instructor_client, learner, item):
    instructor_client.post(get_staff_url("drop", item.exercise_id), {"is_dropped": "on"})
    assert {"Practice total (out of 6)", "Homework total (out of 3)"} <= fetch_export(instructor_client)[0].keys()


def test_a_drop_is_in_the_audit_trail_of_an_inactive_learner(course, instructor_client, learner, item):
    submit_answer(learner, item)
    course.enrolments.filter(pk=learner.pk).update(is_active=False)
    instructor_client.post(get_staff_url("drop", item.exercise_id), {"item": item.pk, "is_dropped": "on"})
    assert MarkChange.objects.get(enrolment=learner, cause="dropped").before == 1


def test_an_assistant_cannot_drop(assistant_client, item):
    assert assistant_client.post(get_staff_url("drop", item.exercise_id), {"is_dropped": "on"}).status_code == 403


def test_the_audit_trail_is_paginated_without_losing_a_change(instructor_client, learner, monkeypatch):
    monkeypatch.setattr("courses.reporting.overrides.audit.CHANGES_PER_PAGE", 2)
    for slug in (RATE_RATIO, BASELINE, "poisson/link"):
        submit_answer(learner, slug)
    first = instructor_client.get(get_staff_url("audit"), {"cause": "all"})
    second = instructor_client.get(get_staff_url("audit"), {"cause": "all", "before": first.context["older"]})
    titles = [row[1].removesuffix(" Practice") for row in get_table_rows(first) + get_table_rows(second)]
    assert titles == ["The link", "The baseline", "The rate ratio"]
    assert get_table_rows(instructor_client.get(get_staff_url("audit"))) == []
