"""Each rule is checked by fitting the stored data again, with statsmodels."""

import io
from functools import cache

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import glmkit
from grading.core.answers import Answer
from grading.core.csv_tables import serialize_csv
from grading.core.schema import SpecError
from grading.grader import grade_answers
from tests.support.questions import build_variants, load_table

P_29 = """
prompt: "{{ b0 }} {{ b1 }}"
number: {model: launch, prediction: {temperature: 29}, decimals: 4}
variants: {count: 4, data: resample}
"""
RATIO = """
number: {model: crab, ratio: weight, step: $step}
variants: {count: 2, data: resample, draw: {step: {from: 2, to: 3, step: 0.25}}}
"""
build_cached = cache(build_variants)


def load_frame(question):
    [csv] = question.tables.values()
    return pd.read_csv(io.StringIO(csv))


def refit_model(question, y, x, family):
    frame = load_frame(question)
    return sm.GLM(frame[y].to_numpy(), sm.add_constant(frame[x].to_numpy()), family=family).fit()


def get_status(question, answer):
    return grade_answers(question, {"answer": Answer(answer)}).status


def format_key(question):
    return f"{refit_model(question, 'failure', 'temperature', sm.families.Binomial()).predict([[1, 29]])[0]:.4f}"


def test_there_is_a_practice_pool_and_an_assessed_pool():
    assert sorted(question.variant for question in build_cached(P_29)) == [0, 1, 2, 3, 4, 1001, 1002, 1003, 1004]
    assert len({question.tables["challenger"] for question in build_cached(P_29)}) == 9


def test_each_key_comes_from_the_variants_own_data_and_keeps_the_conclusion():
    for question in build_cached(P_29):
        fit = refit_model(question, "failure", "temperature", sm.families.Binomial())
        assert fit.params[1] < 0 and fit.pvalues[1] < 0.05
        assert get_status(question, format_key(question)) == "correct"
        assert question.values["b1"].value == pytest.approx(fit.params[1])


@pytest.mark.parametrize("answer", ["0.0000", "1.0000", "0.9998"])
def test_no_variant_accepts_zero_one_or_the_lessons_answer(answer):
    assert "correct" not in [get_status(question, answer) for question in build_cached(P_29)[1:]]


def test_no_practice_answer_is_correct_in_an_assessed_variant():
    practice = [format_key(question) for question in build_cached(P_29) if not question.assessed]
    assert "correct" not in [get_status(q, answer) for q in build_cached(P_29) if q.assessed for answer in practice]


def test_few_values_to_draw_repeat_within_a_pool_but_never_across():
    questions = build_cached(
        "number: {model: crab, prediction: {weight: $w}}\nvariants: {count: 4, draw: {w: [2, 3, 4, 5]}}"
    )
    pools = [{q.draw["w"] for q in questions if q.variant and q.assessed == assessed} for assessed in (False, True)]
    assert pools[0].isdisjoint(pools[1])
    assert pools[0] | pools[1] == {3, 4, 5}


def test_a_draw_whose_mistake_matches_the_key_is_redrawn():
    # At 64.8°F the probability is one half, and so is its complement.
    exercise = (
        "number: {model: launch, prediction: {temperature: $t}, decimals: 2}\nvariants: {count: 3, draw: {t: %s}}"
    )
    assert 64.8 not in {question.draw["t"] for question in build_cached(exercise % [55, 64.8, 60, 70])}


@pytest.mark.parametrize(
    ("model", "temperatures", "drawn"),
    [
        ("launch", [40, 24, 25, 26, 34, 36], {34, 36}),  # from 24 to 26°F the probability rounds to 0.9999
        ("probit", [75, 92, 92.5, 93, 80, 85], {80, 85}),  # and from 92 to 93°F to 0.0001
        ("launch", [40, 26, 34], {26, 34}),  # the two pools need two values
    ],
)
def test_a_probability_one_unit_from_0_or_1_is_drawn_only_when_nothing_else_is_left(model, temperatures, drawn):
    exercise = "number: {model: %s, prediction: {temperature: $t}, decimals: 4}\nvariants: {count: 2, draw: {t: %s}}"
    assert {question.draw["t"] for question in build_cached(exercise % (model, temperatures))[1:]} == drawn


def test_no_variant_loses_a_level():
    rare = load_table("crab.csv").assign(color=lambda crab: np.where(crab.index == 0, 5, crab["color"]))
    exercise = "number: {model: colour, ratio: weight}\nvariants: {count: 4, data: resample}"
    assert all(5 in set(load_frame(q)["color"]) for q in build_variants(exercise, tables={"crab.csv": rare}))


def test_the_correct_option_is_the_same_on_new_data():
    exercise = """
    values: {d: {model: crab, measure: deviance}}
    choice: {options: {high: {text: High, right: d > 560}, low: {text: Low, right: d <= 560}}}
    variants: {count: 4, data: resample}
    """
    for question in build_cached(exercise):
        assert refit_model(question, "sat", "weight", sm.families.Poisson()).deviance > 560
        assert get_status(question, "high") == "correct"


