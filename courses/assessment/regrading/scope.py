"""Selects the submissions to regrade."""

from django.db.models import Count, Exists, OuterRef, QuerySet

from courses.assessment.attempts.models import Submission
from courses.assessment.submissions.grading import UNGRADED_STATUSES
from courses.content.models import Course, Exercise, StoredQuestion
from courses.enrolment.learners import get_all_learners


def get_corrected_questions(course: Course) -> QuerySet[StoredQuestion]:
    successors = StoredQuestion.objects.filter(
        exercise=OuterRef("exercise"), variant=OuterRef("variant"), is_current=True
    )
    return StoredQuestion.objects.filter(Exists(successors), exercise__course=course, is_current=False)


def get_submissions_in_scope(
    course: Course, exercise: Exercise | None = None, from_enrolment: int = 0
) -> QuerySet[Submission]:
    """All submissions to `exercise`, or if it is None, those whose question has since been corrected.

    Inactive learners are included, since they may be reactivated. Ungraded submissions have their own jobs.
    """
    learners = get_all_learners(course).filter(pk__gte=from_enrolment)
    submissions = Submission.objects.filter(enrolment__in=learners).exclude(status__in=UNGRADED_STATUSES)
    if exercise:
        return submissions.filter(exercise=exercise)
    corrected = get_corrected_questions(course)
    return submissions.filter(exercise__in=corrected.values("exercise"), question__in=corrected)


def count_stale_submissions(course: Course) -> dict[int, int]:
    """By exercise id, the number of submissions graded before its last correction."""
    return dict(
        get_submissions_in_scope(course).values("exercise").annotate(count=Count("*")).values_list("exercise", "count")
    )
