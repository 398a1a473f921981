"""Expected values are from R 4.2.2 with MASS, nnet, pscl and lme4, at their default settings."""

from io import StringIO

import pandas as pd
import pytest

import glmkit
from grading.core.answers import Answer
from grading.core.schema import SpecError
from grading.grader import grade_answers
from tests.support.extended_models import build_variants, get_outcome

TENANT, STUDENT = "at: {Infl: Low, Cont: Low}", "{fem: Men, ment: 3}"
# Each quantity, with the outcome of each answer.
OUTCOMES = {
    "ordinal, coefficient: InflLow": {"-1.29": "correct", "1.29": "ordinal-sign", "0.920": "alphabetical-order"},
    "ordinal, coefficient: Medium|High": {"-0.435": "correct", "log(1.154459)": "threshold-increment"},
    "sizes, coefficient: weight, digits: 5": {
        "-0.19868": "correct",  # polr()
        "-0.19877": "correct",  # with reltol = 1e-16
        "-0.19873": "",
        "-0.19880": "",
    },
    "colour, coefficient: '4:width', digits: 4": {"-0.4251": "correct", "-0.4249": "correct", "-0.4253": ""},
    "inflated, standard_error: zero_ment": {
        "0.0378": "correct",
        "0.0356": "correct",
        "0.0367": "",
    },  # pscl, statsmodels
    "ordinal, standard_error: InflLow": {"0.126": "correct", "0.530": "weights-ignored"},
    "ordinal, ratio: InflLow": {"0.276": "correct", "3.62": "ordinal-sign", "-1.29": "not-exponentiated"},
    "ordinal, cumulative_ratio: InflLow": {"3.62": "correct", "0.276": "ordinal-sign"},
    "ordinal, coefficient: InflLow, end: lower, method: profile, digits: 5": {
        "-1.5355": "correct",
        "-1.5339": "wald-interval",
    },
    f"ordinal, probability: {{{TENANT}, equal_to: Medium}}": {
        "0.262": "correct",
        "0.754": "cumulative-probability",
        "0.492": "wrong-category",
    },
    f"ordinal, probability: {{{TENANT}, at_most: Low}}": {"0.492": "correct", "plogis(-1.589 - 1.557)": "ordinal-sign"},
    f"ordinal, probability: {{{TENANT}, at_least: Medium}}": {"0.508": "correct", "0.246": "boundary-excluded"},
    "ordinal, measure: aic, decimals: 1": {"3545.1": "correct", "3535.1": "no-penalty"},
    "ordinal, measure: bic, decimals: 1": {"3572.2": "correct", "3545.1": "aic-not-bic"},
    "ordinal, measure: nobs": {"1681": "correct", "72": "weights-ignored"},
    "ordinal, comparison: {against: nominal, measure: aic_difference}": {"3.25": "correct"},
    "nominal, coefficient: 'Low:InflLow'": {"1.60": "correct", "0.652": "wrong-baseline", "0.748": "wrong-reference"},
    f"nominal, probability: {{{TENANT}, equal_to: Low}}": {
        "0.502": "correct",
        "2.02": "odds-against-baseline",
        "0.249": "wrong-category",
    },
    "inflated, coefficient: count_ment": {
        "0.0174": "correct",
        "-0.125": "zero-part-for-count",
        "0.0251": "excess-zeros-ignored",
    },
    "inflated, coefficient: zero_ment": {
        "-0.125": "correct",
        "0.0174": "count-part-for-zero",
        "0.125": "zero-part-direction",
    },
    f"inflated, prediction: {STUDENT}": {"1.45": "correct", "1.97": "count-part-only"},
    f"inflated, count_part: {STUDENT}": {"1.97": "correct", "1.45": "both-parts"},
    "inflated, zero_part: {ment: 3}": {"0.262": "correct", "0.738": "zero-part-direction"},
    f"inflated, probability: {{at: {STUDENT}, equal_to: 0}}": {
        "0.365": "correct",
        "0.262": "structural-zeros-only",
        "exp(-1.97158)": "count-part-only",
        "0.402": "zeros-added",
    },
    f"inflated, probability: {{at: {STUDENT}, at_least: 2}}": {"0.432": "correct", "0.233": "boundary-excluded"},
    "inflated, comparison: {against: poisson, measure: aic_difference}": {"94.6": "correct"},
    f"hurdle, prediction: {STUDENT}": {"1.45": "correct", "0.954": "truncation-ignored"},
    f"hurdle, probability: {{at: {STUDENT}, equal_to: 0}}": {"0.357": "correct", "0.975": "hurdle-ratio"},
    f"hurdle, probability: {{at: {STUDENT}, equal_to: 2}}": {"0.169": "correct"},
    "hurdle, measure: theta": {"1.76": "correct", "0.569": "alpha-not-theta"},
    "slopes, standard_error: Days": {
        "1.55": "correct",
        "1.24": "clusters-ignored",
        "0.804": "random-slope-omitted",
        "1.50": "ml-not-reml",
    },
    "slopes, coefficient: Days, end: lower": {"7.36": "correct", "7.44": "correct", "8.04": "clusters-ignored"},
    "slopes, random: {measure: sd, term: Days}": {
        "5.92": "correct",
        "35.1": "component-variance",
        "24.7": "wrong-component",
        "5.72": "ml-not-reml",
    },
    "slopes, random: {measure: variance}": {
        "612": "correct",
        "613": "",
        "24.7": "standard-deviation",
        "0.935": "relative-variance",
    },
    "slopes, random: {measure: correlation}, decimals: 2": {"0.07": "correct", "9.60": "covariance-or-correlation"},
    "slopes, random: {measure: effect, term: Days, level: 308}": {"9.20": "correct", "19.7": "fixed-effect-included"},
    "slopes, random: {measure: coefficient, term: Days, level: 308}": {
        "19.7": "correct",
        "9.20": "fixed-effect-omitted",
    },
    "slopes, measure: sigma": {"25.6": "correct", "47.7": "clusters-ignored"},
    "slopes, measure: aic, decimals: 1": {"1755.6": "correct", "1763.9": "correct", "1760.0": ""},
    "slopes, measure: aic, decimals: 1, method: reml": {"1763.9": "ml-not-reml"},
    "slopes, prediction: {Days: 2}": {"272": "correct"},
    "slopes, prediction: {Days: 2, Subject: 308}": {"293": "correct", "272.34": "random-effect-omitted"},
    "intercepts, measure: icc": {"0.589": "correct", "0.545": "icc-from-deviations", "0.411": "icc-within-groups"},
    "intercepts, comparison: {against: empty}": {"116": "correct", "118": "reml-compared"},
    "intercepts, comparison: {against: line}": {"106": "correct"},
    # glmer() prints 0.3032 by default, and 0.3066 when it iterates to convergence.
    "herds, standard_error: factor(period)2, digits: 4": {"0.3032": "correct", "0.3066": "correct", "0.3020": ""},
    "herds, p_value: factor(period)2": {"0.00107": "correct"},
    "herds, prediction: {period: 1}": {"0.198": "correct"},
    "herds, measure: icc": {"0.111": "correct", "0.292": "latent-variance"},
}


