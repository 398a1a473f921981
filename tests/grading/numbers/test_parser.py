import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grading.core.diagnoses import InvalidAnswerError
from grading.numbers.diagnoses import DIAGNOSES
from grading.numbers.intervals import parse_interval
from grading.numbers.parser import parse_number


def get_rejection_code(text, locale="en", **options):
    with pytest.raises(InvalidAnswerError) as rejection:
        parse_number(text, locale, **options)
    return rejection.value


# fmt: off
@pytest.mark.parametrize("answer", [
    "0.5", "0,5", ".5", ",5", "+0.5", "0.50.", "๐.๕", "٠٫٥", "०.५", "０．５", "0·5", "50%", "50 %", "%50", "% 50",
    "５０％", "50 percent", "yüzde 50", "ร้อยละ 50", "5e-1", "5E-01", "5,0e−1", "5×10^-1", "5 x 10^(-1)", "5·10⁻¹",
    "5*10**-1", r"$5 \times 10^{-1}$", "\u200b0.5\u200e", "\u00a00.5\t", "5 × 10−1", "5x10-1", "0,500 00", "**0.5**",
])
def test_one_half_is_parsed_in_any_notation(answer):
    parsed = parse_number(answer)
    assert (parsed.value, float(parsed.literal)) == (0.5, 0.5)


@pytest.mark.parametrize("answer", [
    "-0.23", "−0.23", "–0.23", "—0.23", "‑0.23", "－0.23", "- 0.23", "-.23", "-23%", "-%23", "%-23", "minus 0.23",
    "23% lower", "decrease of 23%", "%23 azalır",
])
def test_any_minus_sign_is_parsed(answer):
    assert parse_number(answer).value == -0.23


@pytest.mark.parametrize(("answer", "locale", "value"), [
    ("1,803", "tr", 1.803), ("1,803", "et", 1.803), ("1.803", "tr", 1.803), ("0,803", "en", 0.803),
    ("1,80", "en", 1.8), ("1,8027", "th", 1.8027), ("1234,567", "en", 1234.567), ("1,234.5", "en", 1234.5),
    ("1.234,5", "tr", 1234.5), ("1,234,567", "en", 1234567), ("1.234.567", "tr", 1234567), ("4 065", "et", 4065),
    ("4\u202f065,3", "et", 4065.3), ("4\u00a0065", "en", 4065), ("1'234.5", "en", 1234.5),
    ("0.999\u200975", "en", 0.99975), ("%80,3", "tr", 0.803), ("1,803e2", "en", 180.3), ("1,803", "xx-unknown", None),
    ("1,803", "en-gb", None), ("1,803", "th", None),
])
def test_separators_follow_the_locale(answer, locale, value):
    if value is None:
        assert get_rejection_code(answer, locale).parameters == {"typed": "1,803", "decimal": "1.803", "whole": "1803"}
    else:
        assert parse_number(answer, locale).value == value


PASTED = [
    "[1] {}", "## [1] {}", "#> [1] {}", "  weight \n{} ", "(Intercept) \n {} ", "factor(color)2 \n {}",
    "        1 \n{} ", "> exp(coef(m)[2])\n  weight \n{} ", "     [,1]\n[1,] {}", "[[1]]\n[1] {}",
    "'log Lik.' {} (df=2)", '[1] "{}"', "np.float64({})", "array([{}])", "array([[{}]])", "[{}]",
    "array([{}], dtype=float32)", "Out[12]: {}", "0    {}\ndtype: float64", "weight    {}\ndtype: float64",
    "C(color)[T.2]    {}\nName: coef, dtype: float64", "weight:factor(spine)2 \n{}", "0\t{}", "1 \r\n{}",
    "  97.5 % \n{} ", "     5 % \n{} ",
]


@pytest.mark.parametrize("value", [1.802734, -0.2321627])
@pytest.mark.parametrize("template", PASTED)
def test_console_output_is_parsed_with_or_without_its_line_breaks(template, value):
    answer = template.format(value)
    assert parse_number(answer, allow_arithmetic=False).value == value
    if not answer.startswith(">"):
        assert parse_number(answer.replace("\r", "").replace("\n", " "), allow_arithmetic=False).value == value


