import io
import json
import statistics

import pandas as pd
import pytest
from scipy import stats

from courses.content.issues import CourseValidationError
from courses.content.validation import validate_course
from grading.core.answers import Answer
from grading.grader import grade_answers
from grading.sandbox import Sandbox
from tests.support.sandbox import make_python_param, make_r_param
from tests.support.scripts import build_files, build_variants, create_course_files

pytestmark = pytest.mark.needs("sandbox", "R")

BOTTLES = """
    scripts:
      s:
        r: |
          n <- sample(12:30, 1)
          average <- round(rnorm(1, 500, 3), 2)
          s <- round(runif(1, 2, 6), 2)
          limits <- average + c(-1, 1) * qt(0.975, n - 1) * s / sqrt(n)
          unrelated <- "PRIVATE"
    exercises:
      - id: e
        script: s
        prompt: "{{ n }} bottles, mean {{ average }}, SD {{ s }}."
        interval: {variable: limits, decimals: 2}
        variants: {count: 4}
"""


def create_yaml(language, code, exercise="number: {variable: x}", script_keys=""):
    body = "".join(f"      {line}\n" for line in code.split("\n"))
    return (
        f"scripts:\n  s:\n    {language}: |\n{body}    {script_keys}\n"
        f"exercises:\n  - {{id: e, script: s, prompt: Compute it., {exercise}}}\n"
    )


def get_status(question, text):
    answers = text if isinstance(text, dict) else {"answer": text}
    return grade_answers(question, {part_id: Answer(answer) for part_id, answer in answers.items()}).status


def get_build_error(sandbox, exercises_yaml):
    with pytest.raises(CourseValidationError) as caught:
        build_variants(sandbox, exercises_yaml)
    return str(caught.value)


def read_table(question, name):
    return pd.read_csv(io.StringIO(question.tables[name]))


def test_each_variant_is_graded_by_its_printed_values(sandbox):
    questions = build_variants(sandbox, BOTTLES)
    assert len({question.values["average"] for question in questions.values()}) == len(questions) == 9
    for question in questions.values():
        n, average, s = (float(question.values[name].code) for name in ("n", "average", "s"))
        assert (
            get_status(question, "{:.2f}; {:.2f}".format(*stats.t.interval(0.95, n - 1, average, s / n**0.5)))
            == "correct"
        )
        assert (
            get_status(question, "{:.2f}; {:.2f}".format(*stats.norm.interval(0.95, average, s / n**0.5))) != "correct"
        )


def test_question_holds_neither_the_source_nor_other_variables(sandbox):
    stored = json.dumps([question.to_json() for question in build_variants(sandbox, BOTTLES).values()])
    assert not any(word in stored for word in ("PRIVATE", "unrelated", "rnorm", "secret"))


def test_reload_keeps_results_that_a_new_run_would_change(sandbox):
    code = "import os\nx = int.from_bytes(os.urandom(4)) / 7 + 0.5"
    files = create_course_files(create_yaml("python", code, "number: {variable: x, decimals: 1}, variants: {count: 2}"))
    first = build_files(sandbox, files)
    assert build_files(sandbox, files, first).questions == first.questions


def test_edit_rebuilds_keys_on_the_stored_draws(sandbox):
    first = build_files(sandbox, create_course_files(BOTTLES))
    second = build_files(sandbox, create_course_files(BOTTLES.replace("0.975", "0.995")), first)
    for old, new in zip(first.parse_questions("lesson/e"), second.parse_questions("lesson/e"), strict=True):
        assert old.values == new.values
        assert new.parts[0].key.values[0] < old.parts[0].key.values[0]


def test_secret_changes_every_variant_but_0(sandbox):
    files = create_course_files(BOTTLES)
    first, second = (build_files(sandbox, files, secret=secret).questions["lesson/e"] for secret in "ab")
    assert [variant for variant in first if first[variant] == second[variant]] == [0]


@pytest.mark.parametrize(
    ("language", "code"),
    [
        make_r_param("x <- runif(1, 2, 9)\nif (x < 8) reject_draw()"),
        make_python_param("import numpy as np\nx = np.random.default_rng().uniform(2, 9)\nif x < 8: reject_draw()"),
        make_python_param("import random\nx = random.uniform(2, 9)\nif x < 8: reject_draw('small')"),
    ],
)
def test_rejected_draws_are_replaced_reproducibly(sandbox, language, code):
    exercises_yaml = create_yaml(language, code, "number: {variable: x}, variants: {count: 3}")
    questions = build_variants(sandbox, exercises_yaml)
    assert all(8 <= question.parts[0].key.values[0] <= 9 for question in questions.values())
    assert build_variants(sandbox, exercises_yaml) == questions


