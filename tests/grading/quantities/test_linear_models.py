"""The quantities of linear models and their mistakes. R computes every answer."""

import numpy as np
import pytest
from pydantic import ValidationError
from ruamel.yaml import YAML

import glmkit
from grading.building import build_questions
from grading.core.answers import Answer
from grading.core.schema import SpecError
from grading.feedback import get_feedback
from grading.grader import grade_answers
from grading.samples import generate_sample_answers
from grading.specs import LessonSpec
from tests.support.programs import require_program
from tests.support.questions import load_table
from tests.support.r_session import evaluate_in_r, format_r_frame

MODELS = {
    "cars": {"data": "mtcars.csv", "formula": "mpg ~ wt + hp + factor(cyl)"},
    "crossed": {"data": "mtcars.csv", "formula": "mpg ~ factor(cyl) * factor(am)"},
    "additive": {"data": "mtcars.csv", "formula": "mpg ~ factor(cyl) + factor(am)"},
    "origin": {"data": "mtcars.csv", "formula": "mpg ~ 0 + wt + qsec"},
    "weighted": {"data": "mtcars.csv", "formula": "mpg ~ wt + hp", "weights": "carb"},
    "aliased": {"data": "mtcars.csv", "formula": "mpg ~ wt + I(2 * wt) + hp"},
    "ozone": {"data": "airquality.csv", "formula": "Ozone ~ factor(Month)"},
    "logged": {"data": "trees.csv", "formula": "log(Volume) ~ Girth"},
    "shifted": {"data": "trees.csv", "formula": "log10(Volume + 1) ~ Girth"},
    "counts": {"data": "mtcars.csv", "formula": "carb ~ wt + hp + qsec", "family": "poisson"},
    "quasi": {"data": "mtcars.csv", "formula": "carb ~ wt + hp", "family": "quasipoisson"},
}
NEW_CAR = "data.frame(wt = 3, hp = 120, cyl = 6)"
CAR = "prediction: {wt: 3, hp: 120, cyl: 6}"
TREE = "predict(m, data.frame(Girth = 12)"
MAY_TO_JULY = "tukey: {term: factor(Month), levels: [7, 5]"
# A model, a quantity, R's answer, and the expected diagnosis (None if the answer is correct). The fit is `m`.
CASES = [
    *((name, "measure: r_squared", "summary(m)$r.squared", None) for name in ("cars", "origin", "weighted", "ozone")),
    *((name, "measure: adj_r_squared", "summary(m)$adj.r.squared", None) for name in ("cars", "origin", "aliased")),
    *((name, "measure: sigma", "sigma(m)", None) for name in ("cars", "weighted")),
    *((name, "measure: bic", "BIC(m)", None) for name in ("cars", "weighted", "counts")),
    *((name, "measure: f_statistic", "summary(m)$fstatistic[1]", None) for name in ("cars", "origin")),
    ("ozone", "measure: f_p_value", "anova(m)[1, 5]", None),
    ("cars", "measure: r_squared", "cor(fitted(m), m$model$mpg)", "r-not-r-squared"),
    ("cars", "measure: r_squared", "summary(m)$adj.r.squared", "adjusted-r-squared"),
    ("cars", "measure: adj_r_squared", "summary(m)$r.squared", "unadjusted-r-squared"),
    ("cars", "measure: sigma", "sd(resid(m))", "sd-of-residuals"),
    ("cars", "measure: sigma", "sigma(m)^2", "no-square-root"),
    ("cars", "measure: bic", "AIC(m)", "aic-not-bic"),
    ("cars", "measure: bic", "BIC(m) - log(32)", None),
    ("cars", "measure: bic, method: r", "BIC(m) - log(32)", "other-method"),
    ("cars", f"{CAR}, type: prediction", f"predict(m, {NEW_CAR}, interval = 'p')[-1]", None),
    ("cars", f"{CAR}, type: prediction, level: 0.9", f"predict(m, {NEW_CAR}, interval = 'p', level = 0.9)[-1]", None),
    ("cars", f"{CAR}, type: prediction", f"predict(m, {NEW_CAR}, interval = 'c')[-1]", "confidence-not-prediction"),
    ("cars", f"{CAR}, type: prediction", f"predict(m, {NEW_CAR}, interval = 'p', level = 0.9)[-1]", "wrong-level"),
    ("cars", CAR, f"predict(m, {NEW_CAR}, interval = 'p')[-1]", "prediction-not-confidence"),
    ("logged", "prediction: {Girth: 12}, scale: original", f"exp({TREE}))", None),
    ("logged", "prediction: {Girth: 12}, scale: original", f"{TREE})", "not-back-transformed"),
    ("logged", "prediction: {Girth: 12}, scale: original", f"10^{TREE})", "wrong-logarithm"),
    ("logged", "prediction: {Girth: 12}, scale: original", f"exp({TREE}) + sigma(m)^2 / 2)", "lognormal-mean"),
    ("logged", "prediction: {Girth: 12}, scale: original, type: prediction", f"exp({TREE}, interval = 'p')[-1])", None),
    ("shifted", "prediction: {Girth: 12}, scale: original", f"10^{TREE}, interval = 'c')[-1] - 1", None),
    *(
        (name, f"row: {{number: 17, measure: {measure}}}", f"{function}(m)['17']", None)
        for name in ("cars", "weighted", "ozone", "counts", "quasi")
        for measure, function in (("standardised_residual", "rstandard"), ("studentised_residual", "rstudent"))
    ),
    ("counts", "row: {number: 17, measure: standardised_residual}", "rstandard(m, type = 'pearson')[17]", None),
    ("cars", "row: {number: 17, measure: standardised_residual}", "rstudent(m)[17]", "studentised-residual"),
    ("cars", "row: {number: 17, measure: standardised_residual}", "resid(m)[17] / sigma(m)", "leverage-ignored"),
    ("cars", "row: {number: 17, measure: studentised_residual}", "rstandard(m)[17]", "standardised-residual"),
    ("cars", "row: {number: largest_residual, measure: studentised_residual}", "max(rstudent(m))", None),
    ("cars", "vif: wt", "car::vif(m)[1, 1]", None),
    ("cars", "vif: factor(cyl)", "car::vif(m)[3, 1]", None),
    ("cars", "vif: factor(cyl)", "car::vif(m)[3, 3]", "scaled-gvif"),
    ("cars", "vif: factor(cyl)8", "solve(cor(model.matrix(m)[, -1]))[4, 4]", None),
    ("cars", "vif: wt", "1 / car::vif(m)[1, 1]", "tolerance-not-vif"),
    ("counts", "vif: hp", "car::vif(m)[2]", None),
    ("counts", "vif: hp", "solve(cor(model.matrix(m)[, -1]))[2, 2]", None),
    *(
        ("crossed", f"anova: {{term: factor(cyl), measure: {measure}}}", f"anova(m)[1, {column}]", None)
        for column, measure in enumerate(("df", "sum_sq", "mean_sq", "statistic", "p_value"), start=1)
    ),
    ("crossed", "anova: {term: factor(cyl), type: II}", "car::Anova(m)[1, 3]", None),
    ("crossed", "anova: {term: 'factor(cyl):factor(am)', type: II, measure: p_value}", "car::Anova(m)[3, 4]", None),
    ("weighted", "anova: {term: wt, type: II, measure: sum_sq}", "car::Anova(m)[1, 1]", None),
    ("aliased", "anova: {term: hp}", "anova(m)['hp', 4]", None),
    ("origin", "anova: {term: wt, measure: sum_sq}", "anova(m)[1, 2]", None),
    ("ozone", "anova: {term: Residuals, measure: mean_sq}", "anova(m)[2, 3]", None),
    ("ozone", "anova: {term: Total, measure: sum_sq}", "sum(anova(m)[, 2])", None),
    ("ozone", "anova: {term: factor(Month), measure: df}", "nlevels(m$model[[2]])", "reference-counted"),
    ("ozone", "anova: {term: factor(Month), measure: sum_sq}", "anova(m)[2, 2]", "wrong-anova-row"),
    ("ozone", "anova: {term: factor(Month)}", "anova(m)[1, 2] / anova(m)[2, 2]", "ratio-of-sums"),
    ("crossed", "anova: {term: factor(cyl), type: II}", "anova(m)[1, 4]", "sequential-sums"),
    ("crossed", "anova: {term: factor(cyl)}", "car::Anova(m)[1, 3]", "type-ii-sums"),
    ("ozone", f"{MAY_TO_JULY}}}", "TukeyHSD(aov(m))[[1]]['7-5', 1]", None),
    ("ozone", f"{MAY_TO_JULY}}}", "TukeyHSD(aov(m))[[1]]['7-5', 2:3]", None),
    ("ozone", f"{MAY_TO_JULY}}}", "-TukeyHSD(aov(m))[[1]]['7-5', 3:2]", "wrong-sign"),
    (
        "ozone",
        f"{MAY_TO_JULY}}}",
        "coef(m)[3] + c(-1, 1) * round(qtukey(0.95, 5, 111), 2) * sqrt(vcov(m)[3, 3] / 2)",
        None,
    ),
    ("ozone", f"{MAY_TO_JULY}}}", "confint(m)[3, ]", "unadjusted-comparison"),
    ("ozone", f"{MAY_TO_JULY}}}", "confint(m, level = 0.995)[3, ]", "bonferroni"),
    ("ozone", f"{MAY_TO_JULY}, measure: p_value}}", "TukeyHSD(aov(m))[[1]]['7-5', 4]", None),
    ("ozone", f"{MAY_TO_JULY}, measure: p_value}}", "coef(summary(m))[3, 4]", "unadjusted-comparison"),
    ("additive", "tukey: {term: factor(am), levels: [1, 0]}", "TukeyHSD(aov(m))[[2]][2:3]", None),
    ("additive", "tukey: {term: factor(am), levels: [1, 0]}", "confint(m)[4, ]", None),
    (
        "crossed",
        "tukey: {term: 'factor(cyl):factor(am)', levels: ['6:1', '4:0']}",
        "TukeyHSD(aov(m))[[3]]['6:1-4:0', 2:3]",
        None,
    ),
]


