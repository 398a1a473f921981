"""The latest time at which any learner's work on an assignment is due, which decides when results are disclosed."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta

from courses.assessment.assignments.models import Assignment, Extension
from courses.assessment.instances.models import AssignmentInstance
from courses.assessment.policy.rules import get_learner_due_time
from courses.common.sql import select_where

# An instance that has expired but is not yet closed is expected to close within this time.
CLOSING_ESTIMATE = timedelta(seconds=10)
LAST_UNCLOSED_CONDITION = (
    "assignment_id = %s AND closed_at IS NULL AND deadline_at IS NOT NULL ORDER BY deadline_at DESC LIMIT 1"
)


def get_latest_due_times(
    assignments: Collection[Assignment], extensions: Iterable[Extension], now: datetime
) -> dict[int, datetime | None]:
    """By assignment id. For an exam with an unclosed instance, the time is after `now`."""
    extensions_by_assignment = defaultdict(list)
    for extension in extensions:
        extensions_by_assignment[extension.assignment_id].append(extension)
    return {
        assignment.pk: _get_latest_due_time(assignment, extensions_by_assignment[assignment.pk], now)
        for assignment in assignments
    }


def _get_latest_due_time(assignment: Assignment, extensions: list[Extension], now: datetime) -> datetime | None:
    times = [get_learner_due_time(assignment, extension) for extension in (None, *extensions)]
    if assignment.is_exam:
        rows = select_where(AssignmentInstance, ["deadline_at"], LAST_UNCLOSED_CONDITION, [assignment.pk])
        times += [assignment.withheld_until, *(max(deadline, now + CLOSING_ESTIMATE) for (deadline,) in rows)]
    return max(filter(None, times), default=None)
