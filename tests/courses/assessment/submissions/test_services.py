from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.db import connections
from django.utils import timezone

from courses.assessment.attempts.models import Submission
from courses.assessment.scores.models import MarkChange, Override, Score
from courses.assessment.scores.services import rebuild_scores, refresh_scores
from courses.assessment.submissions import grading
from courses.assessment.submissions.recovery import record_grading_failure
from courses.assessment.submissions.services import SubmissionRejectedError
from courses.jobs.models import Job, State
from courses.jobs.queue import LeaseLostError
from grading.core.verdicts import Status, Verdict
from tests.support.factories import make_assignment, submit_answer
from tests.support.jobs import run_ready_jobs

DAY = timedelta(days=1)
FIT_CODE = """import numpy as np, statsmodels.formula.api as smf
model = smf.poisson("sat ~ weight", crab).fit(disp=0)
rate_ratio = np.exp(model.params["weight"])
"""


def make_item(course, slug="poisson/baseline", **policy):
    return make_assignment(course, slug, **policy).items.get()


def test_a_numeric_answer_is_graded_scored_and_audited_immediately(learner):
    incorrect = submit_answer(learner, "poisson/rate-ratio", "0.589")
    correct = submit_answer(learner, "poisson/rate-ratio", "1.803")
    assert (incorrect.status, incorrect.diagnosis, correct.status) == ("incorrect", "not-exponentiated", "correct")
    score = Score.objects.get()
    assert (score.fraction, score.attempts, score.first_score, score.counted_id) == (1, 2, 0, correct.pk)
    assert list(MarkChange.objects.order_by("pk").values_list("before", "after")) == [(None, 0), (0, 1)]


def test_a_repeated_token_returns_the_first_submission_even_after_the_deadline(course, learner):
    item = make_item(course, max_attempts=1)
    first = submit_answer(learner, item, "0.652", token="once")
    assert submit_answer(learner, item, "0.652", token="once", now=timezone.now() + 9 * DAY) == first
    assert Submission.objects.count() == 1


@pytest.mark.parametrize(
    ("policy", "days", "reason"),
    [
        ({}, 2, "has closed"),
        ({"late_days": 2}, 4, "has closed"),
        ({"is_published": False}, 0, "not open"),
        ({"opens_at": timezone.now() + DAY / 2}, 0, "not open"),
    ],
)
def test_an_answer_outside_the_open_time_is_rejected(course, learner, policy, days, reason):
    with pytest.raises(SubmissionRejectedError, match=reason):
        submit_answer(learner, make_item(course, **policy), "0.652", now=timezone.now() + days * DAY)
    assert not Submission.objects.exists()


def test_an_invalid_answer_uses_no_attempt_and_an_extra_one_can_be_granted(course, learner):
    item = make_item(course, max_attempts=1)
    assert [submit_answer(learner, item, text).status for text in ("", "a\0b", "0.3")] == [
        "invalid",
        "invalid",
        "incorrect",
    ]
    with pytest.raises(SubmissionRejectedError, match="no attempts left"):
        submit_answer(learner, item, "0.652")
    item.assignment.extensions.create(enrolment=learner, extra_attempts=1)
    submit_answer(learner, item, "0.652")
    assert Score.objects.get().fraction == 1


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("token", "expected_count"), [(None, 2), ("same", 1)])
def test_submissions_sent_concurrently_cannot_exceed_the_limit(course, learner, token, expected_count):
    item = make_item(course, max_attempts=2)
    barrier = Barrier(6)

    def submit_concurrently(_):
        try:
            barrier.wait()
            return submit_answer(learner, item, "0.3", token=token).pk
        except SubmissionRejectedError:
            return None
        finally:
            connections.close_all()

    with ThreadPoolExecutor(6) as pool:
        accepted = set(pool.map(submit_concurrently, range(6))) - {None}
    assert len(accepted) == Submission.objects.count() == Score.objects.get().attempts == expected_count


