"""Distributions and other functions in typed arithmetic. distributions.tsv holds R's values."""

import math
import random
from contextlib import suppress
from pathlib import Path

import pytest
from scipy import stats

from grading.core.diagnoses import InvalidAnswerError
from grading.numbers.expressions import evaluate
from grading.numbers.functions import FUNCTIONS
from grading.numbers.grammar import parse_author_expression
from grading.numbers.intervals import parse_interval
from grading.numbers.parser import parse_number

R_VALUES = [line.split("\t") for line in Path(__file__).with_name("distributions.tsv").read_text().splitlines()]


def test_learners_and_authors_get_the_values_of_r():
    expected = pytest.approx({call: float(value) for call, value in R_VALUES}, rel=1e-9, abs=1e-300)
    assert {call: parse_number(call).value for call, _ in R_VALUES} == expected
    assert {call: evaluate(parse_author_expression(call, lambda _: None)) for call, _ in R_VALUES} == expected


@pytest.mark.parametrize("method", ["density", "cdf", "sf", "ppf", "isf"])
@pytest.mark.parametrize(
    ("name", "positional", "named"),
    [
        ("norm", (), {"loc": 1, "scale": 4}),
        ("t", (7, 1, 2), {}),
        ("chi2", (), {"df": 4}),
        ("f", (3,), {"dfd": 12}),
        ("binom", (), {"n": 12, "p": 0.3}),
        ("poisson", (2.5,), {}),
        ("expon", (), {"scale": 5}),
    ],
)
def test_scipy_calls_give_the_values_of_scipy(name, positional, named, method):
    if method == "density":
        method = "pmf" if name in ("binom", "poisson") else "pdf"
    x = 0.9 if method in ("ppf", "isf") else 3
    arguments = ", ".join([*map(str, positional), *(f"{parameter}={value}" for parameter, value in named.items())])
    expected = pytest.approx(getattr(getattr(stats, name), method)(x, *positional, **named), rel=1e-9)
    assert parse_number(f"stats.{name}.{method}({x}, {arguments})").value == expected
    assert parse_number(f"{name}({arguments}).{method}({x})").value == expected


@pytest.mark.parametrize(
    ("text", "locale", "expected"),
    [
        ("dbinom(3,10,0.5)", "en", 0.1171875),
        ("dbinom(3,10,.5)", "tr", 0.1171875),
        ("dbinom(3, 10, 0,5)", "tr", 0.1171875),
        ("dbinom(3; 10; 0,5)", "en", 0.1171875),
        ("choose(10,3)", "et", 120),
        ("pnorm(1,96)", "en", 0.9750021),
        ("pnorm(120,100,150)", "en", 0.5530351),
        ("pt(sqrt(4),10)", "en", 0.9633060),
        ("pexp(1,2)", "en", 0.8646647),
        ("pexp(1,2)", "tr", 0.6988058),
        ("round(2.345,1)", "en", 2.3),
        ("p = 1 - pchisq(3.84, df=1)", "en", 0.05004352),
        ("ceiling((1.96 * 10 / 2.8)^2)", "en", 49),
        ("math.ceil(2.2) * math.comb(4, 2)", "en", 18),
        ("df 23", "en", 23),
        ("23 df", "en", 23),
        ("t(23) = 2.1", "en", 2.1),
    ],
)
def test_commas_and_labels_are_read_as_meant(text, locale, expected):
    assert parse_number(text, locale).value == pytest.approx(expected, rel=1e-6)


def test_an_interval_may_use_named_arguments():
    bounds = parse_interval("10 ± qt(0.975, df = 9) * 2", "en")
    assert [bound.value for bound in bounds] == pytest.approx([5.475686, 14.524314])


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("pnorm(1, mu = 2)", "wrong-arguments"),
        ("pt(2, 5, 1)", "wrong-arguments"),
        ("dbinom(2, 5)", "wrong-arguments"),
        ("pnorm(1, lower.tail = 2)", "wrong-arguments"),
        ("exp(TRUE) + 1", "one-argument"),
        ("pnorm(1, 0, -1)", "undefined"),
        ("qt(1.5, 3)", "undefined"),
        ("dbinom(1, 2.5, 0.5)", "undefined"),
        ("factorial(171)", "too-large"),
        ("choose(1e18, 1e9)", "too-large"),
        ("qbinom(0.5, 1e300, 0.5)", "too-large"),
    ],
)
def test_an_invalid_call_is_refused(text, code):
    with pytest.raises(InvalidAnswerError) as error:
        parse_number(text)
    assert error.value.code == code


def test_extreme_arguments_give_a_finite_number_or_a_refusal():
    rng = random.Random(0)
    arguments = ["0", "1", "-1", "0.5", "0.01", "1e-300", "1e300", "-1e300", "1e7", "9999999", "1e300*1e300", "TRUE"]
    for name in list(FUNCTIONS) * 60:
        with suppress(InvalidAnswerError):
            text = f"{name}({', '.join(rng.choices(arguments, k=rng.randint(1, 3)))})"
            assert math.isfinite(parse_number(text).value)
