"""Bulk queries of the Score table."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import F, FloatField, Q, QuerySet, Sum
from django.db.models.functions import Cast

from courses.assessment.scores.models import Score
from courses.assessment.scores.sheets import Column, ColumnKey, Sheet, build_column_filter
from courses.enrolment.models import Enrolment

# `ScoreValues.awarded_fraction` as a filter: invalid or ungraded submissions create a row with no score.
HAS_SCORE = Q(counted_id__isnull=False) | Q(is_overridden=True)


class Cell(NamedTuple):
    fraction: float | None
    is_late: bool = False
    is_overridden: bool = False
    is_waiting: bool = False


def get_fractions_by_learner(learners: QuerySet[Enrolment]) -> defaultdict[int, dict[ColumnKey, float]]:
    fractions: defaultdict[int, dict[ColumnKey, float]] = defaultdict(dict)
    scores = Score.objects.filter(HAS_SCORE, enrolment__in=learners)
    # Column keys are interned; duplicates would otherwise dominate an export's memory.
    keys: dict[ColumnKey, ColumnKey] = {}
    for learner, exercise, item, fraction in scores.values_list("enrolment", "exercise", "item", "fraction").iterator():
        fractions[learner][keys.setdefault((exercise, item), (exercise, item))] = fraction
    return fractions


def get_cells_by_learner(learner_ids: Sequence[int]) -> defaultdict[int, dict[ColumnKey, Cell]]:
    cells: defaultdict[int, dict[ColumnKey, Cell]] = defaultdict(dict)
    scores = Score.objects.filter(enrolment__in=learner_ids).annotate(has_mark=HAS_SCORE)
    for learner, exercise, item, has_score, fraction, *flags in scores.values_list(
        "enrolment", "exercise", "item", "has_mark", *Cell._fields
    ):
        cells[learner][exercise, item] = Cell(fraction if has_score else None, *flags)
    return cells


def build_points_sum(columns: Sequence[Column]) -> Sum:
    """Unrounded, and so for ranking and statistics only. The columns are all practice or all assessed."""
    if any(column.item for column in columns):
        return Sum(F("fraction") * Cast("item__points", FloatField()))
    return Sum("fraction")


def get_ranking_totals(learners: QuerySet[Enrolment], sheet: Sheet) -> dict[int, float]:
    if sheet.has_pools:
        fractions = get_fractions_by_learner(learners)
        return {pk: float(sheet.get_total(pk, by_column).earned) for pk, by_column in fractions.items()}
    columns = sheet.counted
    # With a filter on exercises too, SQLite would probe every learner for every (item, exercise) pair.
    items = [column.item for column in columns if column.item]
    scores = Score.objects.filter(Q(item__in=items) if items else build_column_filter(columns), enrolment__in=learners)
    return dict(
        scores.values("enrolment").annotate(gained=build_points_sum(columns)).values_list("enrolment", "gained")
    )
