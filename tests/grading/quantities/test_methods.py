"""Accepted methods. Expected values are from R 4.2.2, or from statsmodels where the test fits it."""

import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pydantic import ValidationError

from grading.building import build_questions
from grading.core.answers import Answer
from grading.core.schema import SpecError
from grading.feedback import get_feedback
from grading.grader import grade_answers
from grading.questions import Question
from grading.samples import generate_sample_answers
from grading.specs import LessonSpec
from tests.support.questions import build_question, get_exercise_text, get_outcome, grade_exercise, load_table

DOSE = "interval: {model: teeth, coefficient: dose, digits: 4%s}"
GAMMA_MEAN = "interval: {model: gamma, prediction: {Girth: 12}, digits: 5%s}"
F_STATISTIC = "number: {model: quasi_colour, comparison: {against: quasi}%s}"
F_P_VALUE = "number: {model: quasi_colour, comparison: {against: quasi, measure: p_value}%s}"
THETA_STATISTIC = "number: {model: nb_colour, comparison: {against: nb}%s}"
AIC = "number: {model: teeth, measure: aic, decimals: 1%s}"
QUASI_P_VALUE = "number: {model: quasi, p_value: weight%s}"
LAUNCH_LIMITS = "interval: {model: launch, coefficient: temperature, method: profile, digits: 5}"
CASES = [
    (LAUNCH_LIMITS, "-0.51547; -0.060821", "correct"),
    (LAUNCH_LIMITS, "-0.51552; -0.060821", "incorrect"),
    (
        "interval: {model: launch, ratio: temperature, step: -1, digits: 6}",
        "exp(0.060820762); exp(0.51547175)",
        "correct",
    ),
    ("interval: {model: quasi, coefficient: weight, digits: 6}", "0.356993; 0.807845", "correct"),
    ("number: {model: launch, row: {number: 1, measure: leverage}, digits: 7}", "0.1674818", "correct"),
    ("number: {model: launch, row: {number: 2, measure: cooks_distance}, digits: 7}", "0.02709902", "correct"),
    (DOSE % "", "8.008; 11.52", "correct"),
    (DOSE % ", method: profile", "8.008; 11.52", "correct"),
    (DOSE % ", method: wald", "8.008; 11.52", "correct"),
    (DOSE % "", "8.045; 11.48", "incorrect normal-not-t"),
    (DOSE % ", method: profile", "8.045; 11.48", "incorrect normal-not-t"),
    (DOSE % "", "9.763571 ± 2 * 0.8768343", "incorrect normal-not-t"),
    (DOSE % "", "9.763571 ± 2.002 * 0.8768343", "correct"),
    ("interval: {model: teeth, coefficient: suppVC, decimals: 0}", "-5.843; -1.557", "correct"),
    ("interval: {model: teeth, prediction: {supp: OJ, dose: 1}, digits: 4}", "17.46; 20.61", "correct"),
    ("interval: {model: log_volume, ratio: Girth, digits: 4}", "1.158; 1.195", "correct"),
    ("number: {model: teeth, p_value: suppVC}", "2 * pnorm(-3.383307)", "incorrect normal-not-t"),
    (GAMMA_MEAN % "", "20.484; 23.972", "correct"),
    (GAMMA_MEAN % "", "20.419; 24.061", "correct"),
    (GAMMA_MEAN % "", "20.438; 24.034", "incorrect"),
    (GAMMA_MEAN % ", method: t", "20.484; 23.972", "incorrect other-method"),
    (GAMMA_MEAN % ", method: z", "20.419; 24.061", "incorrect other-method"),
    (F_STATISTIC % "", "0.949", "correct"),
    (F_STATISTIC % "", "0.920", "correct"),
    (F_STATISTIC % "", "0.92", "correct"),
    (F_STATISTIC % "", "0.935", "incorrect"),
    (F_STATISTIC % ", method: anova", "0.920", "incorrect other-method"),
    (F_STATISTIC % ", method: drop1", "0.920", "correct"),
    (F_STATISTIC % ", method: drop1", "0.949", "incorrect other-method"),
    (F_P_VALUE % "", "0.418", "correct"),
    (F_P_VALUE % "", "0.433", "correct"),
    (F_P_VALUE % "", "0.416", "incorrect chi-squared-not-f"),
    (THETA_STATISTIC % "", "2.71", "correct"),
    (THETA_STATISTIC % "", "2.74", "correct"),
    (AIC % "", "348.4", "correct"),
    (AIC % "", "346.4", "correct"),
    (AIC % "", "347.4", "incorrect"),
    (AIC % ", method: r", "346.4", "incorrect other-method"),
    (AIC % ", method: statsmodels", "348.4", "incorrect other-method"),
    (QUASI_P_VALUE % "", "8.17e-7", "correct"),
    (QUASI_P_VALUE % "", "2 * pnorm(-5.119847)", "correct"),
    (QUASI_P_VALUE % "", "5.00e-7", "incorrect"),
    (QUASI_P_VALUE % ", method: t", "2 * pnorm(-5.119847)", "incorrect other-method"),
]


@pytest.mark.parametrize(("exercise", "answer", "expected"), CASES)
def test_key_accepts_each_open_method_and_nothing_between(exercise, answer, expected):
    assert get_outcome(exercise, answer) == expected


@pytest.mark.parametrize("exercise", dict.fromkeys(case[0] for case in CASES))
def test_key_survives_storage_and_recognises_its_samples(exercise):
    question = build_question(exercise)
    assert Question.from_json(question.to_json()) == question
    assert not any(
        sample.find_mismatch(grade_answers(question, sample.answers)) for sample in generate_sample_answers(question)
    )


