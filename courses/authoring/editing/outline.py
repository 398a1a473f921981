"""The view model of the outline page: a draft's lessons, exercises and files."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from courses.assessment.assignments.variants import get_assessed_pool, get_practice_pool
from courses.authoring.editing.directives import get_title
from courses.authoring.editing.drafts import Draft
from courses.authoring.editing.file_text import is_editable
from courses.authoring.editing.listing import get_visibility, list_exercises, list_lesson_ids
from courses.content.issues import CourseValidationError, ValidationIssue
from courses.content.models import Exercise

# Parsing YAML is slow, so in a larger course only the selected lesson lists its exercises.
MAX_EXPANDED_YAML_BYTES = 250_000
MAX_LISTED_FILES = 200


@dataclass(frozen=True)
class FileRow:
    path: str
    is_changed: bool

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name

    @property
    def is_editable(self) -> bool:
        return is_editable(self.path)


@dataclass(frozen=True)
class ExerciseRow:
    id: str
    title: str
    published: Exercise | None

    @property
    def variants(self) -> list[int]:
        return [0, *get_practice_pool(self.published), *get_assessed_pool(self.published)] if self.published else []


@dataclass
class LessonRow:
    id: str
    visibility: str  # the key of course.yaml that lists it
    is_published: bool
    is_changed: bool
    is_expanded: bool
    title: str = ""
    exercises: list[ExerciseRow] = field(default_factory=list)
    errors: list[ValidationIssue] = field(default_factory=list)

    @property
    def is_assignable(self) -> bool:
        return any(exercise.published for exercise in self.exercises) or (self.is_published and not self.is_expanded)


def build_lesson_rows(draft: Draft, selected_id: str) -> list[LessonRow]:
    """Raises CourseValidationError if course.yaml is not YAML."""
    yaml_size = sum(len(data) for path, data in draft.files.contents.items() if path.endswith("/exercises.yaml"))
    published_ids = set(draft.course.lessons.filter(is_retired=False).values_list("slug", flat=True))
    published = {row.slug: row for row in draft.course.exercises.filter(is_retired=False).defer("texts")}
    changed_ids = {path.partition("/")[0] for path in draft.state.changed_paths}
    rows = [
        LessonRow(
            lesson_id,
            get_visibility(draft, lesson_id),
            lesson_id in published_ids,
            lesson_id in changed_ids,
            is_expanded=yaml_size <= MAX_EXPANDED_YAML_BYTES or lesson_id == selected_id,
        )
        for lesson_id in list_lesson_ids(draft)
    ]
    for row in rows:
        try:
            row.title = get_title(draft.read_text(f"{row.id}/lesson.md"))
            row.exercises = [
                ExerciseRow(exercise["id"], get_exercise_title(exercise), published.get(f"{row.id}/{exercise['id']}"))
                for exercise in (list_exercises(draft, row.id) if row.is_expanded else ())
            ]
        except CourseValidationError as error:
            row.errors = error.errors
    return rows


def get_exercise_title(exercise: dict[str, Any]) -> str:
    return str(exercise.get("title") or exercise["id"])


def build_file_rows(draft: Draft, paths: list[str]) -> list[FileRow]:
    changed_paths = set(draft.state.changed_paths)
    return [FileRow(path, path in changed_paths) for path in paths[:MAX_LISTED_FILES]]
