"""Simulates a class, one learner per background job, to populate the dashboards."""

import json
import time
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from courses.content.models import Course
from courses.jobs.models import UNFINISHED_STATES, Job, Priority
from courses.jobs.queue import enqueue_job, lock_job
from courses.operations.simulation.activity import simulate_activity
from courses.operations.simulation.assignments import create_assignments
from courses.operations.simulation.profiles import generate_profile, get_or_create_enrolment
lazy from grading.sandbox import Sandbox

PLAN_JOB = "plan_simulation"
LEARNER_JOB = "simulate_learner"
# The first page is served before any of this begins.
START_DELAY = timedelta(seconds=2)
# Idling for as long as it ran limits the simulation to half of one core.
IDLE_TO_BUSY_RATIO = 1.0


def start_simulation(course: Course, size: int) -> None:
    """Returns immediately. Does nothing if `course` has simulated learners or a simulation in progress."""
    with transaction.atomic():
        if not course.enrolments.filter(is_simulated=True).exists() and not is_simulating(course):
            _enqueue_delayed(PLAN_JOB, {"course": course.pk, "size": size}, START_DELAY)


def is_simulating(course: Course) -> bool:
    return any(job.payload["course"] == course.pk for job in _get_simulation_jobs().filter(state__in=UNFINISHED_STATES))


def plan_class(job: Job, sandbox: Sandbox | None) -> None:
    course = Course.objects.get(pk=job.payload["course"])
    with lock_job(job):
        if not course.enrolments.filter(is_simulated=True).exists():
            get_or_create_enrolment(course, 0)
            assignments = [assignment.pk for assignment in create_assignments(course, job.created_at)]
            plan = {"assignments": assignments, "now": job.created_at.isoformat(), "number": 0}
            _enqueue_delayed(LEARNER_JOB, job.payload | plan, timedelta())


def simulate_learner(job: Job, sandbox: Sandbox | None) -> None:
    start_time = time.monotonic()
    plan, number = job.payload, job.payload["number"]
    course = Course.objects.get(pk=plan["course"])
    assignments = course.assignments.filter(pk__in=plan["assignments"]).order_by("pk")
    now = datetime.fromisoformat(plan["now"])
    runs_code = sandbox is not None and sandbox.state(["python"])["python"].ready
    simulate_activity(get_or_create_enrolment(course, number), generate_profile(number), assignments, now, runs_code)
    next_payload = plan | {"number": number + 1}
    with lock_job(job):
        if (
            number + 1 < plan["size"]
            and not _get_simulation_jobs().filter(payload_json=json.dumps(next_payload)).exists()
        ):
            _enqueue_delayed(
                LEARNER_JOB, next_payload, timedelta(seconds=IDLE_TO_BUSY_RATIO * (time.monotonic() - start_time))
            )


def _get_simulation_jobs() -> QuerySet[Job]:
    return Job.objects.filter(kind__in=[PLAN_JOB, LEARNER_JOB])


def _enqueue_delayed(kind: str, payload: dict[str, Any], delay: timedelta) -> None:
    enqueue_job(kind, payload, priority=Priority.BACKGROUND, not_before=timezone.now() + delay)
