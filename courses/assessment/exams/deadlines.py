"""Moves the deadlines of started exams. A deadline is the policy's deadline plus the instance's `added_time`."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from django.db.models import QuerySet

from courses.assessment.assignments.models import Assignment, Extension
from courses.assessment.instances.models import AssignmentInstance
from courses.assessment.policy.rules import build_policy, get_cutoff
from courses.common.sql import update_rows
from courses.enrolment.locks import lock_course_enrolments, lock_enrolments
from courses.enrolment.models import Enrolment

DEADLINE_COLUMNS = ("id", "deadline_at", "added_time", "is_finished_early", "closed_at")


def refresh_deadlines(assignment: Assignment, now: datetime, learner: Enrolment | None = None) -> None:
    """Call under the enrolment locks, after a change of the time limit, the window or an extension.

    An expired instance reopens if it now has time left. A shorter limit never moves a deadline into the past, where it
    would precede answers that are already saved.
    """
    changed = []
    instances = _get_started_instances(assignment, learner).filter(is_finished_early=False)
    for instance, policy_deadline in _iter_policy_deadlines(assignment, instances):
        assert instance.deadline_at
        deadline = policy_deadline + instance.added_time
        if deadline > now:
            instance.deadline_at, instance.closed_at = deadline, None
        else:
            instance.deadline_at = min(instance.deadline_at, now)
        changed.append(instance)
    _save_deadlines(changed)


def add_time_for_all(assignment: Assignment, duration: timedelta, outage_start: datetime, now: datetime) -> int:
    """Extends by `duration` each clock and window that was running at `outage_start`, from `now` if it has since ended.

    Learners who finished are unaffected. Returns the number of instances extended.
    """
    with lock_course_enrolments(assignment.course_id):
        assignment.refresh_from_db()
        windows: list[Assignment | Extension] = [assignment, *assignment.extensions.all()]
        for window in windows:
            if window.due_at and get_cutoff(window.due_at) >= outage_start:
                window.due_at = max(window.due_at, now.replace(second=0, microsecond=0)) + duration
                window.save(update_fields=["due_at"])
        instances = _get_started_instances(assignment).filter(is_finished_early=False, deadline_at__gte=outage_start)
        return _extend_instances(assignment, instances, duration, now)


def add_time_for_learner(assignment: Assignment, learner: Enrolment, duration: timedelta, now: datetime) -> int:
    """Also reopens an instance that has expired or was finished. Returns 0 if the learner has not started."""
    with lock_enrolments([learner.pk]):
        return _extend_instances(assignment, _get_started_instances(assignment, learner), duration, now)


def _extend_instances(
    assignment: Assignment, instances: QuerySet[AssignmentInstance], duration: timedelta, now: datetime
) -> int:
    changed = []
    for instance, policy_deadline in _iter_policy_deadlines(assignment, instances):
        assert instance.deadline_at
        instance.deadline_at = max(instance.deadline_at, now) + duration
        instance.added_time = instance.deadline_at - policy_deadline
        instance.is_finished_early, instance.closed_at = False, None
        changed.append(instance)
    _save_deadlines(changed)
    return len(changed)


def _get_started_instances(assignment: Assignment, learner: Enrolment | None = None) -> QuerySet[AssignmentInstance]:
    instances = assignment.instances.exclude(deadline_at=None)
    return instances.filter(enrolment=learner) if learner else instances


def _iter_policy_deadlines(
    assignment: Assignment, instances: QuerySet[AssignmentInstance]
) -> Iterator[tuple[AssignmentInstance, datetime]]:
    extensions = {extension.enrolment_id: extension for extension in assignment.extensions.all()}
    for instance in instances:
        policy = build_policy(assignment, extensions.get(instance.enrolment_id), assignment.course.time_zone)
        if instance.started_at and (deadline := policy.compute_deadline(instance.started_at)):
            yield instance, deadline


def _save_deadlines(instances: list[AssignmentInstance]) -> None:
    update_rows(AssignmentInstance, [{name: getattr(row, name) for name in DEADLINE_COLUMNS} for row in instances])
