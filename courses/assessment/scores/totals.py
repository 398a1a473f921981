"""Computes totals, for every page and export."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache

from django.db.models import QuerySet

from courses.assessment.assignments.models import Assignment, Item
from courses.content.models import Course, Exercise

ColumnKey = tuple[int, int | None]  # exercise id, and item id or None in practice
PRACTICE_POINTS = Decimal(1)
HUNDREDTH = Decimal("0.01")


@dataclass(frozen=True)
class Total:
    earned: Decimal
    possible: Decimal
    is_scaled: bool = False  # `earned` is not the sum of the learner's points; see `compute_assignment_total`

    @property
    def fraction(self) -> float | None:
        return float(self.earned / self.possible) if self.possible else None


@lru_cache(maxsize=4096)
def compute_points(fraction: float | None, points: Decimal) -> Decimal:
    # Twelve decimals remove floating-point error, which would otherwise decide how a tie is rounded.
    exact = Decimal(f"{fraction or 0:.12f}") * points
    return round(exact, 8).quantize(HUNDREDTH, ROUND_HALF_UP)


def compute_total(cells: Iterable[tuple[float | None, Decimal]]) -> Total:
    """Sums the rounded points, so that the total equals the sum of the displayed cells."""
    earned = possible = Decimal(0)
    for fraction, points in cells:
        earned += compute_points(fraction, points)
        possible += points
    return Total(earned, possible)


def compute_possible_points(assignment: Assignment, items: Sequence[Item]) -> Decimal:
    """The points of a new draw from all the `items` of `assignment`. The items of a pool have equal points."""
    counted = [item for item in items if item.is_counted]
    drawn = [item for item in counted if item.pool not in assignment.draw_counts]
    for pool, draw_count in assignment.draw_counts.items():
        drawn += [item for item in counted if item.pool == pool][:draw_count]
    return sum((item.points for item in drawn), Decimal(0))


def compute_assignment_total(
    assigned_items: Iterable[Item], fractions: Mapping[ColumnKey, float | None], possible: Decimal
) -> Total:
    """One learner's total on the result of `get_assigned_items`, out of `compute_possible_points`.

    A learner who drew an item that was dropped later has fewer points available than the others. Their total is scaled
    to `possible`, because a spreadsheet or LMS column has one maximum. If no counted item remains, it is 0 of 0.
    """
    total = compute_total(
        (fractions.get((item.exercise_id, item.pk)), item.points) for item in assigned_items if item.is_counted
    )
    if total.possible in (0, possible):
        return total
    return Total((total.earned * possible / total.possible).quantize(HUNDREDTH, ROUND_HALF_UP), possible, True)


def get_counted_exercises(course: Course) -> QuerySet[Exercise]:
    """The exercises of the practice total, each worth PRACTICE_POINTS."""
    return Exercise.objects.filter(
        course=course, is_retired=False, is_dropped=False, lesson__is_draft=False, lesson__is_retired=False
    )
