"""Jobs that check and publish a revision: only the grader can run code, and fitting is too slow for a request."""

import json
from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from django.utils import translation

from courses.assessment.loading.loader import LoadPlan, StalePlanError, apply_plan, plan_load
from courses.authoring.editing.creation import create_course
from courses.authoring.editing.models import Origin, Revision, Step
from courses.authoring.editing.services import enqueue_revision
from courses.authoring.editing.sources import EditConflictError, build_proposed_files, load_draft
from courses.authoring.editing.validation import check_files
from courses.content.builder import ProgressCallback
from courses.content.files import MIB, CourseFiles
from courses.content.issues import CourseValidationError
from courses.content.models import Course
from courses.content.queries import load_course_files
from courses.jobs.models import Job
from courses.jobs.queue import lock_job
from grading.sources.scripts.runner import use_sandbox
lazy from grading.sandbox import Sandbox

MAX_CACHED_PLAN_BYTES = 64 * MIB
# Publishing usually follows the check in the same process, and can then reuse its plan.
_plan_cache: dict[tuple[int, str, str, int, bool], LoadPlan] = {}


def process_revision(job: Job, sandbox: Sandbox | None) -> None:
    revision = _filter_revisions(job).select_related("course", "author").first()
    if revision is None:
        return
    with translation.override(revision.language), use_sandbox(sandbox):
        try:
            current_files = load_course_files(revision.course) if revision.course else None
            omissions: list[str] = []
            files = build_proposed_files(revision, current_files, omissions.append)
            if revision.step == Step.CHECKING:
                _check_revision(job, revision, files, current_files, sandbox, omissions)
            else:
                _publish_revision(job, revision, files)
        except CourseValidationError as error:
            _finish_step(job, Step.INVALID, {"faults": [asdict(issue) for issue in error.errors]})
        except EditConflictError as conflict:
            _finish_step(job, Step.CONFLICTING, conflict.report)
        except StalePlanError:
            # The changes that the author confirmed are outdated, so check again and ask for a new confirmation.
            with lock_job(job):
                if _filter_revisions(job).select_for_update().exists():
                    enqueue_revision(revision, Step.CHECKING)


def _filter_revisions(job: Job) -> QuerySet[Revision]:
    """Empty once the revision is discarded, re-edited or finished, so that a stale job writes nothing."""
    return Revision.objects.filter(job=job)


def _check_revision(
    job: Job,
    revision: Revision,
    files: CourseFiles,
    current_files: CourseFiles | None,
    sandbox: Sandbox | None,
    omissions: list[str],
) -> None:
    _plan_cache.clear()
    redrawn_slugs = revision.options.get("redrawn_slugs", ())
    plan, report = check_files(
        files, revision.course, current_files, sandbox, _create_progress_callback(job), redrawn_slugs
    )
    if sum(len(body) for bodies in plan.built.questions.values() for body in bodies.values()) <= MAX_CACHED_PLAN_BYTES:
        _plan_cache[revision.pk, files.digest, plan.secret, plan.version, bool(redrawn_slugs)] = plan
    drafted = files.to_zip() if revision.origin == Origin.DATA else b""
    version = revision.course.version if revision.course else 0
    _finish_step(
        job,
        Step.READY,
        report | {"omissions": omissions, "digest": files.digest},
        drafted=drafted,
        checked_version=version,
    )


def _publish_revision(job: Job, revision: Revision, files: CourseFiles) -> None:
    if revision.origin == Origin.DRAFT and files.digest != revision.report["digest"]:
        raise StalePlanError
    secret = revision.course.secret if revision.course else revision.report.get("new_secret", "")
    redrawn_slugs = revision.options.get("redrawn_slugs", ())
    plan = _plan_cache.pop((revision.pk, files.digest, secret, revision.checked_version, bool(redrawn_slugs)), None)
    plan = plan or plan_load(files, revision.course, _create_progress_callback(job), secret, redrawn_slugs)
    if plan.version != revision.checked_version:
        raise StalePlanError
    with lock_job(job):
        if _filter_revisions(job).select_for_update().exists():
            if revision.origin == Origin.DRAFT:
                _clear_draft(revision, files)
            course = apply_plan(plan, author=revision.author) if revision.course else create_course(revision, plan)
            extended_ids = dict.fromkeys(slug.partition("/")[0] for slug in plan.exercises.added)
            report = {"is_new_course": revision.course is None, "extended_lessons": list(extended_ids)}
            _finish_step(job, Step.PUBLISHED, report, course=course, given=b"", drafted=b"")


def _clear_draft(revision: Revision, published_files: CourseFiles) -> None:
    """Raises StalePlanError if the draft has changed during the build, so that no edit is lost."""
    # The course is locked before the enrolment, in the order that the roster's pages use.
    assert revision.course_id
    Course.objects.select_for_update().filter(pk=revision.course_id).first()
    draft = load_draft(revision)
    with draft.lock():
        if draft.files.digest != published_files.digest:
            raise StalePlanError
        draft.discard()


def _finish_step(job: Job, step: Step, report: dict[str, Any], **fields: Any) -> None:
    with lock_job(job):
        _filter_revisions(job).update(step=step, report_json=json.dumps(report), job=None, **fields)


def _create_progress_callback(job: Job) -> ProgressCallback:
    last_percent = 0

    def report_progress(done: int, total: int) -> None:
        nonlocal last_percent
        if (percent := 100 * done // total) > last_percent:
            last_percent = percent
            _filter_revisions(job).update(percent_done=percent)

    return report_progress
