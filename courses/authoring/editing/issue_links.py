"""Links each validation issue to the page of the editor where it can be fixed."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

from django.urls import reverse

from courses.authoring.editing.drafts import Draft
from courses.authoring.editing.file_text import is_editable
from courses.authoring.editing.listing import EXERCISE_ID, get_exercises, list_lesson_ids
from courses.authoring.editing.outline import get_exercise_title
from courses.content.issues import CourseValidationError


def add_issue_links(draft: Draft, issues: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    return [{**issue, **_build_links(draft, issue["file"], issue["line"])} for issue in issues]


def get_source_url(course_slug: str, path: str, line: int = 0) -> str:
    query = {"file": path} | ({"line": str(line)} if line else {})
    return f"{reverse('courses:edit_file', args=[course_slug])}?{urlencode(query)}"


def _build_links(draft: Draft, path: str, line: int) -> dict[str, str]:
    links = {"source_url": get_source_url(draft.course.slug, path, line)} if is_editable(path) else {}
    lesson_id, _, name = path.partition("/")
    with suppress(CourseValidationError):
        if name == "exercises.yaml" and lesson_id in list_lesson_ids(draft):
            document = draft.read_document(path)
            starts = [(start, key) for key, start in document.lines.items() if 0 < len(key) <= 2 and start <= line]
            match starts and starts[-1][1]:
                case ("exercises", int(index)) if isinstance(exercise := get_exercises(document.value)[index], dict):
                    if isinstance(exercise.get("id"), str) and EXERCISE_ID.fullmatch(exercise["id"]):
                        url = reverse("courses:edit_exercise", args=[draft.course.slug, lesson_id, exercise["id"]])
                        links |= {"form_url": url, "title": get_exercise_title(exercise)}
    return links
