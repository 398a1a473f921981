import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grading.core.diagnoses import InvalidAnswerError
from grading.numbers.intervals import parse_interval


def parse_bounds(text, locale="en", **options):
    return tuple(bound.value for bound in parse_interval(text, locale, **options))


# fmt: off
TYPED_FORMATS = [
    "({}, {})", "[{},{}]", "{}; {}", "]{}; {}[", "({}, {}]", "{} {}", "{}\t{}", "{}\n{}", "{} to {}", "from {} to {}",
    "{} – {}", "{}–{}", "{} - {}", "{}-{}", "{}..{}", "{} … {}", "{} ~ {}", "between {} and {}", "{} ile {} arasında",
    "{} kuni {}", "{} ถึง {}", "{} < OR < {}", "{} ≤ β1 ≤ {}", "CI = ({}, {})", "95% CI: {} to {}", "95% CI [{}, {}]",
    "95% confidence interval: ({}; {})", "lower = {}, upper = {}", "lower: {} upper: {}", "c({}, {})", "{}°F to {}°F",
    "{} & {}", "{} → {}", "95% UV {}–{}", "95% interval {} to {}",
]
PASTED_FORMATS = [
    "[1] {} {}", "   2.5 %   97.5 % \n{} {} ",
    "Waiting for profiling to be done...\n          2.5 %   97.5 %\nweight {} {}", " 5 %  95 %\n(Intercept) {} {}",
    "       lwr  upr\n1 {} {}", "       1        2 \n{} {} ", "     [,1] [,2]\n[1,] {} {}",
    "0    {}\n1    {}\nName: weight, dtype: float64", "        0         1\nweight  {}  {}",
    "lower    {}\nupper    {}\ndtype: float64", "array([{}, {}])", "array([[{}, {}]])", "[{} {}]", "[[{}  {}]]",
    "(np.float64({}), np.float64({}))", "2.5 %  {}\n97.5 %  {}",
    '[1] {} {}\nattr(,"conf.level")\n[1] 0.95', "95 percent confidence interval:\n {}  {}",
    "ConfidenceInterval(low=np.float64({}), high=np.float64({}))",
]
# fmt: on


@pytest.mark.parametrize("pair", [(1.587, 2.048), (-0.444, -0.0201), (-0.5, 0.25)])
@pytest.mark.parametrize("template", TYPED_FORMATS + PASTED_FORMATS)
def test_an_interval_is_parsed_however_it_is_written(template, pair):
    assert parse_bounds(template.format(*pair), allow_arithmetic=False) == pair
    assert parse_bounds(template.format(*pair).replace("\n", " ")) == pair


@pytest.mark.parametrize("pair", [(1.587, 2.048), (-0.444, -0.0201)])
@pytest.mark.parametrize("template", TYPED_FORMATS)
def test_decimal_commas_are_distinguished_from_the_separator(template, pair):
    assert parse_bounds(template.format(*(str(bound).replace(".", ",") for bound in pair)), "et") == pair


@pytest.mark.parametrize(
    ("answer", "pair"),
    [
        ("1.8 ± 0.2", (1.6, 2.0)),
        ("0,5 +/- 2*0,1", (0.3, 0.7)),
        ("exp(0.5 ± 2 × 0.1)", (math.exp(0.3), math.exp(0.7))),
        ("exp(0.3), exp(0.7)", (math.exp(0.3), math.exp(0.7))),
        ("exp(0,3) - exp(0,7)", (math.exp(0.3), math.exp(0.7))),
        ("exp(c(0.3, 0.7))", (math.exp(0.3), math.exp(0.7))),
        ("np.exp([0.3, 0.7])", (math.exp(0.3), math.exp(0.7))),
        ("(0.5 - 0.2, 0.5 + 0.2)", (0.3, 0.7)),
        ("(1 - 0.5) to (1 + 0.5)", (0.5, 1.5)),
        ("exp(0.5 + c(-1, 1) * 2 * 0.1)", (math.exp(0.3), math.exp(0.7))),
        ("0.5 + c(-2,2)*0.1", (0.3, 0.7)),
        ("1.80 (1.59, 2.05)", (1.59, 2.05)),
        ("OR = 1.80 [95% CI: 1.59–2.05]", (1.59, 2.05)),
        ("1e-3-2e-3", (0.001, 0.002)),
        ("1.58 -2.05", (1.58, 2.05)),
        ("1,59, 2,05", (1.59, 2.05)),
        ("2.05, 1.59", (1.59, 2.05)),
        ("(1,2)", (1, 2)),
        ("10 200", (10, 200)),
        ("1 200 to 1 500", (1200, 1500)),
        ("58–63%", (0.58, 0.63)),
        ("40% 60%", (0.4, 0.6)),
        ("40 % 60 %", (0.4, 0.6)),
        ("%58 - %63", (0.58, 0.63)),
        ("%58 %63", (0.58, 0.63)),
        ("1 234.5 2 345.6", (1234.5, 2345.6)),
    ],
)
def test_bounds_may_be_expressions_or_given_in_percent(answer, pair):
    assert parse_bounds(answer) == pytest.approx(pair)


@pytest.mark.parametrize(
    ("answer", "locale", "code"),
    [
        ("1.587", "en", "not-two-numbers"),
        ("1,587", "tr", "not-two-numbers"),
        ("(1,587)", "tr", "not-two-numbers"),
        ("-1.5", "en", "not-two-numbers"),
        ("exp(0,589)", "en", "not-two-numbers"),
        ("3.0 (1.5, 2.0)", "en", "not-two-numbers"),
        ("1.5, 1.8, 2.0", "en", "not-two-numbers"),
        ("2.5 % 97.5 %\n(Intercept) 0.45 0.92\nweight 1.58 2.04", "en", "not-two-numbers"),
        ("1,587; 2,048", "en", "ambiguous-comma"),
        ("1,5,2", "tr", "ambiguous-interval"),
        ("-0.02 -0.44", "en", "ambiguous-interval"),
        ("1/0; 2", "en", "division-by-zero"),
    ],
)
def test_an_ambiguous_interval_is_rejected(answer, locale, code):
    with pytest.raises(InvalidAnswerError) as rejection:
        parse_interval(answer, locale)
    assert rejection.value.code == code


@settings(max_examples=150)
@given(st.lists(st.floats(-1e6, 1e6), min_size=2, max_size=2), st.sampled_from(TYPED_FORMATS))
def test_any_two_numbers_round_trip(pair, shape):
    answer = [f"{bound + 0.0:.4f}" for bound in sorted(pair)]
    assert parse_bounds(shape.format(*answer)) == tuple(map(float, answer))
