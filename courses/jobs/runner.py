"""The job lifecycle: claimed, executed, and then done, requeued or failed."""

import json
import logging
import time
import traceback
from datetime import datetime, timedelta

from django.conf import settings
from django.db import IntegrityError, connection, transaction
from django.utils import timezone

from courses.common.sql import select_instances_where, update_where
from courses.jobs import wakeups
from courses.jobs.models import Job, Priority, State
from courses.jobs.queue import LeaseLostError, lock_job, update_run
from courses.jobs.registry import get_job_types
lazy from grading.sandbox import Sandbox

logger = logging.getLogger(__name__)

MAX_FAILURE_COUNT = 5
# A learner runs one job at a time, so that nobody can fill every slot.
NEXT_JOB_CONDITION = """
    state = 'queued' AND priority <= %s AND (not_before IS NULL OR not_before <= %s) AND NOT EXISTS (
        SELECT 1 FROM courses_job other
        WHERE other.state = 'running' AND other.owner_id = courses_job.owner_id
            AND other.priority = courses_job.priority
    )
    ORDER BY priority, turn_at, id LIMIT 1
"""


def compute_lease_expiry() -> datetime:
    return timezone.now() + timedelta(seconds=settings.LEASE_SECONDS)


def find_next_job(lowest_priority: Priority = Priority.BACKGROUND) -> Job | None:
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    return next(iter(select_instances_where(Job, NEXT_JOB_CONDITION, [int(lowest_priority), now])), None)


def claim_job(lowest_priority: Priority = Priority.BACKGROUND) -> Job | None:
    while job := find_next_job(lowest_priority):
        unclaimed = {"id": job.pk, "state": State.QUEUED, "run_number": job.run_number}
        job.state, job.run_number, job.started_at = State.RUNNING, job.run_number + 1, timezone.now()
        claimed = {"state": job.state, "run_number": job.run_number, "started_at": job.started_at}
        try:
            if update_where(Job, {**claimed, "lease_ends_at": compute_lease_expiry()}, **unclaimed):
                return job
        except IntegrityError:
            pass  # Another grader has just claimed a job of the same owner.
    return None


def execute_job(job: Job, sandbox: Sandbox | None) -> None:
    start_time = time.monotonic()
    try:
        try:
            complete_job(job, json.dumps(get_job_types()[job.kind].run(job, sandbox)))
        except LeaseLostError:
            raise
        except Exception as error:
            logger.exception("%s failed on run %d", job, job.run_number)
            close_broken_connection()
            record_failure(job, f"{type(error).__name__}: {error}\n\n{traceback.format_exc()}")
    except LeaseLostError:
        logger.warning("Lease of %s was lost (run_number=%d)", job, job.run_number)
    logger.debug("%s took %.0f ms", job, (time.monotonic() - start_time) * 1000)


def close_broken_connection() -> None:
    if connection.errors_occurred and connection.connection and not connection.is_usable():
        connection.close()


def complete_job(job: Job, result_json: str) -> None:
    with transaction.atomic():
        if not update_run(job, state=State.DONE, result_json=result_json, finished_at=timezone.now()):
            raise LeaseLostError(job)
        deprioritize_owner_jobs(job)
    wakeups.notify_job_finished(job.pk)


def record_failure(job: Job, error: str) -> None:
    """Requeues `job` with exponential backoff, or fails it after MAX_FAILURE_COUNT attempts."""
    now = timezone.now()
    job.failures += 1
    job.error = error[:20_000].replace("\0", "\\0").encode(errors="backslashreplace").decode()
    is_final = job.failures >= MAX_FAILURE_COUNT
    if is_final:
        # The sweep retries a submission once more after this delay, in case the cause was transient.
        backoff_seconds = 300.0 * 2 ** min(job.failures - MAX_FAILURE_COUNT, 12)
    else:
        backoff_seconds = settings.LEASE_SECONDS / 40 * 2**job.failures
    with lock_job(job):
        update_run(
            job,
            state=State.FAILED if is_final else State.QUEUED,
            failures=job.failures,
            error=job.error,
            not_before=now + timedelta(seconds=backoff_seconds),
            finished_at=now if is_final else None,
        )
        deprioritize_owner_jobs(job)
        if is_final and (job_type := get_job_types().get(job.kind)) and job_type.on_failed:
            job_type.on_failed(job)
    if is_final:
        logger.error("%s failed permanently after %d attempts", job, job.failures)
        wakeups.notify_job_finished(job.pk)


def deprioritize_owner_jobs(job: Job) -> None:
    """Moves the owner's other jobs to the back of the queue, for round-robin fairness."""
    if job.owner_id:
        update_where(Job, {"turn_at": timezone.now()}, owner_id=job.owner_id, state=State.QUEUED)
