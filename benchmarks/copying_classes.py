"""Simulated classes for the copying report: honest numbers and code, and copies of them."""

import json
import math
import random
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from courses.content.builder import build_course
from courses.content.course_reader import read_course
from courses.content.files import CourseFiles
from courses.reporting.copying.key_matches import ExerciseAnswers, GradedAnswer
from grading.core.answers import Answer
from grading.grader import grade_answers
from grading.questions import Question

DATA_FILE = Path(__file__).parent.parent / "fixtures/glm/data/crab.csv"
COURSE = "{format: 1, id: homework, title: Homework, lessons: [crabs]}"
EXERCISES = """
models:
  weight: {data: crab.csv, formula: sat ~ weight, family: poisson}
  width: {data: crab.csv, formula: sat ~ width, family: poisson}
exercises:
  - id: effect
    prompt: Fit the model.
    parts:
      - {id: slope, prompt: Slope, number: {model: weight, coefficient: weight, digits: 3}}
      - {id: ratio, prompt: Ratio, number: {model: weight, ratio: weight, digits: 3}}
    variants: {count: 20, data: resample}
  - {id: limits, prompt: Limits, interval: {model: width, coefficient: width}, variants: {count: 20, data: resample}}
  - {id: fit, prompt: D, number: {model: width, measure: deviance, decimals: 1}, variants: {count: 20, data: resample}}
  - {id: aic, prompt: AIC, number: {model: weight, measure: aic, decimals: 1}, variants: {count: 20, data: resample}}
  - id: mean
    prompt: Predict.
    number: {model: width, prediction: {width: 30}, digits: 3}
    variants: {count: 20, data: resample}
"""
ASSESSED_VARIANTS = range(1001, 1021)
STARTER = "import numpy as np\nimport statsmodels.api as sm\nimport statsmodels.formula.api as smf\n# Your code here\n"
# Each step's alternatives, the commonest first. An empty one omits the step.
CODE_STEPS = [
    ["", "print(crab.head())", "print(crab.describe())", "crab.info()", "print(crab.shape)",
     "print(crab['sat'].mean())"],
    ["", "", "import matplotlib.pyplot as plt\nplt.scatter(crab['weight'], crab['sat'])\nplt.show()",
     "crab.plot.scatter(x='weight', y='sat')", "crab = crab.dropna()", "print(crab['sat'].var() / crab['sat'].mean())"],
    ["{m} = smf.glm('sat ~ weight', data=crab, family=sm.families.Poisson()).fit()",
     "{a} = smf.glm('sat ~ weight', data=crab, family=sm.families.Poisson())\n{m} = {a}.fit()",
     "{m} = smf.glm(formula='sat ~ weight', data=crab, family=sm.families.Poisson()).fit()",
     "{a} = sm.add_constant(crab[['weight']])\n{m} = sm.GLM(crab['sat'], {a}, family=sm.families.Poisson()).fit()",
     "{m} = smf.poisson('sat ~ weight', crab).fit()",
     "{a} = sm.families.Poisson(link=sm.families.links.Log())\n{m} = smf.glm('sat ~ weight', crab, family={a}).fit()"],
    ["print({m}.summary())", "", "{m}.summary()", "print({m}.params)", "print({m}.deviance, {m}.df_resid)"],
    ["ratio = np.exp({m}.params['weight'])", "{b} = {m}.params['weight']\nratio = np.exp({b})",
     "ratio = np.exp({m}.params)['weight']", "ratio = np.exp({m}.params.iloc[1])",
     "import math\nratio = math.exp({m}.params.weight)", "ratio = np.e ** {m}.params['weight']"],
    ["limits = np.exp({m}.conf_int().loc['weight'])", "{c} = {m}.conf_int()\nlimits = np.exp({c}.loc['weight'])",
     "limits = np.exp({m}.conf_int(alpha=0.05)).iloc[1]",
     "{c} = {m}.bse['weight']\nlimits = [ratio * np.exp(-1.96 * {c}), ratio * np.exp(1.96 * {c})]"],
    ["dispersion = {m}.pearson_chi2 / {m}.df_resid", "dispersion = sum({m}.resid_pearson ** 2) / {m}.df_resid",
     "dispersion = np.sum({m}.resid_pearson ** 2) / (len(crab) - 2)",
     "{d} = {m}.fittedvalues\ndispersion = ((crab['sat'] - {d}) ** 2 / {d}).sum() / {m}.df_resid"],
    ["", "print(ratio)", "print(ratio, limits, dispersion)", "print('Rate ratio:', round(ratio, 3))", "print(limits)"],
]  # fmt: skip
VARIABLE_NAMES = {
    "m": ["model", "fit", "result", "res", "m", "glm_fit", "pois", "mod1"],
    "a": ["X", "glm", "spec", "mod", "setup"],
    "b": ["beta", "b1", "slope", "coef"],
    "c": ["ci", "conf", "se", "interval"],
    "d": ["mu", "fitted", "pred"],
}
STOCK_COMMENTS = ["fit the model", "Poisson regression", "rate ratio", "confidence interval", "check overdispersion"]
COMMENT_WORDS = re.findall(r"\w+", "we now get find compute the a of for model rate mean weight crab check test so "
                           "then this is use result value slope effect data first next look at fit answer")  # fmt: skip


