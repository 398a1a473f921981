"""Formula and matrix questions, built as a course's are and read back from their stored form."""

import json

from grading.building import build_questions
from grading.core.answers import Answer
from grading.grader import grade_answers
from grading.questions import Question
from grading.specs import LessonSpec
from tests.support.oracle import load_oracle_table


def _build_question(exercise, models, tables):
    spec = LessonSpec.model_validate(
        {"models": models, "exercises": [{"id": "it", "title": "It", "prompt": "?", **exercise}]}
    )
    built = next(iter(build_questions("lesson", spec, tables, "secret")))
    return Question.from_json(json.loads(json.dumps(built.to_json())))


def build_formula_question(formula, data="crab.csv", family="poisson", coding="same", weights=None):
    models = {"fit": {"data": data, "formula": formula, "family": family, "weights": weights}}
    return _build_question({"formula": {"model": "fit", "coding": coding}}, models, {data: load_oracle_table(data)})


def build_table_question(formula, table):
    models = {"fit": {"data": "table.csv", "formula": formula}}
    return _build_question({"formula": {"model": "fit"}}, models, {"table.csv": table})


def build_matrix_question(formula, **rows):
    return _build_question({"matrix": {"formula": formula, "rows": rows}}, {}, {})


def grade_text(question, text, **options):
    verdict = grade_answers(question, {"answer": Answer(text)}, **options)
    return verdict.status.value, verdict.diagnosis
