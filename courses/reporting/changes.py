"""Recorded or proposed score changes, in points."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from courses.assessment.assignments.models import Item
from courses.assessment.regrading.models import ProposedChange
from courses.assessment.scores.models import MarkChange
from courses.assessment.scores.sheets import Column
from courses.assessment.scores.totals import compute_points
from courses.content.models import Course


@dataclass(frozen=True)
class ChangeViewModel:
    row: MarkChange | ProposedChange
    column: Column
    before: Decimal | None
    after: Decimal | None
    points_before: Decimal
    points_after: Decimal


def build_change_view_models(course: Course, rows: Iterable[MarkChange | ProposedChange]) -> list[ChangeViewModel]:
    exercises = course.exercises.in_bulk()
    items = Item.objects.filter(assignment__course=course).select_related("assignment").in_bulk()
    view_models = []
    for row in rows:
        column = Column(exercises[row.exercise_id], items[row.item_id] if row.item_id else None)
        points_before = points_after = column.points
        if isinstance(row, MarkChange) and row.points_before is not None and row.points_after is not None:
            points_before, points_after = row.points_before, row.points_after
        before = None if row.before is None else compute_points(row.before, points_before)
        after = None if row.after is None else compute_points(row.after, points_after)
        view_models.append(ChangeViewModel(row, column, before, after, points_before, points_after))
    return view_models
