"""Distributes exercises and descriptions over lesson directories, within the limits of a course."""

import itertools
import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from urllib.parse import quote

from django.utils.text import slugify
from django.utils.translation import gettext as _

from courses.authoring.importing.exercises import QuestionGroup, dump_exercise
from courses.authoring.importing.markup.inline import escape_text
from courses.authoring.importing.reader import Variant
from courses.authoring.importing.report import QuestionError
from courses.content.builder import MAX_QUESTIONS
from courses.content.file_reader import MAX_TEXT_BYTES
from courses.content.files import MAX_FILES, MAX_UNPACKED_BYTES, MIB
from courses.enrolment.learners import fold_text
from grading.specs import MAX_VARIANTS

MAX_LESSON_COUNT = 200
LESSON_EXERCISE_COUNT = 50
# Below the reader's limit, to leave room for edits.
_MAX_LESSON_BYTES = MAX_TEXT_BYTES * 9 // 10
_MAX_ID_LENGTH = 40
_MAX_HEADING_LENGTH = 150


@dataclass
class Capacity:
    """What a course can still hold."""

    lesson_count: int = MAX_LESSON_COUNT
    file_count: int = MAX_FILES - 2  # course.yaml and the report
    byte_count: int = MAX_UNPACKED_BYTES - 2 * MIB
    variant_count: int = MAX_QUESTIONS


@dataclass
class _Lesson:
    id: str
    category: tuple[str, ...]
    blocks: list[str]  # of lesson.md
    exercises: dict[str, str] = field(default_factory=dict)  # YAML by id
    files: dict[str, bytes] = field(default_factory=dict)
    text_size: int = 0


class LessonWriter:
    """Takes groups in category order. Each category starts a lesson, unless the course cannot hold that many."""

    def __init__(self, groups: Sequence[QuestionGroup], capacity: Capacity, default_title: str) -> None:
        self.capacity, self.default_title = capacity, default_title
        self.lessons: list[_Lesson] = []
        sizes = [len(list(members)) for _category, members in itertools.groupby(groups, lambda group: group.category)]
        # A fifth of the lessons is held back for those that fill up by size.
        lesson_count = max(1, capacity.lesson_count * 4 // 5)
        self.shares_lessons = sum(math.ceil(size / LESSON_EXERCISE_COUNT) for size in sizes) > lesson_count
        self.max_exercise_count = max(LESSON_EXERCISE_COUNT, math.ceil(len(groups) / lesson_count))

    def add_group(self, group: QuestionGroup, variants: Sequence[Variant]) -> None:
        files = {path: data for question in group.questions for path, data in question.resources.files.items()}
        if not variants:
            self._add_item(group, "", group.questions[0].description, files, 0)
            return
        # The estimate avoids most dumps of an exercise that must be split.
        if len(variants) == 1 or (len(variants) <= 2 * MAX_VARIANTS and len(repr(variants)) <= _MAX_LESSON_BYTES):
            exercise_id = create_id(group.title, "question", self.lessons[-1].exercises if self._is_open(group) else ())
            text = dump_exercise(exercise_id, group, variants)
            if len(variants) == 1 or len(text.encode()) <= _MAX_LESSON_BYTES:
                self._add_item(group, exercise_id, text, files, len(variants) | 1)
                return
        for question in group.questions:
            question.resources.add_change(_("Its variants were split over several exercises, to fit a lesson file."))
        self.add_group(group, variants[: len(variants) // 2])
        self.add_group(group, variants[len(variants) // 2 :])

    def _is_open(self, group: QuestionGroup) -> bool:
        """Whether the last lesson takes `group`, size permitting."""
        if not self.lessons or len(self.lessons[-1].exercises) >= self.max_exercise_count:
            return False
        return self.shares_lessons or self.lessons[-1].category == group.category

    def _add_item(
        self, group: QuestionGroup, exercise_id: str, text: str, files: dict[str, bytes], variant_count: int
    ) -> None:
        if (text_size := len(text.encode())) > _MAX_LESSON_BYTES:
            raise QuestionError(_("Its text is over %(size)d kB.") % {"size": _MAX_LESSON_BYTES // 1000})
        is_new = not self._is_open(group) or self.lessons[-1].text_size + text_size > _MAX_LESSON_BYTES
        lesson = self._create_lesson(group.category) if is_new else self.lessons[-1]
        files = {path: data for path, data in files.items() if path not in lesson.files and quote(path) in text}
        self._reserve_capacity(
            lesson_count=is_new,
            file_count=len(files) + 2 * is_new,
            byte_count=text_size + sum(map(len, files.values())),
            variant_count=variant_count,
        )
        if is_new:
            self.lessons.append(lesson)
        if lesson.category != group.category:
            lesson.category = group.category
            lesson.blocks.append(f"## {self._format_heading(group.category)}")
        lesson.blocks.append(f"@exercise {exercise_id}" if exercise_id else text)
        lesson.exercises |= {exercise_id: text} if exercise_id else {}
        lesson.files |= files
        lesson.text_size += text_size

    def _reserve_capacity(self, **amounts: int) -> None:
        if any(getattr(self.capacity, name) < amount for name, amount in amounts.items()):
            raise QuestionError(_("The course has reached its limit on lessons, files, size or variants."))
        for name, amount in amounts.items():
            setattr(self.capacity, name, getattr(self.capacity, name) - amount)

    def _create_lesson(self, category: tuple[str, ...]) -> _Lesson:
        used_ids = {"data", *(lesson.id for lesson in self.lessons)}
        lesson_id = create_id(category[-1] if category else "", "questions", used_ids)
        number = sum(lesson.category == category for lesson in self.lessons) + 1
        title = f"# {self._format_heading(category)}{f' ({number})' if number > 1 else ''}"
        # An exercise's title is a third-level heading, so it needs a second-level one above it.
        return _Lesson(lesson_id, category, [title, f"## {self.default_title}"])

    def _format_heading(self, category: tuple[str, ...]) -> str:
        heading = " / ".join(category)[-_MAX_HEADING_LENGTH:].strip() or self.default_title
        return escape_text(heading).replace("#", "&#35;").replace("\\&#35;", "&#35;")

    def generate_files(self) -> Iterator[tuple[str, bytes]]:
        for lesson in self.lessons:
            yield f"{lesson.id}/lesson.md", ("\n\n".join(lesson.blocks) + "\n").encode()
            if lesson.exercises:
                yield f"{lesson.id}/exercises.yaml", ("exercises:" + "".join(lesson.exercises.values())).encode()
            yield from ((f"{lesson.id}/{path}", data) for path, data in lesson.files.items())


def create_id(name: str, fallback: str, used_ids: Collection[str]) -> str:
    stem = slugify(fold_text(name))[:_MAX_ID_LENGTH].strip("-_") or fallback
    candidates = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(candidate for candidate in candidates if candidate not in used_ids)
