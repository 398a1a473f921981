"""The catalogues and core lessons are up to date with the English. See docs/languages.md to fix a failure."""

import contextlib
import re
import shutil
from pathlib import Path

import pytest
from babel.messages.pofile import read_po
from django.conf import settings
from django.core.management import call_command
from django.test import override_settings
from ruamel.yaml import YAML

from courses.content.course_reader import read_course
from courses.content.files import read_directory
from fixtures import BUNDLED_COURSE
from grading.core.exercise_text import ExerciseText

ROOT = Path(__file__).parents[2]
CORE_LESSONS = ["poisson", "formulas", "challenger"]
PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[sd]|\{\w+\}|</?\w+")

pytestmark = pytest.mark.parametrize("language", [code for code, _ in settings.LANGUAGES if code != "en"])


def read_messages(directory, language):
    with (directory / language / "LC_MESSAGES/django.po").open("rb") as file:
        return {(message.context, message.id): message for message in read_po(file) if message.id}


def read_catalogue(language):
    return read_messages(ROOT / "fitmark/locale", language)


def get_plural_forms(text):
    return [text] if isinstance(text, str) else list(text)


@pytest.fixture(scope="module")
def source_messages(tmp_path_factory):
    """Extracted from a copy, because makemessages writes beside the files that it reads."""
    copy = tmp_path_factory.mktemp("source")
    for package in ("courses", "fitmark", "glmkit", "grading"):
        shutil.copytree(
            ROOT / package, copy / package, ignore=shutil.ignore_patterns("locale", "static", "__pycache__")
        )
    with contextlib.chdir(copy), override_settings(LOCALE_PATHS=[copy / "locale"]):
        call_command("makemessages", locale=["en"], verbosity=0)
    return read_messages(copy / "locale", "en")


@pytest.fixture(scope="module")
def course():
    return read_course(read_directory(BUNDLED_COURSE))


@pytest.mark.needs("xgettext")
def test_a_catalogue_holds_exactly_the_strings_of_the_source(source_messages, language):
    assert read_catalogue(language).keys() == source_messages.keys(), "Run scripts/extract-messages, and translate."


def test_every_string_is_translated_and_none_is_fuzzy(language):
    messages = read_catalogue(language).values()
    assert [message.id for message in messages if message.fuzzy or not all(get_plural_forms(message.string))] == []


def test_translations_keep_their_placeholders_and_tags(language):
    invalid_ids = []
    for message in read_catalogue(language).values():
        expected = set(PLACEHOLDER.findall(get_plural_forms(message.id)[-1]))
        *singulars, general = (set(PLACEHOLDER.findall(form)) for form in get_plural_forms(message.string))
        # A singular may spell out its number.
        if general != expected or any(actual - expected for actual in singulars):
            invalid_ids.append(message.id)
    assert invalid_ids == []


@pytest.mark.parametrize("lesson_id", CORE_LESSONS)
def test_a_core_lesson_is_translated_in_full(course, lesson_id, language):
    lesson = next(lesson for lesson in course.lessons if lesson.id == lesson_id)
    assert language in lesson.outlines
    assert [warning for warning in course.warnings if f".{language}." in warning.file] == []
    translated = YAML(typ="safe").load(BUNDLED_COURSE / lesson_id / f"exercises.{language}.yaml")["exercises"]
    for exercise in lesson.exercises:
        prose = {path for path, text in exercise.texts["en"].items() if not re.fullmatch("`[^`]*`", text)}
        assert prose - set(ExerciseText.from_nested(translated[exercise.spec.id])) == set(), exercise.slug


def test_the_course_and_its_data_have_translated_titles_and_labels(course, language):
    assert course.texts[language]["title"] != course.texts["en"]["title"]
    for data in course.data.values():
        assert data.labels[language].title != data.labels["en"].title
        assert data.labels[language].columns.keys() >= data.labels["en"].columns.keys()
