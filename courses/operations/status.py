"""Metrics for the status page."""

import statistics
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count, Min, Q, QuerySet
from django.utils import timezone

from courses.accounts.models import User
from courses.enrolment.models import Role
from courses.jobs.models import UNFINISHED_STATES, Job, Priority, State

MAX_SAMPLE_SIZE = 2000


@dataclass(frozen=True)
class Percentiles:
    median_ms: int
    p95_ms: int


@dataclass(frozen=True)
class Timings:
    count: int
    waiting: Percentiles
    running: Percentiles


def get_queue_depth() -> dict[str, int]:
    live = Q(state=State.QUEUED, priority=Priority.LIVE)
    depth = Job.objects.filter(state__in=UNFINISHED_STATES).aggregate(
        live=Count("pk", filter=live),
        background=Count("pk", filter=Q(state=State.QUEUED, priority=Priority.BACKGROUND)),
        running=Count("pk", filter=Q(state=State.RUNNING)),
        oldest=Min("created_at", filter=live),
    )
    oldest = depth.pop("oldest")
    return depth | {"longest_wait_seconds": round((timezone.now() - oldest).total_seconds()) if oldest else 0}


def get_recent_timings() -> Timings | None:
    """Queue and run times of the live jobs that finished in the last 24 hours."""
    finished_jobs = Job.objects.filter(finished_at__gt=timezone.now() - timedelta(days=1)).order_by("-finished_at")
    times = finished_jobs.filter(state=State.DONE, priority=Priority.LIVE).values_list(
        "created_at", "started_at", "finished_at"
    )
    pairs = [(start - created, end - start) for created, start, end in times[:MAX_SAMPLE_SIZE] if start and end]
    if not pairs:
        return None
    return Timings(
        len(pairs), compute_percentiles([pair[0] for pair in pairs]), compute_percentiles([pair[1] for pair in pairs])
    )


def compute_percentiles(durations: list[timedelta]) -> Percentiles:
    ms = sorted(duration / timedelta(milliseconds=1) for duration in durations)
    return Percentiles(round(statistics.median(ms)), round(ms[len(ms) * 95 // 100]))


def can_view_status(user: User) -> bool:
    return user.is_superuser or user.enrolments.filter(role__gte=Role.ASSISTANT, is_active=True).exists()


def get_failed_jobs(user: User) -> QuerySet[Job]:
    """All failed jobs for a superuser. For other staff, those of the courses that they teach."""
    jobs = Job.objects.filter(failures__gt=0)
    if user.is_superuser:
        return jobs
    taught_courses = user.enrolments.filter(role__gte=Role.ASSISTANT, is_active=True).values("course")
    return jobs.filter(owner__course__in=taught_courses)
