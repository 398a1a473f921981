"""Queries for loaded content. None fits a model, so web processes need not import NumPy."""

import json
from dataclasses import dataclass

from django.utils import translation
from django.utils.safestring import SafeString

from courses.content.files import CourseFiles, unpack_archive
from courses.content.models import Course, DataSet, Exercise, Lesson, StoredDisplay, StoredLesson, StoredQuestion
from courses.content.pages import RenderedLesson
from courses.content.question_bodies import parse_question
from courses.content.renderer import render_lesson
from grading.core.caches import MIB, cache_by_size
from grading.core.exercise_text import ExerciseText
from grading.core.factors import FactorsByTable
from grading.questions import Question


@dataclass(frozen=True)
class LocalizedTitle:
    title: str
    summary: SafeString
    language: str


@cache_by_size(64 * MIB)
def load_question(question_id: int) -> Question:
    body = StoredQuestion.objects.values_list("body", flat=True).get(pk=question_id)
    return parse_question(body)


def get_exercise_language(exercise: Exercise, language: str) -> str:
    return _resolve_language(exercise, language)


def get_exercise_text(exercise: Exercise, language: str) -> ExerciseText:
    return ExerciseText(exercise.texts[get_exercise_language(exercise, language)])


def get_localized_title(content: Course | Lesson | Exercise | DataSet, language: str) -> LocalizedTitle:
    text_language = _resolve_language(content, language)
    text = content.texts.get(text_language, {})
    title = text.get("title") or (content.name if isinstance(content, DataSet) else content.title)
    if isinstance(content, Course) and content.title != content.texts.get(content.language, {}).get("title"):
        title = content.title  # renamed on the site
    return LocalizedTitle(title, SafeString(text.get("summary", "")), text_language)


def get_rendered_lesson(lesson: Lesson, language: str) -> RenderedLesson:
    """The text may fall back to the course's language; numbers, tables and figures always use `language`."""
    return _render_lesson_cached(
        lesson.pk, lesson.digest, lesson.course.slug, _resolve_language(lesson, language), language
    )


def get_lesson_tables(lesson: Lesson, language: str) -> tuple[dict[str, str], FactorsByTable]:
    data_sets = DataSet.objects.filter(
        course_id=lesson.course_id, name__in=get_rendered_lesson(lesson, language).tables
    )
    return {row.name: row.csv for row in data_sets}, {row.name: row.factors for row in data_sets}


def load_course_files(course: Course) -> CourseFiles:
    """Returns the files of the current content version."""
    return unpack_archive(bytes(course.versions.values_list("archive", flat=True).get(number=course.version)))


@cache_by_size(32 * MIB)
def _render_lesson_cached(
    lesson_id: int, _digest: str, course: str, text_language: str, language: str
) -> RenderedLesson:
    slug, body = StoredLesson.objects.values_list("lesson__slug", "body").get(lesson_id=lesson_id)
    displays = {display.name: display for display in StoredDisplay.objects.filter(lesson_id=lesson_id)}
    with translation.override(language):
        return render_lesson(course, slug, json.loads(body), displays, text_language, language)


def _resolve_language(content: Course | Lesson | Exercise | DataSet, language: str) -> str:
    return language if language in content.texts else content.language
