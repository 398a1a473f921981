"""Hypothesis tests on seeded random data, compared with the installed R."""

import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from glmkit import GlmError
from glmkit.hypothesis_tests import run_test
from glmkit.hypothesis_tests.results import format_result
from tests.support.r_session import evaluate_in_r, format_r_frame, format_r_value

SEED_COUNT = 24
# The method, our formula, the options to draw, and R's call on the data frame `d`.
CASES = {
    "one-sample t": ("t.test", "x ~ 1", "mu alternative conf_level", "t.test(x ~ 1, d"),
    "two-sample t": ("t.test", "x ~ a", "mu alternative conf_level var_equal", "t.test(x ~ a, d"),
    "paired t": ("t.test", "Pair(x, y) ~ 1", "mu alternative conf_level", "t.test(Pair(x, y) ~ 1, d"),
    "one-way": ("oneway.test", "y ~ g", "var_equal", "oneway.test(y ~ g, d"),
    "kruskal": ("kruskal.test", "x ~ g", "", "kruskal.test(x ~ g, d"),
    "signed rank": ("wilcox.test", "x ~ 1", "mu alternative correct exact", "wilcox.test(x ~ 1, d"),
    "paired ranks": ("wilcox.test", "Pair(x, y) ~ 1", "alternative correct", "wilcox.test(Pair(x, y) ~ 1, d"),
    "rank sum": ("wilcox.test", "x ~ a", "mu alternative correct exact", "wilcox.test(x ~ a, d"),
    "pearson": ("cor.test", "~ x + y", "alternative conf_level", "cor.test(~ x + y, d"),
    "rank correlation": ("cor.test", "~ x + y", "correlation alternative exact", "cor.test(~ x + y, d"),
    "one proportion": ("prop.test", "b ~ 1", "p alternative conf_level correct", "prop.test(sum(d$b), nrow(d)"),
    "two proportions": ("prop.test", "b ~ a", "alternative conf_level correct", "prop.test(table(d$a, -d$b)"),
    "three proportions": ("prop.test", "b ~ g", "correct", "prop.test(table(d$g, -d$b)"),
    "binomial": ("binom.test", "~ b", "p alternative conf_level", "binom.test(sum(d$b), nrow(d)"),
    "goodness of fit": ("chisq.test", "~ g", "", "chisq.test(table(d$g)"),
    "2 by 2": ("chisq.test", "~ a + b", "correct", "chisq.test(d$a, d$b"),
    "frequencies": ("chisq.test", "count ~ g + h", "", "chisq.test(xtabs(count ~ g + h, d)"),
    "fisher": ("fisher.test", "~ a + b", "alternative conf_level", "fisher.test(d$a, d$b"),
    "larger fisher": ("fisher.test", "~ g + h", "", "fisher.test(d$g, d$h, workspace = 2e6"),
    "mcnemar": ("mcnemar.test", "~ a + b", "correct", "mcnemar.test(d$a, d$b"),
    "bowker": ("mcnemar.test", "~ g + h", "", "mcnemar.test(d$g, d$h"),
}
OPTION_VALUES = {
    "mu": [0, 0.5, -1.25],
    "p": [0.5, 0.3, 0.85],
    "alternative": ["two.sided", "less", "greater"],
    "conf_level": [0.95, 0.9, 0.995],
    "var_equal": [True, False],
    "correct": [True, False],
    "exact": [None, None, False],
    "correlation": ["spearman", "kendall"],
}
DESCRIBE_RESULT = """list(
  text = capture.output(print(result)),
  numbers = as.double(unlist(result[c("statistic", "parameter", "p.value", "estimate", "conf.int")])),
  cells = as.double(unlist(result[c("expected", "residuals", "stdres")]))
)"""


def draw_frame(rng):
    size = rng.choice([9, 10, 17, 30, 56])
    x = rng.normal(0.4, 2, size).round(rng.choice([0, 6]))
    frame = pd.DataFrame({"x": x, "y": (rng.uniform(-1, 1) * x + rng.normal(size=size)).round(rng.choice([1, 7]))})
    # The first nine rows put every level, and every pair of levels, in the data.
    for name, levels, first_rows in (("a", "vu", "uvuvuvuvu"), ("g", "pqr", "pppqqqrrr"), ("h", "pqr", "pqrpqrpqr")):
        frame[name] = [*first_rows, *map(str, rng.choice(list(levels), size - 9))]
    frame["b"] = [1, 0, *(rng.random(size - 2) < np.where(frame.a[2:] == "u", rng.random(), 0.4)).astype(int)]
    frame["count"] = rng.integers(1, 400, size)
    frame.loc[size - 1, "x"] = rng.choice([np.nan, x[-1]])
    return frame