@pytest.mark.parametrize(
    ("language", "code", "expected"),
    [
        make_r_param(
            "x <- 1\ny <- z + 1", "exercises.yaml:5: The script \"s\" failed in variant 0: object 'z' not found."
        ),
        make_r_param("x <- 1\n\ny <- )", "exercises.yaml:6: The script \"s\" failed in variant 0: unexpected ')'."),
        make_r_param(
            "library(notinstalled)", 'exercises.yaml:4: The script "s" failed in variant 0: the package "notinstalled"'
        ),
        make_python_param("x = 1\nx / 0", 'exercises.yaml:5: The script "s" failed in variant 0: ZeroDivisionError'),
        make_r_param("y <- 1", 'has no variable "x". It has: y.'),
        make_r_param("x <- lm(dist ~ speed, cars)", 'is an object of type "lm"'),
        make_r_param("x <- NA_real_", "is missing or infinite"),
        make_r_param("reject_draw('never')", "rejected every draw of variant 0: never."),
        make_r_param("x <- readLines('/etc/passwd')", "cannot open the connection"),
    ],
)
def test_error_names_its_line_and_cause(sandbox, language, code, expected):
    assert expected in get_build_error(sandbox, create_yaml(language, code))


def test_error_in_a_later_variant_is_not_redrawn(sandbox):
    exercise = "number: {variable: x}, variants: {count: 1, draw: {k: [1, 2, 3]}}"
    message = get_build_error(sandbox, create_yaml("r", "x <- k / 7\nif (k > 1) stop('k is too large')", exercise))
    assert 'exercises.yaml:5: The script "s" failed in variant 1: k is too large.' in message


@pytest.mark.parametrize("code", ["x <- 2.5", "set.seed(1)\nx <- rnorm(1)"])
def test_variants_that_never_differ_are_an_error(sandbox, code):
    assert "Nothing varies" in get_build_error(
        sandbox, create_yaml("r", code, "number: {variable: x}, variants: {count: 2}")
    )


@pytest.mark.parametrize(
    ("code", "printed", "correct", "incorrect"),
    [
        ("ceiling(1536.2)", "1537", "1537", "1540"),
        ("round(517.2349, 2)", "517.23", "517", "516"),
        ("10 / 3", "3.33", "3.333", "3.35"),
        ("pnorm(-8)", "6.22e-16", "6.22e-16", "0.000"),
    ],
)
def test_number_precision(sandbox, code, printed, correct, incorrect):
    [question] = build_variants(
        sandbox, create_yaml("r", f"x <- {code}", "number: {variable: x}, solution: '{{ x }}'")
    ).values()
    assert question.values["x"].code == printed
    assert get_status(question, correct) == "correct" != get_status(question, incorrect)


@pytest.mark.parametrize(
    ("language", "code"),
    [
        make_r_param("x <- rnorm(1)\nis_high <- x > 0\nword <- 'a <b>'\nitems <- c(1.5, 2)"),
        make_python_param("import random\nx = random.gauss()\nis_high = x > 0\nword = 'a <b>'\nitems = [1.5, 2]"),
    ],
)
def test_variables_serve_as_conditions_and_text(sandbox, language, code):
    options = "{high: {text: High, right: is_high}, low: {text: Low, right: x <= 0}}"
    exercise = (
        f"choice: {{options: {options}}}, solution: '{{{{x}}}} {{{{word}}}} {{{{items}}}}', variants: {{count: 6}}"
    )
    questions = build_variants(sandbox, create_yaml(language, code, exercise)).values()
    assert {question.parts[0].key.correct_ids[0] for question in questions} == {"high", "low"}
    for question in questions:
        assert get_status(question, "high" if question.values["x"].value > 0 else "low") == "correct"
        assert (question.values["word"].value, question.values["items"].value) == ("a <b>", "1.5, 2")