def evaluate_with_fits(pairs):
    """Evaluate each (model name, R expression) with that model's fit in `m`."""
    require_program("Rscript")
    expressions = []
    for name, expression in pairs:
        model = MODELS[name]
        function = f"glm(family = {model['family']}, " if "family" in model else "lm("
        frame = format_r_frame(load_table(model["data"]))
        fit = f"{function}formula = {model['formula']}, data = d, weights = {model.get('weights', 'NULL')})"
        expressions.append(f"d <<- {frame}; m <- {fit}; as.numeric(unlist({expression}))")
    return evaluate_in_r(expressions)


@pytest.fixture(scope="module")
def r_answers():
    return dict(zip(CASES, evaluate_with_fits((case[0], case[2]) for case in CASES), strict=True))


def build_exercise(exercise):
    lesson = LessonSpec(models=MODELS, exercises=[{"id": "e", "prompt": "?", **YAML(typ="safe").load(exercise)}])
    tables = {model["data"]: load_table(model["data"]) for model in MODELS.values()}
    return list(build_questions("lesson", lesson, tables, "secret")), lesson.exercises[0].text


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case[0]}-{case[2]}")
def test_answer_from_r_gets_expected_verdict(case, r_answers):
    model, quantity, _, diagnosis = case
    kind = "number" if len(r_answers[case]) == 1 else "interval"
    digits = "" if "df}" in quantity else ", digits: 5"
    [question], text = build_exercise(f"{kind}: {{model: {model}, {quantity}{digits}}}")
    verdict = grade_answers(question, {"answer": Answer("; ".join(f"{x:.7g}" for x in r_answers[case]))})
    assert (verdict.status, verdict.diagnosis) == ("incorrect" if diagnosis else "correct", diagnosis)
    for sample in generate_sample_answers(question):
        verdict = grade_answers(question, sample.answers)
        assert sample.find_mismatch(verdict) is None
        assert all(get_feedback(verdict, question, text))