def format_r_options(options):
    names = {name: "method" if name == "correlation" else name.replace("_", ".") for name in options}
    return "".join(f", {names[name]} = {format_r_value(value)}" for name, value in options.items())


def remove_data_line(lines):
    return [line.strip() for line in lines if line.strip() and not line.startswith("data:")]


def assert_equals_r(result, expected, label):
    statistic = [] if result.statistic is None else [result.statistic]
    numbers = [*statistic, *result.parameters.values(), result.p_value, *result.estimates.values()]
    numbers += result.conf_int or ()
    assert_allclose(numbers, np.array(expected["numbers"], dtype=float), rtol=1e-8, atol=1e-12, err_msg=label)
    if expected["cells"]:
        cells = np.concatenate(
            [x.T.ravel() for x in (result.expected, result.residuals, result.standardised_residuals)]
        )
        assert_allclose(cells, expected["cells"], rtol=1e-9, atol=1e-12, err_msg=label)
    # R prints the rounding error of a statistic that is exactly zero.
    if not any(abs(number) < 1e-12 for number in (*statistic, *result.estimates.values())):
        assert remove_data_line(str(result).splitlines()) == remove_data_line(expected["text"]), label


@pytest.fixture(scope="module")
def random_cases():
    cases, expressions = [], []
    for seed in range(SEED_COUNT):
        rng = np.random.default_rng(seed)
        frame = draw_frame(rng)
        for name, (_, _, option_names, call) in CASES.items():
            drawn = {key: OPTION_VALUES[key][rng.integers(len(OPTION_VALUES[key]))] for key in option_names.split()}
            options = {key: value for key, value in drawn.items() if value is not None}
            cases.append((name, frame, options))
            expressions.append(
                f"d <- {format_r_frame(frame)}; result <- {call}{format_r_options(options)}); {DESCRIBE_RESULT}"
            )
    return list(zip(cases, evaluate_in_r(expressions), strict=True))


@pytest.mark.needs("R")
def test_run_test_equals_r_on_random_data(random_cases, subtests):
    for (name, frame, options), expected in random_cases:
        method, formula, _, _ = CASES[name]
        with subtests.test(name):
            result = run_test(method, formula, frame, **options)
            assert_equals_r(result, expected, f"{name}, {len(frame)} rows, {options}")


FIGURE_CASES = [
    ("t.test", {"n": 12, "mean": 5.2, "sd": 1.1, "mu": 5}, "t.test(draw(12, 5.2, 1.1), mu = 5)"),
    ("t.test", {"n": [8, 11], "mean": [5, 7], "sd": [1, 3]}, "t.test(draw(8, 5, 1), draw(11, 7, 3))"),
    ("t.test", {"n": 9, "mean": 2, "sd": 3, "paired": True}, "t.test(draw(9, 2, 3), rep(0, 9), paired = TRUE)"),
    ("t.test", {"x": [1, 4, 6], "y": [2, 9, 9, 12]}, "t.test(c(1, 4, 6), c(2, 9, 9, 12))"),
    (
        "oneway.test",
        {"n": 6, "mean": [1, 2, 4], "sd": [1, 2, 1], "var_equal": True},
        "oneway.test(c(draw(6, 1, 1), draw(6, 2, 2), draw(6, 4, 1)) ~ gl(3, 6), var.equal = TRUE)",
    ),
    ("kruskal.test", {"x": [[1, 5, 2], [7, 9], [3, 8, 8]]}, "kruskal.test(list(c(1, 5, 2), c(7, 9), c(3, 8, 8)))"),
    ("cor.test", {"r": 0.8, "n": 5}, "cor.test(1:5, c(2, 1, 4, 3, 5))"),
    ("prop.test", {"x": 0, "n": 20, "p": 0.1}, "prop.test(0, 20, 0.1)"),
    ("prop.test", {"x": [15, 25], "n": 50, "p": [0.3, 0.4]}, "prop.test(c(15, 25), c(50, 50), c(0.3, 0.4))"),
    ("binom.test", {"x": 20, "n": 20}, "binom.test(20, 20)"),
    (
        "chisq.test",
        {"x": [315, 108, 101, 32], "p": [9, 3, 3, 1], "rescale_p": True},
        "chisq.test(c(315, 108, 101, 32), p = c(9, 3, 3, 1) / 16)",
    ),
    ("fisher.test", {"x": [[3, 1], [1, 3]]}, "fisher.test(rbind(c(3, 1), c(1, 3)))"),
    ("fisher.test", {"x": [[7, 0], [2, 5]]}, "fisher.test(rbind(c(7, 0), c(2, 5)))"),
    ("fisher.test", {"x": [[1198, 1493], [557, 1278]]}, "fisher.test(rbind(c(1198, 1493), c(557, 1278)))"),
]


