"""Seeded random formulas and fits, checked against the R that is installed."""

import json
import subprocess
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import glmkit

pytestmark = pytest.mark.needs("R")

SEED, FORMULA_COUNT, FIT_COUNT = 3, 400, 60
SIMPLE_TERMS = ["a", "b", "g", "x", "z", "flag", "factor(n)", "gap"]
CALLS = [
    *("log(x)", "log(x+1,2)", "log(base=10,x)", "sqrt(abs(z))", "exp(-z/10)", "log1p(x)", "log2(x)", "log10(x)"),
    *("I(x^2)", "I(x**2)", "I(-x^2*z)", "I(x%%2)", "I(n%/%2)", "I(x*100000)", "I(x/1e-3)", "I(x*.50)", "I(2L*x)"),
    *("I(x>5)", "I(x>=5&z<0)", "I(!flag|gap>0)", "I(a=='low')", "I(g!='p')", "I(a%in%c('low','mid'))", "I(n%in%1:2)"),
    *("scale(x)", "scale(gap)", "scale(x,scale=FALSE)", "scale(x,center=5,scale=2)", "scale(x,F)", "I(x-mean(x))"),
    *("poly(x,1)", "poly(x,3)", "poly(z,degree=2)", "poly(z,2,raw=T)", "I((x-median(x))/sd(x))", "pmax(z,0)"),
    *(
        "as.factor(n)",
        "factor(gap>0)",
        "factor(x>6)",
        "C(factor(a),contr.treatment)",
        "C(factor(a),contr.SAS)",
        "cut(x,c(-Inf,5,9))",
        "factor(n/4)",
        "factor(n*1e5)",
        "factor(g)",
        "factor(odd)",
    ),
    *("factor(n,levels=c(10,1,2))", "factor(n,levels=1:2)", "factor(n,labels=c('s','m','l'))", "factor(n,labels='L')"),
    *("factor(a,c('mid','low','high','none'))", "factor(n,labels=c('s','s','l'))", "odd", "`body mass`"),
    *("ordered(n)", "factor(a,ordered=TRUE)", "ordered(round(x/3))", "I(ordered(n)>1)", "log(`body mass`)"),
    *("relevel(factor(a),'mid')", "relevel(factor(n),ref='2')", "relevel(factor(n),ref=3)", "as.character(n)"),
    *("C(factor(a),contr.sum)", "C(factor(n),helmert)", "C(factor(a),base=2)", "C(factor(a),SAS)", "is.na(gap)"),
    *("as.numeric(flag)", "as.numeric(factor(a))", "as.integer(x)", "as.logical(n-1)", "round(x,1)", "floor(z)"),
    *("ifelse(x>5,1,0)", "ifelse(gap>0,'up','down')", "ifelse(flag,x,z)", "cbind(x,z)", "cbind(u=x,z^2)"),
    *("cut(x,3)", "cut(x,c(0,4,8,20))", "cut(x,c(-Inf,5,Inf))", "cut(x,c(2,5,Inf),right=FALSE)", "cut(x*1000,2)"),
    *("cut(n,c(1,2,10),include.lowest=TRUE)", "cut(z,2,labels=c('lo','hi'))", "cut(x,seq(0,15,by=5),labels=FALSE)"),
    *("cut(x,quantile(x),include.lowest=T)", "interaction(a,b)", "interaction(b,n,sep='_',drop=TRUE)", "log(z+.01)"),
    *("offset(log(x))", "sin(2*pi*x/12)", "."),
]
UNUSUAL_LEVELS = [
    "<1",
    "10",
    "2",
    "a b",
    "A",
    "a",
    "_x",
    "-x",
    "(y)",
    "ç",
    "Z",
    "+",
    "a.b",
    "a-b",
    "ö",
    "$",
    "%",
    "1.5",
]
FAMILIES = [
    *(("gaussian", link, "positive") for link in ("identity", "log", "inverse")),
    *(("binomial", link, "binary") for link in ("logit", "probit", "cloglog", "cauchit")),
    ("binomial", "logit", "word"),
    ("binomial", "probit", "cbind(hits, trials - hits)"),
    ("quasibinomial", "logit", "cbind(hits, trials - hits)"),
    *(("poisson", link, "count") for link in ("log", "sqrt", "identity")),
    ("quasipoisson", "log", "count"),
    ("negative.binomial", "log", "count"),
    *(("Gamma", link, "positive") for link in ("inverse", "log", "identity")),
    *(("inverse.gaussian", link, "positive") for link in ("1/mu^2", "log")),
]
RIGHT_SIDES = ["x + a", "a * b", "a / x", "0 + b + z", "poly(x, 2) + g", "a:b + gap", "x + z + I(x - z)", "1"]


def run_r_cases(tmp_path, cases, data=""):
    request = tmp_path / "request.json"
    request.write_text(json.dumps({"data": data, "cases": cases}))
    script = Path(__file__).with_name("against_r.R")
    return json.loads(subprocess.run(["Rscript", script, request], capture_output=True, check=True).stdout)


def make_random_frame(rng, size):
    frame = pd.DataFrame(
        {
            "a": rng.permutation(np.resize(["mid", "low", "high"], size)),
            "b": rng.permutation(np.resize(["yes", "no"], size)),
            "g": rng.permutation(np.resize(["p", "q", "r", "p", "q", "r", None], size)),
            "x": rng.uniform(1, 14, size).round(2),
            "z": rng.normal(0, 2, size).round(1),
            "n": rng.permutation(np.resize([10, 2, 1], size)),
            "flag": rng.permutation(np.resize([True, False], size)),
            "gap": np.where(np.arange(size) % 11 == 7, np.nan, rng.normal(size=size).round(2)),
        }
    )
    return frame.assign(y=rng.poisson(5, size))


