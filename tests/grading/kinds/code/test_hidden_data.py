"""Correct code passes on one of the hidden samples, and pasted results pass on none."""

from dataclasses import replace
from functools import cache
from io import StringIO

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
from grading.sources.hidden import draw_subset
from grading.specs import LessonSpec
from tests.support.questions import build_variants, load_table

LESSON = """
models:
  timber: {data: trees.csv, formula: Volume ~ Girth}
  trend: {data: series.csv, formula: Volume ~ time}
  gain: {data: growth.csv, formula: gain ~ before}
  difference: {data: growth.csv, formula: I(after - before) ~ before}
  teeth: {data: toothgrowth.csv, formula: len ~ dose}
  admissions: {data: ucbadmissions.csv, formula: Freq ~ Admit + Gender + Dept, family: poisson}
  crabs: {data: crab.csv, formula: sat ~ weight, family: poisson}
exercises:
  - {id: timber, prompt: ., code: {solution: &none {r: "NULL"}, checks: [{variable: model, model: timber}]}}
  - {id: trend, prompt: ., code: {solution: *none, checks: [{variable: model, model: trend}]}}
  - id: gain
    prompt: .
    code: {solution: *none, checks: [{variable: model, model: gain}]}
    variants: {count: 1, data: simulate}
  - {id: difference, prompt: ., code: {solution: *none, checks: [{variable: model, model: difference}]}}
  - {id: teeth, prompt: ., code: {solution: *none, checks: [{variable: model, model: teeth}]}}
  - {id: admissions, prompt: ., code: {solution: *none, checks: [{variable: model, model: admissions}]}}
  - {id: leverage, prompt: ., code: {solution: *none, checks: [{variable: h, vector: {model: timber, of: leverage}}]}}
  - id: intercept
    prompt: .
    code:
      solution: *none
      checks: [{variable: model, model: crabs}, {variable: b, number: {model: crabs, coefficient: (Intercept)}}]
"""
CRAB_FIT = "model <- glm(sat ~ weight, poisson, crab)\n"
IMPORTS = "import statsmodels.api as sm, statsmodels.formula.api as smf\n"
needs_r = pytest.mark.needs("sandbox", "R")


@cache
def build_question(exercise, variant=0):
    trees = load_table("trees.csv")
    tables = {name: load_table(name) for name in ("toothgrowth.csv", "ucbadmissions.csv", "crab.csv")} | {
        "trees.csv": trees.assign(tag=[f"tree {index}" for index in range(31)]),
        "series.csv": pd.DataFrame({"time": range(1, 32), "Volume": trees.Volume}),
        "growth.csv": pd.DataFrame(
            {"before": trees.Height, "after": (trees.Height + trees.Volume).round(1), "gain": trees.Volume}
        ),
    }
    spec = LessonSpec.model_validate(YAML(typ="safe").load(LESSON))
    questions = build_questions("lesson", spec, tables, "secret", only=[exercise])
    return Question.from_json(next(question for question in questions if question.variant == variant).to_json())


def grade_code(sandbox, question, code, language="r", **options):
    return grade_answers(question, {"answer": Answer(code, language)}, sandbox=sandbox, **options)


@needs_r
@pytest.mark.parametrize(
    ("exercise", "code"),
    [
        ("timber", "data(trees)\nmodel <- lm(Volume ~ Girth, trees)"),
        ("timber", "rm(list = ls())\ndata('trees', package = 'datasets')\nmodel <- lm(Volume ~ Girth, trees)"),
        ("timber", "data(cars)\nmodel <- lm(Volume ~ Girth, trees)\nstopifnot(nrow(cars) == 50)"),
        ("teeth", "data(ToothGrowth)\nmodel <- lm(len ~ dose, ToothGrowth)"),
        ("timber", "rownames(trees) <- trees$tag\nmodel <- lm(Volume ~ Girth, trees)"),
        ("timber", "model <- lm(Volume ~ Girth, read.csv('trees.csv', row.names = 'tag'))"),
        ("timber", "model <- lm(Volume ~ Girth, unique(trees))"),
        ("trend", "t <- 1:31\nmodel <- lm(series$Volume ~ t)"),
        ("trend", "model <- lm(Volume ~ seq_along(Volume), series)"),
        ("gain", "model <- lm(I(after - before) ~ before, growth)"),
        ("difference", "model <- lm(gain ~ before, growth[1:31, ])"),
        ("leverage", "rownames(trees) <- trees$tag\nh <- hatvalues(lm(Volume ~ Girth, trees))"),
        (
            "admissions",
            "counts <- as.data.frame(xtabs(Freq ~ Admit + Gender + Dept, ucbadmissions))\n"
            "model <- glm(Freq ~ Admit + Gender + Dept, poisson, counts)",
        ),
    ],
)
def test_grade_code_accepts_correct_idioms(sandbox, exercise, code):
    verdict = grade_code(sandbox, build_question(exercise), code)
    assert (verdict.status, verdict.diagnosis) == ("correct", None), verdict.output


@needs_r
def test_a_simulated_variant_agrees_with_the_operands_of_its_response(sandbox):
    question = build_question("gain", 1001)
    growth = pd.read_csv(StringIO(question.tables["growth"]))
    assert np.allclose(growth.after - growth.before, growth.gain)
    assert grade_code(sandbox, question, "model <- lm(I(after - before) ~ before, growth)").status == "correct"


