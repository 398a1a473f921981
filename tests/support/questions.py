"""Questions built from a few lines of YAML, on R's reference data."""

from functools import cache

from ruamel.yaml import YAML

from grading.building import build_questions
from grading.core.answers import Answer
from grading.grader import grade_answers
from grading.specs import LessonSpec
from tests.support.oracle import load_oracle_table

MODELS = """
models:
  crab: {data: crab.csv, formula: sat ~ weight, family: poisson}
  colour: {data: crab.csv, formula: sat ~ factor(color) + weight, family: poisson}
  quasi: {data: crab.csv, formula: sat ~ weight, family: quasipoisson}
  quasi_colour: {data: crab.csv, formula: sat ~ factor(color) + weight, family: quasipoisson}
  nb: {data: crab.csv, formula: sat ~ weight, family: negative.binomial}
  nb_colour: {data: crab.csv, formula: sat ~ factor(color) + weight, family: negative.binomial}
  log_volume: {data: trees.csv, formula: log(Volume) ~ Girth}
  log_width: {data: crab.csv, formula: y ~ log(width), family: binomial}
  root_width: {data: crab.csv, formula: y ~ sqrt(width), family: binomial}
  launch: {data: challenger.csv, formula: failure ~ temperature, family: binomial}
  probit: {data: challenger.csv, formula: failure ~ temperature, family: binomial, link: probit}
  gamma: {data: trees.csv, formula: Volume ~ Girth, family: Gamma}
  claims: {data: insurance.csv, formula: Claims ~ factor(District) + offset(log(Holders)), family: poisson}
  teeth: {data: toothgrowth.csv, formula: len ~ supp + dose}
  ozone: {data: airquality.csv, formula: Ozone ~ Temp, family: Gamma}
  windy: {data: airquality.csv, formula: Ozone ~ Temp + Wind, family: Gamma}
  specks: {data: trees.csv, formula: I(Volume / 1e12) ~ Height}
  grams: {data: crab.csv, formula: sat ~ I(weight * 20000), family: poisson}
  balanced: {data: toothgrowth.csv, formula: I(dose / 1e6) ~ supp}
values:
  b0: {model: launch, coefficient: (Intercept), decimals: 1}
  b1: {model: launch, coefficient: temperature, decimals: 2}
"""

load_table = cache(load_oracle_table)


def create_lesson(*exercises):
    """Each exercise is YAML; its id and prompt may be left out."""
    yaml = YAML(typ="safe")
    specs = [{"id": f"e{number}", "prompt": "?", **yaml.load(text)} for number, text in enumerate(exercises)]
    return LessonSpec(**_load_shared_spec(), exercises=specs)


@cache
def _load_shared_spec():
    return YAML(typ="safe").load(MODELS)


def build_variants(*exercises, secret="secret", stored=(), tables=None, **options):
    lesson = create_lesson(*exercises)
    tables = {model.data: load_table(model.data) for model in lesson.models.values()} | (tables or {})
    by_variant = {(question.exercise, question.variant): question for question in stored}
    return list(build_questions("lesson", lesson, tables, secret, by_variant, **options))


@cache
def build_question(exercise):
    return build_variants(exercise)[0]


def get_exercise_text(exercise):
    return create_lesson(exercise).exercises[0].text


def grade_exercise(exercise, answer, **options):
    by_part = answer if isinstance(answer, dict) else {"answer": answer}
    return grade_answers(build_question(exercise), {part: Answer(text) for part, text in by_part.items()}, **options)


def get_outcome(exercise, answer, **options):
    verdict = grade_exercise(exercise, answer, **options)
    return " ".join(filter(None, [verdict.status, verdict.diagnosis]))
