"""An author's tolerance, further right answers and mistakes in a code check."""

import pytest

from grading.core.answers import Answer
from grading.feedback import get_feedback
from grading.grader import grade_answers
from tests.support.questions import build_question, get_exercise_text

EXERCISE = """
code:
  solution: {r: x <- 1}
  checks:
    - variable: x
      number:
        model: crab
        ratio: weight
        tolerance: 0.5%
        also: [1 / answer]
        mistakes: {slope: {coefficient: weight, credit: 0.5, feedback: Exponentiate *it*.}}
"""
SLOPE = "b <- coef(glm(sat ~ weight, poisson, crab))[[2]]"


@pytest.mark.needs("sandbox", "R")
@pytest.mark.parametrize(
    ("value", "score", "feedback"),
    [
        ("exp(b) * 1.004", 1, "That is right."),
        ("exp(b) * 1.006", 0, ""),
        ("exp(-b)", 1, "That is right."),
        ("b", 0.5, "Exponentiate *it*."),
        ("0.5893041", 0, "data"),
    ],
)
def test_a_check_follows_the_overrides(sandbox, value, score, feedback):
    question = build_question(EXERCISE)
    verdict = grade_answers(question, {"answer": Answer(f"{SLOPE}\nx <- {value}", "r")}, sandbox=sandbox)
    assert verdict.score == score
    assert feedback in get_feedback(verdict, question, get_exercise_text(EXERCISE))[0]
