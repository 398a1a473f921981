"""Grades a stored submission and records the verdict."""

import json
from collections.abc import Sequence
from typing import Any

from django.utils import timezone

from courses.accounts.models import User
from courses.assessment.assignments.variants import get_question_id
from courses.assessment.attempts.models import PENDING, StoredVerdict, Submission
from courses.assessment.policy.attempts import Attempt
from courses.assessment.scores.causes import SUBMISSION_CAUSE
from courses.assessment.scores.services import refresh_scores
from courses.assessment.submissions.acceptances import apply_active_acceptances
from courses.assessment.submissions.answers import deserialize_answers
from courses.assessment.uploads.attachments import load_attached_code
from courses.common.sql import insert_rows, select_instances, update_rows
from courses.content.queries import load_question
from courses.enrolment.locks import lock_enrolments
from courses.jobs.models import Job
from courses.jobs.queue import lock_job
from grading.core.verdicts import Status, Verdict, sanitise_json
from grading.grader import grade_answers
lazy from grading.sandbox import Sandbox

GRADE_JOB = "grade_submission"
UNGRADED_STATUSES = (PENDING, Status.ERROR)
SANDBOX_FAILURE_DIAGNOSES = ("r-not-installed", "code-unavailable")
VERDICT_COLUMNS = ("question_id", "status", "score", "diagnosis", "read_as", "is_free")
GradedSubmission = tuple[Submission, int, Verdict]  # the int is the id of the question used for grading


def grade_submission(
    submission: Submission, sandbox: Sandbox | None, question_id: int | None = None
) -> tuple[int, Verdict]:
    """Grade against `question_id`, by default the variant's current question. Applies no acceptance, writes nothing."""
    question_id = question_id or get_question_id(submission.exercise_id, submission.variant)
    verdict = grade_answers(
        load_question(question_id),
        load_attached_code(submission.enrolment_id, deserialize_answers(submission.answers), submission.locale),
        locale=submission.locale,
        sandbox=sandbox,
        seed=submission.pk or 0,
        withheld=submission.is_withheld,
        is_final=submission.is_final,
    )
    if submission.is_final and any(part.diagnosis in SANDBOX_FAILURE_DIAGNOSES for part in verdict.parts):
        # The learner cannot submit again, so the job must be retried until the sandbox works.
        return question_id, Verdict(Status.ERROR, diagnosis=verdict.diagnosis)
    return question_id, verdict


def apply_verdict(submission: Submission, question_id: int, verdict: Verdict) -> dict[str, Any]:
    """Copy `verdict` into the fields of `submission`, and return the StoredVerdict fields. Saves nothing."""
    attempt = Attempt.from_submission(submission).with_verdict(
        verdict.status.value, verdict.score, verdict.diagnosis or ""
    )
    for name in ("status", "score", "diagnosis", "is_free"):
        setattr(submission, name, getattr(attempt, name))
    submission.question_id = question_id
    submission.read_as = sanitise_json(verdict.read_as[:200])  # truncated to the column's length
    return {"question_id": question_id, "body": json.dumps(verdict.to_json()), "marked_at": timezone.now()}


def record_verdicts(
    graded: Sequence[GradedSubmission], cause: str, actor: User | None = None, comment: str = ""
) -> None:
    """Append the verdicts and refresh the scores in one transaction."""
    marked_by_id = actor and actor.pk
    rows = [apply_verdict(*entry) | {"submission_id": entry[0].pk, "marked_by_id": marked_by_id} for entry in graded]
    submissions = [submission for submission, _, _ in graded]
    with lock_enrolments({submission.enrolment_id for submission in submissions}):
        insert_rows(StoredVerdict, rows)
        update_rows(
            Submission,
            [{name: getattr(submission, name) for name in ("id", *VERDICT_COLUMNS)} for submission in submissions],
        )
        refresh_scores(
            {(submission.enrolment_id, submission.exercise_id) for submission in submissions}, cause, actor, comment
        )


def record_verdict(
    submission: Submission, question_id: int, verdict: Verdict, cause: str, actor: User | None = None
) -> None:
    record_verdicts([(submission, question_id, verdict)], cause, actor)


def run_grading_job(job: Job, sandbox: Sandbox) -> None:
    ungraded = select_instances(Submission, id=[job.submission_id], status=UNGRADED_STATUSES)
    if not ungraded:
        return
    [submission] = ungraded
    # An exam's question is fixed at its start; a later correction applies through a regrade.
    question_id, verdict = grade_submission(
        submission, sandbox, submission.question_id if submission.is_final else None
    )
    if verdict.status is Status.ERROR:
        raise RuntimeError(f"Submission {submission.pk} could not be graded: {verdict.diagnosis}")
    with lock_job(job), lock_enrolments([submission.enrolment_id]):
        # The submission may have been regraded while its code ran.
        for current in select_instances(Submission, id=[submission.pk], status=UNGRADED_STATUSES):
            record_verdict(
                current, question_id, apply_active_acceptances(current, question_id, verdict), SUBMISSION_CAUSE
            )
