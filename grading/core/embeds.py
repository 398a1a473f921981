"""`::: show name`, an optional caption and `:::`, as a markdown-it plugin for an exercise's text.

It is an inline rule as well as a block rule, because options are inline and a folded YAML scalar has no line breaks.
"""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline

# The scheme of a link to a file of the lesson directory, which is then stored and delivered as an image is.
ATTACHMENT_SCHEME = "attachment:"
DISPLAY_START = re.compile(r":{3,}[ \t]*show\b")
# Groups: the name and the caption, which is one paragraph.
DISPLAY = re.compile(r":{3,}[ \t]*show[ \t]+(\w[\w-]*+)((?:(?!:::|\n[ \t]*\n).)*+)\s*:{3,}+(?![ \t]*show\b)", re.DOTALL)


def get_image_key(source: str) -> str:
    """The key of an image among a question's displays. A display's own name has no colon."""
    return f"image:{source}"


def replace_displays_by_captions(markdown: str) -> str:
    return DISPLAY.sub(lambda match: match[2].strip(), markdown)


def add_display_rules(parser: MarkdownIt) -> None:
    parser.block.ruler.before("table", "display", _parse_block, {"alt": ["paragraph", "blockquote", "list"]})
    parser.inline.ruler.before("emphasis", "display", _parse_inline)
    parser.core.ruler.push("attachments", _convert_attachment_links)


def _convert_attachment_links(state: StateCore) -> None:
    """Replaces the tokens of each attachment link by one image token, whose content is the link's text."""
    for block in state.tokens:
        children, attachment = [], None
        for token in block.children or ():
            if token.type == "link_open" and str(token.attrGet("href")).startswith(ATTACHMENT_SCHEME):
                children.append(attachment := token.copy(type="image", nesting=0, attrs={"src": token.attrs["href"]}))
            elif attachment is None:
                children.append(token)
            elif token.type == "link_close":
                attachment = None
            else:
                attachment.content += re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", token.content)
        block.children = children or block.children


def _parse_block(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    match = DISPLAY.match(state.src, state.bMarks[line] + state.tShift[line], state.eMarks[end_line - 1])
    if not match or state.is_code_block(line):
        return False
    next_line = line + match[0].count("\n") + 1
    # The lines without the markers of an enclosing quotation or list.
    if not (match := DISPLAY.fullmatch(state.getLines(line, next_line, state.blkIndent, False).strip())):
        return False
    if not silent:
        token = state.push("display", "", 0)
        token.info, token.content, token.map = match[1], match[2].strip(), [line, next_line]
        state.line = next_line
    return True


def _parse_inline(state: StateInline, silent: bool) -> bool:
    if not (match := DISPLAY.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token = state.push("display", "", 0)
        token.info, token.content = match[1], match[2].strip()
    state.pos = match.end()
    return True
