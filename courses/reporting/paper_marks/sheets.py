"""An assignment's marks by learner and item, and the parsing of a typed mark."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from courses.assessment.assignments.models import Assignment, Item
from courses.assessment.instances.draws import get_assigned_items, list_items
from courses.assessment.scores.models import Score
from courses.assessment.scores.queries import HAS_SCORE
from courses.assessment.scores.totals import compute_points
from courses.common.formatting import points
from courses.common.tables.numbers import parse_number_candidates
from courses.content.queries import get_localized_title
from courses.enrolment.learners import Learner
from grading.core.languages import get_language

type CellKey = tuple[int, int]  # enrolment id and item id


class StoredMark(NamedTuple):
    fraction: float
    is_overridden: bool


@dataclass(frozen=True)
class MarkColumn:
    number: int
    item: Item

    @cached_property
    def title(self) -> str:
        return get_localized_title(self.item.exercise, get_language()).title

    @property
    def label(self) -> str:
        return f"{self.number}. {self.title}"

    @property
    def max_points(self) -> Decimal:
        """An exercise with 0 points can still be graded correct or incorrect."""
        return self.item.points or Decimal(1)

    def get_points(self, mark: StoredMark | None) -> Decimal | None:
        return compute_points(mark.fraction, self.max_points) if mark else None

    def parse_points(self, text: str) -> Decimal:
        """Accepts either decimal separator, and rounds to two decimals, as the gradebook does."""
        values = {value for value in parse_number_candidates(text).values() if 0 <= value <= self.max_points}
        if len(values) != 1:
            message = _("“%(text)s” is not a number from 0 to %(maximum)s.")
            raise ValidationError(message % {"text": text[:40], "maximum": points(self.max_points)})
        return compute_points(abs(values.pop()), Decimal(1))


@dataclass(frozen=True)
class MarkSheet:
    assignment: Assignment
    learners: list[Learner]

    @cached_property
    def _items(self) -> list[Item]:
        return list_items(self.assignment)

    @cached_property
    def columns(self) -> list[MarkColumn]:
        """A dropped item keeps its number, so that the others still match the papers that were printed."""
        return [MarkColumn(number, item) for number, item in enumerate(self._items, start=1) if item.is_counted]

    @property
    def has_fixed_numbers(self) -> bool:
        """Whether every paper, whenever it was printed, numbers the exercises as `columns` does."""
        has_gap = any(column.number != number for number, column in enumerate(self.columns, start=1))
        return not (self.assignment.is_shuffled or self.assignment.draw_counts or has_gap)

    @cached_property
    def assigned_keys(self) -> set[CellKey]:
        """With pools, a learner has only some of the items."""
        assigned = get_assigned_items(self.assignment, [learner.pk for learner in self.learners], self._items)
        return {(pk, item.pk) for pk, items in assigned.items() for item in items if item.is_counted}

    @cached_property
    def marks(self) -> dict[CellKey, StoredMark]:
        scores = Score.objects.filter(
            HAS_SCORE, item__in=self._items, enrolment__in=[learner.pk for learner in self.learners]
        )
        rows = scores.values_list("enrolment", "item", *StoredMark._fields)
        return {(pk, item_id): StoredMark(fraction, is_overridden) for pk, item_id, fraction, is_overridden in rows}
