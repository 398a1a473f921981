"""Tolerances and accepted methods. Every submitted value is computed by R or statsmodels."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from ruamel.yaml import YAML

from grading.building import build_questions
from grading.core.answers import Answer
from grading.core.exercise_text import ExerciseText
from grading.feedback import get_feedback
from grading.grader import grade_answers
from grading.questions import Question
from grading.specs import LessonSpec

DATA_DIRECTORY = Path(__file__).with_name("comparison")
PYTHON_IMPORTS = "import numpy as np, pandas as pd, statsmodels.api as sm, statsmodels.formula.api as smf\n"


@cache
def load_tables():
    tables = {path.stem: pd.read_csv(path, keep_default_na=False) for path in DATA_DIRECTORY.glob("*.csv")}
    huron, motors, rng = tables["huron"], tables["motors"], np.random.default_rng(1)
    x = rng.uniform(size=12_000).round(6)
    group = rng.choice(list("abcdefghi"), size=len(x))
    tables |= {
        "shifted": huron.assign(level=(huron.level + 1e7).round(2)),
        "tiny": huron.assign(level=huron.level * 1e-15),
        "single": motors.assign(group=["alone"] + ["a", "b", "c"] * 10 + ["a"]),
        "large": pd.DataFrame({"x": x, "group": group, "count": rng.poisson(np.exp(1 + x + (group == "b")))}),
        "precise": pd.DataFrame({"x": np.arange(30), "y": np.arange(30) + rng.uniform(-0.4, 0.4, 30).round(3)}),
    }
    return {f"{name}.csv": table for name, table in tables.items()}


@cache
def build_question(check_yaml):
    yaml = YAML(typ="safe")
    check = yaml.load(f"{{{check_yaml}}}")
    check |= {} if "plot" in check else {"variable": "v"}
    exercise = {"id": "e", "prompt": ".", "code": {"solution": {"r": "NULL"}, "checks": [check]}}
    spec = LessonSpec.model_validate({"models": yaml.load(DATA_DIRECTORY / "models.yaml"), "exercises": [exercise]})
    [question] = build_questions("lesson", spec, load_tables(), "secret", {})
    return Question.from_json(question.to_json())


def grade_code(sandbox, question, language, code):
    source = PYTHON_IMPORTS + code if language == "python" else code
    verdict = grade_answers(question, {"answer": Answer(source, language)}, sandbox=sandbox)
    return verdict, " ".join(get_feedback(verdict, question, ExerciseText()))


def read_submissions():
    for block in (DATA_DIRECTORY / "submissions.txt").read_text().split("\n## ")[1:]:
        heading, code = block.split("\n", 1)
        check_yaml, language, expected, description = heading.split(" | ")
        marks = pytest.mark.needs("sandbox", *["R"] * (language == "r"))
        yield pytest.param(check_yaml, language, code, expected, id=f"{language}: {description}", marks=marks)


@pytest.mark.parametrize(("check_yaml", "language", "code", "expected"), list(read_submissions()))
def test_submission_gets_expected_diagnosis(sandbox, check_yaml, language, code, expected):
    verdict, message = grade_code(sandbox, build_question(check_yaml), language, code)
    assert (verdict.diagnosis or "right") == expected, f"{message}\n{verdict.output}"
    assert (verdict.score == 1) == (expected == "right")


@pytest.mark.needs("sandbox")
@pytest.mark.parametrize(
    ("model", "fit", "included_text", "excluded_text"),
    [
        ("arm", "smf.logit('y ~ arm + sleep', pd.read_csv('arm.csv'))", "None", "Use the whole data frame"),
        ("logged", "smf.ols('mpg ~ wt', motors)", "transformation", "binomial"),
        ("arm", "smf.logit('I(1 - y) ~ arm + sleep', arm)", "binomial", "transformation"),
    ],
)
def test_model_feedback_names_the_cause(sandbox, model, fit, included_text, excluded_text):
    _, message = grade_code(sandbox, build_question(f"model: {model}"), "python", f"v = {fit}.fit()")
    assert included_text in message and excluded_text not in message


@pytest.mark.needs("sandbox", "R")
@pytest.mark.parametrize(("year", "score"), [(1950, 1), (1949, 0)])
def test_key_without_standard_errors_follows_requested_decimals(sandbox, year, score):
    """Release 0.1.0 stored keys without them."""
    stored = build_question("number: {model: huron, prediction: {year: 1950}, decimals: 2}").to_json()
    for field in ("uncertainties", "convergence_error", "undefined_count"):
        for check in stored["parts"][0]["key"]["checks"]:
            check["visible"].pop(field, None)
            check["hidden"].pop(field, None)
    code = f"v <- predict(lm(level ~ year, huron), data.frame(year = {year}))"
    assert grade_code(sandbox, Question.from_json(stored), "r", code)[0].score == score
