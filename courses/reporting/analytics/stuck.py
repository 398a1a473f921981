"""Stuck learners, with the exercise and their last diagnosis."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import QuerySet

from courses.assessment.attempts.models import Submission
from courses.assessment.scores.calculation import GRADED_STATUSES
from courses.assessment.scores.models import Score
from courses.assessment.scores.sheets import Column
from courses.reporting.analytics.progress import count_stuck_learners
from courses.reporting.learner_filter import LearnerFilter
from grading.feedback import get_diagnosis_label


@dataclass(frozen=True)
class StuckRow:
    score: Score
    column: Column
    last_mistake: str


def build_stuck_rows(scores: QuerySet[Score], columns: Sequence[Column], window: slice) -> list[StuckRow]:
    """Most recent first, since those learners can still be helped."""
    order = ("-last_received_at", "pk")
    page_scores = Score.objects.filter(pk__in=scores.order_by(*order).values("pk")[window])
    rows = list(page_scores.select_related("enrolment").order_by(*order))
    submissions = Submission.objects.filter(
        enrolment__in={row.enrolment_id for row in rows}, exercise__in={row.exercise_id for row in rows}
    )
    attempts = submissions.order_by("received_at", "pk").values_list(
        "enrolment", "exercise", "item", "status", "diagnosis"
    )
    last_diagnoses: dict[tuple[int | None, ...], str] = {
        tuple(score_key): diagnosis for *score_key, status, diagnosis in attempts if status in GRADED_STATUSES
    }
    columns_by_key = {column.key: column for column in columns}
    return [
        StuckRow(
            row,
            columns_by_key[row.exercise_id, row.item_id],
            get_diagnosis_label(last_diagnoses.get((row.enrolment_id, row.exercise_id, row.item_id))),
        )
        for row in rows
    ]


def get_top_stuck_columns(
    learner_filter: LearnerFilter, columns: Sequence[Column], limit: int
) -> list[tuple[Column, int]]:
    """The columns with the most stuck learners."""
    counts = count_stuck_learners(learner_filter, columns)
    entries = [(column, counts[column.key]) for column in columns if counts[column.key]]
    return sorted(entries, key=lambda entry: -entry[1])[:limit]
