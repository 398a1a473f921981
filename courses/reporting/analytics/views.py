from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone

from courses.assessment.manual_grading.queue import get_waiting_submissions
from courses.assessment.regrading.scope import count_stale_submissions
from courses.assessment.scores.models import STUCK_AFTER_ATTEMPTS
from courses.assessment.scores.sheets import PRACTICE_SHEET, Column, build_course_sheets, get_sheet_or_404
from courses.common.parameters import get_int_parameter
from courses.enrolment.access import course_view
from courses.enrolment.models import Enrolment, Role
from courses.reporting.analytics import progress
from courses.reporting.analytics.mistakes import get_top_mistakes
from courses.reporting.analytics.report import build_report_context, get_most_attempted_column
from courses.reporting.analytics.stuck import build_stuck_rows, get_top_stuck_columns
from courses.reporting.learner_filter import build_learner_filter

MAX_OVERVIEW_ROWS = 8
MAX_STUCK_COLUMNS = 5
ROWS_PER_PAGE = 50


@course_view(Role.ASSISTANT)
def show_overview(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    learner_filter = build_learner_filter(request, enrolment.course)
    practice, *assignments = sheets = build_course_sheets(enrolment.course)
    columns = [column for sheet in sheets for column in sheet.counted]
    by_column = progress.get_progress_by_column(learner_filter, columns)
    not_started, inactive = progress.get_inactive_learners(learner_filter, timezone.now())
    stuck_scores = progress.get_stuck_scores(learner_filter, columns)
    context = {
        "enrolment": enrolment,
        "learner_filter": learner_filter,
        "active_count": len(learner_filter.learners) - len(not_started) - len(inactive),
        "not_started": not_started,
        "inactive_learners": inactive,
        "lessons": progress.get_progress_by_lesson(by_column, practice),
        "assignments": [
            (sheet, progress.sum_progress(by_column, sheet.counted)) for sheet in assignments if sheet.is_assigned
        ],
        "mistakes": get_top_mistakes(learner_filter, columns, by_column, MAX_OVERVIEW_ROWS),
        "stuck_count": len(set(stuck_scores.order_by("exercise_id", "item_id").values_list("enrolment"))),
        "stuck": build_stuck_rows(stuck_scores, columns, slice(MAX_OVERVIEW_ROWS)),
        "stuck_columns": get_top_stuck_columns(learner_filter, columns, MAX_STUCK_COLUMNS),
        "stuck_after": STUCK_AFTER_ATTEMPTS,
        "ungraded_count": get_waiting_submissions(learner_filter.enrolments).count(),
        "stale_count": sum(count_stale_submissions(enrolment.course).values()),
    }
    return render(request, "courses/analytics/overview.html", context)


@course_view(Role.ASSISTANT)
def list_stuck_learners(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    learner_filter = build_learner_filter(request, enrolment.course)
    exercise_id = get_int_parameter(request.GET, "exercise")
    sheet_key = request.GET.get("sheet")
    sheets = [sheet for sheet in build_course_sheets(enrolment.course) if sheet_key in (None, sheet.key)]
    columns = [column for sheet in sheets for column in sheet.counted if exercise_id in (None, column.exercise.pk)]
    scores = progress.get_stuck_scores(learner_filter, columns)
    page = Paginator(range(scores.count()), ROWS_PER_PAGE).get_page(request.GET.get("page"))
    rows = build_stuck_rows(scores, columns, slice((page.number - 1) * ROWS_PER_PAGE, page.number * ROWS_PER_PAGE))
    context = {"learner_filter": learner_filter, "page": page, "stuck": rows, "stuck_after": STUCK_AFTER_ATTEMPTS}
    return render(request, "courses/analytics/stuck.html", {"enrolment": enrolment, **context})


@course_view(Role.ASSISTANT)
def list_exercise_reports(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    learner_filter = build_learner_filter(request, enrolment.course)
    sheets = build_course_sheets(enrolment.course)
    sheet = get_sheet_or_404(sheets, request.GET.get("sheet", PRACTICE_SHEET))
    context = {
        "learner_filter": learner_filter,
        "sheets": sheets,
        "selected_sheet": sheet.key,
        "lines": progress.build_summaries(learner_filter, sheet),
    }
    return render(request, "courses/analytics/exercises.html", {"enrolment": enrolment, **context})


@course_view(Role.ASSISTANT)
def show_exercise_report(request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    exercise = get_object_or_404(enrolment.course.exercises.select_related("lesson"), pk=pk)
    learner_filter = build_learner_filter(request, enrolment.course)
    practice, *assignments = build_course_sheets(enrolment.course)
    # A retired or draft exercise has no column in the practice sheet, but may have submissions.
    columns = {PRACTICE_SHEET: Column(exercise, None, not exercise.is_dropped)}
    columns |= {sheet.key: column for sheet in assignments for column in sheet.columns if column.exercise == exercise}
    sheets = [sheet for sheet in (practice, *assignments) if sheet.key in columns]
    sheet = get_sheet_or_404(
        sheets, request.GET.get("sheet") or get_most_attempted_column(learner_filter, list(columns.values())).sheet_key
    )
    context = {
        "learner_filter": learner_filter,
        "sheets": sheets,
        "selected_sheet": sheet.key,
        "column": columns[sheet.key],
    }
    context |= build_report_context(learner_filter, sheet, columns[sheet.key])
    return render(request, "courses/analytics/report.html", {"enrolment": enrolment, **context})
