"""Parses a text in one of Moodle's formats into a sanitised element tree."""

import html
import re
from functools import cache
from html.parser import HTMLParser
from xml.etree.ElementTree import Element, TreeBuilder

import nh3
from markdown_it import MarkdownIt

from courses.authoring.importing.markup.maths import MATHML_TAGS

# Elements that are dropped with their content.
REMOVED_TAGS = {"script", "iframe", "object", "embed", "applet", "video", "audio", "svg", "canvas"}
REMOVED_TAGS |= {"select", "textarea", "button", "input"}
_VOID_TAGS = {"area", "br", "col", "hr", "img", "wbr"}
_CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS | MATHML_TAGS | {"tfoot", "section", "font", "tex"},
    clean_content_tags=REMOVED_TAGS | {"style", "title"},
    attributes={
        "*": {"style", "hidden"},
        "a": {"href", "download"},
        "img": {"src", "alt", "title"},
        "ol": {"start", "type"},
        "td": {"colspan", "rowspan"},
        "th": {"colspan", "rowspan"},
        "math": {"display"},
        "tex": {"display"},
        "annotation": {"encoding"},
        "mfenced": {"open", "close"},
    },
    url_schemes={"http", "https", "mailto", "data"},
    link_rel=None,
)
# MathJax does not look inside tags or code. No alternative scans past its own opening delimiter, so this is linear.
_TEX = r"""
    | \\\( (?P<inline> (?:[^\\]|\\[^()])*+ ) \\\)
    | \\\[ (?P<bracketed> (?:[^\\]|\\[^\[\]])*+ ) \\\]
    | \$\$ (?P<dollars> (?:[^$]|\$(?!\$))++ ) \$\$
"""
_SKIPPED_HTML = r"<(pre|code|script|style|math|tt)\b (?:(?!</?\1\b).)*+ </\1\s*> | </?[a-z][^<>]*+>"
_TEX_IN_HTML = re.compile(_SKIPPED_HTML + _TEX, re.VERBOSE | re.DOTALL | re.IGNORECASE)
_TEX_IN_MARKDOWN = re.compile(_SKIPPED_HTML + r"| `[^`]++`" + _TEX, re.VERBOSE | re.DOTALL | re.IGNORECASE)
_TAG = re.compile(r"</?(?:br|p|div|span|strong|em|b|i|font)(?:\s[^<>]*+)?/?>", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def parse_text(source: str, text_format: str) -> Element:
    """TeX is returned as `tex` elements."""
    match text_format:
        case "plain_text":
            source = _mark_tex(html.escape(source), _TEX_IN_HTML).replace("\n", "<br>")
        case "moodle_auto_format":
            source = re.sub(r"(?<!>)\n(?!\s*<)", "<br>", _mark_tex(source, _TEX_IN_HTML))
        case "markdown":
            source = _get_markdown_parser().render(_mark_tex(source, _TEX_IN_MARKDOWN))
        case _:
            source = _mark_tex(source, _TEX_IN_HTML)
    parser = _TreeParser()
    parser.feed(f"<div>{_CLEANER.clean(source)}</div>")
    return parser.builder.close()


@cache
def _get_markdown_parser() -> MarkdownIt:
    return MarkdownIt("commonmark").enable("table")


def _mark_tex(source: str, pattern: re.Pattern[str]) -> str:
    def create_element(match: re.Match[str]) -> str:
        if not match.lastgroup:
            return match[0]
        # Entities hide the TeX from the Markdown parser and from the conversion of line breaks.
        latex = html.unescape(_TAG.sub(" ", match[match.lastgroup]))
        encoded = re.sub(r"[!-/:-@\[-`{-~\n]", lambda char: f"&#{ord(char[0])};", latex)
        return f'<tex display="{"inline" if match.lastgroup == "inline" else "block"}">{encoded}</tex>'

    return pattern.sub(create_element, source)


class _TreeParser(HTMLParser):
    """Relies on the sanitiser's output, in which every element is closed."""

    def __init__(self) -> None:
        super().__init__()
        self.builder = TreeBuilder()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.builder.start(tag, {name: _CONTROL.sub(" ", value or "") for name, value in attrs})
        if tag in _VOID_TAGS:
            self.builder.end(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag not in _VOID_TAGS:
            self.builder.end(tag)

    def handle_data(self, data: str) -> None:
        self.builder.data(_CONTROL.sub(" ", data))
