"""Imported questions give the grades that Moodle 5.1 gave."""

import json

import pytest

from courses.content.validation import validate_course
from grading.feedback import get_feedback
from grading.widgets import render_prompt, render_solution
from tests.support.banks import DATA_DIRECTORY, import_sample

CASES = json.loads((DATA_DIRECTORY / "moodle-grades.json").read_text(encoding="utf-8"))
VARIANTS_BY_ITEM = {1: 0, 2: 1001, 3: 1}


@pytest.fixture
def bank():
    return import_sample("moodle-export.xml")


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['name']}-{case['item']}")
def test_imported_question_grades_as_moodle(bank, case):
    question = bank.questions[case["name"]][VARIANTS_BY_ITEM[case["item"]]]
    actual = [
        [response, round(bank.grade_responses(question, response if question.parts[1:] else [response]).score, 6)]
        for response, _fraction in case["grades"]
    ]
    assert actual == [[response, pytest.approx(max(0, fraction), abs=1e-6)] for response, fraction in case["grades"]]
    if "prompt" in case:
        assert render_prompt(question, bank.get_text(question)) == f"<p>{case['prompt']}</p>\n"


@pytest.mark.parametrize(
    "name, variant, response, expected",
    [
        ("mean", 0, "3.4", "That is the **median**."),
        ("mean", 0, "3.5", "Well estimated."),
        ("mean", 0, "99", "Add, then divide."),
        ("relative", 1001, "4", "You added: 4.00."),
        ("unit-of-score", 0, "2", "The unit is missing, or does not fit the number."),
        ("centre", 0, "Range", "Think of one huge value."),
        ("causal", 0, "True", "Think of confounders."),
        ("any-case", 0, "LM", "Linear only."),
    ],
)
def test_matching_answer_gives_its_feedback(bank, name, variant, response, expected):
    question = bank.questions[name][variant]
    original_text = bank.source.get_exercise_text(question.exercise, "en")
    assert get_feedback(bank.grade_responses(question, [response]), question, original_text) == [expected]


def test_grader_information_is_not_shown_to_learners(bank):
    question = bank.questions["explain"][0]
    assert question.parts[0].key.criteria == (("overall", 4),)
    assert "variance" not in render_solution(question, bank.get_text(question)) + str(bank.get_text(question))
    assert b"# graderinfo: <p>Look for variance" in bank.source.files.contents["texts/exercises.yaml"]


def test_report_names_omissions_and_changes(bank):
    assert bank.report.skipped == [("select", "The question type “gapselect” is not supported.")]
    assert bank.report.changes["An answer with a negative grade scores 0."] == ["centre"]
    assert bank.report.changes["A description became text of the lesson."] == ["notice"]


@pytest.mark.parametrize("name", ["moodle-export.xml", "r-exams.xml"])
def test_imported_course_validates(name):
    report = validate_course(import_sample(name).source.files, None)
    assert (report.errors, report.warnings) == ([], [])
    assert report.answers > 50