def test_variables_serve_as_mistakes_and_accepted_text(sandbox):
    mistakes = "{unsquared: {variable: s, feedback: Square it., credit: 0.5}}"
    parts = f"[{{id: a, number: {{variable: v, mistakes: {mistakes}}}}}, {{id: b, text: {{accept: '{{{{ word }}}}'}}}}]"
    code = "s <- runif(1, 2, 3)\nv <- s^2\nword <- if (v > 6) 'wide' else 'narrow'"
    exercises_yaml = create_yaml("r", code, f"parts: {parts}, variants: {{count: 2}}")
    for question in build_variants(sandbox, exercises_yaml).values():
        [variance] = question.parts[0].key.values
        answers = {"a": Answer(f"{variance**0.5:.5f}"), "b": Answer("Wide" if variance > 6 else "Narrow")}
        assert [part.score for part in grade_answers(question, answers).parts] == [0.5, 1]


def test_prompt_that_rounds_an_input_of_the_key_is_warned_of(sandbox):
    unrounded = BOTTLES.replace("round(rnorm(1, 500, 3), 2)", "rnorm(1, 500, 3)")
    assert validate_course(create_course_files(BOTTLES), sandbox).warnings == []
    [warning] = validate_course(create_course_files(unrounded), sandbox).warnings
    assert warning.message.startswith('"average" is printed as')


def test_script_gets_the_resample_and_the_drawn_values(sandbox):
    exercise = "number: {variable: x}, variants: {count: 2, data: resample, draw: {k: [2, 3]}}"
    exercises_yaml = create_yaml("r", "rm(list = ls())\nx <- k * sd(trees$Volume)", exercise, "data: [trees.csv]")
    questions = build_variants(sandbox, exercises_yaml).values()
    assert len({question.tables["trees"] for question in questions}) == 5
    for question in questions:
        expected = question.draw["k"] * statistics.stdev(read_table(question, "trees").Volume)
        assert question.parts[0].key.values == pytest.approx([expected])


def test_package_attached_midway_does_not_mask_the_next_run(sandbox):
    code = "y <- filter(1:5, c(0.5, 0.5))\nlibrary(dplyr)\nprint(runif(1) / 3)\noptions(warn = 2)\nx <- runif(1, 2, 9)"
    assert len(build_variants(sandbox, create_yaml("r", code, "number: {variable: x}, variants: {count: 2}"))) == 5


GENERATED = """
    scripts:
      s:
        data: [trees.csv]
        tables: [plots]
        r: |
          plots <- data.frame(water = sample(trees$Height, 20), is_wet = c(TRUE, FALSE), soil = c("clay", NA))
          plots$harvest <- round(sample(c(0, 0.5), 1) * plots$water + rnorm(20), 2)
          truth <- data.frame(slope = 1)
    models:
      line: {data: plots, formula: harvest ~ water}
    exercises:
      - {id: e, prompt: Slope?, number: {model: line, coefficient: water}, variants: {count: 5}}
"""


def test_model_on_generated_data_has_its_keys_and_mistakes(sandbox):
    significances = set()
    for question in build_variants(sandbox, GENERATED).values():
        assert (list(question.tables), question.own_data) == (["plots"], True)
        assert question.tables["plots"].split("\n")[1].split(",")[1:3] == ["TRUE", "clay"]
        table = read_table(question, "plots")
        fit = stats.linregress(table.water, table.harvest)
        significances.add(fit.pvalue < 0.05)
        assert get_status(question, f"{fit.slope:.6f}") == "correct"
        assert grade_answers(question, {"answer": Answer(f"{fit.intercept:.6f}")}).diagnosis == "wrong-coefficient"
    assert significances == {True, False}


@pytest.mark.parametrize(
    ("language", "code"),
    [
        make_r_param("d <- data.frame(g = factor(c('2', '10', '1'), c('10', '2', '1'), ordered = TRUE))"),
        make_python_param("import pandas as pd\nd = pd.DataFrame({'g': pd.Categorical([2, 10, 1], [10, 2, 1], True)})"),
    ],
)
def test_generated_factor_keeps_its_levels_for_learners_and_later_scripts(sandbox, language, code):
    reader = {"data": ["d"], "r": "x <- paste(c(is.ordered(d$g), levels(d$g)), collapse = ' ')"}
    exercise = {"id": "e", "prompt": "?", "text": {"accept": {"script": "reader", "variable": "x"}}}
    lesson = {"scripts": {"s": {"tables": ["d"], language: code}, "reader": reader}, "exercises": [exercise]}
    [question] = build_variants(sandbox, json.dumps(lesson)).values()
    assert question.parts[0].key.accepted == ("TRUE 10 2 1",)
    assert question.factors == {"d": {"g": {"levels": ["10", "2", "1"], "ordered": True}}}


