"""Errors carried into arithmetic and choices. R predicts 2.310506 and 2.836523, and its Wald p-value is 0.0320."""

import pytest

from grading.feedback import get_feedback
from tests.support.questions import build_question, get_exercise_text, grade_exercise

# One prediction's linear predictor is a subexpression of the other's.
RATIO = """parts:
  - {id: first, number: {model: colour, prediction: {color: 2, weight: 2}}}
  - {id: second, number: {model: colour, prediction: {color: 1, weight: 2}}}
  - {id: result, number: {arithmetic: first / second}}"""
DECISION = """values: {p: {model: launch, p_value: temperature}}
parts:
  - {id: p_value, number: {model: launch, p_value: temperature}}
  - id: result
    %s:
      options:
        reject: {text: Reject, right: p < 0.05, feedback: Compare again.}
        retain: {text: Retain, right: p >= 0.05, feedback: Compare again.}
        proven: {text: Proven}"""


@pytest.mark.parametrize(
    ("first", "second", "result", "expected"),
    [
        ("2.31", "2.84", "0.815", ("correct", None)),
        ("2.31", "2.84", "2.31 / 2.84", ("correct", None)),
        ("6.00", "2.00", "3.00", ("correct", "carried-forward")),
        ("6.00", "2.84", "6 / 2.836523", ("correct", "carried-forward")),
        ("2.31", "2.00", "2.31 / 2", ("correct", "carried-forward")),
        ("6.00", "2.00", "6 / 2.836523", ("incorrect", None)),
        ("6.00", "2.00", "2.310506 / 2", ("incorrect", None)),
    ],
)
def test_arithmetic_follows_both_earlier_answers(first, second, result, expected):
    part = grade_exercise(RATIO, {"first": first, "second": second, "result": result}).get_part("result")
    assert (part.status, part.diagnosis) == expected


@pytest.mark.parametrize("kind", ["choice", "multiple_choice"])
@pytest.mark.parametrize(
    ("p_value", "option", "expected_score"),
    [
        ("0.0320", "reject", 1),
        ("0.0320", "retain", 0),
        ("0.320", "retain", 1),
        ("0.320", "reject", 1),
        ("0.320", "proven", 0),
        ("0.0160", "retain", 0),
        ("", "retain", 0),
    ],
)
def test_choice_follows_the_learners_p_value(kind, p_value, option, expected_score):
    assert (
        grade_exercise(DECISION % kind, {"p_value": p_value, "result": option}).get_part("result").score
        == expected_score
    )


@pytest.mark.parametrize("kind", ["choice", "multiple_choice"])
def test_carried_choice_omits_the_feedback_for_a_wrong_option(kind):
    exercise = DECISION % kind
    part = grade_exercise(exercise, {"p_value": "0.320", "result": "retain"}).get_part("result")
    [message] = get_feedback(part, build_question(exercise), get_exercise_text(exercise))
    assert message.startswith("This follows from your earlier answer")
