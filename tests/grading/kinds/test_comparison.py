"""Expected values are from R's estimates: 0.589304 (SE 0.065017), and 15.0429 − 0.232163 × temperature."""

import pytest

from tests.support.questions import get_outcome, grade_exercise

PRINTS_FIT = 'prompt: "{{ b0 }} {{ b1 }}"\n'
RATIO = "number: {model: crab, ratio: weight}"
RATIO_2 = "number: {model: crab, ratio: weight, step: 2}"
PERCENT = "number: {model: crab, percent_change: weight}"
ODDS_RATIO = "number: {model: launch, ratio: temperature}"
P_29 = "number: {model: launch, prediction: {temperature: 29}, decimals: 4}"
ODDS_29 = "number: {model: launch, prediction: {temperature: 29}, scale: odds}"
P_VALUE = "number: {model: launch, p_value: temperature}"
TINY_P = "number: {model: crab, p_value: weight}"
DF = "number: {model: crab, measure: df_residual}"
LIMITS = "interval: {model: crab, ratio: weight, digits: 4}"
WALD = "interval: {model: crab, ratio: weight, digits: 4, method: wald}"
SPECKS = "number: {model: specks, coefficient: Height}"
SMALL_STEP = "number: {model: grams, contrast: {I(weight * 20000): 100}}"
SMALL_P = "number: {model: teeth, p_value: suppVC}"
# R prints 1.05393e-17, and 1.05303e-17 when it is made to converge.
EARLY_STOP = "number: {model: ozone, p_value: Temp, digits: 4}"
# Ten times R's confint().
TEN_DEGREES = "interval: {model: launch, contrast: {temperature: 10}}"


@pytest.mark.parametrize(
    ("exercise", "answer", "expected"),
    [
        (SPECKS, "1.54e-12", "correct"),
        (SPECKS, "0", "invalid too-few-digits"),
        (SMALL_STEP, "0", "invalid too-few-digits"),
        (SMALL_P, "0", "invalid too-few-digits"),
        ("number: {model: balanced, coefficient: suppVC}", "0", "correct"),
        (EARLY_STOP, "1.054e-17", "correct"),
        (EARLY_STOP, "1.053e-17", "correct"),
        (EARLY_STOP, "1.055e-17", "incorrect"),
        (TEN_DEGREES, "-5.15; -0.608", "correct"),
        (RATIO, "1.8078", "correct"),
        (RATIO, "1.8079", "incorrect"),
        (RATIO, "1.7977", "correct"),
        (RATIO, "1.79", "incorrect"),
        (RATIO, "180%", "correct"),
        (RATIO, "3", "incorrect"),
        (RATIO, "1", "incorrect"),
        (RATIO, "-1.8", "invalid below-range"),
        (ODDS_RATIO, "0.795", "incorrect rounded-early"),
        (PRINTS_FIT + ODDS_RATIO, "0.795", "correct"),
        (PRINTS_FIT + ODDS_RATIO, "0.796", "incorrect"),
        (PRINTS_FIT + "number: {model: launch, coefficient: temperature}", "-0.230", "incorrect"),
        (ODDS_RATIO, "0.792", "incorrect truncated"),
        (ODDS_RATIO, "0.7945", "incorrect rounded-early"),
        (ODDS_RATIO, "0.8", "invalid too-few-digits"),
        (ODDS_29, "4100", "invalid too-few-digits"),
        (ODDS_29, "4070", "correct"),
        (P_29, "100%", "invalid too-few-digits"),
        (P_29, "1.0000", "incorrect"),
        (P_29, "99.98", "invalid out-of-range"),
        (PERCENT, "80.3%", "correct"),
        (PERCENT, "80.3", "correct"),
        ("number: {arithmetic: 100 * -b1 / 2}", "11.6%", "correct"),
        (DF, "171.0", "correct"),
        (DF, "173 - 2", "correct"),
        (DF, "170", "incorrect"),
        (DF, "171.4", "incorrect"),
        (TINY_P, "1.26e-19", "correct"),
        (TINY_P, "<2e-16", "correct"),
        (TINY_P, "< 0.001", "invalid bound"),
        (P_VALUE, "<2e-16", "incorrect"),
        (RATIO, "<2e-16", "invalid bound"),
        (LIMITS, "1.587, 2.048", "correct"),
        (LIMITS, "1.584, 2.043", "correct"),
        (LIMITS, "1.585, 2.045", "correct"),
        (LIMITS, "exp(0.5893 ± 1.96 * 0.065)", "correct"),
        (LIMITS, "exp(0.5893 ± 2 * 0.065)", "correct"),
        (LIMITS, "exp(0.5893 ± 2.1 * 0.065)", "incorrect"),
        (LIMITS, "1.6, 2.048", "invalid too-few-digits"),
        (WALD, "1.584, 2.043", "incorrect profile-interval"),
    ],
)
def test_an_answer_is_correct_within_half_a_unit_of_any_correct_solution(exercise, answer, expected):
    assert get_outcome(exercise, answer) == expected