@pytest.mark.parametrize("answer", [
    "x = 1.8", "x=1.8", "≈ 1.8", "~1.8", "p ≈ 1,8", "β₁ = 1.8", "exp(0.589) = 1.8", "RR = e^0.589 ≈ 1.8", "rr <- 1.8",
    "OR 1.8", "Rate ratio: 1.8", "b1: 1.8", "P(y=1|x=29) = 1.8", "about 1.8", "the answer is 1.8.", "yaklaşık 1,8",
    "ประมาณ 1.8", "1.8°F", "1.8 ºF", "1.8℉", "1.8 degrees F", "1.8x", "1.8×", "1.8-fold", "1.8 times", "1.8kg",
    "1.8 satellites per kg", "1,8 kat", "1,8 korda", "1.8 เท่า", "1.8เท่า", "1.8 ***", "`1.8`", "1 1.8",
    "1.8 (180%)", "1.8 or 180%", "1.8 (2 s.f.)", "1.8 (to 1 decimal place)", "×1.8", "x1.8", "1,8'dir",
    "1,8-kordne", "ประมาณ1.8เท่า", "1.8 (per kilogram)", "1.8, roughly", "1.8 (at 29°F)",
])
def test_labels_and_units_are_ignored(answer):
    assert parse_number(answer).text == "1.8"


@pytest.mark.parametrize(("answer", "value"), [
    ("exp(0.5)", math.exp(0.5)), ("np.exp(0,5)", math.exp(0.5)), ("math.e**0.5", math.exp(0.5)),
    ("e^{0.5}", math.exp(0.5)), ("EXP(−0,5)", math.exp(-0.5)), ("e^-0.5", math.exp(-0.5)), ("2^3", 8), ("2^3^2", 512),
    ("-2^2", -4), ("2³", 8), ("10^-2", 0.01), ("1 - 0.2 - 0.3", 0.5), ("1 -0.25", 0.75), ("8 / 4 / 2", 1),
    ("15 − 0.25 × 20", 10), ("15-0.25x20", 10), ("15 - 0.25·20", 10), ("6 ÷ 4", 1.5), ("√4", 2), ("sqrt(2)", 2**0.5),
    ("ln(e)", 1), ("log(100)", math.log(100)), ("log10(100)", 2), ("plogis(0)", 0.5), ("scipy.special.expit(0)", 0.5),
    ("1/[1+exp(-(1-1))]", 0.5), ("2*pnorm(-1.959964)", 0.05), ("qnorm(0.975)", 1.959964), ("round(1.8027, 2)", 1.8),
    ("pow(1,5; 2)", 2.25), ("1 - pchisq(3.841459, 1)", 0.05), ("100% - 20%", 0.8),
    ("np.exp(np.float64(0.5))", math.exp(0.5)), ("y = 1 + 2", 3), ("about exp(0.5)", math.exp(0.5)),
    ("15 - 0.25(20)", 10), ("exp(1+0.5(-1))", math.exp(0.5)), (r"\frac{1}{1+e^{0}}", 0.5), ("2*10-3", 17),
])
def test_arithmetic_follows_the_standard_rules(answer, value):
    parsed = parse_number(answer)
    assert parsed.value == pytest.approx(value, rel=1e-6)
    assert parsed.literal is None


@pytest.mark.parametrize(("answer", "code"), [
    (" ", "not-a-number"), ("about two", "not-a-number"), ("nan", "not-a-number"), ("inf", "not-a-number"),
    ("-", "not-a-number"), ("1/0", "division-by-zero"), ("log(-1)", "undefined"), ("(-8)^0.5", "undefined"),
    ("9^9^9^9", "too-large"), ("exp(1000)", "too-large"), ("1e200*1e200", "too-large"),
    ("1e999999999", "exponent-too-large"), ("1" * 501, "too-long"), ("(" * 21 + "1+1" + ")" * 21 + "+1", "too-deep"),
    ("-" * 30 + "1", "too-deep"), ("1+" * 120 + "1", "too-many-steps"), ("1.8 ± 0.2", "several-numbers"),
    ("1.8 +/- 0.2", "several-numbers"), ("1.5, 2.0", "several-numbers"), ("1.5 2.0", "several-numbers"),
    ("array([0.65, 1.8])", "several-numbers"), ("1.2.3", "unclear-separators"), ("0.589 (0.065)", "missing-operator"),
    ("exp(1", "unclosed-bracket"), ("1 +", "unfinished"), ("exp 0.5", "needs-brackets"), ("log(8, 2)", "one-argument"),
    ("exp(1,803)", "ambiguous-comma"), ("exp(b1)", "unknown-name"),
])
def test_what_cannot_be_parsed_is_rejected_with_its_cause(answer, code):
    assert get_rejection_code(answer).code == code


