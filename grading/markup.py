"""Authors' Markdown as safe HTML, with maths as MathML and `{{ name }}` filled in.

Raw HTML is off, and values enter only after parsing, so neither an author nor a level in the data can add markup.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, Protocol

import nh3
from django.conf import settings
from django.utils.html import escape
from django.utils.module_loading import import_string
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext
from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.dollarmath import dollarmath_plugin

from grading.core.diagnoses import AuthoredMarkdown
from grading.core.embeds import ATTACHMENT_SCHEME, DISPLAY_START, add_display_rules, get_image_key
from grading.core.exercise_text import PLACEHOLDER, find_placeholder_names
from grading.numbers.notation import Value, uses_decimal_comma

Values = Mapping[str, Value | str]
Displays = Mapping[str, str]  # `Question.displays`

_MATH_TOKENS = {"math_inline": False, "math_inline_double": True, "math_block": True}
MATHML_TAGS = set(
    "math mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow mspace msqrt mstyle msub msubsup "  # noqa: SIM905
    "msup mtable mtd mtext mtr munder munderover".split()
)
MATHML_ATTRIBUTES = set(
    "accent accentunder columnspan depth display displaystyle form height largeop linethickness lspace mathvariant "  # noqa: SIM905
    "maxsize minsize movablelimits rspace scriptlevel stretchy symmetric voffset width class".split()
)
_CLEANER = nh3.Cleaner(tags=MATHML_TAGS, attributes={"*": MATHML_ATTRIBUTES})
MATH_MACROS = {"logit": r"\operatorname{logit}", "Var": r"\operatorname{Var}"}
_CONVERTER = LatexToMathML(fancy_error=False, macros=MATH_MACROS)
# The content security policy forbids style attributes, so alignment becomes a class and other styles go.
_ALIGNED_CELL = re.compile(r'<mtd style="[^"]*text-align: ?(?:-webkit-)?(left|right)[^"]*"')
_SIGNED_PLACEHOLDER = re.compile(r"(?:([+-])\s*)?" + PLACEHOLDER.pattern)
_DECIMAL_POINT = re.compile(r"(<mn>\d*)\.(?=\d)")
_PUNCTUATION = re.compile(r"[.,;:?!)]+")
_LATEX_SPECIAL = re.compile(r"[\\{}$&#^_%~]")


class EmbedRenderer(Protocol):
    """Renders maths and displays as HTML for a destination other than the site's pages."""

    def render_math(self, latex: str, *, is_display: bool) -> str | None:
        """None keeps the MathML."""

    def render_display(self, body: str, caption: SafeString) -> str: ...


_embed_renderer: ContextVar[EmbedRenderer | None] = ContextVar("embed_renderer", default=None)


@contextmanager
def use_embed_renderer(renderer: EmbedRenderer) -> Iterator[None]:
    with _embed_renderer.set(renderer):
        yield


def create_parser() -> MarkdownIt:
    """A new parser, which may be extended. Render with `env=create_environment(values, locale)`."""
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)
    parser.inline.ruler.before("emphasis", "value", _read_placeholder)
    parser.core.ruler.push("align_by_class", lambda state: _align_by_class(state.tokens))
    parser.core.ruler.push("keep_punctuation", lambda state: _attach_punctuation(state.tokens))
    parser.add_render_rule("text", _render_text)
    parser.add_render_rule("value", _render_value)
    parser.add_render_rule("code_inline", _render_code)
    parser.add_render_rule("table_open", lambda *_: '<div class="table-scroll"><table>\n')
    parser.add_render_rule("table_close", lambda *_: "</table></div>\n")
    for token_type in _MATH_TOKENS:
        parser.add_render_rule(token_type, _render_math)
    return parser


@cache
def _get_parser() -> MarkdownIt:
    """For an exercise's text. A lesson has its own rules for displays and images."""
    parser = create_parser().use(add_display_rules)
    parser.add_render_rule("display", _render_display)
    parser.add_render_rule("image", _render_display)
    return parser


def create_environment(values: Values | None, locale: str) -> dict[str, Any]:
    return {"values": values or {}, "locale": locale}


