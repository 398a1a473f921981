"""The spans of the nodes and comments in YAML text, as character offsets."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import YAML, events


@dataclass
class Node:
    start: int
    end: int
    column: int  # of the entries, for a block collection
    anchor: str | None
    style: str | None = None  # a scalar's indicator: one of ' " | >
    is_flow: bool = False
    is_alias: bool = False
    entries: list[Entry] = field(default_factory=list)


@dataclass(eq=False)
class Entry:
    """A key with its value, or a list item. In a block collection it extends to the end of its last line."""

    key: str | None
    value: Node
    start: int
    end: int
    key_end: int
    gap: str = ""  # the blank lines above `comments`
    comments: str = ""  # the comment lines above the entry


def parse_nodes(text: str) -> Node | None:
    """Returns the root node, or None for an empty document. `text` must be valid YAML."""
    stream = iter(YAML(typ="safe", pure=True).parse(text))
    first_event = next((event for event in stream if isinstance(event, events.NodeEvent)), None)
    root = first_event and _parse_node(text, stream, first_event, is_root=True)
    return root if root and root.start < root.end else None


def find_aliases(node: Node, value: Any, anchored_values: dict[str, Any]) -> Iterator[tuple[Node, Any]]:
    """Yields each alias with its value, in document order. `anchored_values` accumulates the values by anchor."""
    if node.is_alias:
        yield node, anchored_values.get(str(node.anchor))
    elif node.anchor:
        anchored_values[node.anchor] = value
    for index, entry in enumerate(node.entries):
        # `value` lacks the merge key, whose mappings are already merged into it.
        child = None if value is None or entry.key == "<<" else value[index if entry.key is None else entry.key]
        yield from find_aliases(entry.value, child, anchored_values)


def _parse_node(text: str, stream: Iterator[Any], event: Any, *, is_root: bool = False) -> Node:
    node = Node(event.start_mark.index, event.end_mark.index, event.start_mark.column, event.anchor)
    if not isinstance(event, events.CollectionStartEvent):
        # A block scalar's marks include the blank lines after it.
        node.end = node.start + len(re.sub(r"\n\s*\Z", "", text[node.start : node.end]))
        node.style, node.is_alias = getattr(event, "style", None), isinstance(event, events.AliasEvent)
        return node
    node.is_flow = bool(event.flow_style)
    while not isinstance(member := next(stream), events.CollectionEndEvent):
        if isinstance(event, events.MappingStartEvent):
            start, key_end = member.start_mark.index, member.end_mark.index
            key, value = member.value, _parse_node(text, stream, next(stream))
        else:
            key, value = None, _parse_node(text, stream, member)
            start = key_end = value.start if node.is_flow else text.rindex("-", 0, member.start_mark.index)
        if value.start == value.end:  # The marks of an empty value are those of a neighbouring token.
            value.start = value.end = key_end + 1
        end = value.end if node.is_flow else _find_line_end(text, value.end)
        node.entries.append(Entry(key, value, start, end, key_end))
    if node.is_flow:
        node.end = member.end_mark.index
    else:
        _set_block_span(text, node, includes_comments=not is_root)
    return node


def _set_block_span(text: str, node: Node, *, includes_comments: bool) -> None:
    first = node.entries[0]
    line_start = _find_line_start(text, first.start)
    node.start, node.end, node.column = first.start, node.entries[-1].end, first.start - line_start
    if includes_comments and not text[line_start : first.start].strip():
        comments_start = line_start
        while comments_start and text.startswith(
            f"{' ' * node.column}#", previous_start := _find_line_start(text, comments_start - 1)
        ):
            comments_start = previous_start
        node.start, first.comments = comments_start + node.column, text[comments_start:line_start]
    for previous, entry in zip(node.entries, node.entries[1:], strict=False):
        between = text[previous.end + 1 : _find_line_start(text, entry.start)]
        entry.comments = re.sub(r"\A(?: *\n)*", "", between)
        entry.gap = between.removesuffix(entry.comments)


def _find_line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def _find_line_end(text: str, offset: int) -> int:
    return end if (end := text.find("\n", offset)) >= 0 else len(text)
