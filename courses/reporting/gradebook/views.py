import codecs
from itertools import groupby

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone

from courses.assessment.attempts.models import Submission
from courses.assessment.policy.release import get_withheld_assignments
from courses.assessment.regrading.scope import count_stale_submissions
from courses.assessment.scores.models import Score
from courses.assessment.scores.queries import get_ranking_totals
from courses.assessment.scores.sheets import (
    PRACTICE_SHEET,
    Column,
    build_course_sheets,
    combine_assigned_sheets,
    get_sheet_or_404,
)
from courses.common.downloads import build_download_response
from courses.enrolment.access import course_view
from courses.enrolment.learners import get_all_learners, search_learners
from courses.enrolment.models import Enrolment, Role
from courses.enrolment.sections import parse_section
from courses.reporting.analytics.mistakes import get_recurring_mistakes
from courses.reporting.gradebook.exports import read_gradebook
from courses.reporting.gradebook.formats import FORMATS
from courses.reporting.gradebook.grid import build_grid_rows, get_flag_legend
from courses.reporting.gradebook.record import build_sheet_records
from courses.reporting.learner_filter import build_learner_filter
from courses.reporting.overrides.score_detail import build_detail_context
from courses.reporting.parameters import parse_learner_column

ROWS_PER_PAGE = 50
TOTALS_SHEET = "totals"


@course_view(Role.ASSISTANT)
def show_gradebook(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    learner_filter = build_learner_filter(request, enrolment.course)
    sheets = build_course_sheets(enrolment.course)
    sheet_key = request.GET.get("sheet", PRACTICE_SHEET)
    if sheet_key == TOTALS_SHEET:
        sheet, columns, total_sheets = None, [], [combine_assigned_sheets(sheets), *sheets[1:], sheets[0]]
    else:
        sheet = get_sheet_or_404(sheets, sheet_key)
        lesson = request.GET.get("lesson", "")
        columns, total_sheets = (
            [column for column in sheet.columns if lesson in ("", column.exercise.lesson.slug)],
            [sheet],
        )
    learners = search_learners(learner_filter.learners, request.GET.get("search", ""))
    if (order := request.GET.get("order")) in ("lowest", "highest"):
        totals = get_ranking_totals(learner_filter.enrolments, total_sheets[0])
        learners.sort(key=lambda learner: totals.get(learner.pk, 0), reverse=order == "highest")
    page = Paginator(learners, ROWS_PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "enrolment": enrolment,
        "learner_filter": learner_filter,
        "sheets": sheets,
        "sheet": sheet,
        "selected_sheet": sheet_key,
        "columns": columns,
        "groups": [
            (lesson, len(list(group))) for lesson, group in groupby(column.exercise.lesson for column in columns)
        ],
        "lessons": list(dict.fromkeys(column.exercise.lesson for column in sheets[0].columns)),
        "total_sheets": total_sheets,
        "page": page,
        "rows": build_grid_rows(enrolment.course, list(page), columns, total_sheets),
        "flags": get_flag_legend(),
    }
    return render(request, "courses/gradebook/gradebook.html", context)


@course_view(Role.ASSISTANT)
def list_exports(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    learner_filter = build_learner_filter(request, enrolment.course)
    excluded_learners = {
        name.replace("-", "_"): [learner for learner in learner_filter.learners if not export_format.includes(learner)]
        for name, export_format in FORMATS.items()
    }
    context = {
        "enrolment": enrolment,
        "learner_filter": learner_filter,
        "excluded_learners": excluded_learners,
        "withheld_assignments": get_withheld_assignments(enrolment.course, timezone.now()),
        "include_withheld": request.GET.get("withheld") == "include",
        "waiting": Score.objects.filter(is_waiting=True, enrolment__in=learner_filter.enrolments).count(),
        "stale_count": sum(count_stale_submissions(enrolment.course).values()),
    }
    return render(request, "courses/gradebook/exports.html", context)


@course_view(Role.ASSISTANT)
def download_export(request: HttpRequest, enrolment: Enrolment, name: str) -> HttpResponse:
    if name not in FORMATS:
        raise Http404
    include_withheld = request.GET.get("withheld") == "include"
    content = FORMATS[name].serialize(
        read_gradebook(enrolment.course, parse_section(request.GET), include_withheld=include_withheld)
    )
    file_name = f"{enrolment.course.slug}-{timezone.localdate().isoformat()}{FORMATS[name].suffix}"
    # Excel reads a CSV file as UTF-8 only if it starts with a byte order mark.
    return build_download_response(
        file_name, codecs.BOM_UTF8 + content if name == "csv" else content, FORMATS[name].content_type
    )


@course_view(Role.ASSISTANT)
def show_learner_report(request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    learner = get_object_or_404(get_all_learners(enrolment.course).select_related("course"), pk=pk)
    submissions = learner.submissions.select_related("item__assignment").prefetch_related("exercise").defer("answers")
    context = {
        "enrolment": enrolment,
        "learner": learner,
        "records": list(build_sheet_records(learner)),
        "mistakes": get_recurring_mistakes(learner),
        "page": Paginator(submissions.order_by("-received_at", "-pk"), ROWS_PER_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "courses/gradebook/learner.html", context)


@course_view(Role.ASSISTANT)
def show_score_detail(request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    learner = get_object_or_404(get_all_learners(enrolment.course).select_related("course"), pk=pk)
    column = parse_learner_column(request.GET, learner)
    return render(request, "courses/overrides/score_detail.html", build_detail_context(enrolment, learner, column))


@course_view(Role.ASSISTANT)
def show_staff_submission(request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    submissions = Submission.objects.select_related("enrolment__course", "exercise__lesson", "item__assignment")
    submission = get_object_or_404(submissions, pk=pk, enrolment__in=get_all_learners(enrolment.course))
    context = build_detail_context(
        enrolment, submission.enrolment, Column(submission.exercise, submission.item), submission
    )
    return render(request, "courses/overrides/score_detail.html", context)
