"""Jobs that write question banks and papers. A job's result is its report, or an error for the instructor."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from django.db import transaction
from django.utils import translation
from django.utils.text import slugify
from django.utils.translation import gettext

from courses.assessment.assignments.models import Assignment
from courses.authoring.exporting.banks import Bank, Selection, VariantPool, create_image_loader, load_course_bank
from courses.authoring.exporting.limitations import ExportError, ExportReport
from courses.authoring.exporting.models import ExportFile
from courses.authoring.exporting.paper.options import MAX_VERSIONS
from courses.content.models import Course
from courses.content.queries import get_localized_title
from courses.enrolment.models import Enrolment
from courses.jobs.models import Job, Priority
from courses.jobs.queue import enqueue_job, lock_job
from grading.core.languages import get_language
lazy from courses.authoring.exporting.formats import BANK_FORMATS, export_bank
lazy from courses.authoring.exporting.paper.assignments import create_assignment_versions, create_learner_papers
lazy from courses.authoring.exporting.paper.documents import PaperSettings, write_papers

BANK_JOB = "export_bank"
PAPER_JOB = "export_papers"
PAPERS_PER_JOB = MAX_VERSIONS


@dataclass(frozen=True)
class BankRequest:
    format_name: str
    pool: str
    lesson_ids: Sequence[str]
    includes_staff_only: bool
    language: str


@dataclass(frozen=True)
class PaperRequest:
    assignment_id: int
    language: str
    page_size: str
    prints_data: bool
    version_count: int = 0
    enrolment_ids: Sequence[int] = ()  # if `version_count` is 0
    first_number: int = 1


def enqueue_bank_export(owner: Enrolment, request: BankRequest) -> None:
    _enqueue_export(BANK_JOB, owner, BANK_FORMATS[request.format_name].label, asdict(request))


def enqueue_paper_export(owner: Enrolment, title: str, request: PaperRequest) -> None:
    """One job for each `PAPERS_PER_JOB` learners, which bounds Typst's memory and the time that a job holds a slot."""
    batches = list(itertools.batched(request.enrolment_ids, PAPERS_PER_JOB, strict=False)) or [()]
    with transaction.atomic():
        for index, batch in enumerate(batches):
            first_number = index * PAPERS_PER_JOB + 1
            label = f"{title} ({first_number}–{first_number + len(batch) - 1})" if len(batches) > 1 else title
            fields = asdict(request) | {"enrolment_ids": batch, "first_number": first_number}
            _enqueue_export(PAPER_JOB, owner, label, fields)


def _enqueue_export(kind: str, owner: Enrolment, label: str, request: Mapping[str, Any]) -> None:
    payload = {"label": label, "request": request, "message_language": get_language()}
    enqueue_job(kind, payload, owner=owner, priority=Priority.BACKGROUND)


def run_bank_job(job: Job, _sandbox: object) -> dict[str, Any]:
    request = BankRequest(**job.payload["request"])

    def write_files(course: Course, report: ExportReport) -> dict[str, bytes]:
        selection = Selection(VariantPool(request.pool), request.lesson_ids, request.includes_staff_only)
        content = export_bank(request.format_name, load_course_bank(course, request.language), selection, report)
        return {f"{course.slug}-{request.pool}{BANK_FORMATS[request.format_name].suffix}": content}

    return _run_export(job, write_files)


def run_paper_job(job: Job, _sandbox: object) -> dict[str, Any]:
    request = PaperRequest(**job.payload["request"])

    def write_files(course: Course, report: ExportReport) -> dict[str, bytes]:
        assignment = Assignment.objects.filter(course=course, pk=request.assignment_id).first()
        if assignment is None:
            raise ExportError(gettext("The assignment has been deleted."))
        if request.version_count:
            papers = create_assignment_versions(assignment, request.version_count, request.language)
        else:
            papers = create_learner_papers(assignment, request.enrolment_ids, request.first_number, request.language)
        title = get_localized_title(course, request.language).title
        bank = Bank(course.slug, title, request.language, [], create_image_loader(course))
        files = write_papers(
            bank, papers, PaperSettings(assignment.title, request.page_size, request.prints_data), report
        )
        stem = slugify(job.payload["label"].replace("–", "-"))[-100:] or "paper"
        return {stem + ending: content for ending, content in files.items()}

    return _run_export(job, write_files)


def _run_export(job: Job, write_files: Callable[[Course, ExportReport], Mapping[str, bytes]]) -> dict[str, Any]:
    assert job.owner
    report = ExportReport()
    try:
        with translation.override(job.payload["message_language"]):
            files = write_files(job.owner.course, report)
    except ExportError as error:
        return {"error": str(error)}
    with lock_job(job):
        job.export_files.all().delete()
        for name, content in files.items():
            ExportFile.objects.create(job=job, name=name, content=content)
    return {"report": asdict(report)}
