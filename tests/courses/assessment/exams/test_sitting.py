"""Starting, autosaving, and the submission of the saved answers."""

from datetime import timedelta
from unittest.mock import Mock

import pytest

from courses.assessment.attempts.models import StoredVerdict, Submission
from courses.assessment.exams import closing
from courses.assessment.exams.autosave import SaveRequest, save_answers
from courses.assessment.submissions.answers import serialize_answers
from courses.assessment.submissions.grading import grade_submission
from courses.jobs.models import Job
from grading.core.answers import Answer
from grading.core.verdicts import Status
from grading.sandbox import SandboxUnavailable
from tests.support.exams import BASELINE, RATE_RATIO, STEPS, ExamClient, collect_exams, make_exam
from tests.support.staff import correct_course


@pytest.fixture
def student(clock, course, learner):
    client = ExamClient(learner, make_exam(course, RATE_RATIO, BASELINE, STEPS))
    client.start()
    return client


@pytest.mark.parametrize(("delay_minutes", "expected_minutes"), [(0, 30), (20, 30), (50, 10)])
def test_the_limit_runs_from_the_start_and_ends_with_the_window(
    clock, course, learner, delay_minutes, expected_minutes
):
    student = ExamClient(learner, make_exam(course))
    clock.advance(minutes=delay_minutes)
    assert ("you will have less time" in student.get_page()) == (expected_minutes < 30)
    student.start()
    clock.advance(minutes=1)
    student.start()
    assert student.get_remaining_minutes() == expected_minutes - 1


@pytest.mark.parametrize("fields", [{"opens_at": 5}, {"due_at": -1}])
def test_an_exam_cannot_start_outside_its_window(clock, course, learner, fields):
    exam = make_exam(course, **{name: clock.now + timedelta(minutes=value) for name, value in fields.items()})
    assert ExamClient(learner, exam).start().status_code == 409
    assert not exam.instances.exists()


def test_wrong_start_codes_are_limited_for_each_learner(clock, course, learner, other_learner):
    exam = make_exam(course, start_code="Işık 42")
    student, classmate = ExamClient(learner, exam), ExamClient(other_learner, exam)
    assert "42" not in student.get_page().partition("<main")[2].partition("<time")[0]
    for _ in range(5):
        assert "not the start code" in student.start("guess").json()["error"]
    assert "Too many" in student.start("Işık 42").json()["error"]
    assert classmate.start(" ISIK42").status_code == 200
    clock.advance(minutes=2)
    assert student.start("Işık 42").status_code == 200


def test_staff_get_a_preview_and_no_instance(clock, course, instructor):
    staff = ExamClient(instructor, make_exam(course))
    staff.start()
    assert "each kilogram" in staff.get_page()
    assert not staff.exam.instances.exists()


def test_a_saved_answer_is_shown_on_another_device_but_not_to_a_classmate(student, other_learner):
    classmate = ExamClient(other_learner, student.exam)
    classmate.start()
    student.get_page()
    student.save("3.14159", BASELINE)
    assert "3.14159" in ExamClient(student.enrolment, student.exam).get_page()
    assert "3.14159" not in classmate.get_page()


def test_a_stale_page_cannot_overwrite_a_newer_answer(student):
    steps = [
        # writer, base, revision, status, stored answer
        (1, 0, 1, 200, "1.1"),
        (2, 0, 1, 409, "1.1"),  # loaded before the first save
        (1, 0, 3, 200, "1.3"),  # the response to its first save was lost
        (1, 0, 2, 200, "1.3"),  # a delayed request
        (2, 3, 4, 200, "2.4"),  # the learner chose to overwrite
        (1, 3, 9, 409, "2.4"),
    ]
    for writer, base, revision, status, expected in steps:
        assert student.save(f"{writer}.{revision}", writer=writer, base=base, revision=revision).status_code == status
        assert expected in student.get_row().answers


def test_an_oversized_answer_is_refused_and_the_saved_one_kept(student):
    student.save("1.5")
    assert student.save("1" * 100_001).status_code == 413
    assert "1.5" in student.get_row().answers