def render(
    markdown: str, values: Values | None = None, locale: str = "en", displays: Displays | None = None
) -> SafeString:
    return _render_tokens(_parse_markdown(markdown, inline=False), values, locale, displays)


def render_inline(
    markdown: str, values: Values | None = None, locale: str = "en", displays: Displays | None = None
) -> SafeString:
    """Without an enclosing paragraph."""
    return _render_tokens(_parse_markdown(markdown.strip(), inline=True), values, locale, displays)


def fill_placeholders(markdown: str, values: Values, locale: str) -> str:
    """The source with its values substituted, for plain-text output."""
    return PLACEHOLDER.sub(lambda match: _format_value(values.get(match[1], match[0]), locale), markdown)


def escape_markdown(text: str) -> str:
    """Markdown that renders `text` literally."""
    return re.sub(r"[^\w ]|_", lambda match: f"&#{ord(match[0])};", text)


def find_markup_errors(markdown: str, names: Collection[str]) -> Iterator[tuple[int, str]]:
    """Unknown names and broken maths, each with its line, counted from 1."""
    for block in _get_parser().parse(markdown):
        for token in block.children or [block]:
            if token.type == "text" or _is_literal_code(token):  # Braces in a text token were escaped.
                continue
            line = block.map[0] + 1 if block.map else 1
            for name in find_placeholder_names(token.content):
                if name not in names:
                    yield line, f'There is no value "{name}". Define it under "values".'
            if token.type in _MATH_TOKENS:
                try:
                    _convert_to_mathml(PLACEHOLDER.sub("{1}", token.content), _MATH_TOKENS[token.type])
                except LatexError as error:
                    yield line, f"The maths ${token.content.strip()}$ cannot be read: {error}"


def find_displays(markdown: str) -> list[tuple[str, str]]:
    """The name and the caption of each `::: show`."""
    return [(token.info, token.content) for token in _find_tokens(markdown, "display", ":::")]


def find_images(markdown: str) -> list[tuple[str, str]]:
    """The source and the text alternative of each image and attachment."""
    tokens = _find_tokens(markdown, "image", ATTACHMENT_SCHEME if ATTACHMENT_SCHEME in markdown else "![")
    return [(str(token.attrGet("src")), token.content) for token in tokens]


def has_malformed_display(markdown: str) -> bool:
    return any(DISPLAY_START.search(token.content) for token in _find_tokens(markdown, "text", ":::"))


def _find_tokens(markdown: str, token_type: str, marker: str) -> list[Token]:
    """Text without `marker` is not parsed."""
    blocks = _parse_markdown(markdown, inline=False) if marker in markdown else []
    return [token for block in blocks for token in block.children or [block] if token.type == token_type]


@lru_cache(maxsize=4096)
def _parse_markdown(markdown: str, *, inline: bool) -> list[Token]:
    return _get_parser().parseInline(markdown) if inline else _get_parser().parse(markdown)


def _render_tokens(tokens: list[Token], values: Values | None, locale: str, displays: Displays | None) -> SafeString:
    environment = create_environment(values, locale) | {"displays": displays}
    return mark_safe(_get_parser().renderer.render(tokens, _get_parser().options, environment))


