"""Submissions whose grading failed or never ran."""

import logging
from datetime import timedelta

from django.conf import settings
from django.db.models import Exists, OuterRef
from django.utils import timezone

from courses.assessment.attempts.models import PENDING, Submission
from courses.assessment.scores.causes import SUBMISSION_CAUSE
from courses.assessment.submissions.grading import GRADE_JOB, UNGRADED_STATUSES, record_verdict
from courses.enrolment.locks import lock_enrolments
from courses.jobs.models import Job, State
from courses.jobs.queue import enqueue_job
from grading.core.verdicts import Status, Verdict

logger = logging.getLogger(__name__)

BATCH_SIZE = 500


def enqueue_ungraded_submissions() -> None:
    """A non-code answer has no job, so it stays ungraded if its request aborts or its grading raises."""
    now = timezone.now()
    jobs = Job.objects.filter(submission=OuterRef("pk")).exclude(
        state=State.DONE, finished_at__lt=now - timedelta(minutes=10)
    )
    for status in UNGRADED_STATUSES:
        ungraded = Submission.objects.filter(
            ~Exists(jobs), status=status, received_at__lt=now - timedelta(seconds=settings.LEASE_SECONDS)
        )
        for submission in ungraded.select_related("enrolment").order_by("received_at")[:BATCH_SIZE]:
            with lock_enrolments([submission.enrolment_id]):
                if ungraded.filter(pk=submission.pk).exists():
                    logger.warning("Submission %d has status=%s and no job; enqueuing one", submission.pk, status)
                    enqueue_job(GRADE_JOB, owner=submission.enrolment, submission=submission)


def record_grading_failure(job: Job) -> None:
    """An internal error releases the attempt. The submission is graded when its job is retried."""
    with lock_enrolments(Submission.objects.filter(jobs=job).values_list("enrolment_id", flat=True)):
        for submission in Submission.objects.filter(jobs=job, status=PENDING):
            record_verdict(submission, submission.question_id, Verdict(Status.ERROR), SUBMISSION_CAUSE)