def test_glmkit_tables_equal_r():
    new_car = {"wt": 3, "hp": 120, "cyl": 6}
    cases = {
        ("cars", "summary(m)[c('r.squared', 'adj.r.squared', 'sigma')]"): lambda m: [
            m.r_squared,
            m.adj_r_squared,
            m.sigma,
        ],
        ("cars", f"predict(m, {NEW_CAR}, interval = 'p')[-1]"): lambda m: m.predict_interval(
            new_car, kind="prediction"
        ),
        ("cars", "car::vif(m)[, 1]"): lambda m: m.vif(),
        ("weighted", "rstandard(m)"): lambda m: m.standardised_residuals(),
        ("weighted", "rstudent(m)"): lambda m: m.studentised_residuals(),
        ("crossed", "anova(m)[1:3, ]"): lambda m: m.anova_lm()[:3],
        ("crossed", "car::Anova(m)[1:3, ]"): lambda m: m.anova_lm("II").iloc[:3, [1, 0, 3, 4]],
        ("crossed", "TukeyHSD(aov(m))[[1]][, 1:3]"): lambda m: m.tukey_hsd("factor(cyl)").iloc[:, :3],
        ("ozone", "TukeyHSD(aov(m))[[1]]"): lambda m: m.tukey_hsd("factor(Month)"),
    }
    for ((name, _), compute), expected in zip(cases.items(), evaluate_with_fits(cases), strict=True):
        spec = MODELS[name]
        model = glmkit.fit(spec["formula"], load_table(spec["data"]), weights=spec.get("weights"))
        np.testing.assert_allclose(np.ravel(compute(model), order="F"), expected, rtol=1e-5)


