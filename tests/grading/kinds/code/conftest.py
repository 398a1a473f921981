from functools import cache
from pathlib import Path

import pandas as pd
import pytest
from ruamel.yaml import YAML

from fixtures import BUNDLED_COURSE
from grading.building import build_questions
from grading.core.answers import Answer
from grading.grader import grade_answers
from grading.questions import Question
from grading.specs import LessonSpec


@pytest.fixture(scope="session")
def code_question():
    """Questions are round-tripped through JSON, as in production."""
    spec = LessonSpec.model_validate(YAML(typ="safe").load(Path(__file__).with_name("exercises.yaml")))
    tables = {model.data: pd.read_csv(BUNDLED_COURSE / "data" / model.data) for model in spec.models.values()}

    @cache
    def build(exercise, variant=0, secret="secret"):
        questions = build_questions("code", spec, tables, secret, {}, only=[exercise])
        return Question.from_json(next(question for question in questions if question.variant == variant).to_json())

    return build


@pytest.fixture
def grade_submission(code_question, sandbox):
    def grade(exercise, language, code, **options):
        return grade_answers(
            code_question(exercise), {"answer": Answer(code, language)}, **{"sandbox": sandbox, **options}
        )

    return grade
