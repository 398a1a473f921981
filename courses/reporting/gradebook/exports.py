"""The gradebook as CSV and as a workbook. Headings are in English, so that scripts can rely on them."""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from django.utils import timezone
lazy import xlsxwriter

from courses.assessment.assignments.models import Assignment
from courses.assessment.policy.release import get_withheld_assignments
from courses.assessment.scores.queries import get_fractions_by_learner
from courses.assessment.scores.sheets import Column, Fractions, Sheet, build_course_sheets, combine_assigned_sheets
from courses.assessment.scores.totals import compute_points
from courses.common.spreadsheets import IDENTITY_HEADINGS, CellValue
from courses.content.models import Course
from courses.enrolment.learners import Learner, get_active_learners, list_learners
from courses.enrolment.names import get_disambiguated_names


@dataclass(frozen=True)
class Gradebook:
    sheets: list[Sheet]
    learners: list[tuple[Learner, Fractions]]
    hidden_from_lms: Sequence[Assignment] = ()  # an LMS shows imported scores to learners
    disambiguated_names: dict[int, str] = field(default_factory=dict)


def read_gradebook(course: Course, section: str = "", *, include_withheld: bool = False) -> Gradebook:
    fractions = get_fractions_by_learner(get_active_learners(course, section))
    return Gradebook(
        build_course_sheets(course),
        [(learner, fractions[learner.pk]) for learner in list_learners(course, section)],
        [] if include_withheld else get_withheld_assignments(course, timezone.now()),
        get_disambiguated_names(course.pk),
    )


def format_points_heading(title: str, possible: Decimal) -> str:
    return f"{title} (out of {possible.normalize():f})"


def get_export_titles(sheets: Iterable[Sheet]) -> list[str]:
    """Assignment titles may be duplicated, but column headings must be unique."""
    titles: list[str] = []
    for sheet in sheets:
        title = sheet.assignment.title if sheet.assignment else "Practice"
        titles.append(f"{title} #{sheet.key}" if title in titles else title)
    return titles


def _format_heading(title: str, column: Column) -> str:
    name = f"{title}: {column.exercise.slug}" if column.item else column.exercise.slug
    if not column.is_counted:
        return f"{name} (dropped)"
    return format_points_heading(name, column.points) if column.item else name


def build_full_table(gradebook: Gradebook) -> Iterator[Sequence[CellValue]]:
    """The totals, then the points for each exercise. A cell with no score is empty, and counts as 0."""
    titled_sheets = list(zip(get_export_titles(gradebook.sheets), gradebook.sheets, strict=True))
    titled_columns = [
        (_format_heading(title, column), column) for title, sheet in titled_sheets for column in sheet.columns
    ]
    if (combined_sheet := combine_assigned_sheets(gradebook.sheets)).columns:
        titled_sheets.append(("All assignments", combined_sheet))
    yield [
        *IDENTITY_HEADINGS,
        *(format_points_heading(f"{title} total", sheet.possible) for title, sheet in titled_sheets),
        *(name for name, _ in titled_columns),
    ]
    column_points = [(column.key, column.points) for _, column in titled_columns]
    for learner, fractions in gradebook.learners:
        has_identifier = learner.student_id or learner.email
        name = learner.name if has_identifier else gradebook.disambiguated_names.get(learner.pk, learner.name)
        yield [
            *(name, learner.student_id, learner.email, learner.section),
            *(sheet.get_exported_points(learner.pk, fractions) for _, sheet in titled_sheets),
            *(compute_points(fractions[key], points) if key in fractions else None for key, points in column_points),
        ]


def serialize_workbook(table: Iterable[Sequence[CellValue]]) -> bytes:

    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet("Gradebook")
        heading_format = workbook.add_format({"bold": True, "text_wrap": True, "valign": "bottom", "bottom": 1})
        text_format = workbook.add_format({"num_format": "@"})
        for row_number, row in enumerate(table):
            for column_number, value in enumerate(row):
                if isinstance(value, str):
                    sheet.write_string(row_number, column_number, value, text_format if row_number else heading_format)
                elif value is not None:
                    sheet.write_number(row_number, column_number, float(value))
        sheet.set_column(0, 0, 28)
        sheet.set_column(1, column_number, 16)
        sheet.autofilter(0, 0, row_number, column_number)
        sheet.ignore_errors({"number_stored_as_text": f"A1:D{row_number + 1}"})
        sheet.freeze_panes(1, 1)
    return buffer.getvalue()
