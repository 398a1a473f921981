"""A script as the key of a code exercise. Literal expected values are R's."""

import json

import pytest

from courses.content.issues import CourseValidationError
from grading.core.answers import Answer
from grading.grader import grade_answers
from tests.support.scripts import build_variants

pytestmark = pytest.mark.needs("sandbox", "R")

TEETH = "toothgrowth.csv"
SUMMARY = "library(dplyr)\nkey <- toothgrowth |> group_by(supp, dose) |> summarise(mean_len = mean(len), n = n())"
GROUPED = "toothgrowth.groupby(['supp', 'dose']).agg(mean_len=('len', 'mean'), n=('len', 'size'))"
ORDERS = "customer,amount\n" + "".join(f"c{index * 7 % 9},{index * 37 % 101 + 0.25}\n" for index in range(40))
CUSTOMERS = "customer,city\n" + "".join(f"c{index},{'ABC'[index % 3]}\n" for index in range(9))
JOIN = "key <- merge(orders, customers)"
WIDE = "key <- tidyr::pivot_wider(sleepstudy, names_from = Days, values_from = Reaction)"
MIXED = "fit <- lme4::lmer(Reaction ~ Days + (Days | Subject), sleepstudy)\nkey <- sqrt(vcov(fit)[2, 2])"
MIXED_IN_PYTHON = """\
import statsmodels.formula.api as smf
result = smf.mixedlm("Reaction ~ Days", sleepstudy, groups="Subject", re_formula="{}").fit().bse["Days"]"""
COX = "key <- coef(survival::coxph(survival::Surv(lwt, low) ~ smoke + age, birthwt))"
COX_IN_PYTHON = """\
import statsmodels.formula.api as smf
result = smf.phreg("lwt ~ {} + smoke", birthwt, status=birthwt.low, ties="efron").fit().params"""
GENERATOR = "d <- data.frame(x = round(rnorm(30, 50, 9), 1))\nlimit <- sample(c(45, 55), 1)"
GENERATED_KEY = "key <- mean(d$x[d$x > limit])"

_questions = {}


def build_question(sandbox, code, data, check, language="r", scripts=None, check_keys=None, **exercise_keys):
    kind, options = (check, {}) if isinstance(check, str) else check
    check = {"variable": "result", kind: {"script": "s", "variable": "key"} | options} | (check_keys or {})
    exercise = {"id": "e", "prompt": "?", "code": {"checks": [check], "solution": {"r": "NULL"}}} | exercise_keys
    lesson = json.dumps({"scripts": scripts or {"s": {"data": data, language: code}}, "exercises": [exercise]})
    if lesson not in _questions:
        _questions[lesson] = build_variants(sandbox, lesson, orders=ORDERS, customers=CUSTOMERS)[0]
    return _questions[lesson]


def grade(sandbox, question, code):
    verdict = grade_answers(question, {"answer": Answer(code, "r" if "<-" in code else "python")}, sandbox=sandbox)
    return verdict.diagnosis or verdict.status


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (f"result = {GROUPED}", "correct"),
        (f"result = {GROUPED}.reset_index().iloc[::-1, ::-1].round(2)", "correct"),
        (SUMMARY.replace("key", "result").replace("supp, dose", "dose = factor(dose), supp"), "correct"),
        (f"result = {GROUPED.replace("'mean'", "'median'")}", "wrong-value"),
        (f"result = {GROUPED}.reset_index().assign(supp=['VC'] * 3 + ['OJ'] * 3)", "wrong-value"),
        (f"result = {GROUPED}.head(5)", "too-few-rows"),
        (f"result = {GROUPED}.drop(columns='n')", "missing-column"),
        (f"result = {GROUPED}.assign(n=11)", "wrong-value"),
        (f"result = {GROUPED}.assign(mean_len=[13.23, 22.7, 26.06, 7.98, 16.77, 26.14])", "pasted-value"),
        ("result = 1", "not-a-frame"),
    ],
)
def test_grouped_summary(sandbox, code, expected):
    assert grade(sandbox, build_question(sandbox, SUMMARY, [TEETH], "frame"), code) == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("result = toothgrowth[toothgrowth.len > 20].iloc[::-1].sort_values('dose')[['dose', 'len']]", "correct"),
        ("result = toothgrowth[toothgrowth.len > 20][['dose', 'len']]", "wrong-order"),
        ("result = toothgrowth[toothgrowth.len > 20].sort_values('dose')", "extra-column"),
        ("result = toothgrowth[toothgrowth.len >= 20].sort_values('dose')[['dose', 'len']]", "too-many-rows"),
    ],
)
def test_filter_sort_and_select(sandbox, code, expected):
    script = "key <- subset(toothgrowth[order(toothgrowth$dose), ], len > 20, c(len, dose))"
    question = build_question(sandbox, script, [TEETH], ("frame", {"sorted_by": ["dose"], "extra_columns": False}))
    assert grade(sandbox, question, code) == expected


@pytest.mark.parametrize(
    "code",
    [
        "result = orders.merge(customers, how='left', validate='many_to_one')",
        "result <- dplyr::right_join(customers, orders, by = 'customer')",
    ],
)
def test_join(sandbox, code):
    assert grade(sandbox, build_question(sandbox, JOIN, ["orders.csv", "customers.csv"], "frame"), code) == "correct"


