import json
from functools import cache

import numpy as np
import pandas as pd
import pytest
from ruamel.yaml import YAML

from grading.building import build_questions
from grading.core.answers import Answer
from grading.grader import grade_answers
from grading.questions import Question
from grading.specs import LessonSpec

LESSON = """
models:
  visits: {data: clinic.csv, formula: count ~ age + ward, family: poisson, subset: age > 20}
exercises:
  - id: fit
    prompt: .
    variants: {count: 1, data: resample, draw: {ward: ["01", "02"]}}
    code:
      solution: {r: "NULL"}
      checks:
        - {variable: model, model: visits}
        - {variable: design, design: {model: visits}}
        - {variable: residuals, vector: {model: visits, of: pearson_residuals}}
        - {plot: {model: visits, x: age, at: {ward: $ward}}}
"""
CODE = """
adults <- subset(clinic, age > 20)
model <- glm(count ~ {terms}, poisson, adults)
design <- model.matrix(model)
residuals <- residuals(model, "{residual_type}")
plot(count ~ age, adults)
curve(predict(model, data.frame(age = x, ward = "{ward}"), type = "response"), add = TRUE)
"""


@cache
def build_stored_question():
    rng, row_count = np.random.default_rng(1), 3000
    age, ward = rng.uniform(18, 80, row_count).round(1), rng.choice(["01", "02", "03"], row_count)
    count = rng.poisson(np.exp(age / 40 + (ward == "02")))
    table = pd.DataFrame({"age": age, "ward": pd.Categorical(ward, ["03", "02", "01"]), "count": count})
    spec = LessonSpec.model_validate(YAML(typ="safe").load(LESSON))
    question = next(build_questions("lesson", spec, {"clinic.csv": table}, "secret"))
    return json.dumps(question.to_json())


def test_a_code_variant_takes_at_most_three_times_its_csv():
    stored = build_stored_question()

    assert len(stored) <= 3 * len(json.loads(stored)["tables"]["clinic"])


@pytest.mark.needs("sandbox", "R")
@pytest.mark.parametrize(
    ("terms", "residual_type", "expected"),
    [
        ("age + ward", "pearson", [None] * 4),
        ("age + ward", "deviance", [None, None, "deviance-residual", None]),
        ("age", "pearson", ["missing-term", "missing-term", "wrong-value", "wrong-curve"]),
    ],
)
def test_deferred_checks_are_graded_like_stored_ones(sandbox, terms, residual_type, expected):
    question = Question.from_json(json.loads(build_stored_question()))
    code = CODE.format(terms=terms, residual_type=residual_type, ward=question.draw["ward"])

    [part] = grade_answers(question, {"answer": Answer(code, "r")}, sandbox=sandbox).parts

    assert [check.diagnosis for check in part.checks] == expected, part.output
