"""Lists the lessons and exercises of a draft, whose files need not be valid."""

import re
from typing import Any

from courses.authoring.editing.directives import find_exercise_lines
from courses.authoring.editing.drafts import Draft
from courses.content.files import COURSE_FILE, CourseFiles
from courses.content.specs import LANGUAGE_CODE

# The keys of course.yaml that list lessons. A later one determines the visibility of a lesson that is in several.
LESSON_LISTS = ("lessons", "exam_only", "drafts")
LESSON_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]*")
EXERCISE_ID = re.compile(r"\w[\w-]*")


def list_lesson_ids(draft: Draft, keys: tuple[str, ...] = LESSON_LISTS) -> list[str]:
    """Raises CourseValidationError if course.yaml is not YAML."""
    course = draft.read_document(COURSE_FILE).value
    lists = [course.get(key) for key in keys] if isinstance(course, dict) else []
    items = (item for items in lists if isinstance(items, list) for item in items)
    return list(dict.fromkeys(item for item in items if isinstance(item, str) and LESSON_ID.fullmatch(item)))


def get_visibility(draft: Draft, lesson_id: str) -> str:
    return next(key for key in reversed(LESSON_LISTS) if lesson_id in list_lesson_ids(draft, (key,)))


def get_exercises(lesson: Any) -> list[Any]:
    exercises = lesson.get("exercises") if isinstance(lesson, dict) else None
    return exercises if isinstance(exercises, list) else []


def list_exercises(draft: Draft, lesson_id: str) -> list[dict[str, Any]]:
    """The exercises that have a valid id, in page order."""
    lines = find_exercise_lines(draft.read_text(f"{lesson_id}/lesson.md"))
    exercises = [
        exercise
        for exercise in get_exercises(draft.read_yaml(f"{lesson_id}/exercises.yaml"))
        if isinstance(exercise, dict) and isinstance(exercise.get("id"), str) and EXERCISE_ID.fullmatch(exercise["id"])
    ]
    return sorted(exercises, key=lambda exercise: lines.get(exercise["id"], float("inf")))


def find_lesson_paths(files: CourseFiles, lesson_id: str, stem: str, extension: str) -> list[str]:
    """The paths of a lesson's file and its translations."""
    pattern = re.compile(rf"{re.escape(lesson_id)}/{stem}(\.{LANGUAGE_CODE})?\.{extension}")
    return sorted(filter(pattern.fullmatch, files.contents))
