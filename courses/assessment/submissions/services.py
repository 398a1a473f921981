"""Checks a submission's deadline and attempt limit, and stores it in one transaction."""

import logging
from collections.abc import Callable, Mapping
from datetime import datetime

from django.utils.translation import gettext as _

from courses.assessment.assignments.models import Item
from courses.assessment.assignments.variants import assign_variants, get_question_id
from courses.assessment.attempts.models import StoredVerdict, Submission
from courses.assessment.policy.attempts import Attempt, count_used_attempts
from courses.assessment.policy.contexts import ExerciseContext, build_exercise_context
from courses.assessment.policy.permissions import get_rejection_reason
from courses.assessment.scores.causes import SUBMISSION_CAUSE
from courses.assessment.scores.services import refresh_scores, select_score_rows
from courses.assessment.submissions.acceptances import apply_active_acceptances
from courses.assessment.submissions.answers import serialize_answers
from courses.assessment.submissions.grading import GRADE_JOB, apply_verdict, grade_submission
from courses.assessment.uploads.attachments import resolve_attachments
from courses.assessment.uploads.storage import UploadRejectedError
from courses.common.sql import insert_instance, insert_rows, select_instances
from courses.content.models import Exercise
from courses.content.queries import load_question
from courses.enrolment.locks import lock_enrolments
from courses.enrolment.models import Enrolment
from courses.jobs.queue import enqueue_job
from grading.core.answers import Answer
from grading.core.verdicts import Status, Verdict

logger = logging.getLogger(__name__)


class SubmissionRejectedError(Exception):
    """The submission was not stored. The message is shown to the learner."""


def submit_answers(
    enrolment: Enrolment,
    exercise: Exercise,
    item: Item | None,
    answers: Mapping[str, Answer],
    *,
    token: str,
    locale: str,
    now: datetime,
) -> Submission:
    """Submit to the learner's assigned variant. A code submission is returned pending, any other graded."""
    [variant] = assign_variants(enrolment, [exercise], item.assignment if item else None)
    exercise_context = build_exercise_context(enrolment, exercise, item, now)
    return create_submission(
        exercise_context, get_question_id(exercise.pk, variant), answers, token=token, locale=locale, now=now
    )


def create_submission(
    exercise_context: ExerciseContext,
    question_id: int,
    answers: Mapping[str, Answer],
    *,
    token: str,
    locale: str,
    now: datetime,
    is_final: bool = False,
) -> Submission:
    """`is_final` is for the saved answers of an exam that has ended, which accepts no other submission."""
    if exercise_context.policy.time_limit and not is_final:
        raise SubmissionRejectedError(_("In an exam, your saved answers are submitted when it ends."))
    question = load_question(question_id)
    try:
        answers = resolve_attachments(exercise_context.enrolment.pk, question, answers, locale, is_final=is_final)
    except UploadRejectedError as error:
        raise SubmissionRejectedError(error) from error
    submission = Submission(
        enrolment=exercise_context.enrolment,
        exercise=exercise_context.exercise,
        item=exercise_context.item,
        variant=question.variant,
        question_id=question_id,
        answers=serialize_answers(answers),
        locale=locale,
        token=token,
        received_at=now,
        is_withheld=not exercise_context.disclosure.feedback,
        is_final=is_final,
    )
    # Grading precedes the transaction, so that the lock is brief and one commit stores everything.
    verdict = None if question.runs_code else _grade_inline(submission)
    with lock_enrolments([exercise_context.enrolment.pk]):
        # Checked first: a retry of an accepted request must succeed even past the deadline or attempt limit.
        duplicates = select_instances(Submission, enrolment_id=[exercise_context.enrolment.pk], token=[token])
        rejection_reason = (
            None
            if duplicates or is_final
            else get_rejection_reason(
                exercise_context, question.variant, now, _query_used_attempt_count(exercise_context)
            )
        )
        if not duplicates and not rejection_reason:
            verdict_row = verdict and apply_verdict(submission, question_id, _apply_acceptances(submission, verdict))
            insert_instance(submission)
            if verdict_row:
                insert_rows(StoredVerdict, [verdict_row | {"submission_id": submission.pk}])
            else:
                enqueue_job(GRADE_JOB, owner=exercise_context.enrolment, submission=submission)
            refresh_scores([(exercise_context.enrolment.pk, exercise_context.exercise.pk)], SUBMISSION_CAUSE)
    if rejection_reason:
        raise SubmissionRejectedError(rejection_reason)
    return duplicates[0] if duplicates else submission


def _query_used_attempt_count(exercise_context: ExerciseContext) -> int:
    if exercise_context.policy.max_attempts is None:
        return 0  # Without a limit the count decides nothing, so the query is skipped.
    rows = select_score_rows(
        Submission, {(exercise_context.enrolment.pk, exercise_context.exercise.pk)}, Attempt._fields
    )
    return count_used_attempts(Attempt(*row) for (_, _, item_id), row in rows if item_id == exercise_context.item_id)


def _grade_inline(submission: Submission) -> Verdict:
    return _catch_grading_error(submission, lambda: grade_submission(submission, None, submission.question_id)[1])


def _apply_acceptances(submission: Submission, verdict: Verdict) -> Verdict:
    return _catch_grading_error(
        submission, lambda: apply_active_acceptances(submission, submission.question_id, verdict)
    )


def _catch_grading_error(submission: Submission, get_verdict: Callable[[], Verdict]) -> Verdict:
    try:
        return get_verdict()
    except Exception:
        # An internal error must not lose the answer: it is stored, and a worker grades it later.
        logger.exception("Inline grading failed for exercise %s", submission.exercise)
        return Verdict(Status.ERROR)