@needs_r
@pytest.mark.parametrize(
    ("exercise", "template"),
    [
        ("timber", "model <- lm(c({volumes}) ~ c({girths}))"),
        ("timber", "model <- lm(c({volumes}) ~ Girth, trees)"),
        ("leverage", "h <- hat(c({girths}))"),
        ("intercept", CRAB_FIT + "b <- -0.428405"),
    ],
)
def test_grade_code_rejects_pasted_results_on_every_sample(sandbox, exercise, template):
    volumes, girths = (", ".join(map(str, load_table("trees.csv")[name])) for name in ("Volume", "Girth"))
    code = template.format(volumes=volumes, girths=girths)
    assert grade_code(sandbox, build_question(exercise), code).diagnosis == "pasted-value"


@needs_r
@pytest.mark.parametrize(("prefix", "extra_run_count"), [("", 0), ("stopifnot(trees$Volume[1:2] == 10.3)\n", 1)])
def test_the_second_sample_runs_only_if_the_first_fails(sandbox, monkeypatch, prefix, extra_run_count):
    jobs, run = [], sandbox.run
    monkeypatch.setattr(sandbox, "run", lambda job: jobs.append(job) or run(job))
    grade_code(sandbox, build_question("timber"), prefix + "model <- lm(Volume ~ Girth, trees)")
    assert len(jobs) == extra_run_count


@needs_r
@pytest.mark.parametrize("withheld", [False, True])
@pytest.mark.parametrize(
    ("exercise", "code", "dataset"),
    [
        ("timber", "model <- lm(Volume ~ Girth, datasets::trees)", "datasets::trees"),
        ("timber", "model <- lm(Volume ~ Height, datasets::trees)", "datasets::trees"),
        ("timber", "utils::data(trees)\nmodel <- lm(Volume ~ Girth, trees)", "utils::data"),
        ("teeth", "ToothGrowth$supp <- NULL\nmodel <- lm(len ~ dose, ToothGrowth)", "ToothGrowth"),
    ],
)
def test_a_package_copy_is_invalid_with_its_name(sandbox, exercise, code, dataset, withheld):
    question = build_question(exercise)
    verdict = grade_code(sandbox, question, code, withheld=withheld)
    assert (verdict.status, verdict.diagnosis) == ("invalid", "package-data")
    assert dataset in get_feedback(verdict, question, ExerciseText())[0]


@pytest.mark.needs("sandbox")
@pytest.mark.parametrize(
    ("code", "diagnosis"),
    [
        ("model = smf.ols('TOTEMP ~ GNP', sm.datasets.longley.load_pandas().data).fit()", "package-data"),
        ("def get_rdataset(name): raise OSError\ntrees = get_rdataset('trees').data", "package-data"),
        ("# sm.datasets.get_rdataset('trees')\nmodel = smf.ols('Volume ~ Girth', trees).fit()", None),
        ("model = smf.ols('Volume ~ Girth', trees.drop_duplicates()).fit()", None),
    ],
)
def test_python_dataset_loaders_are_invalid_only_when_used(sandbox, code, diagnosis):
    assert grade_code(sandbox, build_question("timber"), IMPORTS + code, "python").diagnosis == diagnosis


@needs_r
@pytest.mark.parametrize(
    ("assignment", "status", "diagnosis"),
    [
        ("b <- 0", "partial", "wrong-value"),
        ("cars <- round(coef(model), 2)\ncars\nb <- 0", "partial", "wrong-value"),
        ("b <- round(coef(model)[1], 1)", "invalid", "too-few-digits"),
    ],
)
def test_a_constant_is_no_rounding(sandbox, assignment, status, diagnosis):
    verdict = grade_code(sandbox, build_question("intercept"), CRAB_FIT + assignment)
    assert (verdict.status, verdict.diagnosis) == (status, diagnosis)


@needs_r
@pytest.mark.parametrize(("value", "diagnosis"), [("coef(model)[1]", None), ("-0.428405", "pasted-value")])
def test_a_key_stored_with_one_hidden_sample_still_grades(sandbox, value, diagnosis):
    question = build_question("intercept")
    [part] = question.parts
    stored = part.kind.dump_key(part.key)
    del stored["fallback_samples"]
    question = replace(question, parts=(replace(part, key=part.kind.load_key(stored)),))
    assert grade_code(sandbox, question, f"{CRAB_FIT}b <- {value}").diagnosis == diagnosis


@pytest.mark.parametrize("secret", "abcdefgh")
def test_a_precisely_estimated_result_still_gets_the_sample_with_all_rows(secret):
    check = "{variable: v, number: {model: claims, prediction: {District: 1, Holders: 500}}}"
    [question] = build_variants(f"code: {{solution: {{r: '1'}}, checks: [{check}]}}", secret=secret)
    first, _ = question.parts[0].key.hidden_samples
    assert pd.read_csv(StringIO(first.tables["insurance"])).Holders.equals(load_table("insurance.csv").Holders)


@pytest.mark.parametrize("seed", range(5))
def test_draw_subset_keeps_rows_in_order_and_every_level(seed):
    frame = pd.DataFrame({"id": range(40), "group": ["common"] * 39 + ["rare"]})
    subset = draw_subset(frame, np.random.default_rng(seed), prefer_prefix=False)
    assert 20 <= len(subset) < 40 and subset.id.is_unique and subset.id.is_monotonic_increasing
    assert subset.group.tolist() == frame.group[subset.id].tolist() and "rare" in set(subset.group)
