"""Every quantity against R 4.2.2: glm(), MASS::glm.nb(), MASS::dose.p(), anova() and predict()."""

import pytest

from grading.core.schema import SpecError
from grading.grader import grade_answers
from grading.samples import generate_sample_answers
from tests.support.questions import build_question

NUMBERS = {
    "model: crab, coefficient: weight": 0.589304138,
    "model: crab, standard_error: weight": 0.0650171437,
    "model: crab, statistic: (Intercept)": -2.39419163,
    "model: crab, p_value: (Intercept)": 0.0166570434,
    "model: quasi, standard_error: weight": 0.115101902,
    "model: launch, ratio: temperature, step: -10": 10.1922481,
    "model: crab, percent_change: weight, step: 0.5": 34.2659123,
    "model: launch, percent_change: temperature, absolute: true": 20.7183,
    "model: colour, contrast: {factor(color)3: 1, factor(color)2: -1}": -0.244683938,
    "model: colour, contrast: {factor(color)3: 1, factor(color)2: -1}, exponentiate: true": 0.78295196,
    "model: colour, contrast: {factor(color)3: 1, factor(color)2: -1}, end: lower": -0.475392081,
    "model: launch, prediction: {temperature: 60}": 0.752713482,
    "model: launch, prediction: {temperature: 60}, scale: link": 1.113136995,
    "model: launch, prediction: {temperature: 60}, scale: odds": 3.043892106,
    "model: probit, prediction: {temperature: 60}": 0.74830537,
    "model: gamma, prediction: {Girth: 12}, end: lower": 20.4835617,
    "model: claims, prediction: {District: 4, Holders: 200}": 32.6980943,
    "model: nb, variance: {weight: 3}": 22.364517,
    "model: quasi, variance: {weight: 3}": 11.9635197,
    "model: launch, crossing: {column: temperature}": 64.7946409,
    "model: launch, crossing: {column: temperature, mean: 0.9}": 55.3304843,
    "model: probit, crossing: {column: temperature, mean: 0.9}": 55.4670534,
    "model: log_width, crossing: {column: width, mean: 0.75}": 27.026737,
    "model: root_width, crossing: {column: width, mean: 0.75}": 27.0373554,
    "model: crab, measure: deviance": 560.866418,
    "model: crab, measure: null_deviance": 632.791659,
    "model: crab, measure: aic": 920.16409,
    "model: nb, measure: aic": 754.643724,
    "model: gamma, measure: aic": 199.83474,
    "model: crab, measure: loglik": -458.082045,
    "model: crab, measure: dispersion": 1,
    "model: quasi, measure: dispersion": 3.13414034,
    "model: crab, measure: pearson": 535.895723,
    "model: crab, measure: pearson_dispersion": 535.895723 / 171,
    "model: crab, measure: df_residual": 171,
    "model: crab, measure: df_null": 172,
    "model: crab, measure: nobs": 173,
    "model: colour, measure: parameters": 5,
    "model: launch, measure: iterations": 5,
    "model: nb, measure: theta": 0.931059234,
    "model: launch, measure: deviance_p_value": 0.501382657,
    "model: colour, comparison: {against: crab, measure: statistic}": 9.06147837,
    "model: colour, comparison: {against: crab, measure: p_value}": 0.028485,
    "model: colour, comparison: {against: crab, measure: df}": 3,
    "model: colour, comparison: {against: crab, measure: aic_difference}": 3.06147837,
    "model: quasi_colour, comparison: {against: quasi, measure: statistic}": 0.94873,
    "model: quasi_colour, comparison: {against: quasi, measure: p_value}": 0.41847,
    "model: nb, comparison: {against: crab, measure: statistic}": 167.520366,
    "model: launch, row: {number: most_influential, measure: number}": 18,
    "model: launch, row: {number: largest_residual, measure: observed}": 1,
    "model: launch, row: {number: 18, measure: cooks_distance}": 0.4265367092,
    "model: launch, row: {number: 18, measure: leverage}": 0.0691469371,
    "model: launch, row: {number: 18, measure: fitted}": 0.0855435557,
    "model: launch, row: {number: 18, measure: deviance_residual}": 2.2175344908,
    "model: launch, row: {number: 18, measure: pearson_residual}": 3.2695490962,
    "model: launch, row: {number: 18, measure: response_residual}": 0.9144564443,
    "model: crab, column: {name: sat, summary: mean, where: {color: 2}}": 3.29473684,
    "model: crab, column: {name: sat, summary: count, where: {color: 2}}": 95,
    "model: crab, column: {name: sat, summary: variance}": 9.91201774,
    "model: crab, column: {name: width, row: 3}": 26,
    "arithmetic: plogis(b0 + 60 * b1)": 0.752713482,
}
INTERVALS = {
    "model: crab, coefficient: weight": (0.461872878, 0.716735398),
    "model: crab, coefficient: weight, method: profile": (0.459700201, 0.71449835),
    "model: crab, ratio: weight, level: 0.9, method: wald": (1.61989541, 2.00620863),
    "model: launch, ratio: temperature, step: -10": (1.22168665, 85.03155981),
    "model: launch, prediction: {temperature: 60}": (0.289564808, 0.957862759),
    "model: gamma, prediction: {Girth: 12}": (20.4835617, 23.971601),
    "model: launch, between: [{prediction: {temperature: 26}}, {prediction: {temperature: 29}}], decimals: 4": (
        0.999754,
        0.999877,
    ),
}
EXERCISES = {f"number: {{{spec}}}": (value,) for spec, value in NUMBERS.items()} | {
    f"interval: {{{spec}}}": bounds for spec, bounds in INTERVALS.items()
}


