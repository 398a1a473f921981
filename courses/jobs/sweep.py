"""Periodic recovery of abandoned jobs and deletion of expired rows. Every grader runs it."""

import logging
from contextlib import suppress
from datetime import timedelta

from django.contrib.sessions.models import Session
from django.db.models import Q, QuerySet
from django.utils import timezone

from courses.common.models import AddressCount, CacheEntry
from courses.jobs.models import GraderReport, Job, State
from courses.jobs.queue import LeaseLostError
from courses.jobs.registry import get_job_types
from courses.jobs.runner import record_failure

logger = logging.getLogger(__name__)

BATCH_SIZE = 500


def recover_jobs() -> None:
    reclaim_expired_leases()
    requeue_failed_submissions()
    for job_type in get_job_types().values():
        if job_type.recover:
            job_type.recover()


def reclaim_expired_leases() -> None:
    for job in Job.objects.filter(state=State.RUNNING, lease_ends_at__lt=timezone.now()):
        logger.warning("Lease of %s expired at %s (run_number=%d)", job, job.lease_ends_at, job.run_number)
        # Counts as a failure, or a job that crashes its grader would be retried indefinitely.
        with suppress(LeaseLostError):
            record_failure(job, "The grader stopped, or lost the database, while it ran this job.")


def requeue_failed_submissions() -> None:
    due_jobs = Job.objects.filter(state=State.FAILED, submission__isnull=False, not_before__lt=timezone.now())
    if due_jobs.exists():
        due_jobs.update(state=State.QUEUED, finished_at=None)


def purge_expired_rows() -> None:
    now = timezone.now()
    # A Run's result contains its plots, and is needed only until the page has fetched it.
    old_result = Q(state=State.DONE, submission=None, finished_at__lt=now - timedelta(hours=1))
    old_timing = Q(state=State.DONE, finished_at__lt=now - timedelta(days=1))
    old_failure = Q(state=State.FAILED, submission=None, finished_at__lt=now - timedelta(days=7))
    for condition in (old_result, old_timing, old_failure):
        delete_in_batches(Job.objects.filter(condition))
    delete_in_batches(Session.objects.filter(expire_date__lt=now))
    delete_in_batches(AddressCount.objects.filter(expires_at__lt=now))
    delete_in_batches(CacheEntry.objects.filter(expires__lt=now))
    delete_in_batches(GraderReport.objects.filter(seen_at__lt=now - timedelta(hours=1)))


def delete_in_batches(rows: QuerySet) -> None:
    while keys := list(rows.values_list("pk", flat=True)[:BATCH_SIZE]):
        rows.filter(pk__in=keys).delete()
