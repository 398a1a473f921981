"""Code checks on mixed, ordinal, multinomial and two-part models, with each language's own result objects."""

import pytest

from grading.core.schema import SpecError
from tests.support.extended_models import build_variants, get_outcome

PYTHON_IMPORTS = """\
import numpy as np, statsmodels.api as sm, statsmodels.formula.api as smf
from statsmodels.miscmodels.ordinal_model import OrderedModel
"""
ORDERED = 'factor(Sat, c("Low", "Medium", "High"))'
LMER = "lme4::lmer(Reaction ~ %s, sleepstudy)"
MIXEDLM = 'smf.mixedlm("Reaction ~ Days", sleepstudy, groups="Subject", re_formula="%s")'
GLMER = "lme4::glmer(cbind(%s) ~ factor(period) + (1 | herd), cbpp, binomial)"
ZEROINFL = "pscl::zeroinfl(art ~ fem + ment | %s, biochemists)"
CASES = [
    ("model: slopes", "r", LMER % "scale(Days) + (Days | Subject)", "correct"),
    ("model: slopes", "r", LMER % "Days + (Days || Subject)", "incorrect wrong-random-effects"),
    ("model: slopes", "r", LMER % "Days + (Days | Subject), REML = FALSE", "incorrect ml-not-reml"),
    ("model: slopes", "r", "lm(Reaction ~ Days, sleepstudy)", "incorrect clusters-ignored"),
    ("model: slopes", "python", MIXEDLM % "~Days" + ".fit()", "correct"),
    ("model: slopes", "python", MIXEDLM % "1" + ".fit()", "incorrect random-slope-omitted"),
    ("model: slopes", "python", MIXEDLM % "~Days", "incorrect not-fitted"),
    ("model: line", "python", MIXEDLM % "1" + ".fit()", "incorrect wrong-random-effects"),
    ("model: herds", "r", GLMER % "incidence, size - incidence", "correct"),
    ("model: herds", "r", GLMER % "size - incidence, incidence", "incorrect wrong-response"),
    ("model: ordinal", "r", f"MASS::polr({ORDERED} ~ Cont + Infl, housing, Freq)", "correct"),
    ("model: ordinal", "r", "MASS::polr(factor(Sat) ~ Infl + Cont, housing, Freq)", "incorrect alphabetical-order"),
    ("model: probit", "python", 'OrderedModel(crab.color, crab[["weight"]]).fit(method="bfgs")', "correct"),
    ("model: probit", "r", "MASS::polr(factor(color) ~ weight, crab)", "incorrect wrong-link"),
    ("model: nominal", "r", f"nnet::multinom({ORDERED} ~ Infl + Cont, housing, Freq)", "correct"),
    ("model: colour, coding: same", "python", 'smf.mnlogit("color ~ width", crab).fit()', "correct"),
    ("model: colour, coding: same", "r", "nnet::multinom(-color ~ width, crab)", "incorrect other-coding"),
    ("model: inflated", "r", ZEROINFL % "ment", "correct"),
    ("model: inflated", "r", ZEROINFL % "kid5", "incorrect wrong-likelihood"),
    ("model: inflated", "r", ZEROINFL % "1", "incorrect missing-term"),
    (
        "model: inflated",
        "python",
        'sm.ZeroInflatedPoisson.from_formula("art ~ fem + ment", biochemists, '
        "exog_infl=sm.add_constant(biochemists.ment)).fit(maxiter=200)",
        "correct",
    ),
    ("model: hurdle", "r", 'pscl::hurdle(art ~ fem + ment, biochemists, dist = "negbin")', "correct"),
    ("model: hurdle", "r", "pscl::hurdle(art ~ fem + ment, biochemists)", "incorrect wrong-family"),
    (
        "number: {model: slopes, random: {measure: variance}}",
        "python",
        MIXEDLM % "~Days" + ".fit().cov_re.iloc[0, 0]",
        "correct",
    ),
    ("number: {model: slopes, random: {measure: variance}}", "python", "612.09", "incorrect pasted-value"),
    (
        "vector: {model: herds, of: standard_errors}",
        "r",
        f"sqrt(diag(as.matrix(vcov({GLMER % 'incidence, size - incidence'}))))",
        "correct",
    ),
    (
        "vector: {model: ordinal, of: ratios}",
        "r",
        f"exp(coef(MASS::polr({ORDERED} ~ Infl + Cont, housing, Freq)))",
        "correct",
    ),
    (
        "vector: {model: ordinal, of: ratios}",
        "r",
        f"exp(-coef(MASS::polr({ORDERED} ~ Infl + Cont, housing, Freq)))",
        "incorrect ordinal-sign",
    ),
    (
        "number: {model: inflated, probability: {at: {fem: Men, ment: 3}, equal_to: 0}}",
        "r",
        f'predict({ZEROINFL % "ment"}, data.frame(fem = "Men", ment = 3), "prob")[1]',
        "correct",
    ),
]


def create_exercise(check):
    return f"code: {{checks: [{{variable: result, {check}}}], solution: {{r: 'NULL'}}}}"


@pytest.mark.needs("R")
@pytest.mark.parametrize(("check", "language", "expression", "expected"), CASES)
def test_code_answer_gets_its_outcome(check, language, expression, expected, sandbox):
    code = f"result <- {expression}" if language == "r" else f"{PYTHON_IMPORTS}result = {expression}"
    assert get_outcome(create_exercise(check), code, language, sandbox=sandbox) == expected


@pytest.mark.parametrize(
    ("check", "message"),
    [
        ("vector: {model: slopes, of: leverage}", "has no vector of leverage"),
        ("design: {model: ordinal}", "needs a generalized linear model"),
        ("frame: {model: probit, rows: {weight: [2]}, columns: {fit: response}}", "has no prediction"),
    ],
)
def test_unavailable_check_raises_spec_error(check, message):
    with pytest.raises(SpecError, match=message):
        build_variants(create_exercise(check))