@pytest.mark.parametrize("exercise", EXERCISES)
def test_the_key_is_what_r_computes(exercise):
    # R stops iterating early, which shows in the fifth digit of anything that uses its weights.
    assert build_question(exercise).parts[0].key.values == pytest.approx(EXERCISES[exercise], rel=1e-4)


@pytest.mark.parametrize("exercise", EXERCISES)
def test_the_key_and_every_derived_mistake_are_recognised_with_feedback(exercise):
    question = build_question(exercise)
    for sample in generate_sample_answers(question):
        verdict = grade_answers(question, sample.answers)
        assert sample.find_mismatch(verdict) is None
        assert verdict.diagnosis is None or verdict.diagnosis in question.parts[0].kind.diagnoses


@pytest.mark.parametrize(
    ("quantity", "path", "message"),
    [
        ("model: crabs, ratio: weight", "model", 'no model "crabs"'),
        ("ratio: weight", "model", "Name the model"),
        ("model: crab, ratio: width", "ratio", "There are: (Intercept), weight."),
        ("model: colour, prediction: {weight: 2}", "prediction", "Give a value for color"),
        ("model: colour, prediction: {weight: 2, color: 9}", "prediction", "not a level"),
        ("model: crab, prediction: {weight: $w}", "prediction", 'no drawn value "w"'),
        ("model: crab, prediction: {weight: 2}, scale: odds", "prediction", "Only a binomial model"),
        ("model: quasi, measure: aic", "measure", "no likelihood"),
        ("model: crab, measure: theta", "measure", "negative.binomial"),
        ("model: crab, comparison: {against: colour}", "comparison", "cannot be compared"),
        ("model: launch, crossing: {column: temperature, mean: 2}", "crossing", "never equals 2"),
        ("model: launch, row: {number: 99, measure: fitted}", "row", "Row 99"),
        ("arithmetic: b0 + b2", "arithmetic", '"b2" is not a value'),
        ("arithmetic: b0 +", "arithmetic", "stops short"),
    ],
)
def test_an_error_has_its_path_and_names_its_cause(quantity, path, message):
    with pytest.raises(SpecError) as error:
        build_question(f"number: {{{quantity}}}")
    assert error.value.path[:4] == ("exercises", 0, "number", path)
    assert message in error.value.message


def test_a_value_that_depends_on_itself_is_an_error():
    with pytest.raises(SpecError, match="a → b → a") as error:
        build_question("values: {a: {arithmetic: b}, b: {arithmetic: a + 1}}\nnumber: {arithmetic: a}")
    assert error.value.path == ("exercises", 0, "values", "a")
