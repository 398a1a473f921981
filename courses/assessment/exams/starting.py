"""Starts a learner's instance. For an exam this checks the start code, fixes the questions and sets the deadline."""

from datetime import datetime, timedelta

from django.core.cache import cache
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _

from courses.assessment.assignments.models import Assignment, Extension, Item
from courses.assessment.assignments.variants import assign_variants, get_question_ids
from courses.assessment.instances.draws import ensure_instance, find_instance, list_items
from courses.assessment.instances.models import AssignmentInstance, InstanceItem
from courses.assessment.policy.rules import build_policy, is_assigned
from courses.common.sql import refresh_instance, select_instances, select_values, update_rows, update_where
from courses.enrolment.learners import fold_text
from courses.enrolment.locks import lock_enrolments
from courses.enrolment.models import Enrolment

MAX_WRONG_CODE_COUNT = 5
WRONG_CODE_WINDOW = timedelta(minutes=2)


class StartRejectedError(Exception):
    """The message is shown to the learner."""


def start_instance(enrolment: Enrolment, assignment: Assignment, now: datetime, code: str = "") -> AssignmentInstance:
    """Idempotent: a second start returns the first instance, with its clock unchanged."""
    with lock_enrolments([enrolment.pk]):
        # An edit of the assignment holds this lock too, and may have committed since the caller read it.
        refresh_instance(assignment)
        instance = find_instance(assignment.pk, enrolment.pk)
        if instance and instance.started_at:
            return instance
        extensions = select_instances(Extension, assignment_id=[assignment.pk], enrolment_id=[enrolment.pk])
        policy = build_policy(assignment, next(iter(extensions), None), enrolment.course.time_zone)
        if not (assignment.uses_instances and is_assigned(assignment, now)):
            reason: str | None = _("This assignment is not open.")
        elif assignment.is_exam and policy.has_closed(now):
            reason = _("This exam has closed.")
        else:
            reason = _verify_start_code(enrolment, assignment, code, now)
        if not reason:
            items = list_items(assignment)
            instance = ensure_instance(assignment, enrolment.pk, items)
            assert instance
            instance.started_at, instance.deadline_at = now, policy.compute_deadline(now)
            update_where(AssignmentInstance, {"started_at": now, "deadline_at": instance.deadline_at}, id=instance.pk)
            if assignment.is_exam:
                _assign_questions(enrolment, assignment, instance, items)
            return instance
    # Raised outside the transaction, which must commit the record of a wrong code.
    raise StartRejectedError(reason)


def _verify_start_code(enrolment: Enrolment, assignment: Assignment, code: str, now: datetime) -> str | None:
    """Returns the rejection reason, if any. The limit is per enrolment, since an exam room shares one IP address."""
    if not assignment.start_code:
        return None
    cache_key = f"start-code:{assignment.pk}:{enrolment.pk}"
    failure_times = [time for time in cache.get(cache_key, []) if time > now - WRONG_CODE_WINDOW]
    if len(failure_times) >= MAX_WRONG_CODE_COUNT:
        return _("Too many wrong codes. Wait two minutes, then try again.")
    if constant_time_compare(*("".join(fold_text(text).split()) for text in (code, assignment.start_code))):
        return None
    cache.set(cache_key, [*failure_times, now], WRONG_CODE_WINDOW.total_seconds())
    return _("That is not the start code. Your time has not started.")


def _assign_questions(
    enrolment: Enrolment, assignment: Assignment, instance: AssignmentInstance, all_items: list[Item]
) -> None:
    """Stored so that loading the course during the exam changes nobody's numbers or data."""
    row_ids = dict(select_values(InstanceItem, ["item_id", "id"], instance_id=[instance.pk]))
    items = [item for item in all_items if item.pk in row_ids]
    variants = assign_variants(enrolment, [item.exercise for item in items], assignment)
    keys = {row_ids[item.pk]: (item.exercise_id, variant) for item, variant in zip(items, variants, strict=True)}
    question_ids = get_question_ids(keys.values())
    update_rows(InstanceItem, [{"id": pk, "question_id": question_ids[key]} for pk, key in keys.items()])