def test_anova_cells_carry_an_error_forward():
    cell = "{id: %s, number: {model: ozone, anova: {term: factor(Month), measure: %s}}}"
    [question], _ = build_exercise(f"parts: [{cell % ('sum', 'sum_sq')}, {cell % ('mean', 'mean_sq')}]")
    verdict = grade_answers(question, {"sum": Answer("20000"), "mean": Answer("5000")})
    assert verdict.score == 0.5


def test_variants_have_different_keys():
    questions, _ = build_exercise(
        f"interval: {{model: ozone, {MAY_TO_JULY}}}}}\nvariants: {{count: 2, data: resample}}"
    )
    assert len({question.parts[0].key.values for question in questions}) == 5


@pytest.mark.parametrize(
    ("exercise", "message"),
    [
        ("number: {model: counts, measure: r_squared}", "Only a linear model"),
        ("interval: {model: counts, prediction: {wt: 3, hp: 99, qsec: 17}, type: prediction}", "Only a linear model"),
        ("interval: {model: cars, coefficient: wt, type: prediction}", '"type" goes with prediction'),
        (f"number: {{model: cars, {CAR}, scale: original}}", 'This response is "mpg"'),
        ("number: {model: aliased, vif: wt}", "no aliased column"),
        ("number: {model: aliased, anova: {term: I(2 * wt)}}", "0 degrees of freedom"),
        ("number: {model: cars, anova: {term: Residuals}}", "has no statistic"),
        ("number: {model: cars, tukey: {term: wt, levels: [1, 2]}}", "not a term of factors"),
        ("number: {model: cars, tukey: {term: factor(cyl), levels: [4, 5]}}", 'level "5"'),
        (f"interval: {{model: ozone, {MAY_TO_JULY}, measure: p_value}}}}", "no confidence limits"),
    ],
)
def test_undefined_quantity_is_rejected_with_its_cause(exercise, message):
    with pytest.raises((SpecError, ValidationError), match=message):
        build_exercise(exercise)
