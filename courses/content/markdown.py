"""Markdown extensions for lessons: `{#anchor}`, `@exercise id`, `@sample name`, `::: show name`, `::: note`."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from mdit_py_plugins.container import container_plugin

from grading.kinds.code.programs import LANGUAGE_LABELS
from grading.markup import create_parser

DIRECTIVE = re.compile(r"@([a-z]+)[ \t]+(\S+)[ \t]*")
ANCHOR = re.compile(r"\s*\{#([\w-]+)\}$")


@cache
def get_lesson_parser() -> MarkdownIt:
    parser = create_parser()
    parser.block.ruler.before("table", "directive", _parse_directive, {"alt": ["paragraph", "blockquote"]})
    parser.core.ruler.after("block", "anchors", _assign_anchors)
    # Accept any name, so that a misspelt one is reported as an error and not rendered as a paragraph.
    container_plugin(parser, "box", validate=lambda info, _markup: bool(info.strip()), render=_render_aside)
    return parser


def parse_sample_fence(token: Token) -> tuple[str, str] | None:
    """Returns the language and name of a fence such as ```python fit."""
    arguments = token.info.split() if token.type == "fence" else []
    return (
        (arguments[0].lower(), arguments[1])
        if len(arguments) == 2 and arguments[0].lower() in LANGUAGE_LABELS
        else None
    )


def get_container_args(token: Token) -> list[str]:
    """Returns the arguments after an opening :::, or an empty list."""
    return token.info.split() if token.type == "container_box_open" else []


def find_images(token: Token) -> list[Token]:
    return [child for child in token.children or () if child.type == "image"]


def find_closing_index(tokens: Sequence[Token], opening: int) -> int:
    return next(i for i in range(opening + 1, len(tokens)) if tokens[i].level == tokens[opening].level)


def extract_plain_text(inline: Token) -> str:
    return "".join(" " if child.type == "softbreak" else child.content for child in inline.children or ()).strip()


def _parse_directive(state: StateBlock, line: int, _end: int, silent: bool) -> bool:
    start = state.bMarks[line] + state.tShift[line]
    match = DIRECTIVE.fullmatch(state.src, start, state.eMarks[line])
    if not match or state.is_code_block(line):
        return False
    if not silent:
        token = state.push("directive", "", 0)
        token.info, token.content, token.map = match[1], match[2], [line, line + 1]
        state.line = line + 1
    return True


def _assign_anchors(state: StateCore) -> None:
    used_anchors: set[str] = set()
    for opening, inline in zip(state.tokens, state.tokens[1:], strict=False):
        if opening.type != "heading_open":
            continue
        if match := ANCHOR.search(inline.content):
            anchor, inline.content = match[1], inline.content[: match.start()]
        else:
            anchor = "-".join(re.findall(r"\w+", inline.content.lower()))[:60] or "section"
            anchor += f"-{len(used_anchors)}" if anchor in used_anchors else ""
        used_anchors.add(anchor)
        opening.attrSet("id", anchor)


def _render_aside(_renderer: Any, tokens: Sequence[Token], index: int, _options: Any, _environment: Any) -> str:
    return '<aside class="note" role="note">\n' if tokens[index].nesting == 1 else "</aside>\n"
