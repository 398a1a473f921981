import pytest

from courses.assessment.scores.models import MarkChange
from tests.support.factories import submit_answer
from tests.support.staff import fetch_text, get_score, get_score_url, get_staff_url, get_table_rows, post_manual_grade

EXPLAIN = "poisson/explain"


@pytest.fixture
def submission(learner):
    return submit_answer(learner, EXPLAIN, "Heavier crabs have more.")


def test_an_assistant_grades_the_queue(assistant, assistant_client, submission, learner, other_learner):
    second = submit_answer(other_learner, EXPLAIN, "No idea.")
    submit_answer(assistant, EXPLAIN, "A trial by staff.")
    assert get_table_rows(assistant_client.get(get_staff_url("written_queue")))[0][1] == "2"
    page = fetch_text(assistant_client, get_staff_url("written_answer", submission.pk))
    assert "Heavier crabs have more." in page
    assert "The effect multiplies." in page
    assert post_manual_grade(assistant_client, submission, "1", "0.5").url == get_staff_url("written_answer", second.pk)
    assert post_manual_grade(assistant_client, second, "0", "0").url == get_staff_url("written_queue")
    assert (get_score(learner, EXPLAIN), get_score(other_learner, EXPLAIN)) == (0.75, 0)
    assert MarkChange.objects.filter(cause="written", actor=assistant.user).count() == 2


def test_the_learner_sees_the_comment(assistant_client, submission, learner_client):
    post_manual_grade(assistant_client, submission, "1", "0", "Say <how> much.")
    assert "Say <how> much." in fetch_text(learner_client, get_staff_url("submission", submission.pk))


def test_every_criterion_must_be_graded(assistant_client, submission):
    assert post_manual_grade(assistant_client, submission, "1", "").status_code == 400
    assert submission.verdicts.count() == 1


def test_a_colleagues_grade_is_not_silently_replaced(assistant_client, instructor_client, submission, learner):
    verdict_id = submission.verdicts.get().pk
    post_manual_grade(instructor_client, submission, "1", "1")
    conflict_response = post_manual_grade(assistant_client, submission, "0", "0", "Mine", verdict=verdict_id)
    assert b"marked by somebody else" in conflict_response.content
    assert b"Mine" in conflict_response.content
    assert get_score(learner, EXPLAIN) == 1
    post_manual_grade(assistant_client, submission, "0", "0")
    assert get_score(learner, EXPLAIN) == 0


def test_an_incomplete_form_also_reports_a_colleagues_grade(assistant_client, instructor_client, submission):
    verdict_id = submission.verdicts.get().pk
    post_manual_grade(instructor_client, submission, "1", "1")
    assert (
        b"marked by somebody else"
        in post_manual_grade(assistant_client, submission, "0", "", verdict=verdict_id).content
    )


def test_feedback_separates_met_and_partly_met_lines_from_the_comment(assistant_client, submission, learner_client):
    post_manual_grade(assistant_client, submission, "1", "0.5", "By how much?")
    assert (
        "earns the marks for these points: Heavier crabs have more satellites. It earns part of the marks for these "
        "points: The effect multiplies. Your teacher's comment: By how much?"
    ) in fetch_text(learner_client, get_staff_url("submission", submission.pk))


def test_the_audit_trail_has_changed_comments_and_rubric_changes_beneath_an_override(
    assistant_client, submission, learner
):
    post_manual_grade(assistant_client, submission, "1", "0", "First")
    for _repeat in range(2):
        post_manual_grade(assistant_client, submission, "1", "0", "Second")
    assistant_client.post(get_score_url("override", learner, EXPLAIN), {"points": "0.8"})
    post_manual_grade(assistant_client, submission, "1", "1")
    assert [row[2:4] for row in get_table_rows(assistant_client.get(get_staff_url("audit")))] == [
        ["0.80 → 0.80 / 1", "A written answer was marked The answer itself: 50% → 100%"],
        ["0.50 → 0.80 / 1", "Overridden"],
        ["0.50 → 0.50 / 1", "The comment on a written answer changed Second"],
        ["– → 0.50 / 1", "A written answer was marked First"],
    ]
