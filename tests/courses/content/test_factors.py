"""`factors` and `subset`, from a course's files to its verdicts. Expected values are from R 4.2.2's warpbreaks."""

import pytest
from django.urls import reverse

from courses.assessment.loading.loader import load_course
from courses.authoring.drafting.drafts import draft_course
from courses.common.tables import serialize_csv
from courses.content.course_reader import read_course
from courses.content.files import CourseFiles
from courses.content.issues import CourseValidationError
from grading.core.answers import Answer
from grading.grader import grade_answers
from grading.kinds.code import run_code
from grading.questions import Question
from tests.support.questions import load_table
from tests.support.sandbox import make_python_param, make_r_param

LEVELS = "{tension: [L, M, H]}"
MODELS = """
models:
  counts: {data: warpbreaks.csv, formula: breaks ~ wool + tension, family: poisson}
  crossed: {data: warpbreaks.csv, formula: breaks ~ wool * tension}
  part: {data: warpbreaks.csv, formula: breaks ~ tension, family: poisson, subset: wool == "B" & tension != "L"}
  scaled: {data: warpbreaks.csv, formula: scale(breaks) ~ tension, subset: wool == "B"}
  none: {data: warpbreaks.csv, formula: breaks ~ tension, subset: wool == "C"}
  numeric: {data: warpbreaks.csv, formula: breaks ~ tension, subset: breaks}
"""
MEDIUM = "number: {model: counts, coefficient: tensionM, digits: 4}"
CODE = "code: {checks: [{variable: b, number: {model: %s, coefficient: tensionH}}], solution: {r: b <- 1}}"


def create_files(exercise, factors=LEVELS):
    course = f"id: looms\ntitle: Looms\nlessons: [one]\ndata:\n  warpbreaks.csv:\n    factors: {factors}\n"
    texts = {
        "course.yaml": course,
        "data/warpbreaks.csv": serialize_csv(load_table("warpbreaks.csv")),
        "one/lesson.md": "# Looms\n",
        "one/exercises.yaml": f"{MODELS}exercises:\n  - {{id: e, prompt: Answer., {exercise}}}\n",
    }
    return CourseFiles({path: text.encode() for path, text in texts.items()})


def build_questions(exercise, factors=LEVELS, stored=()):
    [lesson] = read_course(create_files(exercise, factors)).lessons
    by_variant = {(question.exercise, question.variant): question for question in stored}
    return [Question.from_json(question.to_json()) for question in lesson.iter_questions("secret", ["e"], by_variant)]


@pytest.mark.parametrize(
    ("factors", "exercise", "answer", "diagnosis"),
    [
        (LEVELS, MEDIUM, "-0.3213", None),
        (LEVELS, MEDIUM, "0.1972", "wrong-reference"),
        ("{}", MEDIUM, "0.1972", None),
        ("{}", MEDIUM, "-0.3213", "wrong-reference"),
        ("{}", "number: {model: counts, coefficient: (Intercept)}", "3.692", "wrong-reference"),
        ("{}", "number: {model: counts, ratio: tensionM}", "0.7252", "wrong-reference"),
        ("{}", "number: {model: counts, standard_error: tensionM}", "0.06027", "wrong-reference"),
        ("{}", "interval: {model: counts, coefficient: tensionM}", "-0.4394; -0.2032", "wrong-reference"),
        ("{}", "number: {model: crossed, coefficient: woolB}", "-16.33", "wrong-reference"),
        ("{}", "number: {model: crossed, coefficient: 'woolB:tensionM'}", "21.11", "wrong-reference"),
        (LEVELS, "formula: {model: counts}", "breaks ~ tension + wool", None),
        (LEVELS, "formula: {model: counts}", "breaks ~ relevel(tension, 'H') + wool", "wrong-reference"),
        (LEVELS, "number: {model: counts, column: {name: breaks, summary: mean, where: {tension: M}}}", "26.39", None),
        (LEVELS, "number: {model: part, coefficient: tensionH}", "-0.4269", None),
        (LEVELS, "number: {model: part, measure: nobs}", "18", None),
        (LEVELS, "number: {model: part, row: {number: 37, measure: observed}}", "42", None),
    ],
)
def test_typed_answer_gets_expected_verdict(factors, exercise, answer, diagnosis):
    verdict = grade_answers(build_questions(exercise, factors)[0], {"answer": Answer(answer)})
    assert (verdict.score, verdict.diagnosis) == (0 if diagnosis else 1, diagnosis)