@pytest.mark.parametrize(("quantity", "expected"), OUTCOMES.items(), ids=list(OUTCOMES))
def test_typed_answers_get_their_diagnoses(quantity, expected):
    outcomes = {text: get_outcome(f"number: {{model: {quantity}}}", text) for text in expected}
    assert outcomes == {
        text: code if code == "correct" else f"incorrect {code}".strip() for text, code in expected.items()
    }


@pytest.mark.parametrize(
    ("exercise", "message"),
    [
        ("number: {model: ordinal, prediction: {Infl: Low, Cont: Low}}", "has no prediction. It has: .*probability"),
        ("number: {model: ordinal, ratio: Low|Medium}", "is a threshold"),
        ("number: {model: probit, cumulative_ratio: weight}", "no odds ratio"),
        ("number: {model: probit, probability: {at: {weight: 2}, equal_to: 9}}", "category"),
        ("number: {model: probit, probability: {at: {weight: 2}, at_least: 1}}", "every category"),
        ("number: {model: probit, probability: {equal_to: 1}}", "Give a value for weight"),
        (f"number: {{model: nominal, probability: {{{TENANT}, at_most: Low}}}}", "no order"),
        ("number: {model: poisson, count_part: {ment: 1}}", "has no count_part"),
        ("number: {model: poisson, comparison: {against: inflated, measure: aic_difference}}", "Exchange the models"),
        ("number: {model: inflated, comparison: {against: poisson}}", "cannot be compared"),
        ("number: {model: inflated, comparison: {against: line, measure: aic_difference}}", "differ in their response"),
        ("number: {model: inflated, measure: theta}", "no theta"),
        ("number: {model: inflated, measure: deviance}", "has no measure deviance"),
        (f"number: {{model: inflated, probability: {{at: {STUDENT}, equal_to: 1.5}}}}", "integer from 0"),
        (f"interval: {{model: inflated, prediction: {STUDENT}}}", "no interval"),
        ("number: {model: slopes, p_value: Days}", "no p-value"),
        ("number: {model: slopes, measure: icc}", "random slope"),
        ("number: {model: slopes, random: {measure: sd, group: subject}}", "Subject"),
        ("number: {model: slopes, random: {measure: effect, level: 1}}", "level"),
        ("number: {model: intercepts, random: {measure: correlation}}", "no such correlation"),
        ("number: {model: herds, measure: sigma}", "no residual standard deviation"),
        ("interval: {model: slopes, prediction: {Days: 2, Subject: 308}}", "no standard interval"),
        ("interval: {model: slopes, prediction: {Days: 2}, type: prediction}", "prediction interval"),
        ("formula: {model: slopes}", "needs a generalized linear model"),
    ],
)
def test_unavailable_quantity_raises_spec_error(exercise, message):
    with pytest.raises(SpecError, match=message):
        build_variants(exercise)


