import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grading.core.diagnoses import InvalidAnswerError
from grading.notebooks import rendering
from grading.notebooks.parser import parse_notebook
from grading.notebooks.rendering import render_cells
from tests.support.notebooks import create_document, create_ipynb, create_markdown_cell


@pytest.mark.parametrize(
    ("filename", "text", "expected_code"),
    [
        ("a.docx", "x", "wrong-file-type"),
        ("a.ipynb", create_ipynb("x")[:-5], "not-a-notebook"),
        ("a.ipynb", '{"worksheets": []}', "not-a-notebook"),
        ("a.ipynb", "[" * 100_000, "not-a-notebook"),
        ("a.ipynb", create_ipynb("x", language="julia"), "no-code"),
        ("a.ipynb", create_ipynb(*["x"] * 1001), "too-many-cells"),
        ("a.Rmd", "```{r}\n```\n" * 1001, "too-many-cells"),
        ("a.Rmd", "Text.\n```r\nx\n```", "no-code"),
        ("a.Rmd", "x" * 1_000_001, "file-text-too-long"),
        ("a.Rmd", create_document(("r a", "<<a>>\n" * 100)), "code-too-long"),
        ("a.Rmd", create_document("x", front_matter="params: [a"), "invalid-front-matter"),
        ("a.R", "x" * 500_001, "code-too-long"),
        ("a.py", "PK\0\0", "not-text"),
    ],
    ids=lambda value: value[:20],
)
def test_parse_notebook_rejects_with_the_cause(filename, text, expected_code):
    with pytest.raises(InvalidAnswerError) as error:
        parse_notebook(filename, text)
    assert error.value.code == expected_code


@pytest.mark.parametrize(
    ("text", "expected_sources"),
    [
        ("1. Item\n\n   ```{r}\n   if (a)\n     b\n   ```\n", ["if (a)\n  b"]),
        ("> ```{r}\n> a\n>\n> b\n> ```", ["a\n\nb"]),
        ("````{r}\nx <- '\n```\n'\n````", ["x <- '\n```\n'"]),
        ("````{verbatim}\n```{r}\na\n```\n````\n```{R}\nb\n```", ["b"]),
        ("```{{r}}\na\n```\n```{.r}\nb\n```\n``` {r}  \nc", ["c"]),
        ("```{r}\na\n```{r}\nb\n```", ["a", "b"]),
    ],
)
def test_chunks_are_delimited_as_in_knitr(text, expected_sources):
    assert [cell.source for cell in parse_notebook("a.Rmd", text).code_cells] == expected_sources


def test_parameters_become_an_r_list():
    header = "title: a: b\nparams:\n  n: 3\n  day: !r Sys.Date()\n  all: yes\n  name: {label: Name, value: [a, b]}"
    assert parse_notebook("a.Rmd", create_document("x", front_matter=header)).code_cells[0].source == (
        'params <- list("n" = 3, "day" = Sys.Date(), "all" = TRUE, "name" = c("a", "b"))'
    )


FRAGMENTS = [*"`{}r,='\"([ \n\r:>", "```{r", "```", "#| ", "eval", "---\n", "params:", "<<a>>", " a", "!r", "&a", "*a"]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join))
def test_any_document_is_parsed_or_rejected(text):
    with contextlib.suppress(InvalidAnswerError):
        notebook = parse_notebook("a.Rmd", f"{text}\n```{{r}}\nlast\n```")
        assert notebook.code_cells


@given(st.text("ab \n#|`{}", min_size=1).filter(lambda code: code.strip() and "```" not in code))
def test_a_chunk_keeps_its_code_and_line(code):
    text = create_document(f"x\n{code}")
    [cell] = parse_notebook("a.Rmd", text).code_cells
    assert cell.source == f"x\n{code}"
    assert text.split("\n")[cell.first_line - 1] == "x"


@pytest.mark.parametrize(("repeat_count", "max_seconds"), [(7000, 60), (1, 0)])
def test_markup_past_a_limit_is_rendered_as_text(monkeypatch, repeat_count, max_seconds):
    monkeypatch.setattr(rendering, "MAX_CPU_SECONDS", max_seconds)
    html = "<div>" * repeat_count
    text = create_ipynb(create_markdown_cell(html), {"source": "1", "outputs": [{"data": {"text/html": html}}]})
    markdown, code = render_cells(parse_notebook("a.ipynb", text), None)
    assert markdown.html == code.saved_outputs[0] == f"<pre>{'&lt;div&gt;' * repeat_count}</pre>"


def test_unclosed_formatting_does_not_multiply_the_page():
    html = "<p>" + "".join(f"<b id={index}>" for index in range(300)) + "<p>a" * 300
    markdown, _code = render_cells(parse_notebook("a.ipynb", create_ipynb(create_markdown_cell(html), "1")), None)
    assert len(markdown.html) < 5 * len(html)


def test_rendering_keeps_content_and_removes_active_markup():
    html = '<table onclick="a()"><tr><td>7</td></tr></table><script>a()</script><svg onload="a()"></svg>'
    saved_outputs = [{"data": {"text/html": html}}, {"data": {"image/svg+xml": ['<svg onload="a()"/>']}}]
    text = create_ipynb(
        create_markdown_cell(
            f"$\\beta$ <b>bold</b> [link](javascript:a()) ![plot](attachment:p.png) ![](https://example.org/p)\n\n{html}",
            attachments={"p.png": {"image/png": "AAAA"}},
        ),
        {"source": "'<script>'", "outputs": saved_outputs},
    )
    markdown, code = render_cells(parse_notebook("a.ipynb", text), None)
    page = "".join([markdown.html, code.html, *code.saved_outputs])
    for expected in [
        "<mi>β</mi>",
        "<b>bold</b>",
        "data:image/png;base64,AAAA",
        "<td>7</td>",
        "data:image/svg+xml;base64,",
    ]:
        assert expected in page
    for unexpected in ["<script", "<svg", "onclick", "onload", "href", "example.org"]:
        assert unexpected not in page
