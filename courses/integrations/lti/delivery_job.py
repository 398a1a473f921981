"""The job that sends pending scores to one line item."""

import logging
import time
from datetime import datetime, timedelta
from typing import Any

from django.db.models import F, Min, QuerySet
from django.utils import timezone

from courses.assessment.policy.release import get_embargo
from courses.integrations.lti.messages import SCORE_SCOPE
from courses.integrations.lti.models import Delivery, LineItem
from courses.integrations.lti.schedule import SEND_SCORES_JOB, compute_backoff, ensure_job_scheduled
from courses.integrations.lti.service_client import ServiceClient, ServiceError, Session
from courses.integrations.lti.totals import get_submission_time, get_unsent_deliveries, plan_deliveries
from courses.jobs.models import Job

logger = logging.getLogger(__name__)

BATCH_TIMEOUT_SECONDS = 5
# About a week of retries. After that, only a manual resend or a changed score triggers another.
MAX_FAILURE_COUNT = 36
# Moodle compares timestamps in whole seconds, and rejects one that is not later than the last.
TIMESTAMP_RESOLUTION = timedelta(seconds=1)
CANVAS_SUBMISSION = "https://canvas.instructure.com/lti/submission"


def send_line_item(job: Job, sandbox: object) -> None:
    line_items = LineItem.objects.select_related("link__platform", "assignment__course")
    line_item = line_items.filter(pk=job.payload, link__platform__is_active=True).first()
    if line_item is None or SCORE_SCOPE not in line_item.link.scopes:
        return
    if embargo := get_embargo(line_item.assignment, timezone.now()):
        if embargo.until:
            ensure_job_scheduled(SEND_SCORES_JOB, line_item.pk, embargo.until + TIMESTAMP_RESOLUTION)
        return
    plan_deliveries(line_item)
    pending = get_unsent_deliveries(line_item).filter(failures__lt=MAX_FAILURE_COUNT)
    _send_batch(line_item, pending.filter(due_at__lte=timezone.now()))
    if next_due := pending.aggregate(first=Min("due_at"))["first"]:
        ensure_job_scheduled(SEND_SCORES_JOB, line_item.pk, next_due)


def _send_batch(line_item: LineItem, due_deliveries: QuerySet[Delivery]) -> None:
    # Least recently attempted first, so that a score that always fails does not block the others.
    deliveries = list(
        due_deliveries.select_related("member").order_by(F("stamped_at").asc(nulls_first=True), "pk")[:500]
    )
    if not deliveries:
        return
    deadline = time.monotonic() + BATCH_TIMEOUT_SECONDS
    with Session() as session:
        client = ServiceClient(line_item.link.platform, session)
        for delivery in deliveries:
            try:
                _send_delivery(client, line_item, delivery)
            except ServiceError as error:
                logger.warning("Score delivery to %s failed: %s", line_item.link.platform, error)
                _schedule_retry(due_deliveries if error.is_platform_wide else _filter_unchanged(delivery), error)
                if error.is_platform_wide:
                    return
            if time.monotonic() > deadline:
                return


def _filter_unchanged(delivery: Delivery) -> QuerySet[Delivery]:
    """Matches the row unless another worker has since planned or attempted a later total."""
    expected = {"earned": delivery.earned, "possible": delivery.possible, "stamped_at": delivery.stamped_at}
    return Delivery.objects.filter(pk=delivery.pk, **expected)


def _send_delivery(client: ServiceClient, line_item: LineItem, delivery: Delivery) -> None:
    # Each attempt stores a new timestamp first, because a request that timed out may have been processed.
    now = timezone.now()
    timestamp = max(now, delivery.stamped_at + TIMESTAMP_RESOLUTION) if delivery.stamped_at else now
    if _filter_unchanged(delivery).update(stamped_at=timestamp):
        delivery.stamped_at = timestamp
        submitted_at = get_submission_time(line_item.assignment, delivery.member.enrolment_id)
        is_new_submission = submitted_at is not None and not delivery.has_submission
        # By default Canvas records every score as a new submission made on arrival, which makes a regrade late.
        score = _build_score(delivery, timestamp) | {CANVAS_SUBMISSION: {"new_submission": is_new_submission}}
        if submitted_at:
            score["submission"] = {"submittedAt": submitted_at.isoformat(timespec="milliseconds")}
        client.post_score(line_item.url, score)
        if is_new_submission:
            Delivery.objects.filter(pk=delivery.pk).update(has_submission=True)
        _filter_unchanged(delivery).update(is_sent=True, failures=0, error="")


def _build_score(delivery: Delivery, timestamp: datetime) -> dict[str, Any]:
    score = {"userId": delivery.member.subject, "timestamp": timestamp.isoformat(timespec="milliseconds")}
    if delivery.earned is None or delivery.possible is None:
        return score | {"activityProgress": "Initialized", "gradingProgress": "NotReady"}
    # Moodle discards a score in any other state, so a partial total is also sent as FullyGraded.
    progress = {"activityProgress": "Submitted", "gradingProgress": "FullyGraded"}
    return score | progress | {"scoreGiven": float(delivery.earned), "scoreMaximum": float(delivery.possible)}


def _schedule_retry(deliveries: QuerySet[Delivery], error: ServiceError) -> None:
    for failures in set(deliveries.values_list("failures", flat=True)):
        due_at = timezone.now() + max(compute_backoff(failures + 1), timedelta(seconds=error.retry_after_seconds))
        deliveries.filter(failures=failures).update(failures=failures + 1, error=str(error), due_at=due_at)
