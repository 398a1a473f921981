"""Builds the bundled gallery, and answers it in R from the prompt's values, the displays and the tables."""

import json
import re
from collections import defaultdict

import pytest
from ruamel.yaml import YAML

from courses.content.displays.schemas import Chart, Grid, deserialize_display
from courses.content.files import read_directory
from fixtures import GALLERY_COURSE
from grading.core.answers import Answer
from grading.grader import grade_answers
from tests.support.r_session import evaluate_in_r, format_r_value
from tests.support.scripts import build_files

pytestmark = pytest.mark.needs("sandbox", "R")

EXERCISES = {
    f"{path.parent.name}/{exercise['id']}": exercise
    for path in sorted(GALLERY_COURSE.glob("*/exercises.yaml"))
    for exercise in YAML(typ="safe").load(path)["exercises"]
}
# Each expression returns one answer for each auto-graded part. `shown` is the display in the prompt.
R_SOLUTIONS = {
    "describing/box-plots": """
        box <- shown$boxes
        list(paste0(c("median-", "spread-"), c("a", "b")[c(which.max(box$y), which.max(box$high - box$low))],
                    collapse = ","))""",
    "describing/histogram": """
        x <- rep(shown$bars$low + shown$bars$high, shown$bars$y)
        skewness <- mean((x - mean(x))^3) / sd(x)^3
        list(if (skewness > 0.45) "right-skewed" else if (skewness < -0.45) "left-skewed" else "symmetric")""",
    "describing/scatter-plot": """
        r <- cor(shown$points$x, shown$points$y)
        list(c("negative", "zero", "positive")[which.min(abs(r - c(-0.85, 0, 0.85)))])""",
    "describing/quartiles": "as.list(unname(quantile(toothgrowth$len, 1:3 / 4)))",
    "describing/relative-frequencies": """
        counts <- shown[1:2, 1:3]
        lapply(list(NULL, 1, 2), function(margin) 100 * proportions(counts, margin)[2, 2])""",
    "describing/bayes": """
        joint <- c(prevalence, 100 - prevalence) / 100 * c(sensitivity, false_alarm) / 100
        list(joint[1], sum(joint), proportions(joint)[1])""",
    "inference/t-test": """
        gap <- -diff(scan(text = tail(trimws(strsplit(trimws(shown), "\\n")[[1]]), 1), quiet = TRUE))
        p <- as.numeric(sub(".*p-value [=<] (\\\\S+).*", "\\\\1", shown))
        list(gap, if (p >= 0.05) "unclear" else if (gap > 0) "a" else "b")""",
    "inference/anova": "list(2, shown[1, 2] / 2, shown[1, 2] / 2 / shown[2, 3])",
    "inference/t-interval": """
        result <- t.test(average + s * scale(1:n), mu = 800)
        list(paste(round(result$conf.int, 1), collapse = " to "), result$statistic)""",
    "inference/sample-size": "list(which(qnorm(0.975) * sigma / sqrt(1:5000) <= margin)[1])",
    "models/regression": """
        fit <- summary(lm(harvest ~ water, plots))
        slope <- coef(fit)[2, 1]
        list(slope, fit$r.squared, if (coef(fit)[2, 4] >= 0.05) "unclear" else if (slope > 0) "up" else "down")""",
    "models/regression-report": 'list("Least squares")',
    "models/regression-by-hand": """
        covariance <- outer(c(sx, sy), c(sx, sy)) * matrix(c(1, r, r, 1), 2)
        flats <- data.frame(MASS::mvrnorm(20, c(60, rent), covariance, empirical = TRUE))
        list(predict(lm(X2 ~ X1, flats), list(X1 = area)))""",
    "models/mixed-model": """
        fit <- nlme::lme(Reaction ~ Days, sleepstudy, ~ 1 | Subject)
        as.list(unname(summary(fit)$tTable["Days", 1:2]))""",
}
# R code that is not the model solution, and the (old, new) replacement that makes it wrong.
R_SUBMISSIONS = {
    "describing/grouped-summary": (
        """kept <- subset(toothgrowth, dose >= 1)
        means <- data.frame(supp = c("OJ", "VC"), n = c(table(kept$supp)), average = c(by(kept$len, kept$supp, mean)))
        """,
        ("dose >= 1", "dose > 1"),
    ),
    "models/cox-model": (
        """library(survival)
        hazard_ratio <- exp(coef(coxph(Surv(time, status) ~ age + I(karno / 10), data = veteran))[[2]])""",
        ("karno / 10", "karno"),
    ),
}


