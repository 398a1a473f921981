"""The gradebook's export formats."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

from courses.assessment.scores.sheets import Sheet
from courses.common.downloads import CSV_CONTENT_TYPE
from courses.common.spreadsheets import CellValue, serialize_csv
from courses.enrolment.learners import Learner
from courses.reporting.gradebook.exports import (
    Gradebook,
    build_full_table,
    format_points_heading,
    get_export_titles,
    serialize_workbook,
)

Table = Iterator[Sequence[CellValue]]
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def _get_lms_sheets(gradebook: Gradebook) -> list[tuple[str, Sheet]]:
    """Excludes assignments that have not opened, which would be imported as columns of zeros."""
    titled = zip(get_export_titles(gradebook.sheets), gradebook.sheets, strict=True)
    return [
        (title, sheet)
        for title, sheet in titled
        if not sheet.assignment or (sheet.is_assigned and sheet.assignment not in gradebook.hidden_from_lms)
    ]


def _make_moodle_builder(heading: str, get_identifier: Callable[[Learner], str]) -> Callable[[Gradebook], Table]:
    def build_table(gradebook: Gradebook) -> Table:
        titled_sheets = _get_lms_sheets(gradebook)
        yield [heading, "Full name", *(format_points_heading(title, sheet.possible) for title, sheet in titled_sheets)]
        for learner, fractions in gradebook.learners:
            yield [
                get_identifier(learner),
                learner.name,
                *(sheet.get_exported_points(learner.pk, fractions) for _, sheet in titled_sheets),
            ]

    return build_table


def _build_canvas_table(gradebook: Gradebook) -> Table:
    titled_sheets = _get_lms_sheets(gradebook)
    yield ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *(title for title, _ in titled_sheets)]
    yield ["Points Possible", "", "", "", "", *(sheet.possible for _, sheet in titled_sheets)]
    for learner, fractions in gradebook.learners:
        # Canvas treats any row whose name contains this text as the points row.
        name = learner.name.replace("Points Possible", "points possible")
        totals = (sheet.get_exported_points(learner.pk, fractions) for _, sheet in titled_sheets)
        yield [name, "", learner.student_id, learner.email, learner.section, *totals]


@dataclass(frozen=True)
class ExportFormat:
    suffix: str
    table: Callable[[Gradebook], Table]
    # For a row with no identifier, Moodle may abort or reuse the previous row's, and Canvas matches on a user-chosen
    # name. Either could assign a score to the wrong user, so such learners are excluded.
    includes: Callable[[Learner], object] = bool

    @property
    def is_workbook(self) -> bool:
        return self.suffix.endswith(".xlsx")

    @property
    def is_for_lms(self) -> bool:
        return self.table is not build_full_table

    @property
    def content_type(self) -> str:
        return XLSX if self.is_workbook else CSV_CONTENT_TYPE

    def serialize(self, gradebook: Gradebook) -> bytes:
        table = self.table(
            replace(gradebook, learners=[entry for entry in gradebook.learners if self.includes(entry[0])])
        )
        return serialize_workbook(table) if self.is_workbook else serialize_csv(table).encode()


_get_student_id, _get_email = attrgetter("student_id"), attrgetter("email")

FORMATS = {
    "csv": ExportFormat(".csv", build_full_table),
    "xlsx": ExportFormat(".xlsx", build_full_table),
    "moodle": ExportFormat("-moodle.csv", _make_moodle_builder("ID number", _get_student_id), _get_student_id),
    "moodle-email": ExportFormat("-moodle.csv", _make_moodle_builder("Email address", _get_email), _get_email),
    "canvas": ExportFormat("-canvas.csv", _build_canvas_table, lambda learner: learner.student_id or learner.email),
}