def test_edit_to_an_input_file_reaches_generated_data(sandbox):
    files = create_course_files(GENERATED)
    first = build_files(sandbox, files)
    edited = files.with_file("data/trees.csv", b"Height\n" + b"".join(b"%d\n" % height for height in range(200, 231)))
    for question in build_files(sandbox, edited, first).parse_questions("lesson/e"):
        assert read_table(question, "plots").water.min() >= 200


def test_oversized_variants_are_refused_before_they_are_drawn(sandbox, monkeypatch):
    monkeypatch.setattr("courses.content.builder.MAX_BUILT_BYTES", 2**20)
    exercise = "number: {variable: x}, variants: {count: 100}"
    exercises_yaml = create_yaml("r", "x <- rnorm(1)\nd <- data.frame(y = rnorm(1000))", exercise, "tables: [d]")
    assert "4 MiB, over 1. Lower the count." in get_build_error(sandbox, exercises_yaml)


def test_lesson_text_prints_variant_0(sandbox):
    exercises_yaml = BOTTLES + "    values: {size: {script: s, variable: average}}\n"
    result = build_files(sandbox, create_course_files(exercises_yaml, "Mean {{ size }}."))
    expected = result.parse_questions("lesson/e")[0].values["average"].value
    assert json.loads(result.pages["lesson"])["values"]["size"]["value"] == expected


def test_validation_without_a_sandbox_names_the_script():
    [error] = validate_course(create_course_files(BOTTLES), None).errors
    assert (error.line, error.message) == (
        2,
        'The script "s" runs only in the sandbox, and running code is turned off.',
    )


def test_validation_without_r_says_how_to_install_it(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with Sandbox() as sandbox:
        [error] = validate_course(create_course_files(BOTTLES), sandbox).errors
    assert "which is not available. R is not installed. Install it" in error.message


@pytest.mark.parametrize(
    ("scripts", "expected"),
    [
        ("{s: {data: [d], tables: [d], r: d}}", 'The table "d" comes from this script or a later one'),
        ("{s: {tables: [d], r: d}, t: {tables: [d], r: d}}", 'Another script has a table "d" too'),
        ("{s: {r: x, python: x}}", "Give exactly one of r, python"),
    ],
)
def test_invalid_declaration(sandbox, scripts, expected):
    assert expected in get_build_error(sandbox, f"scripts: {scripts}")


def test_no_variant_repeats_the_draw_of_variant_0(sandbox):
    exercise = 'text: {accept: "{{ x }}"}, variants: {count: 4, draw: {group: [a, b, c, d, e, f]}}'
    questions = build_variants(sandbox, create_yaml("r", "x <- toupper(group)", exercise))
    assert [variant for variant, question in questions.items() if question.draw == questions[0].draw] == [0]


def test_edit_to_a_file_beside_generated_data_reaches_the_key(sandbox):
    exercises_yaml = """
        scripts:
          s: {tables: [generated], r: "generated <- data.frame(y = 1:3)"}
        models:
          m: {data: sample.csv, formula: y ~ 1}
        exercises:
          - {id: e, script: s, prompt: Compute it., number: {model: m, coefficient: (Intercept)}}
    """
    first = build_files(sandbox, create_course_files(exercises_yaml, sample="y\n2\n3\n7\n"))
    second = build_files(sandbox, create_course_files(exercises_yaml, sample="y\n2\n3\n10\n"), first)
    assert second.parse_questions("lesson/e")[0].parts[0].key.values == pytest.approx((5,))


def test_edit_to_displayed_output_changes_the_inputs(sandbox):
    exercises_yaml = """
        scripts:
          s: {r: "y <- c(2, 3, 7); print(y); x <- mean(y)"}
        displays:
          sample: {output: {script: s}}
        exercises:
          - {id: e, script: s, prompt: "::: show sample :::", number: {variable: x}}
    """
    original, new_key, new_output = (
        build_variants(sandbox, exercises_yaml.replace(old, new))[0]
        for old, new in [("", ""), ("mean", "median"), ("7", "10")]
    )
    assert original.has_same_inputs(new_key)
    assert not original.has_same_inputs(new_output)
