"""The gradebook's columns: one sheet for practice, and one for each assignment."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from django.db.models import F, Q
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext as _

from courses.assessment.assignments.models import Assignment, Item
from courses.assessment.instances.draws import get_assigned_items
from courses.assessment.policy.rules import is_assigned
from courses.assessment.scores.totals import (
    PRACTICE_POINTS,
    ColumnKey,
    Total,
    compute_assignment_total,
    compute_possible_points,
    compute_total,
    get_counted_exercises,
)
from courses.content.models import Course, Exercise

Fractions = Mapping[ColumnKey, float | None]
PRACTICE_SHEET = "practice"


@dataclass(frozen=True)
class Column:
    exercise: Exercise
    item: Item | None
    is_counted: bool = True

    @cached_property
    def key(self) -> ColumnKey:
        return self.exercise.pk, self.item.pk if self.item else None

    @cached_property
    def points(self) -> Decimal:
        return self.item.points if self.item else PRACTICE_POINTS

    @property
    def sheet_key(self) -> str:
        return str(self.item.assignment_id) if self.item else PRACTICE_SHEET

    @property
    def sheet_title(self) -> str:
        return self.item.assignment.title if self.item else _("Practice")

    @property
    def detail_query(self) -> str:
        """The query string of the score detail page's URL."""
        return f"?exercise={self.exercise.pk}" + (f"&item={self.item.pk}" if self.item else "")


@dataclass(frozen=True)
class Sheet:
    assignment: Assignment | None
    columns: Sequence[Column]
    parts: Sequence[Sheet] = ()  # of a combined sheet

    @property
    def key(self) -> str:
        return str(self.assignment.pk) if self.assignment else PRACTICE_SHEET

    @property
    def title(self) -> str:
        return self.assignment.title if self.assignment else _("Practice")

    @cached_property
    def is_assigned(self) -> bool:
        return self.assignment is not None and is_assigned(self.assignment, timezone.now())

    @cached_property
    def counted(self) -> list[Column]:
        return [column for column in self.columns if column.is_counted]

    @cached_property
    def items(self) -> list[Item]:
        return [column.item for column in self.columns if column.item]

    @cached_property
    def has_pools(self) -> bool:
        return bool(self.assignment and self.assignment.draw_counts) or any(part.has_pools for part in self.parts)

    @cached_property
    def possible(self) -> Decimal:
        if self.assignment:
            return compute_possible_points(self.assignment, self.items)
        if self.parts:
            return sum((part.possible for part in self.parts), Decimal(0))
        return sum((column.points for column in self.counted), Decimal(0))

    def get_learner_columns(self, enrolment_id: int) -> Sequence[Column]:
        """The columns that are assigned to the learner, in the sheet's order."""
        if self.parts:
            return [column for part in self.parts for column in part.get_learner_columns(enrolment_id)]
        if not self.has_pools:
            return self.columns
        return [column for column in self.columns if column.item in self._assigned_items[enrolment_id]]

    def get_total(self, enrolment_id: int, fractions: Fractions) -> Total:
        if self.parts:
            totals = [part.get_total(enrolment_id, fractions) for part in self.parts]
            return Total(
                sum((total.earned for total in totals), Decimal(0)),
                sum((total.possible for total in totals), Decimal(0)),
                any(total.is_scaled for total in totals),
            )
        if self.has_pools:
            return compute_assignment_total(self._assigned_items[enrolment_id], fractions, self.possible)
        return compute_total((fractions.get(column.key), column.points) for column in self.counted)

    def get_exported_points(self, enrolment_id: int, fractions: Fractions) -> Decimal | None:
        """None if every item that the learner drew is dropped: 0 would be imported as a failure."""
        total = self.get_total(enrolment_id, fractions)
        return total.earned if total.possible or not self.possible else None

    @cached_property
    def _assigned_items(self) -> dict[int, list[Item]]:
        assert self.assignment
        enrolment_ids = self.assignment.course.enrolments.values_list("pk", flat=True)
        return get_assigned_items(self.assignment, list(enrolment_ids), self.items)


def build_course_sheets(course: Course) -> list[Sheet]:
    """Practice first, then the assignments by due time."""
    exercises = Exercise.objects.filter(course=course).select_related("lesson").in_bulk()
    counted_ids = set(get_counted_exercises(course).values_list("pk", flat=True))
    practice = [
        Column(exercise, None, exercise.pk in counted_ids)
        for exercise in exercises.values()
        if exercise.pk in counted_ids or (exercise.is_dropped and not exercise.is_retired)
    ]
    assignments = course.assignments.order_by(F("due_at").asc(nulls_last=True), "pk").in_bulk()
    columns: dict[int, list[Column]] = {pk: [] for pk in assignments}
    for item in Item.objects.filter(assignment__in=assignments, exercise__in=exercises).order_by("position", "pk"):
        item.exercise, item.assignment = exercises[item.exercise_id], assignments[item.assignment_id]
        columns[item.assignment_id].append(Column(item.exercise, item, item.is_counted))
    return [Sheet(None, practice), *(Sheet(assignments[pk], sheet_columns) for pk, sheet_columns in columns.items())]


def get_sheet_or_404(sheets: Iterable[Sheet], key: str) -> Sheet:
    for sheet in sheets:
        if sheet.key == key:
            return sheet
    raise Http404


def combine_assigned_sheets(sheets: Iterable[Sheet]) -> Sheet:
    """One sheet with the columns of all the assignments that have opened."""
    parts = [sheet for sheet in sheets if sheet.is_assigned]
    return Sheet(None, [column for sheet in parts for column in sheet.columns], parts)


def build_column_filter(columns: Sequence[Column]) -> Q:
    """Selects the scores or submissions of these columns."""
    practice_ids = [column.exercise.pk for column in columns if not column.item]
    items = [column.item for column in columns if column.item]
    # The items imply their exercises, but the indexes begin with the exercise.
    return Q(exercise__in=practice_ids, item=None) | Q(
        exercise__in={item.exercise_id for item in items}, item__in=items
    )
