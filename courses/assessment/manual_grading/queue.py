"""The queue of free-text answers that await manual grading."""

from django.db.models import QuerySet

from courses.assessment.attempts.models import Submission
from courses.assessment.scores.calculation import GRADED_STATUSES
from courses.enrolment.models import Enrolment
from grading.core.verdicts import Status

GRADABLE_STATUSES = (Status.UNMARKED.value, *GRADED_STATUSES)


def get_waiting_submissions(learners: QuerySet[Enrolment]) -> QuerySet[Submission]:
    return Submission.objects.filter(status=Status.UNMARKED.value, enrolment__in=learners)


def get_next_submission(learners: QuerySet[Enrolment], submission: Submission) -> Submission | None:
    """The next answer to the same question, so that the rubric stays the same. Wraps around to skipped ones."""
    candidates = (
        get_waiting_submissions(learners)
        .filter(exercise=submission.exercise_id, item=submission.item_id)
        .order_by("pk")
    )
    return candidates.filter(pk__gt=submission.pk).first() or candidates.exclude(pk=submission.pk).first()
