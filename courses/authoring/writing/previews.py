"""Starts the task that checks and renders one file of a draft."""

from contextlib import suppress
from typing import Any

from courses.authoring.builder.dispatch import dispatch_task
from courses.authoring.editing.drafts import Draft
from courses.authoring.editing.listing import list_lesson_ids
from courses.authoring.editing.uploads import is_data_path
from courses.content.issues import CourseValidationError
from grading.core.languages import get_language


def find_lesson_id(draft: Draft, path: str) -> str:
    """The listed lesson whose text or exercises `path` holds, or an empty string."""
    directory, _, name = path.partition("/")
    with suppress(CourseValidationError):
        if name.startswith(("lesson.", "exercises.")) and directory in list_lesson_ids(draft):
            return directory
    return ""


def start_file_preview(draft: Draft, path: str) -> dict[str, Any]:
    """Returns the task's result, or {"job": id} if a grader has yet to compute it."""
    lesson_id = find_lesson_id(draft, path)
    payload = {
        "task": "lesson" if lesson_id else "course",
        "arguments": {"markdown_path": path if path.endswith(".md") else f"{lesson_id}/lesson.md"},
        "language": get_language(),
        "lesson_id": lesson_id,
    }
    has_scripts = b"scripts" in draft.files.contents.get(f"{lesson_id}/exercises.yaml", b"")
    with suppress(CourseValidationError):
        has_scripts = has_scripts and bool(draft.read_yaml(f"{lesson_id}/exercises.yaml", ("scripts",)))
    return dispatch_task(draft, payload, needs_sandbox=has_scripts)


def list_data_names(draft: Draft) -> list[str]:
    return sorted({path.rpartition("/")[2] for path in draft.files.contents if is_data_path(path)})