@pytest.mark.parametrize("answer", [
    "1.8 or 0.6", "not 1.8", "less than 0.05", "1.8 thousand", "1.8k", "1.8 squared", "0.23 lower", "b0 + 1.8", "1½",
    "2e", "1.8 e", "lower = 1.5, upper = 2.0", "(Intercept) weight \n 0.65 1.80",
    "Intercept 0.65\nweight 1.80\ndtype: float64", "> 0.99", "__import__('math').e", "1.8abc", "1:2", "1 1/2", "5!",
    "log 2", "sin(2)", "1.8\x00", "0.589(0.065)", "1.8 (squared)", "1.8 (log)", "1.8, negative", "x1",
])
def test_nothing_that_would_change_the_value_is_ignored(answer):
    assert get_rejection_code(answer).code in DIAGNOSES
# fmt: on


def test_an_author_can_turn_arithmetic_off():
    assert get_rejection_code("exp(0.589)", allow_arithmetic=False).code == "no-arithmetic"
    assert parse_number("−2.5 × 10⁻⁴", allow_arithmetic=False).value == -0.00025


@pytest.mark.parametrize("answer", ["80.3", "80.3%", "%80,3", "(1.803 - 1) * 100%", "80.3% higher"])
def test_the_percent_sign_is_only_a_unit_where_a_percentage_is_expected(answer):
    assert parse_number(answer, in_percent=True).value == pytest.approx(80.3)


@pytest.mark.parametrize("answer", ["<2e-16", "< 2e-16 ***", "p < 2e-16", "p-value < 2e-16", "≤ 2e-16"])
def test_a_bound_is_kept_apart_from_a_value(answer):
    assert parse_number(answer).text == "< 2e-16"


@given(st.floats(-1e200, 1e200).filter(lambda x: not x or abs(x) > 1e-200), st.sampled_from(["en", "tr", "th", "et"]))
def test_whatever_python_prints_round_trips(number, locale):
    assert parse_number(repr(number), locale).value == number


operations = st.recursive(
    st.floats(0.1, 9).map(repr),
    lambda inner: st.tuples(
        inner, st.sampled_from("+-*/"), inner, st.sampled_from(["{}{}{}", "({} {} {})", "-{}{}{}"])
    ).map(lambda drawn: drawn[3].format(*drawn[:3])),
    max_leaves=8,
)


@given(operations)
def test_arithmetic_agrees_with_python(text):
    try:
        expected = eval(text)
    except ZeroDivisionError:
        assert get_rejection_code(text).code == "division-by-zero"
    else:
        assert parse_number(text).value == pytest.approx(expected)


PIECES = [
    *"0123456789.,;+-*/^()[]{}%<>=±~ \n'e",
    "exp",
    "log",
    "round",
    "pt",
    "1e9",
    "to",
    "²",
    "⁻",
    "๑",
    "√",
    "np.",
    "°F",
    "x",
    "[1]",
]


@settings(max_examples=600)
@given(
    st.one_of(st.text(max_size=40), st.lists(st.sampled_from(PIECES), max_size=25).map("".join)),
    st.sampled_from(["en", "tr"]),
)
def test_any_text_gives_a_finite_number_or_a_rejection_message(text, locale):
    for read in (lambda: [parse_number(text, locale)], lambda: parse_interval(text, locale)):
        try:
            assert all(math.isfinite(parsed.value) and parsed.text for parsed in read())
        except InvalidAnswerError as problem:
            assert str(DIAGNOSES[problem.code].feedback) % problem.parameters
