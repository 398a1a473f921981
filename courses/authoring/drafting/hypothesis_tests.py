"""Drafts a lesson on one hypothesis test."""

from collections.abc import Iterator

from courses.authoring.drafting.builders import RERUN_NOTE, Display, LessonElement, Yaml, build_exercise, build_part
from courses.authoring.drafting.context import join_items, quote_code
from courses.authoring.drafting.hypothesis_test_context import HypothesisTestContext
from courses.authoring.drafting.hypothesis_test_solutions import PROPORTION_TESTS, generate_test_solutions
from glmkit.variables.columns import format_label

TEST_NAME = "main"
INTERVAL_SUBJECTS = {"cor.test": "the correlation", "fisher.test": "the odds ratio"}
OUTPUT = "::: show output\nThe output of the test.\n:::"
DECISION_RULE = "Reject the null hypothesis if the p-value is below the significance level."


def build_test_definitions(context: HypothesisTestContext) -> Yaml:
    spec = {"data": f"{context.table}.csv", "method": context.result.method, "formula": context.formula.text}
    spec |= {"weights": context.weights} if context.weights else {}
    return {"tests": {TEST_NAME: spec}, "values": {"p": _build_quantity(measure="p_value")}}


def draft_test_elements(context: HypothesisTestContext) -> Iterator[LessonElement]:
    result = context.result
    setting = f"the table {quote_code(context.table)}, with the formula {quote_code(context.formula.text)}"
    setting += f" and the counts {quote_code(context.weights)}" if context.weights else ""
    instruction = f"Run this test on {setting}: {context.name}."
    yield f"This lesson uses {setting}. R prints this result."
    yield Display("output", {"test": _build_quantity()}, f"The output of `{result.method}`.")
    yield "The p-value is {{ p }}. It is the probability, under the null hypothesis, of a result at least this extreme."
    yield from _draft_decision_exercises(context, instruction)
    if result.conf_int:
        estimate = "the proportion" if result.method in PROPORTION_TESTS else "the mean"
        is_difference = len(result.estimates) == 2 or "mean difference" in result.estimates
        subject = INTERVAL_SUBJECTS.get(result.method, "the difference" if is_difference else estimate)
        prompt = f"{instruction} Give the 95% confidence interval for {subject}."
        yield build_exercise(
            "interval", "The confidence interval", prompt, [], OUTPUT, interval=_build_quantity(), variants={}
        )
    if result.method == "chisq.test" and {*context.right_columns} == {*context.formula.right.text.split(" + ")}:
        yield _draft_cell_exercise(context, instruction)
    if solution := generate_test_solutions(context):
        yield build_exercise(
            "code",
            "The test in code",
            f"{instruction} The data frame is loaded. Store the whole result in `result`. {RERUN_NOTE}",
            [f"In R, use `{result.method}`."],
            "The result holds the statistic and the p-value.",
            code={"checks": [{"variable": "result", "test": TEST_NAME}], "solution": solution},
        )


def _build_quantity(**quantity: object) -> Yaml:
    return {"test": TEST_NAME, **quantity}


def _draft_decision_exercises(context: HypothesisTestContext, instruction: str) -> Iterator[Yaml]:
    options = {
        "reject": {"text": "Reject the null hypothesis.", "right": "p < 0.05"},
        "retain": {"text": "Do not reject the null hypothesis.", "right": "p >= 0.05"},
    }
    decision = build_part("decision", "What do you conclude at the 5% level?", choice={"options": options})
    parts = [build_part("p", "The p-value", number=_build_quantity(measure="p_value")), decision]
    if context.result.statistic is not None:
        prompt = f"The statistic, which R calls {context.result.statistic_name}"
        parts.insert(0, build_part("statistic", prompt, number=_build_quantity(measure="statistic")))
    reading, solution = (
        f"{OUTPUT}\n\nRead the p-value from this output.",
        f"The p-value is {{{{ p }}}}. {DECISION_RULE}",
    )
    yield build_exercise(
        "reading", "Read the output", reading, [DECISION_RULE], solution, parts=[decision], variants={}
    )
    yield build_exercise("test", "Run the test", instruction, [DECISION_RULE], OUTPUT, parts=parts, variants={})


def _draft_cell_exercise(context: HypothesisTestContext, instruction: str) -> Yaml:
    row = context.frame[context.right_columns].dropna().iloc[[0]]
    cell = {name: format_label(row[name].tolist()[0]) for name in context.right_columns}
    description = join_items([f"{quote_code(name)} is {quote_code(level)}" for name, level in cell.items()])
    questions = {"expected": "expected count", "contribution": "contribution to the statistic, without any correction"}
    return build_exercise(
        "cell",
        "One cell",
        f"{instruction} Consider the cell in which {description}.",
        ["A cell contributes $(O - E)^2 / E$, where $O$ is its observed count and $E$ is its expected count."],
        "Under the null hypothesis, the expected count is {{ expected }}. The cell contributes {{ contribution }}.",
        parts=[
            build_part(measure, f"What is its {name}?", number=_build_quantity(measure=measure, cell=cell))
            for measure, name in questions.items()
        ],
        variants={},
    )
