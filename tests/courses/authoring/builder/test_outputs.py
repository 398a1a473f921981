"""Each number of an output gives an exercise whose key is that number."""

import re
import subprocess
from pathlib import Path

import pytest

from courses.authoring.builder.excerpts import select_source
from courses.authoring.builder.inputs import TaskInput
from courses.authoring.builder.tasks import run_task
from courses.content.files import CourseFiles
from grading.markup import find_markup_errors
from tests.support.programs import require_program

DATA_DIRECTORY = Path(__file__).parents[3] / "oracle" / "data"
COURSE = b"id: trial\ntitle: Trial\nlessons: [one]\n"
MODELS = {
    "linear": {"data": "warpbreaks.csv", "formula": "breaks ~ wool * tension"},
    "intercept": {"data": "mtcars.csv", "formula": "mpg ~ 1"},
    "aliased": {"data": "mtcars.csv", "formula": "log(mpg) ~ wt + I(2 * wt) + hp"},
    "logistic": {"data": "mtcars.csv", "formula": "am ~ `wt`", "family": "binomial"},
    "quasi": {"data": "warpbreaks.csv", "formula": "breaks ~ tension", "family": "quasipoisson"},
    "negbin": {"data": "warpbreaks.csv", "formula": "breaks ~ wool", "family": "negative.binomial"},
    "mixed": {"data": "sleepstudy.csv", "formula": "Reaction ~ Days + (Days | Subject)"},
    "multinomial": {"data": "housing.csv", "formula": "Sat ~ Cont", "family": "multinomial", "weights": "Freq"},
    "zeros": {"data": "biochemists.csv", "formula": "art ~ ment", "family": "zeroinfl.poisson"},
}
TESTS = {
    "welch": {"data": "toothgrowth.csv", "method": "t.test", "formula": "len ~ supp"},
    "one-sided": {"data": "mtcars.csv", "method": "t.test", "formula": "mpg ~ 1", "mu": 18, "alternative": "greater"},
    "oneway": {"data": "warpbreaks.csv", "method": "oneway.test", "formula": "breaks ~ tension"},
    "chisq": {"data": "mtcars.csv", "method": "chisq.test", "formula": "~ am + cyl"},
    "fisher": {"data": "mtcars.csv", "method": "fisher.test", "formula": "~ am + vs"},
    "cor": {"data": "mtcars.csv", "method": "cor.test", "formula": "~ mpg + qsec", "conf_level": 0.9},
    "prop": {"data": "mtcars.csv", "method": "prop.test", "formula": "am ~ 1", "p": 0.3},
    "binom": {"method": "binom.test", "x": 7, "n": 20},
    "wilcox": {"data": "toothgrowth.csv", "method": "wilcox.test", "formula": "len ~ supp"},
}
DOCUMENT = {"models": MODELS, "tests": TESTS}
FILES = CourseFiles(
    {"course.yaml": COURSE}
    | {
        f"data/{file}": (DATA_DIRECTORY / file).read_bytes()
        for file in {"toothgrowth.csv", *(model["data"] for model in MODELS.values())}
    }
)


def compute_blocks(section, name):
    excerpt = select_source(DOCUMENT, section, name)
    return run_task(TaskInput("output", {"section": section, "name": name}, FILES, "en", "one", excerpt), None)[
        "blocks"
    ]


def list_cells(blocks):
    return [
        (segment["text"], segment["cell"]) for block in blocks for segment in block["segments"] if "cell" in segment
    ]


def matches_printed_number(text, values):
    if text.startswith("<"):
        return any(value < float(text[1:]) for value in values)
    mantissa, _, exponent = text.partition("e")
    unit = 10.0 ** (int(exponent or 0) - len(mantissa.partition(".")[2]))
    return any(abs(value - float(text)) <= unit for value in values)


@pytest.mark.parametrize(
    ("section", "name", "min_cell_count"),
    [
        *(("models", name, 7) for name in MODELS),
        *(("tests", name, 2) for name in TESTS),
        ("data", "warpbreaks.csv", 17),
    ],
)
def test_cell_gives_an_exercise_whose_key_is_the_printed_number(section, name, min_cell_count):
    cells = list_cells(compute_blocks(section, name))
    exercises = [{"id": f"q{index}", **cell["exercise"]} for index, (_, cell) in enumerate(cells)]
    for exercise in exercises:
        assert not list(find_markup_errors(exercise["prompt"], ()))
        # Profile limits and displays are slow to compute for every cell.
        del exercise["solution"]
        if section == "models" and "coefficient" in exercise.get("interval", ()):
            exercise["interval"] = exercise["interval"] | {"method": "wald"}
    excerpt = select_source(DOCUMENT, section, name) | {"exercises": exercises}
    lesson = TaskInput("preview", {}, FILES, "en", "one", excerpt).read_lesson()
    questions = lesson.iter_questions("secret", [exercise["id"] for exercise in exercises], {})

    assert len(cells) >= min_cell_count
    for (text, cell), question in zip(cells, questions, strict=True):
        key = question.parts[0].key
        values = [*key.values, *(limit for ranges in key.method_ranges for limits in ranges for limit in limits)]
        assert matches_printed_number(text, values), (text, cell["exercise"], key.values)


def test_linear_model_output_has_the_numbers_that_r_prints():
    code = f"""
        fit <- lm(breaks ~ wool * tension, read.csv("{DATA_DIRECTORY / "warpbreaks.csv"}"))
        print(summary(fit)); print(confint(fit)); print(anova(fit))
    """
    printed = subprocess.run(
        [require_program("Rscript"), "-e", code], capture_output=True, text=True, check=True
    ).stdout
    r_values = [float(number) for number in re.findall(r"-?\d+\.?\d*(?:e-\d+)?", printed)]
    summary, intervals, anova, _prediction = compute_blocks("models", "linear")
    summary_text = "".join(segment["text"] for segment in summary["segments"])

    assert summary_text.splitlines()[-3:] == [
        line.strip() for line in printed.splitlines() if re.match("Residual st|Multiple|F-st", line)
    ]
    for text, _cell in list_cells([intervals, anova]):
        assert any(value == pytest.approx(float(text), rel=1e-3) for value in r_values), text


@pytest.mark.parametrize(
    ("section", "name", "expected_sentence"),
    [
        ("models", "linear", "The reference level of `tension` is `H`."),
        ("models", "logistic", "with the binomial family and the logit link"),
        ("models", "logistic", "Fit the model `` am ~ `wt` `` to"),
        ("models", "multinomial", "The column `Freq` holds the weights."),
        ("tests", "one-sided", "greater than the null value. Use `mu = 18`."),
        ("tests", "prop", "Count `1` as a success."),
        ("tests", "binom", "Use `x = 7, n = 20`."),
    ],
)
def test_prompt_states_what_the_key_depends_on(section, name, expected_sentence):
    _text, cell = list_cells(compute_blocks(section, name))[0]
    assert expected_sentence in cell["exercise"]["prompt"]
