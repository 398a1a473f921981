"""One learner's scores for the whole course."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from courses.assessment.assignments.models import Extension
from courses.assessment.scores.models import Score
from courses.assessment.scores.queries import HAS_SCORE
from courses.assessment.scores.sheets import Column, ColumnKey, Sheet, build_course_sheets
from courses.assessment.scores.totals import Total, compute_points
from courses.enrolment.models import Enrolment


@dataclass(frozen=True)
class RecordRow:
    column: Column
    score: Score | None
    earned: Decimal | None


@dataclass(frozen=True)
class SheetRecord:
    sheet: Sheet
    total: Total
    rows: list[RecordRow]
    extension: Extension | None


def build_sheet_records(learner: Enrolment) -> Iterator[SheetRecord]:
    """Assignments first."""
    learner_scores = Score.objects.filter(enrolment=learner)
    scores = {(score.exercise_id, score.item_id): score for score in learner_scores}
    score_rows = learner_scores.filter(HAS_SCORE).values_list("exercise", "item", "fraction")
    fractions: dict[ColumnKey, float] = {(exercise, item): fraction for exercise, item, fraction in score_rows}
    extensions = {extension.assignment_id: extension for extension in learner.extensions.all()}
    practice, *assignments = build_course_sheets(learner.course)
    for sheet in [*assignments, practice]:
        rows = [
            RecordRow(
                column,
                scores.get(column.key),
                compute_points(fractions[column.key], column.points) if column.key in fractions else None,
            )
            for column in sheet.get_learner_columns(learner.pk)
        ]
        extension = extensions.get(sheet.assignment.pk) if sheet.assignment else None
        yield SheetRecord(sheet, sheet.get_total(learner.pk, fractions), rows, extension)
