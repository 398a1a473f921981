"""Schedules requests to platforms. Each link and each line item has at most one queued job."""

import json
from collections.abc import Collection
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from courses.assessment.assignments.models import Item
from courses.common.sql import build_in_condition, select_where
from courses.integrations.lti.models import LineItem, Link
from courses.jobs.models import Job, Priority, State
from courses.jobs.queue import enqueue_job

SEND_SCORES_JOB = "send_lti_scores"
SYNC_JOB = "sync_lti_roster"
# Coalesces a burst of submissions into one delivery.
DEBOUNCE_DELAY = timedelta(seconds=3)
SYNC_INTERVAL = timedelta(hours=1)
INITIAL_BACKOFF = timedelta(seconds=30)
MAX_BACKOFF = timedelta(hours=6)


def compute_backoff(failure_count: int) -> timedelta:
    return min(INITIAL_BACKOFF * (1 << min(failure_count - 1, 16)), MAX_BACKOFF)


def ensure_job_scheduled(kind: str, row_id: int, deadline: datetime) -> None:
    queued = Job.objects.filter(state=State.QUEUED, priority=Priority.BACKGROUND, kind=kind)
    queued = queued.filter(payload_json=json.dumps(row_id))
    if not (queued.exclude(not_before__gt=deadline).exists() or queued.update(not_before=deadline)):
        enqueue_job(kind, row_id, priority=Priority.BACKGROUND, not_before=deadline)


def enqueue_scores(line_items: QuerySet[LineItem]) -> None:
    for line_item_id in line_items.values_list("pk", flat=True):
        ensure_job_scheduled(SEND_SCORES_JOB, line_item_id, timezone.now() + DEBOUNCE_DELAY)


def enqueue_item_scores(item_ids: Collection[int]) -> None:
    """Called for every assessed submission, so a course without an LMS costs one indexed query."""
    item_condition, parameters = build_in_condition(id=item_ids)
    condition = f"assignment_id IN (SELECT assignment_id FROM {Item._meta.db_table} WHERE {item_condition})"
    for (line_item_id,) in select_where(LineItem, ["id"], condition, parameters):
        ensure_job_scheduled(SEND_SCORES_JOB, line_item_id, timezone.now() + DEBOUNCE_DELAY)


def enqueue_sync(link: Link, within: timedelta = timedelta()) -> None:
    ensure_job_scheduled(SYNC_JOB, link.pk, timezone.now() + within)