@pytest.mark.parametrize("data", ["resample", "simulate"])
def test_changing_levels_rebuilds_keys_on_the_stored_data(data):
    exercise = f"{MEDIUM}, variants: {{count: 2, data: {data}}}"
    without = build_questions(exercise, "{}")
    fresh, reloaded = build_questions(exercise), build_questions(exercise, stored=without)
    assert all("factors" not in question.to_json() for question in without)
    assert [question.tables for question in reloaded] == [question.tables for question in without]
    assert reloaded[0].fingerprint.startswith(without[0].fingerprint)
    for old, new in zip(without, reloaded, strict=True):
        assert new.parts[0].key.values != old.parts[0].key.values
    for question in fresh + reloaded:
        assert question.factors == {"warpbreaks": {"tension": {"levels": ["L", "M", "H"], "ordered": False}}}


def test_simulating_a_subset_keeps_the_other_rows():
    exercise = "number: {model: part, coefficient: tensionH}, variants: {count: 1, data: simulate}"
    original, drawn, _ = (question.tables["warpbreaks"].splitlines() for question in build_questions(exercise))
    assert (len(drawn), drawn[:37]) == (55, original[:37])
    assert drawn[37:] != original[37:]


@pytest.mark.parametrize(
    ("language", "model", "code"),
    [
        make_r_param("counts", "b <- coef(glm(breaks ~ wool + tension, poisson, warpbreaks))[['tensionH']]"),
        make_r_param(
            "part", "b <- coef(glm(breaks ~ tension, poisson, warpbreaks, subset = wool == 'B' & tension != 'L'))[2]"
        ),
        make_python_param(
            "counts",
            "import statsmodels.formula.api as smf\n"
            "b = smf.poisson('breaks ~ wool + tension', warpbreaks).fit().params['tension[T.H]']",
        ),
    ],
)
def test_code_has_the_levels_on_visible_and_hidden_data(sandbox, language, model, code):
    [question] = build_questions(CODE % model)
    assert question.parts[0].key.hidden_samples
    assert grade_answers(question, {"answer": Answer(code, language)}, sandbox=sandbox).score == 1


@pytest.mark.parametrize(
    ("language", "code", "expected"),
    [
        make_r_param(
            "for (x in t) cat(is.ordered(x), levels(x), as.integer(x), '\\n')",
            ["TRUE 8 4 1 2 NA", "FALSE 10 01 2 1 2", "FALSE TRUE FALSE 2 NA 1", "FALSE õ a z 2 1 3"],
        ),
        make_python_param(
            "for _, x in t.items(): print(x.cat.ordered, *x.cat.categories, *x.cat.codes)",
            ["True 8 4 0 1 -1", "False 10 01 1 0 1", "False True False 1 -1 0", "False õ a z 1 0 2"],
        ),
    ],
)
def test_sandbox_loads_each_type_of_level(sandbox, language, code, expected):
    levels = {"n": [8, 6, 4], "code": ["10", "01"], "flag": [True, False], "word": ["õ", "a"]}
    factors = {name: {"levels": values, "ordered": name == "n"} for name, values in levels.items()}
    table = "n,code,flag,word\n8,01,FALSE,a\n4,10,,õ\n,01,TRUE,z\n"
    result = run_code(sandbox, {"t": table}, language, code, factors={"t": factors})
    assert [line.strip() for line in result.output.splitlines()] == expected


@pytest.mark.parametrize(
    ("factors", "model", "message"),
    [
        ("{tension: [L, M, X]}", "counts", 'course.yaml:6: .*omit values that the column has: "H"'),
        ("{tension: [L, M, H, L]}", "counts", '"L" of "tension" is listed twice'),
        ("{tenson: [L, M, H]}", "counts", 'no column "tenson"'),
        (LEVELS, "scaled", "depends on rows outside the subset"),
        (LEVELS, "none", "No row of the data satisfies"),
        (LEVELS, "numeric", "must be a condition"),
    ],
)
def test_invalid_factors_or_subset_is_rejected_with_its_cause(factors, model, message):
    with pytest.raises(CourseValidationError, match=message):
        build_questions(f"number: {{model: {model}, measure: nobs}}", factors)


def test_data_page_lists_the_levels(client, db):
    course = load_course(create_files(MEDIUM))
    course.is_public = True
    course.save()
    assert (
        "<code>tension</code>: L, M, H" in client.get(reverse("courses:data_page", args=["looms", "warpbreaks"])).text
    )


@pytest.mark.needs("sandbox", "R")
def test_draft_records_levels_and_its_solutions_pass(sandbox):
    data = serialize_csv(load_table("birthwt.csv")).encode()
    levels = {"race": ["3", "1", "2"], "low": ["1", "0"]}
    source = read_course(draft_course(data, "births.csv", "low ~ race + lwt", "binomial", levels=levels))
    assert source.spec.data["births.csv"].factors == {"low": [1, 0], "race": [3, 1, 2]}
    question = next(source.iter_questions("secret", ["lesson/fit"]))
    solutions = question.parts[0].key.solutions
    assert len(solutions) == 2
    for language, code in solutions.items():
        code = question.parts[0].key.starters[language] + code
        assert grade_answers(question, {"answer": Answer(code, language)}, sandbox=sandbox).score == 1
