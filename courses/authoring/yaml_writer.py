"""Serializes YAML in a hand-written style."""

import io
import re
import sys
from collections import OrderedDict
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.emitter import RoundTripEmitter
from ruamel.yaml.representer import RoundTripRepresenter, SafeRepresenter
from ruamel.yaml.scalarstring import (
    DoubleQuotedScalarString,
    FoldedScalarString,
    LiteralScalarString,
    SingleQuotedScalarString,
)

from courses.content.documents import LATEX_ESCAPE

LINE_WIDTH = 120
MAX_INLINE_LENGTH = 90
SCALAR_TYPES = {
    "'": SingleQuotedScalarString,
    '"': DoubleQuotedScalarString,
    "|": LiteralScalarString,
    ">": FoldedScalarString,
}
# YAML rejects these characters, or reads them as line breaks, unless they are escaped.
SPECIAL_CHARACTER = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")


def dump_yaml(content: dict[str, Any]) -> bytes:
    text = _dump_node({key: _apply_style(value) for key, value in content.items()})
    return re.sub(r"(?<!:)\n(?=  - id:|(?:values|displays|exercises|data):)", "\n\n", text).encode()


def dump_block(collection: dict[str, Any] | list[Any], scalar_style: str | None = None) -> str:
    """Returns a block collection at column 0. `scalar_style` is the YAML indicator for its string values."""
    if isinstance(collection, dict):
        text = _dump_node({key: _apply_style(value, scalar_style) for key, value in collection.items()})
    else:
        text = re.sub(r"(?m)^  ", "", _dump_node([_apply_style(item, scalar_style) for item in collection]))
    return text.removesuffix("...\n").removesuffix("\n")


def dump_flow(value: Any, scalar_style: str | None = None) -> str:
    """Returns `value` on one line, quoted as it must be inside a flow collection."""
    node = CommentedMap(k=_apply_style(value, scalar_style) if scalar_style and isinstance(value, str) else value)
    node.fa.set_flow_style()
    return _dump_node(node, sys.maxsize).removeprefix("{k: ").removesuffix("}\n")


def dump_expanded(content: dict[str, Any]) -> str:
    """Returns block style throughout, so that a line number identifies one value."""

    def expand(node: Any) -> Any:
        if isinstance(node, dict):
            return {key: expand(child) for key, child in node.items()}
        return [expand(child) for child in node] if isinstance(node, list) else _apply_style(node)

    return _dump_node(expand(content), sys.maxsize)


def _dump_node(node: Any, width: int = LINE_WIDTH) -> str:
    writer, buffer = YAML(), io.StringIO()
    writer.Representer, writer.Emitter = _Representer, _Emitter
    writer.width = width
    writer.indent(mapping=2, sequence=4, offset=2)
    writer.dump(node, buffer)
    return buffer.getvalue()


class _Representer(RoundTripRepresenter):
    yaml_representers = RoundTripRepresenter.yaml_representers | {
        OrderedDict: RoundTripRepresenter.represent_dict,
        type(None): SafeRepresenter.represent_none,
    }

    def ignore_aliases(self, data: Any) -> bool:
        return True


class _Emitter(RoundTripEmitter):
    def write_double_quoted(self, text: str, split: bool = True) -> None:
        """Writes one line, without the escapes that `read_document` rejects because they look like LaTeX commands."""
        escaped = re.sub(r'["\\]', r"\\\g<0>", text).replace("\t", r"\x09")
        escaped = SPECIAL_CHARACTER.sub(lambda match: rf"\u{ord(match[0]):04x}", escaped)
        line_break = r"\x0a" if LATEX_ESCAPE.search(escaped.replace("\n", r"\n")) else r"\n"
        self.write_indicator(f'"{escaped.replace("\n", line_break)}"', True)


def _apply_scalar_style(text: str, scalar_style: str | None) -> str:
    # A block scalar that ends in a blank line would absorb the blank lines after it.
    has_blank_last_line = text == "\n" or text.endswith("\n\n")
    if isinstance(text, DoubleQuotedScalarString) or SPECIAL_CHARACTER.search(text) or has_blank_last_line:
        return DoubleQuotedScalarString(text)
    if "\n" in text or "\t" in text:
        scalar_style = "|"
    elif len(text) > MAX_INLINE_LENGTH and scalar_style != "|":
        scalar_style = ">"
    if not (text and scalar_style):
        return text
    # ruamel's folding changes a text that starts or ends with a space.
    if scalar_style == ">" and text != text.strip(" "):
        scalar_style = '"'
    return SCALAR_TYPES[scalar_style](text)


def _apply_style(value: Any, scalar_style: str | None = None) -> Any:
    if isinstance(value, str):
        return _apply_scalar_style(value, scalar_style)
    if not isinstance(value, dict | list):
        return value
    items = value.items() if isinstance(value, dict) else enumerate(value)
    styled = {key: _apply_style(item) for key, item in items}
    node = CommentedMap(styled) if isinstance(value, dict) else CommentedSeq(styled.values())
    is_prose = isinstance(value, list) and any(str(item).endswith((".", "?")) for item in value)
    if len(repr(value)) <= MAX_INLINE_LENGTH and "\\n" not in repr(value) and not is_prose:
        node.fa.set_flow_style()
    return node
