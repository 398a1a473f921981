"""The job that converts an uploaded bank, and adds it to a draft or proposes it as a new course."""

import json
from dataclasses import asdict

from django.db import transaction
from django.utils import translation
from django.utils.translation import gettext as _

from courses.authoring.editing.drafts import Draft
from courses.authoring.editing.models import Origin, Revision, Step
from courses.authoring.editing.services import enqueue_revision
from courses.authoring.importing.models import BankImport
from courses.authoring.importing.report import BankError, ImportReport
from courses.content.files import COURSE_FILE
from courses.content.issues import CourseValidationError
from courses.jobs.models import Job, Priority
from courses.jobs.queue import enqueue_job, lock_job
lazy from courses.authoring.importing.bank import ImportedBank, import_bank
lazy from courses.authoring.importing.lessons import Capacity

IMPORT_JOB = "import_bank"


def enqueue_import(bank_import: BankImport) -> None:
    with transaction.atomic():
        bank_import.job = enqueue_job(IMPORT_JOB, priority=Priority.BACKGROUND)
        bank_import.save()


def process_import(job: Job, _sandbox: object) -> None:
    pending = BankImport.objects.filter(job=job, report_json="")
    if (bank_import := pending.select_related("enrolment__course", "author").first()) is None:
        return

    def record_progress(done: int, total: int) -> None:
        if (percent := 100 * done // total) > bank_import.percent_done:
            bank_import.percent_done = percent
            pending.update(percent_done=percent)

    def finish_import(report: ImportReport, error: str = "", revision: Revision | None = None) -> None:
        pending.update(report_json=json.dumps(asdict(report) | {"error": error}), upload=b"", revision=revision)

    draft = Draft(bank_import.enrolment) if bank_import.enrolment else None
    with translation.override(bank_import.language):
        try:
            language = draft.language if draft else bank_import.options["language"]
            capacity = _compute_capacity(draft) if draft else None
            bank = import_bank(bytes(bank_import.upload), language, capacity, record_progress)
            with lock_job(job):
                if not bank.report.exercise_count:
                    finish_import(bank.report, _("No question could be imported."))
                elif draft:
                    _add_to_draft(bank, draft)
                    finish_import(bank.report)
                else:
                    finish_import(bank.report, revision=_propose_course(bank, bank_import))
        except (BankError, CourseValidationError) as error:
            with lock_job(job):
                finish_import(ImportReport(), str(error))


def _compute_capacity(draft: Draft) -> Capacity:
    contents, empty = draft.files.contents, Capacity()
    variant_counts = draft.course.exercises.filter(is_retired=False).values_list("variant_count", flat=True)
    return Capacity(
        lesson_count=empty.lesson_count - sum(path.endswith("/lesson.md") for path in contents),
        file_count=empty.file_count - len(contents),
        byte_count=empty.byte_count - sum(map(len, contents.values())),
        variant_count=empty.variant_count - sum(2 * count + 1 for count in variant_counts),
    )


def _add_to_draft(bank: ImportedBank, draft: Draft) -> None:
    """The lessons are staff-only, since a bank often holds exam questions and the course already has learners."""
    with draft.lock():
        # A retired lesson's id is avoided too: reusing it would attach old submissions to the new exercises.
        used_names = {path.partition("/")[0] for path in draft.files.contents}
        bank = bank.rename_lessons(used_names.union(draft.course.lessons.values_list("slug", flat=True)))
        draft.write_files(bank.contents)
        with draft.edit_yaml(COURSE_FILE) as course:
            course["drafts"] = [*(course.get("drafts") or ()), *bank.lesson_ids]


def _propose_course(bank: ImportedBank, bank_import: BankImport) -> Revision:
    options = bank_import.options
    revision = Revision(
        author=bank_import.author,
        language=bank_import.language,
        origin=Origin.ZIP,
        name=bank_import.file_name,
        given=bank.create_course_files(options["title"], options["language"]).to_zip(),
        options={"title": options["title"], "time_zone": options["time_zone"]},
    )
    enqueue_revision(revision, Step.CHECKING)
    return revision
