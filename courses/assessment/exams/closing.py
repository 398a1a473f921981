"""Submits the saved answers of an exam that has ended, and closes its instance.

Every step is idempotent: a submission's token names the saved revision, and the instance is closed last. An
interrupted run is therefore repeated, and concurrent runs submit each answer once.
"""

import logging
from datetime import datetime, timedelta

from django.db import InterfaceError, OperationalError
from django.db.models import QuerySet
from django.utils import timezone

from courses.assessment.assignments.models import Assignment
from courses.assessment.instances.draws import find_instance
from courses.assessment.instances.models import AssignmentInstance, InstanceItem
from courses.assessment.policy.contexts import ExerciseContext
from courses.assessment.policy.rules import Disclosure
from courses.assessment.submissions.answers import deserialize_answers
from courses.assessment.submissions.services import create_submission
from courses.common.sql import select_values, update_where
from courses.enrolment.locks import lock_enrolments
from courses.jobs.models import UNFINISHED_STATES, Job
from courses.jobs.queue import enqueue_job

logger = logging.getLogger(__name__)

CLOSE_JOB = "close_expired_exams"
# Lets saves that were received before the deadline leave the request queue first.
COLLECTION_DELAY = timedelta(seconds=3)
# An instance that is collected later than this expired during an outage. Results then wait for OUTAGE_EMBARGO, so
# that the instructor can add time before anybody sees a solution.
OUTAGE_THRESHOLD = timedelta(minutes=5)
OUTAGE_EMBARGO = timedelta(minutes=30)


def finish_exam(assignment_id: int, enrolment_id: int, now: datetime) -> None:
    """Ends the learner's running exam at `now`. Does nothing if it is not running."""
    with lock_enrolments([enrolment_id]):
        instance = find_instance(assignment_id, enrolment_id)
        if instance is None or not instance.is_running(now):
            return
        # A save that was received after `now` may have been committed first.
        save_times = select_values(InstanceItem, ["saved_at"], instance_id=[instance.pk])
        deadline = max([now, *(saved_at for (saved_at,) in save_times if saved_at)])
        update_where(AssignmentInstance, {"deadline_at": deadline, "is_finished_early": True}, id=instance.pk)
    close_instance(instance.pk, deadline)


def close_instance(instance_id: int, now: datetime) -> None:
    """Does nothing unless the instance has ended by `now`."""
    ended = AssignmentInstance.objects.filter(pk=instance_id, closed_at=None, deadline_at__lte=now)
    instance = ended.select_related("enrolment__course").first()
    if instance is None:
        return
    rows = list(instance.items.select_related("item__exercise"))
    for row in rows:
        if row.saved_at and row.question_id:
            create_submission(
                ExerciseContext(instance.enrolment, row.item.exercise, row.item, disclosure=Disclosure(feedback=False)),
                row.question_id,
                deserialize_answers(row.answers),
                token=f"exam-{row.pk}-{row.revision}",
                locale=row.locale,
                now=row.saved_at,
                is_final=True,
            )
    with lock_enrolments([instance.enrolment_id]):
        revisions = dict(select_values(InstanceItem, ["id", "revision"], instance_id=[instance.pk]))
        # Otherwise an answer was saved or time was added meanwhile, and a later run closes the instance.
        if revisions == {row.pk: row.revision for row in rows}:
            ended.update(closed_at=timezone.now())


def enqueue_closing_job() -> None:
    """Called by each sweep. No job is stored per deadline, so a deadline can move freely."""
    is_enqueued = Job.objects.filter(kind=CLOSE_JOB, state__in=UNFINISHED_STATES).exists
    if _get_expired_instances(timezone.now() - COLLECTION_DELAY).exists() and not is_enqueued():
        enqueue_job(CLOSE_JOB)


def close_expired_instances(job: Job | None = None, sandbox: object = None) -> None:
    now = timezone.now()
    overdue_ids = set(_get_expired_instances(now - OUTAGE_THRESHOLD).values_list("assignment", flat=True))
    Assignment.objects.filter(pk__in=overdue_ids).update(withheld_until=now + OUTAGE_EMBARGO)
    for instance_id in list(_get_expired_instances(now - COLLECTION_DELAY).values_list("pk", flat=True)):
        try:
            close_instance(instance_id, now)
        except OperationalError, InterfaceError:
            raise
        except Exception:
            # One failure must not block the other learners' answers. The next sweep retries it.
            logger.exception("Exam instance %d could not be closed", instance_id)


def _get_expired_instances(cutoff: datetime) -> QuerySet[AssignmentInstance]:
    return AssignmentInstance.objects.filter(closed_at=None, deadline_at__lt=cutoff)
