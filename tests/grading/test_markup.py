import pytest
from bs4 import BeautifulSoup

from grading.markup import find_markup_errors, render
from grading.numbers.notation import Value

VALUES = {"b0": Value(15.0429, decimals=1), "b1": Value(-0.23216, 2), "level": Value("<b>*x*</b> \\frac{")}


def render_page(markdown, locale="en"):
    return BeautifulSoup(render(markdown, VALUES, locale), "html.parser")


@pytest.mark.parametrize(
    ("markdown", "locale", "text"),
    [
        ("{{ b0 }} and {{b1}}", "en", "15.0 and −0.23"),
        ("{{ b0 }} `{{ b1 }}` $0.5 {{ b1 }}$", "et", "15,0 -0.23 0,5−0,23"),
        ("${{ b0 }} + {{ b1 }} x$", "en", "15.0−0.23x"),
        ("$1 - {{ b1 }}$", "en", "1−(−0.23)"),
        ("${{ b1 }}^2$", "en", "(−0.23)2"),
        ("It costs $5 and $10.", "en", "It costs $5 and $10."),
        ("{{ level }}", "en", "<b>*x*</b> \\frac{"),
    ],
)
def test_values_are_printed_in_the_readers_notation(markdown, locale, text):
    assert render_page(markdown, locale).text.strip() == text


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (Value(9.996, 3), "10.0"),
        (Value(0.125, decimals=2), "0.13"),
        (Value(-0.001, decimals=2), "0.00"),
        (Value(4065.4, 3), "4070"),
        (Value(1.2595e-19, 2), "1.3 × 10⁻¹⁹"),
        (Value(0.1 + 0.2), "0.3"),
        (Value(173), "173"),
    ],
)
def test_values_are_rounded_half_away_from_zero(value, text):
    assert value.text() == text


@pytest.mark.parametrize(
    "markdown",
    [
        "<script>alert(1)</script>",
        "[a](javascript:alert(1))",
        r"$\text{<img src=x onerror=alert(1)>}$",
        r"$\href{javascript:alert(1)}{x}$ $\color{red} x$",
        "${{ level }}$ `{{ level }}`",
        "| a |\n| --: |\n| 1 |",
        r"$$\begin{aligned} a &= b \\ c &= d \end{aligned}$$",
    ],
)
def test_no_markup_script_or_style_gets_through(markdown):
    assert not render_page(markdown).select("script, img, b, [href], [style]")


def test_maths_becomes_mathml():
    assert render_page(r"$\hat\beta_1$").select_one("math msub mover[accent] mi").text == "β"
    assert render_page("$$x$$").math["display"] == "block"


def test_punctuation_stays_on_the_line_of_its_maths():
    page = render_page("Take $x$), then <$y$> & stop.")
    assert [span.text for span in page.select(".math-end")] == ["x),"]
    assert page.text.strip() == "Take x), then <y> & stop."


def test_errors_come_with_their_lines():
    errors = list(find_markup_errors("{{ b0 }}\n\n{{ b2 }}\n\n$\\nonsense$\n\n```r\n{{ fine }}\n```", VALUES))
    assert [line for line, _ in errors] == [3, 5]
    assert '"b2"' in errors[0][1] and "nonsense" in errors[1][1]