def _read_placeholder(state: StateInline, silent: bool) -> bool:
    if not (match := PLACEHOLDER.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token = state.push("value", "", 0)
        token.content, token.meta = match[0], {"name": match[1]}
    state.pos = match.end()
    return True


def _align_by_class(tokens: Sequence[Token]) -> None:
    for token in tokens:
        if token.type in ("th_open", "td_open") and (style := token.attrs.pop("style", None)):
            token.attrSet("class", str(style).replace("text-align:", "align-"))


def _attach_punctuation(tokens: Sequence[Token]) -> None:
    """A browser may break the line after any maths, which would start the next line with a full stop."""
    for block in tokens:
        for token, after in pairwise(block.children or []):
            if (
                token.type == "math_inline"
                and after.type == "text"
                and (punctuation := _PUNCTUATION.match(after.content))
            ):
                token.meta["punctuation"] = punctuation[0]
                after.meta["rendered"] = punctuation.end()


def _format_value(value: Value | str, locale: str) -> str:
    return value.text(locale) if isinstance(value, Value) else value


def _render_text(_renderer: Any, tokens: Sequence[Token], index: int, _options: Any, _env: Mapping[str, Any]) -> str:
    return escapeHtml(tokens[index].content[tokens[index].meta.get("rendered", 0) :])


def _render_value(_renderer: Any, tokens: Sequence[Token], index: int, _options: Any, env: Mapping[str, Any]) -> str:
    values, locale = env.get("values", {}), env.get("locale", "en")
    value = values.get(tokens[index].meta["name"], tokens[index].content)
    if isinstance(value, AuthoredMarkdown):
        plain_values = {n: v for n, v in values.items() if not isinstance(v, AuthoredMarkdown)}
        return render_inline(value, plain_values, locale, env.get("displays"))
    return escape(_format_value(value, locale))


def _render_display(_renderer: Any, tokens: Sequence[Token], index: int, _options: Any, env: Mapping[str, Any]) -> str:
    token, displays = tokens[index], env["displays"]
    caption = render_inline(token.content, env["values"], env["locale"])
    key = token.info if token.type == "display" else get_image_key(str(token.attrGet("src")))
    # An answer is shown with the current text, which can name a display that its earlier question lacks.
    if key not in (displays or {}):
        return caption or escape(gettext("Figure"))
    if renderer := _embed_renderer.get():
        return renderer.render_display(displays[key], caption)
    return import_string(settings.QUESTION_DISPLAY_RENDERER)(displays[key], caption)


def _is_literal_code(token: Token) -> bool:
    """Placeholders are not filled in a fence, nor in a code span with a fence's three backticks."""
    return token.type == "fence" or (token.type == "code_inline" and len(token.markup) >= 3)


def _render_code(_renderer: Any, tokens: Sequence[Token], index: int, _options: Any, env: Mapping[str, Any]) -> str:
    if _is_literal_code(tokens[index]):
        return f"<code>{escape(tokens[index].content)}</code>"
    values = {name: v.code if isinstance(v, Value) else v for name, v in env.get("values", {}).items()}
    return f"<code>{escape(fill_placeholders(tokens[index].content, values, 'en'))}</code>"


def _render_math(_renderer: Any, tokens: Sequence[Token], index: int, _options: Any, env: Mapping[str, Any]) -> str:
    token, values = tokens[index], env.get("values", {})
    latex = _SIGNED_PLACEHOLDER.sub(lambda match: _format_latex_value(match, values), token.content)
    renderer, is_display = _embed_renderer.get(), _MATH_TOKENS[token.type]
    try:
        html = renderer.render_math(latex, is_display=is_display) if renderer else None
        html = html or _convert_to_mathml(latex, is_display)
    except LatexError:
        html = f"<code>{escape(latex)}</code>"
    if uses_decimal_comma(env.get("locale", "en")):
        html = _DECIMAL_POINT.sub(r"\1,", html)
    if punctuation := token.meta.get("punctuation"):
        return f'<span class="math-end">{html}{punctuation}</span>'
    return f'<div class="math-display table-scroll">{html}</div>\n' if token.block else html


def _format_latex_value(match: re.Match[str], values: Values) -> str:
    sign, value = match[1] or "", values.get(match[2], match[2])
    if isinstance(value, str) or isinstance(value.value, str):
        return rf"{sign}\text{{{_LATEX_SPECIAL.sub(' ', _format_value(value, 'en'))}}}"
    number = value.text(latex=True)
    if not number.startswith("-"):
        return f"{sign}{{{number}}}"
    before, after = match.string[: match.start()].rstrip(), match.string[match.end() :].lstrip()
    if sign == "-" or after.startswith("^") or before.endswith((r"\times", r"\cdot")):
        return f"{sign}{{({number})}}"
    # Outside the braces the minus is spaced as an operator, and "15.0 + {{ slope }}" reads "15.0 − 0.23".
    return f"{{{number}}}" if before.endswith(("^", "_")) else f"-{{{number[1:]}}}"


@lru_cache(maxsize=4096)
def _convert_to_mathml(latex: str, display: bool) -> str:
    mathml = _CONVERTER.convert_with_local_state(latex, displaystyle=display)
    return _CLEANER.clean(_ALIGNED_CELL.sub(r'<mtd class="align-\1"', mathml))