def test_expiry_submits_the_last_saved_answers_once(clock, student):
    student.save("9.99")
    clock.advance(minutes=30)
    assert student.save().status_code == 200
    student.save("9.99", BASELINE)
    collect_exams()
    assert not Submission.objects.exists()
    clock.advance(microseconds=1)
    assert student.save("9.99").status_code == 410
    for _ in range(2):
        clock.advance(seconds=5)
        collect_exams()
    assert student.get_fractions() == {RATE_RATIO: 1, BASELINE: 0}
    assert list(Submission.objects.values_list("received_at", flat=True)) == [student.instance.deadline_at] * 2
    assert (StoredVerdict.objects.count(), Job.objects.filter(kind=closing.CLOSE_JOB).count()) == (2, 1)


def test_an_interrupted_collection_is_completed_without_duplicates(clock, student, monkeypatch):
    student.save()
    student.save(slug=BASELINE)
    clock.advance(minutes=31)
    original = closing.create_submission

    def fail_after_first(*arguments, **options):
        if Submission.objects.exists():
            raise RuntimeError
        return original(*arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(closing, "create_submission", fail_after_first)
        collect_exams()
    assert (Submission.objects.count(), student.instance.closed_at) == (1, None)
    collect_exams()
    assert student.get_fractions() == {RATE_RATIO: 1, BASELINE: 1}
    assert StoredVerdict.objects.count() == 2


def test_a_save_that_was_received_in_time_counts_even_if_processed_after_the_collection(clock, student):
    student.save("9.99")
    answers = serialize_answers({"answer": Answer(student.get_correct_form()["answer"])})
    clock.advance(minutes=31)
    collect_exams()
    queued_save = SaveRequest(answers, "en", "1", 1, 2, received_at=student.instance.deadline_at)
    save_answers(student.enrolment.pk, student.get_row(), queued_save)
    collect_exams()
    assert student.get_fractions() == {RATE_RATIO: 1}


def test_finishing_submits_at_once_and_ends_the_exam(student):
    student.save()
    student.finish()
    student.finish()
    assert student.get_fractions() == {RATE_RATIO: 1}
    assert student.save("9.99").status_code == 410
    assert Submission.objects.count() == 1


def test_the_ordinary_submit_url_accepts_nothing(student):
    row = student.get_row()
    url = f"{student.get_url('submit', row.item.exercise_id)}?item={row.item_id}"
    assert student.client.post(url, student.get_correct_form()).status_code == 409
    assert not Submission.objects.exists()


def test_an_unreadable_part_costs_only_its_own_points_also_in_a_regrade(student):
    student.save(student.get_correct_form(STEPS) | {"slope": "0.5 +"}, STEPS)
    student.finish()
    assert student.get_fractions() == {STEPS: 0.5}
    assert grade_submission(Submission.objects.get(), None)[1].score == 0.5


def test_the_preview_reports_too_few_digits_whether_or_not_the_value_is_right(student):
    row = student.get_row()
    url = f"{student.get_url('reading', row.item.exercise_id)}?item={row.item_id}"
    correct = float(student.get_correct_form()["answer"])
    problems = [
        student.client.post(url, {"answer": f"{value:.{decimals}f}"}).json()["answer"]["problem"]
        for decimals in (1, 5)
        for value in (correct, correct + 1)
    ]
    assert "3 significant" in problems[0]
    assert problems[1:] == [problems[0], "", ""]


def test_loading_the_course_during_an_exam_does_not_change_a_started_question(course, student):
    student.save(slug=BASELINE)
    correct_course(course, "prediction: {weight: 0}", "prediction: {weight: 2}")
    assert student.get_correct_form(BASELINE)["answer"] in student.get_page()
    student.finish()
    assert student.get_fractions() == {BASELINE: 1}


def test_renaming_a_part_during_an_exam_retains_its_prompt(course, student):
    correct_course(course, "What is the slope?", "What is the gradient?")
    assert "What is the gradient?" in student.get_page()
    correct_course(course, "      - id: slope\n", "      - id: gradient\n")
    correct_course(course, "What is the gradient?", "What is the rate?")
    assert "What is the gradient?" in student.get_page()


def test_code_waits_for_a_working_sandbox_instead_of_scoring_zero(clock, course, learner):
    student = ExamClient(learner, make_exam(course, "poisson/fit"))
    student.start()
    student.save({"answer.language": "python", "answer.python": "model = 1"}, "poisson/fit")
    student.finish()
    sandbox = Mock(**{"run_together.side_effect": SandboxUnavailable("no-confinement", "", "")})
    assert grade_submission(Submission.objects.get(status="pending"), sandbox)[1].status is Status.ERROR
