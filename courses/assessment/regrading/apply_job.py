"""The second phase of a regrade: records the previewed verdicts."""

from courses.assessment.attempts.models import Submission
from courses.assessment.manual_grading.retention import restore_manual_grades
from courses.assessment.regrading.acceptances import get_changed_verdicts
from courses.assessment.regrading.models import Remarking, Stage
from courses.assessment.regrading.preview_job import BATCH_SIZE
from courses.assessment.regrading.requests import resolve_accepted_requests
from courses.assessment.regrading.scope import get_submissions_in_scope
from courses.assessment.regrading.services import close_if_outdated, close_regrade, enqueue_batch, lock_regrade
from courses.assessment.submissions.grading import record_verdicts
from courses.assessment.submissions.models import Acceptance
from courses.assessment.submissions.presentation import deserialize_verdict
from courses.enrolment.locks import lock_enrolments
from courses.jobs.models import Job
from courses.jobs.queue import lock_job


def apply_next_batch(job: Job, sandbox: object) -> None:
    owned_regrade = Remarking.objects.filter(pk=job.payload, job=job, stage=Stage.APPLYING)
    if not owned_regrade.exists():
        return
    with lock_job(job), lock_regrade(job.payload) as regrade:
        if not owned_regrade.exists():
            return
        if regrade.acceptance:
            _apply_acceptance_batch(regrade, regrade.acceptance)
            return
        if close_if_outdated(regrade):
            return
        first_batch = regrade.proposals.order_by("batch").values_list("batch", flat=True).first()
        if first_batch is None:
            close_regrade(regrade, Stage.APPLIED)
        else:
            regrade.applied += _apply_batch(regrade, first_batch)
            enqueue_batch(regrade)


def _apply_batch(regrade: Remarking, batch: int) -> int:
    """Scores and manual grades are reread under the lock, so changes since the preview are preserved."""
    proposals = regrade.proposals.filter(batch=batch)
    with lock_enrolments(set(proposals.values_list("submission__enrolment", flat=True))):
        submissions = {
            submission.pk: submission for submission in Submission.objects.filter(pk__in=proposals.values("submission"))
        }
        graded = [
            (submissions[submission_id], question_id, deserialize_verdict(body))
            for submission_id, question_id, body in proposals.values_list("submission", "question", "body")
        ]
        record_verdicts(restore_manual_grades(graded), regrade.cause, regrade.actor)
        proposals.delete()
    return len(graded)


def _apply_acceptance_batch(regrade: Remarking, acceptance: Acceptance) -> None:
    """Uses the current verdicts, not the proposals, to include submissions and manual grades since the preview."""
    remaining = get_submissions_in_scope(regrade.course, acceptance.exercise, regrade.reached_enrolment + 1)
    enrolment_ids = set(remaining.order_by("enrolment_id").values_list("enrolment", flat=True)[:BATCH_SIZE])
    if not enrolment_ids:
        close_regrade(regrade, Stage.APPLIED)
        return
    with lock_enrolments(enrolment_ids):
        submissions = list(remaining.filter(enrolment__in=enrolment_ids))
        graded = get_changed_verdicts(regrade, submissions)
        if regrade.is_withdrawal:
            record_verdicts(graded, regrade.cause, regrade.actor)
        else:
            record_verdicts(graded, regrade.cause, regrade.actor, acceptance.comment)
            resolve_accepted_requests(acceptance, [submission for submission, _, _ in graded], regrade.actor)
    regrade.applied += len(submissions)
    regrade.reached_enrolment = max(enrolment_ids)
    enqueue_batch(regrade)