def test_simulated_data_keep_the_predictors():
    original, *variants = build_cached("number: {model: crab, ratio: weight}\nvariants: {count: 1, data: simulate}")
    for frame in map(load_frame, variants):
        assert frame["weight"].equals(load_frame(original)["weight"])
        assert not frame["sat"].equals(load_frame(original)["sat"])


def test_draws_depend_on_the_secret_alone():
    assert build_variants(RATIO) == build_cached(RATIO)
    assert build_variants(RATIO, secret="another")[1].tables != build_cached(RATIO)[1].tables


def test_exercises_can_share_their_draws():
    follower = "number: {model: crab, percent_change: weight, step: $step}\nvariants: {same_as: e0}"
    questions = build_cached(RATIO, follower)
    draws = [[(q.variant, q.tables, q.draw) for q in questions if q.exercise == f"lesson/e{n}"] for n in (0, 1)]
    assert draws[0] == draws[1] and len(draws[0]) == 5
    assert build_variants(RATIO, follower, only=["e1"]) == questions[1::2]


def test_rewording_keeps_the_stored_questions_themselves():
    reworded = build_variants(
        RATIO + "prompt: Other words.\nhints: [A hint.]", secret="lost", stored=build_cached(RATIO)
    )
    assert all(new is old for new, old in zip(reworded, build_cached(RATIO), strict=True))


def test_a_corrected_key_is_computed_on_the_stored_draws():
    corrected = build_variants(RATIO.replace("ratio:", "percent_change:"), secret="lost", stored=build_cached(RATIO))
    for new, old in zip(corrected, build_cached(RATIO), strict=True):
        assert (new.tables, new.draw) == (old.tables, old.draw)
        assert new.parts[0].key.values[0] == pytest.approx(100 * (old.parts[0].key.values[0] - 1))


def test_stored_draws_with_text_columns_are_read_back():
    exercise = "number: {model: teeth, coefficient: suppVC, digits: %s}\nvariants: {count: 1, data: resample}"
    rebuilt = build_variants(exercise % 4, secret="lost", stored=build_cached(exercise % 3))
    assert [q.parts[0].key.values for q in rebuilt] == [q.parts[0].key.values for q in build_cached(exercise % 3)]


def test_a_correction_keeps_stored_draws_whose_booleans_have_missing_values():
    teeth = load_table("toothgrowth.csv")
    tables = {"toothgrowth.csv": teeth.assign(supp=[None, *(teeth["supp"][1:] == "VC")])}
    exercise = "number: {model: teeth, coefficient: suppTRUE, digits: %s}\nvariants: {count: 1, data: resample}"
    stored = build_variants(exercise % 3, tables=tables)
    rebuilt = build_variants(exercise % 4, secret="lost", stored=stored, tables=tables)
    assert [question.tables for question in rebuilt] == [question.tables for question in stored]


def test_more_variants_or_corrected_data_redraw_nobody():
    corrected = {"crab.csv": load_table("crab.csv").iloc[1:]}
    original, *variants = build_variants(
        RATIO.replace("count: 2", "count: 3"), stored=build_cached(RATIO), tables=corrected
    )
    assert len(load_frame(original)) == 172
    assert (variants[:4], len(variants)) == (build_cached(RATIO)[1:], 6)


def test_an_exercise_that_cannot_vary_reports_the_reason():
    with pytest.raises(SpecError, match=r"None of 20 draws.*accepts 0 or 1") as error:
        build_variants(P_29.replace("decimals: 4", "decimals: 1"), max_draws=20)
    assert error.value.path == ("exercises", 0, "variants")


def test_booleans_are_written_as_r_reads_them():
    frame = pd.DataFrame({"whole": [True, False], "gaps": [True, None], "text": ["True", "x"]})
    assert serialize_csv(frame) == "whole,gaps,text\nTRUE,TRUE,True\nFALSE,,x\n"


def resample_air_quality(model):
    exercise = f"number: {{model: {model}, coefficient: Temp}}\nvariants: {{count: 5, data: resample}}"
    return [pd.read_csv(io.StringIO(question.tables["airquality"])) for question in build_variants(exercise)]


def test_no_variant_needs_starting_values_in_r_if_the_lesson_does_not():
    assert not any(
        glmkit.fit("Ozone ~ Temp + Wind", frame, "Gamma").needs_start for frame in resample_air_quality("windy")
    )


@pytest.mark.filterwarnings("ignore:The InversePower link")
def test_statsmodels_fits_every_variant_if_it_fits_the_lesson():
    for frame in resample_air_quality("ozone"):
        assert sm.GLM.from_formula("Ozone ~ Temp", frame, family=sm.families.Gamma()).fit().mu.min() > 0
