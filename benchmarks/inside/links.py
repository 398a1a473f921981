"""Queries for a site whose course is linked to an LMS."""

import time
from datetime import UTC, datetime

from django.urls import reverse

from courses.assessment.assignments.models import Item
from courses.assessment.assignments.variants import get_assessed_pool
from courses.integrations.lti.models import Link, Member
from courses.integrations.lti.schedule import SEND_SCORES_JOB
from courses.jobs.models import UNFINISHED_STATES, Job, State


def get_job_seconds(kind: str, since: float) -> float:
    """Time from the first start to the last finish among jobs of `kind` started after `since`."""
    jobs = Job.objects.filter(kind=kind, started_at__gte=datetime.fromtimestamp(since, UTC))
    while jobs.filter(state=State.RUNNING).exists():
        time.sleep(0.05)
    if error := Link.objects.get().sync_error or jobs.exclude(error="").values_list("error", flat=True).first():
        raise SystemExit(error)
    starts, ends = zip(*jobs.values_list("started_at", "finished_at"), strict=True)
    return (max(ends) - min(starts)).total_seconds()


def wait_for_score_jobs() -> None:
    while Job.objects.filter(kind=SEND_SCORES_JOB, state__in=UNFINISHED_STATES).exists():
        time.sleep(0.05)


def count_members() -> list[int]:
    """Return the number of enrolled learners with an account and the number without."""
    learners = Member.objects.exclude(subject="instructor")
    return [learners.filter(enrolment__user__isnull=is_new).count() for is_new in (False, True)]


def list_question_urls(assignment_id: int) -> list[str]:
    """Staff URLs of every question variant that a learner could get in the assignment."""
    return [
        reverse("courses:exercise", args=[item.exercise.course.slug, item.exercise_id], query={"variant": variant})
        for item in Item.objects.filter(assignment=assignment_id)
        for variant in get_assessed_pool(item.exercise) or [0]
    ]
