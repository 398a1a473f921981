import mimetypes
from typing import Any

from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from courses.authoring.exporting.forms import BankForm, PaperForm
from courses.authoring.exporting.jobs import BANK_JOB, PAPER_JOB, enqueue_bank_export, enqueue_paper_export
from courses.authoring.exporting.limitations import ExportReport
from courses.authoring.exporting.models import ExportFile
from courses.common.downloads import build_download_response
from courses.enrolment.access import course_view
from courses.enrolment.models import Enrolment, Role
from courses.jobs.models import Job, State

MAX_LISTED_JOBS = 200


@course_view(Role.INSTRUCTOR)
def request_bank(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    form = BankForm(enrolment.course, request.POST or None)
    if form.is_valid():
        enqueue_bank_export(enrolment, form.create_request())
        return redirect("courses:export_files", enrolment.course.slug)
    return render(request, "courses/exporting/bank.html", {"enrolment": enrolment, "form": form})


@course_view(Role.INSTRUCTOR)
def request_papers(request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    assignment = get_object_or_404(enrolment.course.assignments, pk=pk)
    form = PaperForm(assignment, request.POST or None)
    if form.is_valid():
        enqueue_paper_export(enrolment, assignment.title, form.create_request())
        return redirect("courses:export_files", enrolment.course.slug)
    context = {"enrolment": enrolment, "assignment": assignment, "form": form}
    return render(request, "courses/exporting/papers.html", context)


@course_view(Role.INSTRUCTOR)
def list_exports(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    files = Prefetch("export_files", ExportFile.objects.defer("content").order_by("pk"))
    jobs = enrolment.jobs.filter(kind__in=[BANK_JOB, PAPER_JOB]).order_by("-pk").prefetch_related(files)
    rows = [_describe_job(job) for job in jobs[:MAX_LISTED_JOBS]]
    context = {"enrolment": enrolment, "rows": rows, "is_pending": any(row["is_pending"] for row in rows)}
    return render(request, "courses/exporting/files.html", context)


def _describe_job(job: Job) -> dict[str, Any]:
    result = job.result or {}
    failure = _("The export failed. Try again, or see the site status.") if job.state == State.FAILED else ""
    return {
        "label": job.payload["label"],
        "created_at": job.created_at,
        "is_pending": not job.is_finished,
        "error": result.get("error", failure),
        "files": job.export_files.all(),
        "limitations": ExportReport(**result.get("report", {})).list_limitations(),
    }


@course_view(Role.INSTRUCTOR)
def download_export(_request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    file = get_object_or_404(ExportFile, pk=pk, job__owner=enrolment)
    content_type = mimetypes.guess_file_type(file.name)[0] or "application/octet-stream"
    return build_download_response(file.name, bytes(file.content), content_type)
