"""`value`, `tolerance`, `also`, the author's mistakes, and printed tables. Expected values are from R."""

import pytest
from pydantic import ValidationError

from grading.corrections import have_same_keys
from grading.feedback import get_diagnosis_label, get_feedback
from grading.grader import grade_answers
from grading.questions import Question
from grading.samples import generate_sample_answers
from grading.widgets import render_part, render_solution
from tests.support.questions import build_question, create_lesson, get_exercise_text, get_outcome, grade_exercise

TABLE = "number: {value: 0.1817, tolerance: 0.0005, also: [0.82]}"
RELATIVE = "number: {model: crab, ratio: weight, tolerance: 2%}"  # 1.802734
ESTIMATE = "number: {value: 4.6, tolerance: 0.5}"
MISTAKES = """
number:
  model: crab
  ratio: weight
  also: [{ratio: weight, step: 2}]
  mistakes:
    slope: {coefficient: weight, credit: 0.5, feedback: 'Exponentiate it, as with {{ b1 }}.'}
    squared: {value: answer^3}
"""
INTERVAL = """
interval:
  value: [1.5, 2 + 0.5]
  tolerance: {absolute: 0.01, relative: 0.01}
  also: [[-2.5, -1.5]]
  mistakes: {halved: {value: [answer.upper / 2, answer.lower / 2], credit: 0.25}}
"""
TAIL = "number: {arithmetic: 'pnorm(112, 100, 13, lower.tail = FALSE)', decimals: 4}"  # 0.1779836
SAMPLE_SIZE = "number: {arithmetic: ceiling((qnorm(0.95) * 30 / 2)^2)}"  # 609
T_INTERVAL = "interval: {value: ['50 - qt(0.975, 4) * 100', '50 + qt(0.975, 4) * 100'], decimals: 2}"


@pytest.mark.parametrize(
    ("exercise", "answer", "expected"),
    [
        (TABLE, "0.1822", "correct"),
        (TABLE, "0.1812", "correct"),
        (TABLE, "0.18221", "incorrect"),
        (TABLE, "0.82", "correct"),
        (TABLE, "0.500", "incorrect"),
        (TABLE, "0.18", "invalid too-few-digits"),
        (RELATIVE, "1.838", "correct"),
        (RELATIVE, "1.840", "incorrect"),
        (RELATIVE, "0.589", "incorrect not-exponentiated"),
        (ESTIMATE, "4.1", "correct"),
        (ESTIMATE, "4", "incorrect"),
        ("number: {value: 0}", "0", "correct"),
        ("number: {value: 0, tolerance: 1%}", "0.01", "incorrect"),
        ("number: {value: 1234}", "1230", "incorrect"),
        ("number: {value: 1.5e-15}", "1.5e-15", "correct"),
        ("number: {value: 1.5e-15}", "-1.5e-15", "incorrect wrong-sign"),
        ("number: {value: 0.125, tolerance: 0}", "1/8", "correct"),
        ("number: {value: 0.125, tolerance: 0}", "0.1251", "incorrect"),
        ("number: {value: 0.1817, tolerance: 0.0001, decimals: 2}", "0.18", "correct"),
        ("number: {model: crab, measure: nobs, tolerance: 2}", "175", "correct"),
        (MISTAKES, "3.25", "correct"),
        (MISTAKES, "0.589", "partial own:slope"),
        (MISTAKES, "0.59", "invalid too-few-digits"),
        (MISTAKES, "5.9", "incorrect own:squared"),
        (MISTAKES, "0.555", "incorrect inverted"),
        (INTERVAL, "1.49; 2.52", "correct"),
        (INTERVAL, "-1.5; -2.5", "correct"),
        (INTERVAL, "-1.50; 2.50", "incorrect lower-end"),
        (INTERVAL, "0.75; 1.25", "partial own:halved"),
        (TAIL, "0.1780", "correct"),
        (TAIL, "0.1788", "correct"),
        (TAIL, "0.1784", "incorrect"),
        (TAIL, "0.1762", "incorrect"),
        (TAIL.replace("4}", "4, method: exact}"), "0.1788", "incorrect rounded-early"),
        ("number: {arithmetic: pnorm(-4.5)}", "0.0000", "invalid too-few-digits"),
        (SAMPLE_SIZE, "609", "correct"),
        (SAMPLE_SIZE, "606", "correct"),
        (SAMPLE_SIZE, "613", "correct"),
        (SAMPLE_SIZE, "608", "incorrect"),
        (SAMPLE_SIZE, "608.7", "incorrect"),
        (T_INTERVAL, "-227.64; 327.64", "correct"),
        (T_INTERVAL, "-227.60; 327.60", "correct"),
    ],
)
def test_the_author_controls_the_key(exercise, answer, expected):
    assert get_outcome(exercise, answer) == expected


@pytest.mark.parametrize("exercise", [TABLE, RELATIVE, ESTIMATE, MISTAKES, INTERVAL, TAIL, SAMPLE_SIZE, T_INTERVAL])
def test_a_stored_key_passes_its_self_test(exercise):
    question = Question.from_json(build_question(exercise).to_json())
    assert question == build_question(exercise)
    for sample in generate_sample_answers(question):
        assert sample.find_mismatch(grade_answers(question, sample.answers)) is None


def test_a_mistake_earns_its_credit_and_shows_translatable_feedback():
    verdict, question, text = grade_exercise(MISTAKES, "0.589"), build_question(MISTAKES), get_exercise_text(MISTAKES)
    assert verdict.score == 0.5
    assert get_diagnosis_label(verdict.diagnosis) == "slope"
    assert get_feedback(verdict, question, text) == ["Exponentiate it, as with −0.23."]
    assert get_feedback(verdict, question, text.apply_translation({"mistakes.slope.feedback": "Üs alın."})) == [
        "Üs alın."
    ]


def test_credit_changes_the_key_and_feedback_does_not():
    question = build_question(MISTAKES)
    assert build_question(MISTAKES.replace("Exponentiate", "Transform")).fingerprint == question.fingerprint
    assert not have_same_keys(question, build_question(MISTAKES.replace("0.5", "0.25")))


def test_a_blank_shows_the_feedback_of_its_mistake():
    exercise = """
    interpretation:
      sentence: It is [[x]].
      blanks: {x: {number: {value: 7, mistakes: {low: {value: 6, feedback: Count again.}}}}}
    """
    verdict = grade_exercise(exercise, '{"x": "6"}')
    assert get_feedback(verdict, build_question(exercise), get_exercise_text(exercise))[-1] == "Count again."


def test_a_wide_tolerance_is_stated_and_does_not_round_the_solution():
    question, text = build_question(ESTIMATE), get_exercise_text(ESTIMATE)
    assert "to within 0.5" in render_part(question, question.parts[0], text)
    assert "4.6" in render_solution(question, text)


def test_a_literal_value_prints_all_its_digits():
    question = build_question("{values: {rate: {value: 0.01234}}, number: {arithmetic: 2 * rate}}")
    assert question.values["rate"].text() == "0.01234"


@pytest.mark.parametrize(
    ("exercise", "message"),
    [
        ("number: {value: 1, tolerance: wide}", "neither a number nor a percentage"),
        ("number: {value: 1, tolerance: -1}", "greater than or equal to 0"),
        ("number: {value: 1, also: [{value: 2, tolerance: 1}]}", "apply to the whole answer"),
        ("number: {value: 1, mistakes: {two: {value: 2, credit: 50}}}", "less than 1"),
    ],
)
def test_an_invalid_override_is_reported(exercise, message):
    with pytest.raises(ValidationError, match=message):
        create_lesson(exercise)