def to_csv(frame):
    return frame.assign(flag=frame.flag.map({True: "TRUE", False: "FALSE"})).to_csv(index=False, na_rep="NA")


def make_random_terms(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        return str(rng.choice([SIMPLE_TERMS, CALLS, ["0", "1", "-1"]][rng.choice(3, p=[0.8, 0.15, 0.05])]))
    operator = rng.choice([" + ", " + ", " + ", ":", ":", " * ", " * ", "/", " - ", " %in% ", "^"])
    left = make_random_terms(rng, depth - 1)
    text = f"({left})^{rng.integers(2, 4)}" if operator == "^" else left + operator + make_random_terms(rng, depth - 1)
    return f"({text})" if rng.random() < 0.4 else text


def test_design_matrices_agree_with_r(tmp_path):
    rng = np.random.default_rng(SEED)
    frame = make_random_frame(rng, 36).assign(odd=UNUSUAL_LEVELS * 2, **{"body mass": np.arange(1.0, 37)})
    formulas = [f"y ~ {call}{rest}" for call in CALLS for rest in ("", ":b - 1")]
    formulas += [f"y ~ {make_random_terms(rng, 3)}{rng.choice(['', '', ' - 1'])}" for _ in range(FORMULA_COUNT)]
    r_results = run_r_cases(tmp_path, [{"formula": formula} for formula in formulas], to_csv(frame))

    assert all(r_results[: 2 * len(CALLS)])
    compared_count = 0
    for formula, expected in zip(formulas, r_results, strict=True):
        if expected is None or len(expected["columns"]) > 500 or len(expected["labels"]) > 100:
            continue
        design = glmkit.design(formula, frame)
        assert (design.columns, design.term_labels) == (expected["columns"], expected["labels"]), formula
        assert (design.assign, list(design.rows + 1)) == (expected["assign"], expected["rows"]), formula
        assert_allclose(design.matrix.ravel(), expected["matrix"], rtol=1e-9, atol=1e-10, err_msg=formula)
        compared_count += 1
    assert compared_count > 0.9 * len(formulas)


def make_random_fit_case(rng, family, link, response):
    frame = make_random_frame(rng, int(rng.integers(90, 140)))
    eta = 0.05 * (frame.x - 7) + 0.3 * (frame.b == "yes") + 0.05 * frame.z
    size, probability = len(frame), 1 / (1 + np.exp(-eta))
    frame["positive"] = rng.gamma(12, np.exp(eta + 2) / 12).round(3)
    frame["count"] = rng.poisson(rng.gamma(4, np.exp(eta + 2) / 4))
    frame["binary"] = rng.binomial(1, probability)
    frame["word"] = np.where(frame.binary, "No", "maybe")
    frame["trials"] = rng.integers(0, 12, size)
    frame["hits"] = rng.binomial(frame.trials, probability)
    frame["w"] = rng.integers(int(family == "gaussian"), 4, size)  # R's gaussian AIC is infinite with a zero weight
    offset = " + offset(z / 20)" if link in ("log", "logit", "identity") and rng.random() < 0.4 else ""
    formula = f"{response} ~ {rng.choice(RIGHT_SIDES)}{offset}"
    weights = "w" if rng.random() < 0.4 else None
    return {"formula": formula, "family": family, "link": link, "weights": weights, "data": to_csv(frame)}


def test_fits_agree_with_r(tmp_path):
    rng = np.random.default_rng(SEED)
    cases = [make_random_fit_case(rng, *FAMILIES[number % len(FAMILIES)]) for number in range(FIT_COUNT)]
    r_results = run_r_cases(tmp_path, cases)

    assert sum(result is not None for result in r_results) > 0.85 * FIT_COUNT
    for case, expected in zip(cases, r_results, strict=True):
        if expected is None:
            continue
        frame = pd.read_csv(StringIO(case.pop("data")))
        model = glmkit.fit(case["formula"], frame, case["family"], case["link"], case["weights"])
        first_rows, has_weight = frame.iloc[model.design.rows[:5]], model.prior_weights > 0
        assert list(model.params.index) == expected.pop("names"), case
        derived = {
            "predictions": model.predict(first_rows, "link"),
            "prediction_errors": model.predict_se(first_rows),
            **{f"{kind}_residuals": model.residuals(kind) for kind in ("deviance", "pearson")},
            "working_residuals": model.residuals("working")[has_weight],
            "leverage": model.leverage[has_weight],
            "cooks_distance": model.cooks_distance[has_weight],
            "anova_deviances": model.anova()["Resid. Dev"],
            "anova_p_values": model.anova().iloc[:, -1],
        }
        for name, value in expected.items():
            actual = np.array(derived[name] if name in derived else getattr(model, name), dtype=float)
            actual[np.isinf(actual)] = np.nan  # JSON has one null for both
            rtol = 1e-4 if name.startswith("anova") else 1e-6  # R fits the smaller models at its default control
            assert_allclose(actual, np.array(value, dtype=float), rtol=rtol, atol=1e-7, err_msg=f"{name} of {case}")
