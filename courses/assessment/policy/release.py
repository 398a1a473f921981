"""Assignments whose scores are withheld from learners."""

from dataclasses import dataclass
from datetime import datetime

from courses.assessment.assignments.models import Assignment, Extension, Release
from courses.assessment.policy.closing_times import get_latest_due_times
from courses.assessment.policy.rules import get_disclosure, get_feedback_release, get_final_closing_time, is_assigned
from courses.content.models import Course


def get_withheld_assignments(course: Course, now: datetime) -> list[Assignment]:
    """The assignments that have opened and whose scores learners cannot see at `now`."""
    assignments = list(course.assignments.order_by("pk"))
    due_times = get_latest_due_times(assignments, Extension.objects.filter(assignment__course=course), now)
    return [
        assignment
        for assignment in assignments
        if is_assigned(assignment, now)
        and not get_disclosure(assignment, due_times[assignment.pk], course.time_zone, now).feedback
    ]


@dataclass(frozen=True)
class Embargo:
    """Scores are withheld from learners, both here and in the LMS."""

    until: datetime | None  # None: until the instructor changes the assignment


def get_embargo(assignment: Assignment, now: datetime) -> Embargo | None:
    if not is_assigned(assignment, now):
        return Embargo(assignment.opens_at if assignment.is_published else None)
    zone = assignment.course.time_zone
    last_extension = get_latest_due_times([assignment], assignment.extensions.all(), now)[assignment.pk]
    if get_disclosure(assignment, last_extension, zone, now).feedback:
        return None
    is_released = get_feedback_release(assignment) == Release.AFTER_CLOSE
    return Embargo(get_final_closing_time(assignment, last_extension, zone) if is_released else None)