def build_questions() -> list[dict[int, Question]]:
    """For each exercise, its questions by variant."""
    lesson = "# Crabs\n\n" + "".join(
        f"@exercise {name}\n\n" for name in re.findall(r"^  - \{?id: (\w+)", EXERCISES, re.MULTILINE)
    )
    texts = {"course.yaml": COURSE, "crabs/exercises.yaml": EXERCISES, "crabs/lesson.md": lesson}
    files = CourseFiles(
        {path: text.encode() for path, text in texts.items()} | {"data/crab.csv": DATA_FILE.read_bytes()}
    )
    result = build_course(read_course(files), "copying", {})
    if result.errors:
        raise ValueError(f"The benchmark's course is invalid: {result.errors}")
    return [
        {variant: Question.from_json(json.loads(body)) for variant, body in bodies.items()}
        for _slug, bodies in sorted(result.questions.items())
    ]


def simulate_numbers(
    exercises: Sequence[Mapping[int, Question]],
    learner_count: int,
    rng: random.Random,
    copier_count: int = 0,
    copied_exercise_count: int = 0,
) -> list[ExerciseAnswers]:
    """Learner `i < copier_count` copies some exercises from learner `i + copier_count`. All others are honest."""
    error_rates = [rng.betavariate(2, 3) for _ in range(learner_count)]
    copied_indices = [rng.sample(range(len(exercises)), copied_exercise_count) for _ in range(copier_count)]
    simulated = []
    for index, questions in enumerate(exercises):
        variants = {learner: rng.choice(ASSESSED_VARIANTS) for learner in range(learner_count)}
        answers: list[GradedAnswer] = []
        for learner, variant in variants.items():
            if learner < copier_count and index in copied_indices[learner]:
                source = questions[variants[learner + copier_count]]
                attempts = [[part.key.values for part in source.parts]]
            else:
                attempts = []
                while len(attempts) < 3 and rng.random() < error_rates[learner]:
                    attempts.append(_draw_honest_error(questions[variant], questions[0], rng))
            for values in attempts:
                verdict = grade_answers(questions[variant], _format_answers(questions[variant], values, learner))
                answers.append(GradedAnswer(len(answers), learner, variant, verdict))
        simulated.append(ExerciseAnswers(index, str(index), questions, variants, answers))
    return simulated


def _draw_honest_error(question: Question, original: Question, rng: random.Random) -> list[tuple[float, ...]]:
    """Most are near the key, where other variants' keys are densest, and one error runs through all parts."""
    cause = rng.choices(["near miss", "known mistake", "original data", "round guess"], [5, 3, 1, 1])[0]
    keys = [part.key for part in question.parts]
    if cause == "known mistake" and all(key.mistakes for key in keys):
        return [rng.choice(key.mistakes).values for key in keys]
    if cause == "original data":
        return [part.key.values for part in original.parts]
    if cause == "round guess":
        return [tuple(float(f"{value:.2g}") for value in part.key.values) for part in original.parts]
    factor = 1 + rng.gauss(0, rng.choice([0.01, 0.05, 0.2]))
    first = tuple(value * factor for value in keys[0].values)
    return [first] if len(keys) == 1 else [first, (math.exp(first[0]),)]


def _format_answers(question: Question, values: Sequence[tuple[float, ...]], learner: int) -> dict[str, Answer]:
    """Two learners in three give the required digits, and the third gives two more."""
    extra_count = 2 * (learner % 3 == 0)
    answers = {}
    for part, part_values in zip(question.parts, values, strict=True):
        key = part.key
        spec = f"#.{key.digits + extra_count}g" if key.decimals is None else f".{key.decimals + extra_count}f"
        answers[part.id] = Answer("; ".join(format(value, spec).rstrip(".") for value in part_values))
    return answers


def write_honest_code(rng: random.Random) -> str:
    def choose(options: Sequence[str]) -> str:
        return rng.choices(options, [1 / rank**1.5 for rank in range(1, len(options) + 1)])[0]

    names = {placeholder: choose(options) for placeholder, options in VARIABLE_NAMES.items()}
    comment_rate, lines = rng.choice([0, 0, 0.2, 0.6]), []
    for step in filter(None, map(choose, CODE_STEPS)):
        if rng.random() < comment_rate:
            own_comment = " ".join(rng.choices(COMMENT_WORDS, k=rng.randint(3, 9)))
            lines.append(f"# {choose([own_comment, *STOCK_COMMENTS])}")
        lines.append(step.format(**names))
    return STARTER + "\n".join(lines)


def disguise_code(code: str) -> str:
    """Removes the comments, renames the variables, and changes the quotes and spacing."""
    for index, name in enumerate(name for names in VARIABLE_NAMES.values() for name in names):
        if re.search(rf"^{name} =", code, re.MULTILINE):
            code = re.sub(rf"(?<![.\w]){name}\b", f"v{index}", code)
    return re.sub(r"#.*\n", "", code).replace("'", '"').replace(", ", ",")
