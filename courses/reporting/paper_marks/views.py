"""Entry, preview and confirmation. The preview carries the marks in a signed field, so nothing is stored before."""

from decimal import Decimal

from django.contrib import messages
from django.core import signing
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from courses.assessment.assignments.models import Assignment
from courses.common.downloads import build_download_response
from courses.enrolment.access import course_view
from courses.enrolment.learners import list_learners
from courses.enrolment.models import Enrolment, Role
from courses.reporting.learner_filter import build_learner_filter
from courses.reporting.paper_marks.changes import Entries, apply_entries, plan_edits
from courses.reporting.paper_marks.forms import ConfirmationForm, MarksUploadForm
from courses.reporting.paper_marks.grid import MarkGrid, find_posted_learner_ids
from courses.reporting.paper_marks.sheets import MarkSheet
from courses.reporting.paper_marks.spreadsheets import ParsedMarks, write_template
from grading.core.languages import get_language

MAX_ROWS_PER_PAGE = 50
# Each cell posts two fields, and DATA_UPLOAD_MAX_NUMBER_FIELDS is 10,000.
MAX_CELLS_PER_PAGE = 2000


@course_view(Role.ASSISTANT)
def enter_marks(request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    assignment = get_object_or_404(enrolment.course.assignments, pk=pk)
    learner_filter = build_learner_filter(request, enrolment.course)
    row_count = min(MAX_ROWS_PER_PAGE, MAX_CELLS_PER_PAGE // max(1, assignment.items.count()))
    page = Paginator(learner_filter.learners, max(1, row_count)).get_page(request.GET.get("page"))
    posted_ids = find_posted_learner_ids(request.POST)
    learners = [x for x in list_learners(enrolment.course) if str(x.pk) in posted_ids] if posted_ids else list(page)
    sheet = MarkSheet(assignment, learners)
    grid = MarkGrid(sheet, request.POST)
    if posted_ids and not grid.has_errors and "back" not in request.POST:
        return _render_preview(request, enrolment, sheet, grid.entries, grid=grid)
    context = {"enrolment": enrolment, "sheet": sheet, "grid": grid, "page": page, "learner_filter": learner_filter}
    return render(request, "courses/paper_marks/grid.html", context, status=400 if grid.has_errors else 200)


@course_view(Role.ASSISTANT)
def download_template(request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    assignment = get_object_or_404(enrolment.course.assignments, pk=pk)
    sheet = MarkSheet(assignment, build_learner_filter(request, enrolment.course).learners)
    return build_download_response(f"{enrolment.course.slug}-marks-{pk}.csv", write_template(sheet))


@course_view(Role.ASSISTANT)
def upload_marks(request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    sheet = MarkSheet(get_object_or_404(enrolment.course.assignments, pk=pk), list_learners(enrolment.course))
    language = enrolment.course.language if get_language() == "en" else get_language()
    form = MarksUploadForm(sheet, request.POST or None, request.FILES or None, initial={"language": language})
    if form.is_valid():
        return _render_preview(request, enrolment, sheet, form.parsed.entries, parsed=form.parsed)
    return render(request, "courses/paper_marks/upload.html", {"enrolment": enrolment, "sheet": sheet, "form": form})


@course_view(Role.ASSISTANT)
@require_POST
def confirm_marks(request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    assignment = get_object_or_404(enrolment.course.assignments, pk=pk)
    grid_url = f"{reverse('courses:paper_marks', args=[enrolment.course.slug, pk])}?{request.GET.urlencode()}"
    try:
        rows = signing.loads(request.POST.get("marks", ""), salt=_get_salt(enrolment, assignment))
    except signing.BadSignature:
        messages.error(request, _("This preview is out of date. Enter the marks again."))
        return redirect(grid_url)
    entries: Entries = {(row[0], row[1]): None if row[2] is None else Decimal(row[2]) for row in rows}
    learners, form = list_learners(enrolment.course), ConfirmationForm(request.POST)
    if form.is_valid():
        fingerprints, comment = {(row[0], row[1]): row[3] for row in rows}, form.cleaned_data["comment"]
        count, entries = apply_entries(assignment, learners, entries, fingerprints, comment, enrolment.user)
        messages.success(request, _("Marks saved: %(count)d.") % {"count": count})
        if not entries:
            return redirect(grid_url)
        message = _(
            "Not saved, because the mark, the exercise or the learner has changed since the preview: %(count)d."
        )
        messages.warning(request, message % {"count": len(entries)})
    return _render_preview(request, enrolment, MarkSheet(assignment, learners), entries, form=form)


def _render_preview(
    request: HttpRequest,
    enrolment: Enrolment,
    sheet: MarkSheet,
    entries: Entries,
    *,
    grid: MarkGrid | None = None,
    parsed: ParsedMarks | None = None,
    form: ConfirmationForm | None = None,
) -> HttpResponse:
    # The points of an item may have been lowered since an earlier preview.
    edits = [edit for edit in plan_edits(sheet, entries) if (edit.new_points or 0) <= edit.column.max_points]
    rows = [(*edit.key, None if edit.new_points is None else str(edit.new_points), edit.fingerprint) for edit in edits]
    context = {
        "enrolment": enrolment,
        "sheet": sheet,
        "edits": edits,
        "replaced_count": sum(edit.stored is not None for edit in edits),
        "grid": grid,
        "parsed": parsed,
        "form": form or ConfirmationForm(),
        "signed": signing.dumps(rows, salt=_get_salt(enrolment, sheet.assignment), compress=True),
    }
    return render(request, "courses/paper_marks/preview.html", context)


def _get_salt(enrolment: Enrolment, assignment: Assignment) -> str:
    return f"marks {enrolment.pk} {assignment.pk}"
