"""Questions on ordinal, multinomial, two-part and mixed models."""

from functools import cache

from ruamel.yaml import YAML

from grading.building import build_questions
from grading.core.answers import Answer
from grading.grader import grade_answers
from grading.questions import Question
from grading.specs import LessonSpec
from tests.support.oracle import load_oracle_table

MODELS = """
ordinal:
  {data: housing.csv, formula: 'ordered(Sat, c("Low", "Medium", "High")) ~ Infl + Cont', family: ordinal, weights: Freq}
probit: {data: crab.csv, formula: ordered(color) ~ weight, family: ordinal, link: probit}
sizes: {data: crab.csv, formula: ordered(color) ~ width + weight, family: ordinal}
nominal: {data: housing.csv, formula: Sat ~ Infl + Cont, family: multinomial, weights: Freq}
colour: {data: crab.csv, formula: factor(color) ~ width, family: multinomial}
poisson: {data: biochemists.csv, formula: art ~ fem + ment, family: poisson}
inflated: {data: biochemists.csv, formula: art ~ fem + ment | ment, family: zeroinfl.poisson}
hurdle: {data: biochemists.csv, formula: art ~ fem + ment, family: hurdle.negbin}
line: {data: sleepstudy.csv, formula: Reaction ~ Days}
empty: {data: sleepstudy.csv, formula: Reaction ~ (1 | Subject)}
intercepts: {data: sleepstudy.csv, formula: Reaction ~ Days + (1 | Subject)}
slopes: {data: sleepstudy.csv, formula: Reaction ~ Days + (Days | Subject)}
herds: {data: cbpp.csv, formula: "cbind(incidence, size - incidence) ~ factor(period) + (1 | herd)", family: binomial}
"""


@cache
def build_variants(exercise):
    """`exercise` is YAML without an id or a prompt. Questions are round-tripped through JSON, as in production."""
    yaml = YAML(typ="safe")
    lesson = LessonSpec(models=yaml.load(MODELS), exercises=[{"id": "e", "prompt": "?", **yaml.load(exercise)}])
    tables = {model.data: load_oracle_table(model.data) for model in lesson.models.values()}
    return [Question.from_json(question.to_json()) for question in build_questions("lesson", lesson, tables, "secret")]


def get_outcome(exercise, text, language=None, **options):
    answer = Answer(text, language) if language else Answer(text)
    verdict = grade_answers(build_variants(exercise)[0], {"answer": answer}, **options)
    return " ".join(filter(None, [verdict.status, verdict.diagnosis]))