@pytest.mark.needs("R")
def test_run_test_equals_r_from_summary_figures():
    define_draw = "draw <- function(n, mean, sd) mean + sd * as.vector(scale(1:n))"
    expressions = [f"{define_draw}; result <- {call}; {DESCRIBE_RESULT}" for _, _, call in FIGURE_CASES]
    for (method, arguments, call), expected in zip(FIGURE_CASES, evaluate_in_r(expressions), strict=True):
        assert_equals_r(run_test(method, **arguments), expected, call)


def test_z_test_uses_the_known_standard_deviation():
    result = run_test("z.test", n=25, mean=103, sigma=15, mu=100)
    # From R: 2 * pnorm(-1) and 103 + c(-3, 3) * qnorm(0.975).
    assert_allclose([result.statistic, result.p_value, *result.conf_int], [1, 0.3173105, 97.120108, 108.879892], 1e-7)


FRAME = pd.DataFrame({"y": [1, 4, np.nan, 3, 2, 8, 5, 4], "a": list("uuuuvvvv"), "g": list("pqrpqrpq"), "k": 3})


def test_long_format_pairs_drop_the_partner_of_a_missing_value():
    result = run_test("t.test", "y ~ a", FRAME, paired=True)
    assert (result.estimates, result.parameters) == ({"mean difference": -2}, {"df": 2})


def test_format_result_hides_blank_fields():
    text = format_result(run_test("t.test", n=12, mean=5.25, sd=1.1), blank=["statistic", "p_value", "interval"])
    assert "t = ____, df = 11, p-value = ____" in text
    assert re.findall(r"\d+\.\d+", text) == ["5.25"]


@pytest.mark.parametrize(
    ("method", "formula", "arguments", "message"),
    [
        ("ttest", "y ~ 1", {}, "Did you mean “t.test”"),
        ("t.test", "y ~ a", {"var_equals": True}, "Did you mean “var_equal”"),
        ("t.test", "y ~ a", {"alternative": "both"}, "two.sided, less, greater"),
        ("t.test", "y ~ a", {"conf_level": 95}, "between 0 and 1"),
        ("t.test", "y ~ g", {}, "compares 2 groups, but y by g has 3"),
        ("t.test", "y ~ g", {"paired": True}, "2 groups of equal size"),
        ("t.test", "y ~ a + g", {}, "Write it as y ~ 1"),
        ("t.test", "a ~ 1", {}, "needs numbers"),
        ("t.test", "k ~ 1", {}, "k is constant"),
        ("t.test", None, {"n": 10, "mean": 1}, "`sd` is required"),
        ("t.test", None, {"n": 2.5, "mean": 1, "sd": 1}, "integer counts, not 2.5"),
        ("t.test", None, {"n": [5, 6, 7], "mean": [1, 2], "sd": 1}, "one number for each group"),
        ("wilcox.test", None, {"n": 10, "mean": 1, "sd": 1}, "requires the observations"),
        ("oneway.test", "k ~ a", {}, "do not vary"),
        ("cor.test", "~ y + k", {}, "constant"),
        ("prop.test", "g ~ 1", {}, "name one of them as `success`"),
        ("prop.test", None, {"x": 12, "n": 10}, "exceed the trials"),
        ("chisq.test", "k ~ a", {}, "Write it as ~ a or ~ a + b"),
        ("chisq.test", "~ a", {"p": [0.5, 0.6]}, "sums to 1.1"),
        ("chisq.test", None, {"x": [[1, 2], [3]]}, "rows of equal length"),
        ("mcnemar.test", "~ a + g", {}, "square table"),
    ],
)
def test_run_test_names_the_cause_of_invalid_input(method, formula, arguments, message):
    with pytest.raises(GlmError, match=re.escape(message)):
        run_test(method, formula, FRAME if formula else None, **arguments)
