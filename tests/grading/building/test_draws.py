"""Dependent draws, varying conclusions, resampling by cluster, and large pools."""

import io
import itertools
import random

import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pydantic import ValidationError

from grading.building.key_rules import NumericParts, leaks_answer
from grading.core.schema import SpecError
from grading.draws.spec import RangeSpec
from grading.draws.values import draw_values
from grading.sources.shuffling import find_predictors
from tests.support.questions import build_variants, create_lesson

DEPENDENT = """
number: {arithmetic: 'dbinom(k, n, 0.3) * dose'}
variants:
  count: 15
  require: k != 1 and n + k < 25
  draw:
    n: {from: 10, to: 20}
    k: {from: 1, to: floor(n / 2)}
    share: {value: k / n, decimals: 2}
    animal: [cat, mouse]
    dose: {by: animal, cases: {cat: 500, mouse: 20}}
"""
DECISION = """
values: {p: {model: crab, p_value: weight}}
choice: {options: {effect: {text: a, right: p < 0.05}, unclear: {text: b, right: p >= 0.05}}}
variants: {count: 6, data: %s}
"""


def read_table(question, name):
    return pd.read_csv(io.StringIO(question.tables[name]))


def test_a_draw_depends_on_earlier_ones():
    draws = [question.draw for question in build_variants(DEPENDENT)]
    for draw in draws:
        assert 2 <= draw["k"] <= draw["n"] / 2
        assert draw["n"] + draw["k"] < 25
        assert draw["share"] == pytest.approx(draw["k"] / draw["n"], abs=0.00501)
        assert draw["dose"] == {"cat": 500, "mouse": 20}[draw["animal"]]
    assert max(draw["k"] for draw in draws) > 5
    assert build_variants(DEPENDENT, secret="another")[0].draw == draws[0]


def test_an_edit_retains_drawn_values_and_recomputes_the_others():
    stored = build_variants(DEPENDENT)
    edited = build_variants(DEPENDENT.replace("k / n", "n - k"), secret="another", stored=stored)
    assert [new.draw for new in edited] == [old.draw | {"share": old.draw["n"] - old.draw["k"]} for old in stored]


def test_a_range_draws_as_a_list_of_its_values_does():
    spec = RangeSpec.model_validate({"from": 1.5, "to": 3, "step": 0.5})
    for seed in "abcdefgh":
        assert draw_values({"x": spec}, None, seed, {}) == {"x": random.Random(f"{seed}/x").choice([1.5, 2, 2.5, 3])}


@pytest.mark.parametrize(
    ("variants", "path", "message"),
    [
        ("draw: {k: {from: 1, to: n}, n: [5, 6]}", ("draw", "k"), 'no earlier drawn value "n"'),
        ("draw: {n: [5, 6], k: {from: 9, to: n}}", ("draw", "k"), "runs upwards"),
        ("draw: {n: [5, 6], k: {by: n, cases: {5: 1}}}", ("draw", "k"), 'no case "6"'),
        ("draw: {n: [5, 6]}, require: n > 6", ("require",), "None of 3000 draws"),
        ("data: resample, cluster: colour", ("cluster",), 'no column "colour"'),
    ],
)
def test_an_impossible_draw_is_located(variants, path, message):
    with pytest.raises(SpecError, match=message) as error:
        build_variants(f"{{number: {{model: crab, measure: nobs}}, variants: {{count: 1, {variants}}}}}")
    assert error.value.path == ("exercises", 0, "variants", *path)


@pytest.mark.parametrize("data", ["resample", "simulate"])
def test_a_strong_effect_is_absent_from_half_of_each_pool(data):
    _, *questions = build_variants(DECISION % f"{data}, conclusions: vary")
    for is_assessed in (False, True):
        right = [question.parts[0].key.correct_ids[0] for question in questions if question.assessed == is_assessed]
        assert sorted(right) == ["effect"] * 3 + ["unclear"] * 3
    for question in questions:
        p_value = smf.poisson("sat ~ weight", read_table(question, "crab")).fit(disp=False).pvalues["weight"]
        assert question.parts[0].key.correct_ids == ["effect" if p_value < 0.05 else "unclear"]


def test_conclusions_stay_the_same_by_default():
    assert {question.parts[0].key.correct_ids[0] for question in build_variants(DECISION % "resample")} == {"effect"}


def test_a_conclusion_that_cannot_vary_still_builds():
    exercise = (DECISION % "resample, conclusions: vary").replace("0.05", "2")
    assert len(build_variants(exercise)) == 13


@pytest.mark.parametrize(
    ("formulas", "expected"),
    [
        (["cbind(y, n - y) ~ log(x) * g"], ["x", "g"]),
        (["y ~ x + offset(log(n))"], ["x"]),
        (["y ~ x + (x | g)"], ["x"]),
        (["~ x + g"], ["g"]),
        (["y ~ .", "x ~ 1"], ["n", "g"]),
    ],
)
def test_only_predictors_are_shuffled(formulas, expected):
    assert find_predictors(formulas, ["y", "n", "x", "g"]) == expected


def test_clusters_are_resampled_whole():
    original, *questions = build_variants(
        "{number: {model: crab, coefficient: weight}, variants: {count: 2, data: resample, cluster: color}}"
    )
    clusters = set(read_table(original, "crab").groupby("color")["weight"].agg(tuple))
    for question in questions:
        assert set(read_table(question, "crab").groupby("color")["weight"].agg(tuple)) <= clusters


def test_a_thousand_variants_fill_two_separate_pools():
    exercise = "{number: {arithmetic: x / 7}, variants: {count: 1000, draw: {x: {from: 100, to: 9000}}}}"
    _, *questions = build_variants(exercise)
    practice, assessed = ([q for q in questions if q.assessed == flag] for flag in (False, True))
    assert [question.variant for question in practice + assessed] == list(range(1, 2001))
    ordered = sorted(questions, key=lambda question: question.draw["x"])
    for pair in itertools.pairwise(ordered):
        first, second = sorted(pair, key=lambda question: question.assessed)
        assert first.assessed == second.assessed or not leaks_answer(
            *(NumericParts.from_parts(each.parts) for each in (first, second))
        )
    with pytest.raises(ValidationError, match="less than or equal to 1000"):
        create_lesson(exercise.replace("1000", "1001"))
