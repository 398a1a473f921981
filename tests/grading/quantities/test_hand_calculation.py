import io
import subprocess

import pandas as pd
import pytest

from grading.building import build_questions
from grading.core.answers import Answer
from grading.grader import grade_answers
from grading.specs import LessonSpec
from tests.support.questions import grade_exercise

# In R, exp(-0.0002 * coef(glm(sat ~ weight, poisson))[2]) is 0.999882. Its logarithm rounds to 0.000.
RATIO_NEAR_ONE = "number: {model: crab, ratio: weight, step: -0.0002, digits: 4}"


@pytest.mark.parametrize(("text", "is_correct"), [("0.9999", True), ("1.000", False)])
def test_a_link_value_is_never_rounded_to_zero(text, is_correct):
    assert (grade_exercise(RATIO_NEAR_ONE, text).status == "correct") is is_correct


# In R, row 22 of MASS::wtloss has the fitted value 145.8 and the observed value 145.6. The estimates that statsmodels
# prints also give 145.6.
@pytest.mark.needs("R")
@pytest.mark.parametrize(("text", "expected"), [("145.8", ("correct", None)), ("145.6", ("incorrect", "observed"))])
def test_work_by_hand_never_admits_a_derived_mistake(text, expected):
    csv = subprocess.check_output(["Rscript", "-e", "write.csv(MASS::wtloss, row.names = FALSE)"])
    model = {"data": "wtloss.csv", "formula": "Weight ~ Days", "link": "log"}
    number = {"model": "weight", "row": {"number": 22, "measure": "fitted"}, "digits": 4}
    lesson = LessonSpec(models={"weight": model}, exercises=[{"id": "fitted", "prompt": "?", "number": number}])
    [question] = build_questions("lesson", lesson, {"wtloss.csv": pd.read_csv(io.BytesIO(csv))}, "secret")
    verdict = grade_answers(question, {"answer": Answer(text)})
    assert (verdict.status, verdict.diagnosis) == expected
