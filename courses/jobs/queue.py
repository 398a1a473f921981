"""Enqueues jobs and waits for them.

A job's kind is the registered name of a function `(job, sandbox) -> result`. Payload and result are JSON. The function
may run more than once, so it must be idempotent and write only inside `lock_job(job)`. If it raises it is retried, up
to a limit. Long work is split into batches, each of which enqueues the next.
"""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Model, QuerySet
from django.utils import timezone

from courses.common.connection_pool import release_connection
from courses.common.sql import insert_instance, refresh_instance, update_where
from courses.jobs import wakeups
from courses.jobs.models import Job, Priority, State

# A wake-up can be lost, as when the database restarts.
POLL_INTERVAL_SECONDS = 5


class LeaseLostError(Exception):
    """The job was reassigned or deleted while this grader ran it."""


def enqueue_job(
    kind: str,
    payload: Any = None,
    *,
    owner: Model | None = None,
    priority: Priority = Priority.LIVE,
    submission: Model | None = None,
    not_before: datetime | None = None,
) -> Job:
    """Call it in the transaction that requires the job, so that both commit atomically."""
    job = Job(
        kind=kind,
        payload_json=json.dumps(payload),
        owner_id=owner.pk if owner else None,
        priority=priority,
        submission_id=submission.pk if submission else None,
        not_before=not_before,
    )
    insert_instance(job)
    transaction.on_commit(wakeups.notify_job_queued, robust=True)
    return job


def wait_for_job(job: Job, timeout_seconds: float) -> bool:
    """Waits until `job` is done or failed, refreshes it, and returns whether it finished. Call outside a transaction.

    A waiting request holds no database connection. Returns early if too many requests are waiting.
    """
    deadline = time.monotonic() + timeout_seconds
    if job.is_finished:
        return True
    with wakeups.watch_job(job.pk) as finished_event:
        while True:
            refresh_instance(job)
            remaining = deadline - time.monotonic()
            if job.is_finished or remaining <= 0 or finished_event is None:
                return job.is_finished
            with release_connection():
                finished_event.wait(min(remaining, POLL_INTERVAL_SECONDS))
            finished_event.clear()


def update_run(job: Job, **values: Any) -> bool:
    """Updates the job's row if this run still holds the lease, and returns whether it does."""
    # A grader that was presumed dead may still finish; matching the run number drops its late writes.
    return bool(update_where(Job, values, id=job.pk, run_number=job.run_number, state=State.RUNNING))


@contextmanager
def lock_job(job: Job) -> Iterator[None]:
    """A transaction that locks the job's row. Raises LeaseLostError unless this run still holds the lease."""
    with transaction.atomic():
        # A no-op update, to lock the row.
        if not update_run(job, state=State.RUNNING):
            raise LeaseLostError(job)
        yield


def retry_failed_jobs(jobs: QuerySet[Job]) -> int:
    """Requeues the failed jobs among `jobs`, and resets their failure counts."""
    count = jobs.filter(state=State.FAILED).update(
        state=State.QUEUED, failures=0, not_before=None, finished_at=None, turn_at=timezone.now()
    )
    transaction.on_commit(wakeups.notify_job_queued, robust=True)
    return count