def test_reshape(sandbox):
    code = "result = sleepstudy.pivot(index='Subject', columns='Days', values='Reaction')"
    assert grade(sandbox, build_question(sandbox, WIDE, ["sleepstudy.csv"], "frame"), code) == "correct"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("result <- rev(tapply(toothgrowth$len, toothgrowth$supp, mean))", "correct"),
        ("result <- aggregate(len ~ supp, toothgrowth, mean)", "correct"),
        ("m <- tapply(toothgrowth$len, toothgrowth$supp, mean); result <- setNames(rev(m), names(m))", "wrong-value"),
        ("result <- mean(toothgrowth$len)", "wrong-length"),
    ],
)
def test_named_vector_from_python(sandbox, code, expected):
    question = build_question(sandbox, "key = toothgrowth.groupby('supp').len.mean()", [TEETH], "vector", "python")
    assert grade(sandbox, question, code) == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("result = orders.nlargest(3, 'amount').customer", "correct"),
        ("result = list(orders.nlargest(3, 'amount').customer)[::-1]", "wrong-order"),
    ],
)
def test_text_vector(sandbox, code, expected):
    question = build_question(sandbox, "key <- orders$customer[order(-orders$amount)][1:3]", ["orders.csv"], "vector")
    assert grade(sandbox, question, code) == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (MIXED_IN_PYTHON.format("~Days"), "correct"),
        (MIXED_IN_PYTHON.format("~1"), "wrong-value"),
        ("result = 1.545789", "pasted-value"),
    ],
)
def test_mixed_model(sandbox, code, expected):
    assert grade(sandbox, build_question(sandbox, MIXED, ["sleepstudy.csv"], "number"), code) == expected


@pytest.mark.parametrize(("factor", "expected"), [(1.009, "correct"), (1.012, "wrong-value")])
def test_authored_tolerance(sandbox, factor, expected):
    question = build_question(sandbox, "key <- sd(trees$Volume)", ["trees.csv"], ("number", {"tolerance": "1%"}))
    assert grade(sandbox, question, f"result = {factor} * trees.Volume.std()") == expected


@pytest.mark.parametrize(("term", "expected"), [("age", "correct"), ("ht", "wrong-value")])
def test_cox_model(sandbox, term, expected):
    assert (
        grade(sandbox, build_question(sandbox, COX, ["birthwt.csv"], "vector"), COX_IN_PYTHON.format(term)) == expected
    )


@pytest.mark.parametrize(
    ("language", "script", "code"),
    [
        (
            "r",
            "key <- coef(mgcv::gam(Volume ~ Girth, data = trees))[[2]]",
            "import numpy as np\nresult = np.polyfit(trees.Girth, trees.Volume, 1)[0]",
        ),
        (
            "python",
            "from sklearn.linear_model import LinearRegression\n"
            "key = LinearRegression().fit(trees[['Girth']], trees.Volume).coef_[0]",
            "result <- coef(lm(Volume ~ Girth, trees))[2]",
        ),
    ],
)
def test_installed_packages(sandbox, language, script, code):
    assert grade(sandbox, build_question(sandbox, script, ["trees.csv"], "number", language), code) == "correct"


@pytest.mark.parametrize(
    ("code", "expected"), [("result = (toothgrowth.len > 20).sum()", "correct"), ("result = 28", "pasted-value")]
)
def test_count_follows_the_data(sandbox, code, expected):
    question = build_question(sandbox, "key <- sum(toothgrowth$len > 20)", [TEETH], "number")
    assert grade(sandbox, question, code) == expected


@pytest.mark.parametrize(
    "scripts",
    [
        {"s": {"tables": ["d"], "r": f"{GENERATOR}\n{GENERATED_KEY}"}},
        {
            "g": {"tables": ["d"], "r": GENERATOR},
            "s": {"data": ["d"], "r": f"limit <- sample(40:55, 1)\n{GENERATED_KEY}"},
        },
    ],
)
def test_generated_data_keep_the_printed_parameter(sandbox, scripts):
    question = build_question(sandbox, "", [], "number", scripts=scripts, script="s", prompt="Above {{ limit }}?")
    assert grade(sandbox, question, f"result = d.x[d.x > {question.values['limit'].code}].mean()") == "correct"
    assert (
        grade(sandbox, question, f"result = {question.parts[0].key.checks[0].visible.numeric.values[0]}")
        == "pasted-value"
    )


def test_parameter_drawn_from_the_data_is_kept_on_hidden_data(sandbox):
    exercises_yaml = """
        scripts:
          s:
            data: [insectsprays.csv]
            r: |
              spray <- sample(unique(insectsprays$spray), 1)
              key <- mean(insectsprays$count[insectsprays$spray == spray])
        exercises:
          - id: e
            prompt: "Mean count with {{ name }}?"
            values: {name: {script: s, variable: spray}}
            code:
              checks: [{variable: m, number: {script: s, variable: key}}]
              solution: {r: "m <- with(insectsprays, mean(count[spray == '{{ name }}']))"}
            variants: {count: 1, data: resample}
    """
    for question in build_variants(sandbox, exercises_yaml).values():
        assert grade(sandbox, question, question.parts[0].key.solutions["r"]) == "correct"


def test_constant_key_must_opt_out_of_the_hidden_run(sandbox):
    script = "key <- length(unique(toothgrowth$supp))"
    with pytest.raises(CourseValidationError, match='"hidden: false"'):
        build_question(sandbox, script, [TEETH], "number")
    question = build_question(sandbox, script, [TEETH], "number", check_keys={"hidden": False})
    assert [grade(sandbox, question, f"result = {count}") for count in (2, 3)] == ["correct", "wrong-value"]
