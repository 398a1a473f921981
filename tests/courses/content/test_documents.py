import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from courses.content.documents import read_document
from courses.content.issues import CourseValidationError


def test_scalars_are_read_as_an_author_means_them():
    text = "a: [no, 1e-3, 007, 12:30, .nan, 2024-01-02, true, '1', -4]\nyes: 'a \\beta'\n1: \"\\\\beta\"\n"
    assert read_document("f", text).value == {
        "a": ["no", 0.001, "007", "12:30", ".nan", "2024-01-02", True, "1", -4],
        "yes": r"a \beta",
        "1": r"\beta",
    }


def test_aliases_and_merges_are_expanded():
    value = read_document("f", "a: &base {x: 1, y: 2}\nb: {<<: *base, y: 3}\n").value
    assert value["b"] == {"x": 1, "y": 3}


ALIAS_BOMB = "a0: &a0 [1, 1]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))


@pytest.mark.parametrize(
    ("text", "expected_error"),
    [
        ('a: 1\nb: "The slope $\\beta$"', r"f:2: in double quotes, \\beta turns into a control character"),
        ('a: 1\nb: "The mean $\\mu$"', "f:2: .* A backslash in double quotes"),
        ("a: 1\nb: {{ n }} crabs", "f:2: YAML takes a text that starts with { for a mapping"),
        ("a: 1\nb: Note: this", "f:2: .* single quotes"),
        ("a: {text: Yes, indeed}", 'f:1: "indeed" has no value. Put quotes around a text with a comma'),
        ("a: {temperature: 29,5}", 'f:1: "5" has no value'),
        ("a: 1\nb: 2\na: 3", 'f:3: "a" is given on line 1 too'),
        ("a: 1\nb:\xa02\nc: 3", "f:2: .* no-break space"),
        ("```yaml\na: 1\n```\n", "f:1: .* Markdown fence. Remove it"),
        ("a: 1\n```\n", "f:2: .* Markdown fence. Remove it"),
        ("a:\n\tb: 1", "f:2: .* spaces, not tabs"),
        ("a: 'open\nb: 1\nc: 2", "f:1: .* Close the quotation mark"),
        ("a: *bold* text", "f:1: there is no &"),
        ("a: !!python/object/apply:os.getcwd []", "f:1: a course file has no ! tags"),
        ("a: 1\n---\nb: 2", "f:2: a second document"),
        ("a: &a [*a]", "f:1: there is no &a above"),
        ("a: 1\nb: \x07", "f:2: .* control character"),
        pytest.param("[" * 500, "f:1: this is nested over 30 deep", id="nesting"),
        pytest.param(ALIAS_BOMB, "f:15: with its aliases written out", id="aliases"),
    ],
)
def test_a_syntax_error_is_reported_with_its_line_and_fix(text, expected_error):
    with pytest.raises(CourseValidationError, match=expected_error):
        read_document("f", text)


@settings(max_examples=300)
@given(st.text("ab1 :-,[]{}&*!|>'\"\\\n#%?<xU.", max_size=25))
def test_any_text_gives_values_or_an_error_on_a_line(text):
    try:
        document = read_document("f", text)
    except CourseValidationError as error:
        assert 1 <= error.errors[0].line <= text.count("\n") + 2
    else:
        assert document.value is not None
