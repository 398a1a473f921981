"""Rescoring after an upgrade changes how lateness is counted."""

from courses.assessment.attempts.models import Submission
from courses.assessment.scores.causes import Cause
from courses.assessment.scores.services import refresh_scores
from courses.jobs.models import Job

RESCORE_JOB = "rescore_deadline_minute"


def rescore_submission(job: Job, sandbox: object) -> None:
    """`job.payload` is the id of a submission that was scored as late within a deadline's own minute."""
    pairs = Submission.objects.filter(pk=job.payload).values_list("enrolment", "exercise")
    refresh_scores(pairs, Cause.DEADLINE_MINUTE)
