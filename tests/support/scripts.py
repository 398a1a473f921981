"""Courses of one lesson with scripts, built from a few lines of YAML."""

import textwrap

from courses.content.builder import build_course
from courses.content.course_reader import read_course
from courses.content.files import CourseFiles
from courses.content.issues import CourseValidationError
from grading.sources.scripts.runner import use_sandbox
from tests.support.oracle import ORACLE_DIRECTORY


def create_course_files(exercises_yaml, lesson_text="Text.", **csv_texts):
    """The course has each of R's reference data sets that the YAML names, and `csv_texts`."""
    contents = {
        "course.yaml": "format: 1\nid: scripted\ntitle: Scripted\nlessons: [lesson]\n",
        "lesson/lesson.md": f"# Lesson\n\n{lesson_text}\n",
        "lesson/exercises.yaml": textwrap.dedent(exercises_yaml).lstrip("\n"),
    }
    contents |= {
        f"data/{path.name}": path.read_text() for path in ORACLE_DIRECTORY.glob("data/*") if path.name in exercises_yaml
    }
    contents |= {f"data/{name}.csv": text for name, text in csv_texts.items()}
    return CourseFiles({path: text.encode() for path, text in contents.items()})


def build_files(sandbox, files, stored=None, secret="secret"):
    with use_sandbox(sandbox):
        result = build_course(read_course(files), secret, stored.questions if stored else {})
    if result.errors:
        raise CourseValidationError(result.errors)
    return result


def build_variants(sandbox, exercises_yaml, **csv_texts):
    """The questions of the exercise `e`, by variant."""
    result = build_files(sandbox, create_course_files(exercises_yaml, **csv_texts))
    return {question.variant: question for question in result.parse_questions("lesson/e")}
