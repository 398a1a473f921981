"""Extensions, added time, and edits of an exam that has started."""

from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError

from courses.assessment.policy.release import get_embargo
from courses.authoring.assignments.extensions import remove_extension
from courses.authoring.assignments.services import delete_assignment, save_assignment
from courses.integrations.roster.services import has_submissions_or_scores
from tests.support.exams import BASELINE, RATE_RATIO, ExamClient, collect_exams, make_exam
from tests.support.factories import make_enrolment


@pytest.fixture
def exam(clock, course):
    return make_exam(course, due_at=clock.now + timedelta(minutes=30))


@pytest.fixture
def student(exam, learner):
    client = ExamClient(learner, exam)
    client.start()
    return client


def update_exam(exam, **fields):
    vars(exam).update(fields)
    save_assignment(exam, dict(exam.items.values_list("exercise", "points")), None)


def test_extra_minutes_extend_the_limit_and_the_window(clock, exam, student, instructor_client):
    instructor_client.post(student.get_url("extensions"), {"enrolment": student.enrolment.pk, "extra_minutes": 15})
    assert student.get_remaining_minutes() == 45
    clock.advance(minutes=40)
    student.save()
    assert get_embargo(exam, clock.now).until == student.instance.deadline_at
    remove_extension(exam, student.enrolment, None)
    clock.advance(seconds=5)
    collect_exams()
    assert student.get_fractions() == {RATE_RATIO: 1}
    assert student.enrolment.submissions.get().received_at <= student.instance.deadline_at


def test_added_minutes_reach_running_and_unstarted_learners_but_not_finished_ones(
    clock, course, exam, student, instructor_client
):
    finisher, latecomer = (ExamClient(make_enrolment(course), exam) for _ in range(2))
    finisher.start()
    finisher.finish()
    clock.advance(minutes=10)
    instructor_client.post(student.get_url("add_exam_time"), {"minutes": 7})
    latecomer.start()
    assert [client.get_remaining_minutes() for client in (student, finisher, latecomer)] == [27, 0, 27]
    exam.refresh_from_db()
    update_exam(exam, title="Renamed")
    assert student.get_remaining_minutes() == 27


def test_an_outage_past_the_deadline_withholds_results_until_the_exam_can_be_reopened(
    clock, exam, student, instructor_client
):
    student.save("9.99")
    clock.advance(minutes=50)
    collect_exams()
    exam.refresh_from_db()
    assert student.get_fractions() == {RATE_RATIO: 0}
    assert get_embargo(exam, clock.now)
    assert "withheld until" in instructor_client.get(student.get_url("live_exam")).text
    instructor_client.post(student.get_url("add_exam_time"), {"minutes": 10, "outage_minutes": 30})
    assert student.get_remaining_minutes() == 10
    assert "9.99" in student.get_page()
    clock.advance(minutes=10)
    student.save()
    student.finish()
    assert student.get_fractions() == {RATE_RATIO: 1}


def test_one_learner_can_be_readmitted_and_a_cleared_answer_no_longer_counts(clock, student, instructor_client):
    student.save()
    student.finish()
    clock.advance(minutes=1)
    instructor_client.post(student.get_url("add_exam_time"), {"minutes": 5, "enrolment": student.enrolment.pk})
    assert student.get_remaining_minutes() == 5
    student.save("")
    student.finish()
    assert student.get_fractions() == {RATE_RATIO: 0}


def test_an_assistant_sees_the_live_page_but_cannot_add_time(clock, course, exam, student, assistant_client):
    make_enrolment(course, name="Absent")
    student.save()
    clock.advance(minutes=12)
    response = assistant_client.get(student.get_url("live_exam"))
    assert [(row.status, row.time_left, row.saved_count) for row in response.context["page"]] == [
        ("not-started", "", 0),
        ("running", "0:18:00", 1),
    ]
    assert assistant_client.post(student.get_url("add_exam_time"), {"minutes": 5}).status_code == 403


def test_an_earlier_due_time_never_excludes_a_saved_answer(clock, exam, student):
    clock.advance(minutes=20)
    student.save()
    update_exam(exam, due_at=clock.now - timedelta(minutes=10), late_days=1)
    clock.advance(seconds=5)
    collect_exams()
    assert student.get_fractions() == {RATE_RATIO: 1}


def test_a_started_exam_keeps_its_exercises_and_its_time_limit(course, exam, student):
    with pytest.raises(ValidationError, match="Learners have begun"):
        save_assignment(exam, {course.exercises.get(slug=slug).pk: 1 for slug in (RATE_RATIO, BASELINE)}, None)
    with pytest.raises(ValidationError, match="Learners have begun"):
        update_exam(exam, time_limit_minutes=None)
    with pytest.raises(ValidationError, match="cannot be deleted"):
        delete_assignment(exam)
    assert has_submissions_or_scores(student.enrolment)
    course.delete()