def test_an_extension_given_afterwards_removes_the_penalty(course, learner, instructor):
    item = make_item(course, due_at=timezone.now() - 1.5 * DAY, late_days=3, late_percent_per_day=10)
    submit_answer(learner, item, "0.652")
    assert Score.objects.values_list("fraction", "is_late").get() == (0.8, True)
    item.assignment.extensions.create(enrolment=learner, due_at=timezone.now() + DAY)
    refresh_scores([(learner.pk, item.exercise_id)], "extension", instructor.user)
    assert Score.objects.values_list("fraction", "is_late").get() == (1, False)
    assert MarkChange.objects.filter(before=0.8, after=1, cause="extension", actor=instructor.user).exists()


def test_the_score_table_can_be_rebuilt_and_overrides_survive(course, learner, other_learner):
    item = make_item(course)
    submit_answer(learner, item, "0.652")
    submit_answer(other_learner, "challenger/p-29f", "0.9998")
    Override.objects.create(enrolment=learner, exercise=item.exercise, item=item, fraction=0)
    Score.objects.filter(item=None).update(item=None, enrolment=learner)
    rebuild_scores(course)
    assert set(Score.objects.values_list("enrolment", "fraction")) == {(learner.pk, 0), (other_learner.pk, 1)}


def test_an_internal_error_keeps_the_answer_and_uses_no_attempt(course, learner, monkeypatch):
    item = make_item(course, max_attempts=1)
    with monkeypatch.context() as patch:
        patch.setattr(grading, "grade_answers", lambda *_, **__: 1 / 0)
        assert submit_answer(learner, item, "0.3").status == "error"
    assert submit_answer(learner, item, "0.652").status == "correct"


def test_pending_code_holds_an_attempt_until_grading_fails(course, learner):
    item = make_item(course, "poisson/fit", max_attempts=1)
    pending = submit_answer(learner, item, FIT_CODE, language="python")
    assert (pending.status, Score.objects.get().is_waiting) == ("pending", True)
    with pytest.raises(SubmissionRejectedError):
        submit_answer(learner, item, FIT_CODE, language="python")
    record_grading_failure(pending.jobs.get())
    record_grading_failure(pending.jobs.get())
    assert pending.verdicts.count() == 1
    assert submit_answer(learner, item, FIT_CODE, language="python").status == "pending"


@pytest.mark.needs("sandbox")
def test_a_verdict_from_an_expired_lease_is_dropped_and_the_next_run_grades_it_once(learner, sandbox):
    submission = submit_answer(learner, "poisson/fit", FIT_CODE, language="python")
    Job.objects.update(state=State.RUNNING, run_number=1)
    stale = Job.objects.get()
    Job.objects.update(state=State.QUEUED)
    with pytest.raises(LeaseLostError):
        grading.run_grading_job(stale, sandbox)
    assert not submission.verdicts.exists()
    run_ready_jobs(sandbox)
    grading.run_grading_job(Job.objects.get(), sandbox)
    assert (submission.verdicts.count(), Score.objects.get().fraction) == (1, 1)


def test_a_pasted_value_that_used_an_attempt_because_scores_were_withheld_is_the_last_attempt(course, learner):
    item = make_item(course, "poisson/fit", counting="last", max_attempts=2, feedback_release="after-close")
    for verdict in (Verdict(Status.CORRECT, 1), Verdict(Status.PARTIAL, 0.5, "pasted-value")):
        last = submit_answer(learner, item, FIT_CODE, language="python")
        grading.record_verdict(last, last.question_id, verdict, "submission")
    assert Score.objects.values_list("fraction", "attempts").get() == (0.5, 2)
    grading.record_verdict(last, last.question_id, Verdict(Status.INCORRECT), "remarking")
    assert Score.objects.values_list("fraction", "attempts").get() == (0, 2)
    with pytest.raises(SubmissionRejectedError, match="no attempts left"):
        submit_answer(learner, item, FIT_CODE, language="python")