@pytest.fixture(scope="module")
def gallery(sandbox):
    """The gallery with smaller pools of variants, to save time."""
    files = read_directory(GALLERY_COURSE)
    for path, content in files.contents.items():
        if path.endswith("exercises.yaml"):
            files = files.with_file(path, content.replace(b"count: 3", b"count: 1").replace(b"count: 10", b"count: 3"))
    return build_files(sandbox, files)


@pytest.fixture(scope="module")
def r_answers(gallery):
    questions = [question for slug in R_SOLUTIONS for question in gallery.parse_questions(slug)]
    expressions = [f"{format_r_inputs(question)}\n{R_SOLUTIONS[question.exercise]}" for question in questions]
    return {
        (question.exercise, question.variant): [value for (value,) in answers]
        for question, answers in zip(questions, evaluate_in_r(expressions), strict=True)
    }


def format_r_display(display):
    if isinstance(display, Chart):
        layers = defaultdict(lambda: defaultdict(list))
        for layer in display.layers:
            for field in ("x", "y", "low", "high"):
                layers[layer.shape][field] += getattr(layer, field)
        return f"jsonlite::fromJSON({json.dumps(json.dumps(layers))})"
    if isinstance(display, Grid):
        rows = [[cell.text for cell in row[1:]] for row in display.rows]
        return f"apply({format_r_value(rows)}, 1:2, as.numeric)"
    return json.dumps(display.text)


def format_r_inputs(question):
    """R assignments of what the learner is given. `question.values` also holds keys, so only printed ones are used."""
    prompt = EXERCISES[question.exercise]["prompt"]
    inputs = {name: question.values[name].text() for name in re.findall(r"\{\{ (\w+) }}", prompt)}
    if match := re.search(r"::: show (\w+)", prompt):
        inputs["shown"] = format_r_display(deserialize_display(question.displays[match[1]]))
    else:
        inputs |= {name: f"read.csv(text = {json.dumps(text)})" for name, text in question.tables.items()}
    return "\n".join(f"{name} <- {expression}" for name, expression in inputs.items())


def grade_values(question, values):
    answers = {part.id: Answer(str(value)) for part, value in zip(question.parts, values, strict=False)}
    return [verdict.status for verdict in grade_answers(question, answers).parts[: len(values)]]


def test_gallery_builds_without_warnings_and_every_exercise_is_tested(gallery):
    assert gallery.warnings == []
    assert gallery.questions.keys() == R_SOLUTIONS.keys() | R_SUBMISSIONS.keys()


@pytest.mark.parametrize("slug", R_SOLUTIONS)
def test_answers_from_r_are_correct_in_every_variant(gallery, r_answers, slug):
    questions = gallery.parse_questions(slug)
    assert len(questions) == 7
    for question in questions:
        values = r_answers[slug, question.variant]
        assert set(grade_values(question, values)) == {"correct"}, (question.variant, values)


@pytest.mark.parametrize("slug", sorted(R_SOLUTIONS.keys() - {"models/regression-report"}))
def test_answers_of_one_variant_fail_in_another(gallery, r_answers, slug):
    assert any("incorrect" in grade_values(question, r_answers[slug, 0]) for question in gallery.parse_questions(slug))


@pytest.mark.parametrize("slug", R_SUBMISSIONS)
def test_code_exercise_accepts_independent_r_code_and_rejects_a_mistake(gallery, sandbox, slug):
    code, replacement = R_SUBMISSIONS[slug]
    question = gallery.parse_questions(slug)[-1]
    statuses = [
        grade_answers(question, {"answer": Answer(text, "r")}, sandbox=sandbox).status
        for text in (code, code.replace(*replacement))
    ]
    assert statuses == ["correct", "incorrect"]
