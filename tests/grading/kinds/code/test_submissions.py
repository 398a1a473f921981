"""Realistic submissions, correct and incorrect, from python.txt and r.txt."""

from pathlib import Path

import pytest

from grading.core.exercise_text import ExerciseText
from grading.feedback import get_feedback

IMPORTS = {
    "python": "import numpy as np, pandas as pd, matplotlib.pyplot as plt\n"
    "import statsmodels.api as sm, statsmodels.formula.api as smf\n",
    "r": "",
}
ATTEMPT_EXEMPT_DIAGNOSES = {"missing-package", "too-few-digits"}


def read_submissions(language, *programs):
    for block in Path(__file__).with_name(f"{language}.txt").read_text().split("\n## ")[1:]:
        heading, code = block.split("\n", 1)
        exercise, expected, description = heading.split(" | ")
        marks = pytest.mark.needs("sandbox", *programs)
        yield pytest.param(exercise, language, code, expected, id=f"{language}: {exercise}: {description}", marks=marks)


@pytest.mark.parametrize(
    ("exercise", "language", "code", "expected"), [*read_submissions("python"), *read_submissions("r", "R")]
)
def test_a_submission_gets_its_verdict(grade_submission, code_question, exercise, language, code, expected):
    verdict = grade_submission(exercise, language, IMPORTS[language] + code)
    message = " ".join(get_feedback(verdict, code_question(exercise), ExerciseText()))

    assert (verdict.diagnosis or "right") == expected, f"{message}\n{verdict.output}"
    assert (verdict.score == 1) == (expected == "right")
    assert verdict.status.uses_attempt == (expected not in ATTEMPT_EXEMPT_DIAGNOSES)
