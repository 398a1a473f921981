"""Typed answers about hypothesis tests and summaries, computed by the installed R."""

from pathlib import Path

import pandas as pd
import pytest

from grading.core.answers import Answer
from grading.core.csv_tables import parse_csv
from grading.core.schema import SpecError
from grading.grader import grade_answers
from tests.support.introductory import build_question, build_variants
from tests.support.questions import load_table
from tests.support.r_session import evaluate_in_r, format_r_frame

R_TABLES = """tooth <- ToothGrowth; cars <- mtcars; births <- MASS::birthwt
change <- sleep$extra[1:10] - sleep$extra[11:20]"""
BLOCKS = Path(__file__).with_name("introductory_answers.txt").read_text("utf-8").strip().split("\n\n")[1:]
CASES = [(lines[0], *line.split(": ", 1)) for lines in map(str.splitlines, BLOCKS) for line in lines[1:]]


def get_outcome(question, answers):
    verdict = grade_answers(question, {part: Answer(text) for part, text in answers.items()})
    return [part.diagnosis or {"incorrect": "wrong"}.get(part.status, part.status) for part in verdict.parts]


@pytest.mark.needs("R")
def test_answers_from_r_get_the_expected_outcome():
    values = evaluate_in_r([f"{R_TABLES}; as.double({expression})" for _, _, expression in CASES])
    failures = []
    for (exercise, expected, expression), numbers in zip(CASES, values, strict=True):
        answer = "; ".join(f"{number:.6g}" for number in numbers)
        if (actual := get_outcome(build_question(exercise), {"answer": answer})) != [expected]:
            failures.append(f"{exercise}: {expression} = {answer} is {actual}, not {expected}")
    assert not failures, "\n".join(failures)


STEPS = """
parts:
  - {id: mean, number: {data: toothgrowth.csv, column: {name: len, summary: mean}}}
  - {id: se, number: {test: length, measure: standard_error}}
  - {id: t, number: {test: length, measure: statistic}}
  - {id: p, number: {test: length, measure: p_value}}
"""


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        (["18.8", "0.988", "0.810", "0.211"], ["correct"] * 4),
        (["20.5", "0.988", "2.53", "0.00705"], ["wrong", "correct", "carried-forward", "carried-forward"]),
        (["18.81", "7.65", "0.106", "0.458"], ["correct", "sd-for-se", "carried-forward", "carried-forward"]),
    ],
)
def test_errors_carry_forward_from_a_summary_into_a_test(answers, expected):
    assert get_outcome(build_question(STEPS), dict(zip(["mean", "se", "t", "p"], answers, strict=True))) == expected


def test_an_accepted_sign_does_not_carry_into_the_wrong_tail():
    question = build_question("""
      parts:
        - {id: t, number: {test: greater, measure: statistic}}
        - {id: p, number: {test: greater, measure: p_value}}
    """)
    assert get_outcome(question, {"t": "-1.915", "p": "0.970"}) == ["correct", "wrong-tail"]
    assert get_outcome(question, {"t": "-1.915", "p": "0.0303"}) == ["correct", "correct"]


@pytest.mark.needs("R")
def test_drawn_summary_figures_give_each_variant_its_own_key():
    draw = "{n: {from: 8, to: 30}, mean: {from: 10, to: 20, step: 0.1}}"
    questions = build_variants(f"{{interval: {{test: drawn}}, variants: {{count: 3, draw: {draw}}}}}")
    calls = ["{mean} + qt(c(0.025, 0.975), {n} - 1) * 4.1 / sqrt({n})".format(**each.draw) for each in questions]
    assert len({question.parts[0].key.values for question in questions}) == 7
    for question, limits in zip(questions, evaluate_in_r(calls), strict=True):
        assert question.parts[0].key.values == pytest.approx(limits)


@pytest.mark.needs("R")
def test_variants_resample_pairs_that_span_two_rows():
    questions = build_variants("{number: {test: paired, measure: statistic}, variants: {count: 3, data: resample}}")
    original = load_table("sleep.csv").pivot(index="ID", columns="group", values="extra")
    frames = [parse_csv(question.tables["sleep"], ()) for question in questions]
    calls = [f"d <- {format_r_frame(frame)}; t.test(d$extra[1:10] - d$extra[11:20])$statistic" for frame in frames]
    for question, frame, statistic in zip(questions, frames, evaluate_in_r(calls), strict=True):
        pairs = frame.pivot(index="ID", columns="group", values="extra")
        assert {*map(tuple, pairs.to_numpy())} <= {*map(tuple, original.to_numpy())}
        assert question.parts[0].key.values == pytest.approx(statistic)


def test_variants_of_a_frequency_table_resample_its_individuals():
    questions = build_variants("{number: {test: admitted, measure: statistic}, variants: {count: 2, data: resample}}")
    frames = [parse_csv(question.tables["ucbadmissions"], ()) for question in questions]
    assert {frame.Freq.sum() for frame in frames} == {4526}
    assert len({tuple(frame.Freq) for frame in frames}) == 5
    assert len({tuple(frame.Dept) for frame in frames}) == 1


@pytest.mark.parametrize(
    ("exercise", "message"),
    [
        ("interval: {test: length}", 'one-sided, so its interval has one limit. Ask for a number with "end: lower"'),
        ("interval: {test: race}", "has no confidence interval"),
        ("number: {test: race, measure: expected}", 'requires "cell"'),
        ("number: {test: race, measure: expected, cell: {low: 1, race: 4}}", 'no level of race "4"'),
        ("number: {test: opne, measure: df}", 'no test "opne"'),
        ("number: {test: drawn, measure: df}", 'no drawn value "n"'),
        ("number: {data: toothgrowth.csv, column: {name: supp, summary: median}}", "holds text"),
        ("number: {data: toothgrowth.csv, column: {name: supp, summary: proportion}}", 'Name a level with "equals"'),
    ],
)
def test_build_names_the_cause_of_an_invalid_quantity(exercise, message):
    with pytest.raises(SpecError, match=message):
        build_question(exercise)


def test_factor_levels_set_the_order_of_groups_and_the_success():
    tests = """
      greater: {data: toothgrowth.csv, method: t.test, formula: len ~ supp, alternative: greater}
      share: {data: birthwt.csv, method: binom.test, formula: low ~ 1}
    """
    exercise = """
      parts:
        - {id: p, number: {test: greater, measure: p_value}}
        - {id: share, number: {test: share, measure: estimate}}
        - {id: low, number: {data: birthwt.csv, column: {name: low, summary: proportion}}}
    """
    tables = {
        "toothgrowth.csv": load_table("toothgrowth.csv").astype({"supp": pd.CategoricalDtype(["VC", "OJ"])}),
        "birthwt.csv": load_table("birthwt.csv").astype({"low": pd.CategoricalDtype([1, 0])}),
    }
    [question] = build_variants(exercise, tests, tables)
    assert [part.key.values[0] for part in question.parts] == pytest.approx([0.9696827, 130 / 189, 59 / 189])
