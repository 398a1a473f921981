"""Exporting and importing, in either order, keeps every key."""

import json

import pytest

from courses.authoring.exporting.banks import Selection, VariantPool, create_directory_bank
from courses.authoring.exporting.formats import export_bank
from courses.authoring.exporting.limitations import ExportReport
from courses.content.builder import build_course
from courses.content.course_reader import read_course
from courses.content.files import CourseFiles
from grading.grader import grade_answers
from grading.kinds.options import OptionsKey
from grading.markup import render_inline
from grading.samples import generate_sample_answers
from tests.support.banks import DATA_DIRECTORY, import_course, import_sample

EXERCISES = r"""
exercises:
  - id: number
    prompt: What is {{ x }} / 7?
    number: {arithmetic: x / 7, mistakes: {double: {arithmetic: 2 * answer, credit: 0.5, feedback: "Halve ~ it }."}}}
    variants: {count: 2, draw: {x: [10, 11, 12, 13, 15]}}
  - id: parts
    prompt: Answer each part.
    parts:
      - {id: limits, weight: 2, interval: {value: [-1.25, 2.5], tolerance: 0.01}}
      - {id: name, text: {accept: ["y ~ x", "a#b"], mistakes: {near: {match: z, credit: 0.25}}}}
      - {id: pick, choice: {options: {a: {text: '$\frac{a}{b} < 1$', right: true}, b: {text: "x ~ {y} & z"}}}}
  - id: several
    prompt: Which hold?
    multiple_choice: {options: {a: {text: A, right: true}, b: {text: B, right: true}, c: {text: C}, d: {text: D}}}
"""


def export_and_import(source):
    built = build_course(source, "secret", {})
    bank = create_directory_bank(source, built, "en")
    course = import_course(export_bank("moodle", bank, Selection(VariantPool.ALL), ExportReport()))
    assert course.report.skipped == []
    return built, course


@pytest.fixture(scope="module")
def reimported_bank():
    return export_and_import(import_sample("moodle-export.xml").source)[1]


def compute_scores(course, question, responses):
    """None if `question` lacks an option, and so is another variant."""
    try:
        return [round(course.grade_responses(question, response).score, 5) for response in responses]
    except ValueError:
        return None


def list_responses(question, text, answers):
    """As `ImportedCourse.grade_responses` takes them. Each bound of an interval is a gap."""
    responses = []
    for part in question.parts:
        answer, part_text = answers[part.id].text, text.get_part(part.id)
        if isinstance(part.key, OptionsKey):
            responses.append([render_inline(part_text[f"options.{name}.text"]) for name in answer.split(", ")])
        else:
            responses += answer.split("; ")
    return responses


def test_import_after_export_keeps_every_key():
    files = {"course.yaml": "{id: c, title: C, lessons: [a]}", "a/lesson.md": "# A", "a/exercises.yaml": EXERCISES}
    source = read_course(CourseFiles({path: text.encode() for path, text in files.items()}))
    built, course = export_and_import(source)
    assert {title: len(variants) for title, variants in course.questions.items()} == {
        "number": 5,
        "parts": 1,
        "several": 1,
    }
    for slug, exercise in source.exercises.items():
        for question in built.parse_questions(slug):
            samples = [sample for sample in generate_sample_answers(question) if sample.status.uses_attempt]
            responses = [list_responses(question, exercise.spec.text, sample.answers) for sample in samples]
            expected = [round(grade_answers(question, sample.answers).score, 5) for sample in samples]
            variants = course.questions[exercise.spec.id].values()
            assert expected in [compute_scores(course, variant, responses) for variant in variants]


def test_export_after_import_keeps_every_key(reimported_bank):
    for case in json.loads((DATA_DIRECTORY / "moodle-grades.json").read_text(encoding="utf-8")):
        variants = reimported_bank.questions[case["name"]]
        responses = [response if variants[0].parts[1:] else [response] for response, _fraction in case["grades"]]
        expected = [round(max(0, fraction), 5) for _response, fraction in case["grades"]]
        actual = [compute_scores(reimported_bank, variant, responses) for variant in variants.values()]
        assert expected in actual, case["name"]


def test_export_after_import_keeps_files():
    original = import_sample("r-exams.xml").source
    _built, course = export_and_import(original)
    expected, actual = (
        sorted(data for path, data in source.files.contents.items() if "/files/" in path)
        for source in (original, course.source)
    )
    assert actual == expected and len(expected) == 6
