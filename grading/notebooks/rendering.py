"""A notebook as inert HTML: Markdown and saved HTML are sanitised, and SVG appears only as an image."""

import base64
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from urllib.parse import unquote

import nh3
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext
from markdown_it import MarkdownIt
lazy from pygments import highlight
lazy from pygments.formatters import HtmlFormatter
lazy from pygments.lexers import get_lexer_by_alias

from grading import markup
from grading.core.verdicts import PartVerdict
from grading.notebooks.cells import EMBEDDED_IMAGE, MARKDOWN, MimeBundle, Notebook, NotebookCell
from grading.notebooks.jupyter import join_lines

# The verdict's parameter that holds, for each cell that was reached, its offsets in the output and the plots.
CELL_STARTS = "cell_starts"
MAX_SAVED_OUTPUT_COUNT = 50  # of one cell
MAX_SAVED_TEXT_CHARACTERS = 200_000  # of one output
# Parsing some Markdown and HTML takes quadratic time, in a web process. Past either limit, markup is shown as text.
MAX_MARKUP_CHARACTERS = 30_000  # of one cell or output, without its embedded images
MAX_CPU_SECONDS = 5  # for one notebook

_TAGS = set(
    "b blockquote br caption code dd del div dl dt em h1 h2 h3 h4 h5 h6 hr i img li ol p pre s small span strong sub "  # noqa: SIM905
    "sup table tbody td tfoot th thead tr u ul".split()
)
_ATTRIBUTES = {"img": {"src", "alt"}, "td": {"colspan", "rowspan"}, "th": {"colspan", "rowspan"}, "ol": {"start"}}
_IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/svg+xml")
# An HTML parser repeats each unclosed formatting element in every later paragraph, but only three that are identical.
_FORMATTING_TAG = re.compile(r"<(a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s/][^>]*+>?", re.IGNORECASE)
_TERMINAL_ESCAPE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


@dataclass(frozen=True, slots=True)
class RenderedCell:
    cell: NotebookCell
    html: SafeString
    has_run: bool = False
    output: str = ""
    plots: Sequence[str] = ()
    saved_outputs: Sequence[SafeString] = ()


def render_cells(notebook: Notebook, verdict: PartVerdict | None) -> Iterator[RenderedCell]:
    """Each code cell gets the output of the run that `verdict` graded."""
    results, deadline = {}, time.thread_time() + MAX_CPU_SECONDS
    if verdict:
        starts = [*verdict.parameters.get(CELL_STARTS, ()), (None, None)]
        for cell, (start, end) in zip(notebook.code_cells, pairwise(starts), strict=False):
            results[id(cell)] = verdict.output[start[0] : end[0]], verdict.plots[start[1] : end[1]]
    for cell in notebook.cells:
        if not cell.source.strip():
            continue
        if cell.language == MARKDOWN and not _is_within_limits(cell.source, deadline):
            yield RenderedCell(cell, format_html("<pre>{}</pre>", EMBEDDED_IMAGE.sub("", cell.source)))
        elif cell.language == MARKDOWN:
            html = _get_parser().render(cell.source, markup.create_environment({}, "en"))
            yield RenderedCell(cell, _sanitize_html(html, dict(cell.images)))
        else:
            output, plots = results.get(id(cell), ("", ()))
            bundles = cell.saved_outputs[:MAX_SAVED_OUTPUT_COUNT]
            saved_outputs = [rendered for bundle in bundles if (rendered := _render_saved_output(bundle, deadline))]
            html = highlight_code(cell.source, cell.language)
            yield RenderedCell(cell, html, id(cell) in results and not cell.is_skipped, output, plots, saved_outputs)


def highlight_code(code: str, language: str) -> SafeString:
    # Leading blank lines are kept, so that line numbers match error messages.
    lexer = get_lexer_by_alias(language if language in ("python", "r") else "text", stripnl=False)
    return SafeString(highlight(code, lexer, HtmlFormatter(nowrap=True)))


def _is_within_limits(source: str, deadline: float) -> bool:
    return time.thread_time() < deadline and len(EMBEDDED_IMAGE.sub("", source)) <= MAX_MARKUP_CHARACTERS


@cache
def _get_parser() -> MarkdownIt:
    parser = markup.create_parser()
    parser.options["html"] = True
    return parser


def _sanitize_html(html: str, images: dict[str, MimeBundle]) -> SafeString:
    def filter_attribute(tag: str, name: str, value: str) -> str | None:
        if name != "src" or value.startswith("data:image/"):
            return value
        # Each attachment is inlined once, so that repeated references cannot multiply the page's size.
        return _get_image_url(images.pop(unquote(value.removeprefix("attachment:")), {}))

    return mark_safe(
        nh3.clean(
            _FORMATTING_TAG.sub(r"<\1>", html),
            tags=_TAGS | markup.MATHML_TAGS,
            attributes=_ATTRIBUTES | dict.fromkeys(markup.MATHML_TAGS, markup.MATHML_ATTRIBUTES),
            allowed_classes={"div": {"math-display", "table-scroll"}},
            attribute_filter=filter_attribute,
            url_schemes={"data", "attachment"},
        )
    )


def _get_image_url(bundle: MimeBundle) -> str | None:
    for media_type in _IMAGE_TYPES:
        if isinstance(data := join_lines(bundle.get(media_type)), str):
            if data.lstrip().startswith("<"):
                data = base64.b64encode(data.encode(errors="replace")).decode()
            return f"data:{media_type};base64,{''.join(data.split())}"
    return None


def _render_saved_output(bundle: MimeBundle, deadline: float) -> SafeString | None:
    if url := _get_image_url(bundle):
        return format_html('<img src="{}" alt="{}">', url, gettext("Figure"))
    html, text = (
        str(join_lines(bundle.get(f"text/{name}", "")))[:MAX_SAVED_TEXT_CHARACTERS] for name in ("html", "plain")
    )
    if html and _is_within_limits(html, deadline):
        return _sanitize_html(html, {})
    return format_html("<pre>{}</pre>", _TERMINAL_ESCAPE.sub("", text or html)) if text or html else None
