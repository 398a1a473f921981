"""Imported HTML renders with the same text, and without active content."""

import html
from xml.etree.ElementTree import Element

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from courses.authoring.importing.markup.converter import convert_text
from courses.authoring.importing.resources import QuestionResources
from grading.markup import find_markup_errors, has_malformed_display, render, render_inline

VALUES = {"x": "LEAK", "answer": "LEAK"}
FRAGMENTS = [*"ab1 *_`[]()<>&#$~|!{}:-+=.@ก", "{{ x }}", "::: show a :::", "&amp;", "1. ", "~~", "\\", "http://a.b"]


def convert(source, text_format="html", **options):
    resources = QuestionResources(Element("question"), "Figure")
    return convert_text(source, text_format, resources, **options), list(resources.changes)


def render_source(source, text_format="html"):
    return render(convert(source, text_format)[0], VALUES).replace("\u2060", "").replace("\n", "")


@pytest.mark.parametrize(
    "source, expected",
    [
        ("$5 and $x$ and {{ x }}", "<p>$5 and $x$ and {{ x }}</p>"),
        ("<b>Note:</b>read<i>this </i>now", "<p><strong>Note:</strong>read<em>this</em> now</p>"),
        ("<code>{{ x }}</code>", "<p><code>{{ x }}</code></p>"),
        ("<pre>a &lt;- 1\n```\n{{ x }}</pre>", "<pre><code>a &lt;- 1```{{ x }}</code></pre>"),
        ("<p>1. a<br># b<p>@exercise c", "<p>1. a<br /># b</p><p>@exercise c</p>"),
        ("<ol start=3><li>a<li>b</ol>", '<ol start="3"><li>a</li><li>b</li></ol>'),
        ("<ol type=a><li>x<li>y</ol>", "<p>a. x</p><p>b. y</p>"),
        ("<ol type=I start=13><li>x<li>y</ol>", "<p>XIII. x</p><p>XIV. y</p>"),
        ('<ol style="list-style-type: lower-roman;"><li>x<li>y</ol>', "<p>i. x</p><p>ii. y</p>"),
        ("10<sup>-2</sup> H<sub>0</sub>", "<p>10⁻² H₀</p>"),
        ('<a href="https://a.example/(b) c">d</a>', '<p><a href="https://a.example/%28b%29%20c">d</a></p>'),
    ],
)
def test_html_keeps_its_meaning(source, expected):
    assert render_source(source) == expected


@pytest.mark.parametrize(
    "source, text_format, expected",
    [
        (r"\(a &lt;<br> b\)", "html", "$a < b$"),
        (r"2\(x\)3", "html", "&#50;$x$&#51;"),
        (r"so $$\mbox{a}$$ holds", "html", "so\n\n$$\\text{a}$$\n\nholds"),
        (r"\(\frac{{x}}{2}\)", "html", r"$\frac{{}{x}}{2}$"),
        (r"\({\bf x} + 5%\)", "html", r"${\bf x} + 5\%$"),
        (r"<code>\(x\)</code>", "html", r"`\(x\)`"),
        ("<math><mfrac><mi>a</mi><msqrt><mn>2</mn></msqrt></mfrac></math>", "html", r"$\frac{a}{\sqrt{2}}$"),
        (r"*a* \(x_1 * y_2 * z\)", "markdown", "_a_ $x_1 * y_2 * z$"),
        ("<b>\nc", "plain_text", "\\<b>\\\nc"),
        ("<b>a</b> b\nc", "moodle_auto_format", "**a** b\\\nc"),
    ],
)
def test_maths_and_formats_are_converted(source, text_format, expected):
    assert convert(source, text_format) == (expected, [])


def test_table_keeps_columns_with_merged_cells_and_bars():
    page = BeautifulSoup(
        render_source(r"<table><tr><td rowspan=2>a<td colspan=2>b|c<tr><td>\(P(A|B)\)<td>d</table>"), "html.parser"
    )
    rows = [[cell.get_text() for cell in row.find_all(["th", "td"])] for row in page.find_all("tr")]
    assert rows == [["a", "b|c", ""], ["", "P(A|B)", "d"]]


@pytest.mark.parametrize(
    "source, change",
    [
        ("a<script>alert(1)</script>", "<script> was removed"),
        ('a<iframe src="https://a.example">alert</iframe>', "<iframe> was removed"),
        ("a<svg onload=alert(1)><text>alert</text></svg>", "<svg> was removed"),
        ('a<span style="display: none">alert</span>', "Hidden text"),
        ('<a href="attachment:exercises.yaml" onclick="alert(1)">a</a>', "A link became plain text"),
        ('<a href="javascript:alert(1)">a</a>', "A link became plain text"),
        ('<a href="exercises.yaml">a</a>', "A link became plain text"),
    ],
)
def test_unsafe_content_is_removed_and_reported(source, change):
    markdown, changes = convert(source)
    assert markdown == "a"
    assert change in changes[0]


def test_remote_image_becomes_link():
    assert convert('<img src="https://a.example/b.png" alt="B">')[0] == "[B](https://a.example/b.png)"


@settings(max_examples=120, derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["span", "span", "b", "i", "del", "code", "p", "li"]),
            st.lists(st.sampled_from(FRAGMENTS), max_size=5).map("".join),
        ),
        max_size=5,
    ),
    st.booleans(),
)
def test_any_text_renders_literally(elements, is_inline):
    # Entities keep `$$` and `\(` from being TeX delimiters.
    source = "".join(
        f"<{tag}>{html.escape(text).replace('$', '&#36;').replace('\\', '&#92;')}</{tag}>" for tag, text in elements
    )
    markdown, _changes = convert(source, is_inline=is_inline)
    page = BeautifulSoup(f"<div>{(render_inline if is_inline else render)(markdown, VALUES)}</div>", "html.parser")
    assert "".join(page.get_text().replace("\u2060", "").split()) == "".join(t for _, t in elements).replace(" ", "")
    assert not list(find_markup_errors(markdown, ()))
    assert not has_malformed_display(markdown)
