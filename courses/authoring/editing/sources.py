"""Builds the course files that a revision proposes."""

import csv
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from django.utils.translation import gettext as _

from courses.authoring.editing.drafts import Draft
from courses.authoring.editing.file_text import diff_file
from courses.authoring.editing.identifiers import create_unique_id
from courses.authoring.editing.models import Origin, Revision
from courses.authoring.editing.stale_uploads import StaleFile, find_stale_files, keep_current_files
from courses.authoring.editing.versions import load_version_files
from courses.authoring.yaml_writer import dump_yaml
from courses.content.files import COURSE_FILE, CourseFiles, read_directory, read_zip, unpack_archive
from courses.content.issues import CourseValidationError, ValidationIssue
from courses.content.models import Course
from courses.content.queries import load_course_files
from fixtures import STARTER_COURSES
lazy from courses.authoring.drafting import DraftError, draft_course


class EditConflictError(Exception):
    """A file has changed since the author opened or downloaded it. `report` is stored with the revision."""

    def __init__(self, report: dict[str, Any] | None = None) -> None:
        super().__init__()
        self.report = report or {}


def build_proposed_files(
    revision: Revision, current_files: CourseFiles | None, notify: Callable[[str], object]
) -> CourseFiles:
    """`notify` is called for each column, row or exercise that a draft from data omits."""
    submitted = bytes(revision.given)
    match revision.origin:
        case Origin.BUNDLED:
            return read_directory(STARTER_COURSES[revision.options.get("source") or "glm"])
        case Origin.EMPTY:
            fields = {"format": 1, "id": create_unique_id(revision.options["title"], (), "course")}
            fields |= {"title": revision.options["title"], "language": revision.language, "lessons": []}
            return CourseFiles({COURSE_FILE: dump_yaml(fields)})
        case Origin.DRAFT:
            state = load_draft(revision).state
            if state.conflicts:
                raise EditConflictError
            return state.files
        case Origin.COPY:
            if source := Course.objects.filter(pk=revision.options["source"]).first():
                return load_course_files(source)
            raise CourseValidationError([ValidationIssue("", 0, _("The course to copy has been deleted."))])
        case Origin.ZIP:
            upload = read_zip(submitted, revision.name)
            return _resolve_stale_files(revision, upload, current_files) if current_files else upload
        case Origin.CORRECTION if current_files:
            return current_files
        case Origin.DATA:
            return unpack_archive(bytes(revision.drafted)) if revision.drafted else _draft_files(revision, notify)
    # An edit is applied on top of the current files, so that it never reverts a change to another file.
    assert revision.course is not None and current_files is not None
    if revision.base_version != revision.course.version:
        base_content = load_version_files(revision.course, revision.base_version).contents.get(revision.name)
        if current_files.contents.get(revision.name) not in (base_content, submitted):
            raise EditConflictError
    return current_files.with_file(revision.name, submitted)


def load_draft(revision: Revision) -> Draft:
    assert revision.course is not None
    if enrolment := revision.course.enrolments.filter(user=revision.author_id).first():
        return Draft(enrolment)
    raise CourseValidationError([ValidationIssue("", 0, _("The author of this draft has left the course."))])


def _resolve_stale_files(revision: Revision, upload: CourseFiles, current_files: CourseFiles) -> CourseFiles:
    """Raises EditConflictError unless the author has chosen a resolution against the current version."""
    course = revision.course
    assert course is not None
    resolution = (
        revision.options.get("resolution") if revision.options.get("resolved_version") == course.version else None
    )
    if resolution == "overwrite":
        return upload
    stale_files = find_stale_files(upload, current_files, course, revision.author_id)
    can_merge = not any(file.is_edited for file in stale_files)
    if not stale_files or (resolution == "merge" and can_merge):
        return keep_current_files(upload, current_files, {file.path for file in stale_files})

    def describe_file(file: StaleFile) -> dict[str, Any]:
        lines = diff_file(load_version_files(course, file.base_version), current_files, file.path, course.language)
        return asdict(file) | {"lines": lines}

    descriptions = [describe_file(file) for file in stale_files]
    raise EditConflictError({"stale_files": descriptions, "can_merge": can_merge, "version": course.version})


def _draft_files(revision: Revision, notify: Callable[[str], object]) -> CourseFiles:
    model = {name: revision.options[name] for name in ("formula", "family", "link", "weights", "title", "language")}
    # Parsed as CSV, so that a name containing a comma can be quoted.
    rows = csv.reader(revision.options.get("keep", "").splitlines(), skipinitialspace=True)
    keep = [name.strip() for row in rows for name in row if name.strip()]
    try:
        return draft_course(bytes(revision.given), revision.name, keep=keep, notify=notify, **model)
    except DraftError as error:
        raise CourseValidationError([ValidationIssue("", 0, str(error))]) from error