@pytest.mark.parametrize(
    ("quantity", "answer", "is_correct"),
    [
        # The key is 0.48808, and the summary's 15.0429 − 0.2322 × 65 gives 0.48748.
        ("launch, prediction: {temperature: 65}, decimals: 3", "0.487", True),
        ("launch, prediction: {temperature: 65}, decimals: 3", "plogis(15.0429 - 0.2322 * 65)", True),
        ("launch, prediction: {temperature: 65}, decimals: 3", "0.4870", False),
        ("launch, prediction: {temperature: 65}, decimals: 3", "0.486", False),
        ("launch, prediction: {temperature: 65}, decimals: 4", "0.4875", False),
        ("launch, prediction: {temperature: 65}, decimals: 3", "0.523", False),
        # 0.16 × 0.589304 = 0.09429, which gives 9.888% as it is and 9.856% as 0.094.
        ("crab, percent_change: weight, step: 0.16", "9.86", True),
        ("crab, percent_change: weight, step: 0.16", "9.87", False),
        ("crab, statistic: weight", "9.07", True),
        ("crab, coefficient: weight, digits: 4", "0.5890", False),
    ],
)
def test_carefully_rounded_steps_are_correct_but_widen_no_tolerance(quantity, answer, is_correct):
    assert (grade_exercise(f"number: {{model: {quantity}}}", answer).status == "correct") == is_correct


def test_a_carefully_rounded_part_is_no_mistake_for_the_next():
    parts = """parts:
      - {id: p, number: {model: launch, prediction: {temperature: 65}, decimals: 3}}
      - {id: flights, number: {arithmetic: 1000 * p, decimals: 0}}"""
    assert get_outcome(parts, {"p": "0.487", "flights": "487"}) == "correct"


@pytest.mark.parametrize(
    ("exercise", "answer", "diagnosis"),
    [
        (RATIO, "0.59", "not-exponentiated"),
        (RATIO, "80", "percent-change"),
        (RATIO, "1.17", "intercept-included"),
        (RATIO, "3.88", "wrong-base"),
        ("number: {model: crab, prediction: {weight: 0}}", "1.53", "wrong-sign"),
        (RATIO_2, "1.80", "step-ignored"),
        (RATIO_2, "3.61", "step-multiplied"),
        (ODDS_RATIO, "20.7%", "percent-change"),
        (ODDS_RATIO, "20.7% lower", "percent-change"),
        (ODDS_RATIO, "3.41e6", "wrong-coefficient"),
        (PRINTS_FIT + ODDS_RATIO, "-0.23", "not-exponentiated"),
        (PERCENT, "180", "ratio-not-percent"),
        (PERCENT, "0.803", "fraction-not-percent"),
        (PERCENT, "58.9%", "not-exponentiated"),
        (P_29, "8.3091", "log-odds"),
        (P_29, "4061", "odds"),
        (P_29, "0.0002", "complement"),
        (PRINTS_FIT + P_29, "4146", "odds"),
        (P_VALUE, "0.016", "one-sided"),
        (P_VALUE, "0.0415", "wrong-coefficient"),
        (P_VALUE, "-2.145", "wrong-column"),
        (DF, "172", "parameter-count"),
        (LIMITS, "1.617, 2.003", "wrong-level"),
        (LIMITS, "1.525, 2.131", "wrong-level"),
        (LIMITS, "1.689, 1.924", "one-standard-error"),
        (LIMITS, "1.675, 1.930", "symmetric-interval"),
        (LIMITS, "0.488, 0.630", "inverted"),
        (LIMITS, "58.7%, 104.8%", "percent-change"),
        (LIMITS, "0.459, 0.925", "wrong-coefficient"),
        (LIMITS, "1.587, 2.5", "upper-end"),
        ("number: {model: quasi, standard_error: weight}", "0.065", "dispersion-ignored"),
        ("number: {model: probit, prediction: {temperature: 60}}", "0.661", "wrong-inverse-link"),
        ("number: {model: claims, prediction: {District: 4, Holders: 200}}", "0.163", "offset-ignored"),
        ("number: {model: launch, percent_change: temperature, absolute: true}", "-20.7", "signed"),
    ],
)
def test_a_mistake_is_recognised_at_the_digits_typed(exercise, answer, diagnosis):
    assert get_outcome(exercise, answer) == f"incorrect {diagnosis}"


@pytest.mark.parametrize(
    ("exercise", "correct", "incorrect", "expected"),
    [
        (RATIO, "1.8", "7.7", "invalid too-few-digits"),
        (P_29, "1", "0.99", "invalid too-few-digits"),
        (P_29, "8.3102", "7.7777", "invalid out-of-range"),
    ],
)
def test_withheld_feedback_confirms_nothing(exercise, correct, incorrect, expected):
    assert get_outcome(exercise, correct, withheld=True) == get_outcome(exercise, incorrect, withheld=True) == expected


@pytest.mark.parametrize(
    ("exercise", "answer"), [(RATIO, "1.80"), (RATIO, "exp(0.59)"), (ODDS_29, "4070"), (DF, "171")]
)
def test_enough_digits_are_graded_while_feedback_is_withheld(exercise, answer):
    assert get_outcome(exercise, answer, withheld=True) == "correct"