@pytest.mark.parametrize("weights", [None, "Height"])
@pytest.mark.parametrize(
    ("family", "link", "distribution"),
    [
        ("gaussian", "identity", sm.families.Gaussian),
        ("gaussian", "log", sm.families.Gaussian),
        ("Gamma", "log", sm.families.Gamma),
        ("inverse.gaussian", "log", sm.families.InverseGaussian),
    ],
)
def test_typed_aic_and_loglik_of_statsmodels_are_correct(family, link, distribution, weights):
    trees = load_table("trees.csv")
    if link == "identity":
        fit = smf.wls("Volume ~ Girth", trees, weights=trees[weights] if weights else 1).fit()
    else:
        options = {"family": distribution(sm.families.links.Log()), "var_weights": trees.get(weights)}
        fit = smf.glm("Volume ~ Girth", trees, **options).fit()
    model = {"data": "trees.csv", "formula": "Volume ~ Girth", "family": family, "link": link, "weights": weights}
    parts = [{"id": name, "number": {"model": "m", "measure": name, "decimals": 3}} for name in ("aic", "loglik")]
    lesson = LessonSpec(models={"m": model}, exercises=[{"id": "e", "prompt": "?", "parts": parts}])
    [question] = build_questions("lesson", lesson, {"trees.csv": trees}, "secret")
    assert grade_answers(question, {"aic": Answer(f"{fit.aic:.3f}"), "loglik": Answer(f"{fit.llf:.3f}")}).score == 1


def test_typed_resid_pearson_of_ols_is_correct():
    residual = smf.ols("len ~ supp + dose", load_table("toothgrowth.csv")).fit().resid_pearson[0]
    assert (
        get_outcome("number: {model: teeth, row: {number: 1, measure: pearson_residual}}", str(residual)) == "correct"
    )


def test_absolute_value_does_not_admit_a_rounded_estimate():
    # R's estimate is -0.232163.
    exercise = "number: {model: launch, coefficient: temperature, absolute: true, decimals: 4}"
    assert [grade_exercise(exercise, answer).score for answer in ("0.2322", "0.2320")] == [1, 0]


def test_method_of_another_quantity_is_rejected():
    with pytest.raises(ValidationError, match=r"does not apply to aic\. Use r or statsmodels"):
        build_question(AIC % ", method: drop1")
    with pytest.raises(SpecError, match=r"does not apply to this model\. Use one of: t"):
        build_question(DOSE % ", method: z")


@pytest.mark.parametrize(
    ("exercise", "answer", "is_correct"),
    [
        ("number: {arithmetic: 600 + 1}", "601", True),
        ("number: {arithmetic: 600 + 1}", "600.6", False),
        ("number: {arithmetic: 1202 / 2, decimals: 0}", "601.4", False),
        ("number: {arithmetic: 1202 / 2, decimals: 0}", "601.0", True),
        ("number: {arithmetic: 1201.6 / 2, decimals: 0}", "600.6", True),
        ("number: {model: ozone, column: {name: Ozone, summary: sum}}", "4887", True),
        ("number: {model: ozone, column: {name: Ozone, summary: sum}}", "4886.6", False),
        ("values: {n: {model: crab, measure: nobs}}\nnumber: {arithmetic: 10 * n - 1}", "1729", True),
        ("values: {n: {model: crab, measure: nobs}}\nnumber: {arithmetic: 10 * n - 1}", "1730", False),
    ],
)
def test_integer_key_rejects_nearby_values(exercise, answer, is_correct):
    assert (grade_exercise(exercise, answer).status == "correct") == is_correct


@pytest.mark.parametrize(
    ("exercise", "answer", "expected_text"),
    [
        ("number: {model: crab, percent_change: weight}", "58.9", "only approximates the percent change"),
        ("number: {model: log_volume, prediction: {Girth: 12}}", "21.54", "model's response, log(Volume)."),
        (F_STATISTIC % ", method: anova", "0.920", "method (drop1())"),
        ("number: {model: windy, row: {number: most_influential, measure: number}}", "85", "in the whole table"),
    ],
)
def test_feedback_names_the_actual_mistake(exercise, answer, expected_text):
    assert (
        expected_text
        in get_feedback(grade_exercise(exercise, answer), build_question(exercise), get_exercise_text(exercise))[0]
    )


def test_key_accepts_observed_information_as_a_separate_method():
    data = load_table("challenger.csv")
    error = smf.probit("failure ~ temperature", data).fit(disp=0).bse["Intercept"]
    glm = smf.glm("failure ~ temperature", data, family=sm.families.Binomial(sm.families.links.Probit())).fit()
    results = {
        "standard_error: (Intercept)": (3.872313, error),
        "row: {number: 1, measure: leverage}": (0.1983598, glm.get_influence().hat_matrix_diag[0]),
    }
    for quantity, (in_r, in_statsmodels) in results.items():
        exercise = f"number: {{model: probit, {quantity}, digits: 4}}"
        assert get_outcome(exercise, f"{in_statsmodels:#.4g}") == "correct"
        assert get_outcome(exercise, f"{(in_r + in_statsmodels) / 2:#.4g}") == "incorrect"


def test_key_accepts_the_limits_of_a_joint_negative_binomial_fit():
    low, high = smf.negativebinomial("sat ~ weight", load_table("crab.csv")).fit(disp=0).conf_int().loc["weight"]
    exercise = "interval: {model: nb, coefficient: weight, method: wald}"
    assert get_outcome(exercise, f"{low:.3f}; {high:.3f}") == "correct"