def test_icc_carries_forward_a_wrong_standard_deviation():
    question = build_variants("""
parts:
  - {id: between, prompt: "?", number: {model: intercepts, random: {measure: sd}}}
  - {id: icc, prompt: "?", number: {model: intercepts, measure: icc}}
""")[0]
    verdict = grade_answers(question, {"between": Answer("20"), "icc": Answer("0.294")})
    assert verdict.score == 0.5


@pytest.mark.parametrize("data", ["resample", "simulate"])
@pytest.mark.parametrize(
    ("quantity", "table", "fit_arguments"),
    [
        ("slopes, coefficient: Days", "sleepstudy", ["Reaction ~ Days + (Days | Subject)"]),
        ("probit, coefficient: weight", "crab", ["ordered(color) ~ weight", "ordinal", "probit"]),
        ("inflated, coefficient: zero_ment", "biochemists", ["art ~ fem + ment | ment", "zeroinfl.poisson"]),
    ],
)
def test_variant_key_follows_its_table(quantity, table, fit_arguments, data):
    original, *variants = build_variants(f"{{number: {{model: {quantity}}}, variants: {{count: 2, data: {data}}}}}")
    assert variants
    for variant in variants:
        frame = pd.read_csv(StringIO(variant.tables[table]))
        estimate = glmkit.fit(fit_arguments[0], frame, *fit_arguments[1:]).params[quantity.split()[-1]]
        assert grade_answers(variant, {"answer": Answer(f"{estimate:.6f}")}).score == 1
        assert grade_answers(original, {"answer": Answer(f"{estimate:.6f}")}).score == 0
        if table == "sleepstudy":
            assert frame.groupby("Subject").Days.agg(list).tolist() == [list(range(10))] * 18
