"""The input of a preview task, and the conversion of its validation issues to paths in the form."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from courses.authoring.builder.excerpts import LessonValue, get_exercises_path
from courses.authoring.yaml_writer import dump_expanded
from courses.content.course_reader import read_single_lesson
from courses.content.documents import read_document
from courses.content.files import CourseFiles
from courses.content.issues import CourseValidationError, ValidationIssue
from courses.content.source import LessonSource
lazy from courses.authoring.builder.fits import enable_fit_cache


@dataclass(frozen=True)
class TaskInput:
    task: str  # a key of `tasks.TASKS`
    arguments: dict[str, Any]
    files: CourseFiles
    language: str  # the author's
    lesson_id: str = ""
    excerpt: LessonValue | None = None
    secret: str = ""

    @cached_property
    def yaml_text(self) -> str:
        return dump_expanded(self.excerpt or {})

    def read_lesson(self) -> LessonSource:
        lesson_files = {
            f"{self.lesson_id}/lesson.md": b"# Preview\n",
            get_exercises_path(self.lesson_id): self.yaml_text.encode(),
        }
        return enable_fit_cache(
            read_single_lesson(CourseFiles({**self.files.contents, **lesson_files}), self.lesson_id)
        )

    def locate_issues(self, issues: Iterable[ValidationIssue]) -> list[dict[str, Any]]:
        """An exercise is identified by its id, because its index in the excerpt is not that in the lesson."""
        file = get_exercises_path(self.lesson_id)
        try:
            lines = read_document(file, self.yaml_text).lines
        except CourseValidationError:
            lines = {}
        located: list[dict[str, Any]] = []
        for issue in issues:
            if issue.file != file:
                located.append({"path": [], "message": str(issue)})
                continue
            # Several paths start on the line of a list item; the outermost contains the error.
            paths = [path for path, line in lines.items() if path and line == issue.line]
            path: list[Any] = list(sorted(paths, key=len)[0]) if paths else []
            if path[:1] == ["exercises"] and len(path) > 1 and self.excerpt:
                path[1] = self.excerpt["exercises"][path[1]]["id"]
                if (listed_index := self.arguments.get("listed_index")) is not None:
                    path[2:2] = ["variants", "listed", listed_index]
            located.append({"path": path, "message": issue.message[:1].upper() + issue.message[1:]})
        return located
