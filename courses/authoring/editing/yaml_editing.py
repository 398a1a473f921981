"""Edits YAML text in place, so that comments, order, quoting and indentation survive.

Dumping a whole round-trip document refolds long scalars, and moves comments to other items when a list is reordered.
So ruamel's marks locate the nodes that differ, and its round-trip emitter writes only those.
"""

import re
import unicodedata
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise, product
from typing import Any

from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from courses.authoring.editing.yaml_nodes import Entry, Node, find_aliases, parse_nodes
from courses.authoring.yaml_writer import LINE_WIDTH, dump_block, dump_flow, dump_yaml
from courses.content.documents import read_document
from courses.content.issues import CourseValidationError

PLACEHOLDER_KEY = "k"


def update_yaml(text: str, value: Any, file: str = "") -> str:
    """Returns `text` with the smallest change that makes it parse to `value`.

    A dict keeps the key order of `text`, and an OrderedDict imposes its own. Raises CourseValidationError, which
    names `file`, if `text` is not YAML or `value` cannot be represented.
    """
    value = normalize_value(value)
    if is_same_value(read_document(file, text).value, value):
        return text
    quoted_value = normalize_value(value, DoubleQuotedScalarString)
    # Changing an anchored node also changes its aliases, so a later attempt expands them first. A block scalar can
    # absorb the comments and blank lines after it, so a later attempt quotes the strings that it writes.
    for styled_value, prepare in product((value, quoted_value), (str, _expand_aliases)):
        with suppress(CourseValidationError):
            updated = _update_document(prepare(text), styled_value)
            if is_same_value(read_document(file, updated).value, value):
                return updated
    updated = dump_yaml(quoted_value).decode()
    read_document(file, updated)
    return updated


def normalize_value(value: Any, string_type: type[str] = str) -> Any:
    """Converts `value` to what FileReader and read_document return for it."""
    if isinstance(value, dict):
        mapping_type = OrderedDict if isinstance(value, OrderedDict) else dict
        return mapping_type((normalize_value(str(key)), normalize_value(value[key], string_type)) for key in value)
    if isinstance(value, list | tuple):
        return [normalize_value(item, string_type) for item in value]
    if isinstance(value, str):
        return string_type(unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", value)))
    return value


def is_same_value(old: Any, new: Any) -> bool:
    """Unlike ==, it distinguishes 1 from true, and 12 from 12.0: only an integer key must be answered exactly."""
    if isinstance(old, dict) and isinstance(new, dict):
        has_same_keys = list(old) == list(new) if isinstance(new, OrderedDict) else old.keys() == new.keys()
        return has_same_keys and all(is_same_value(old[key], new[key]) for key in new)
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(is_same_value, old, new, strict=True))
    return old == new and all(isinstance(old, kind) == isinstance(new, kind) for kind in (bool, float))


def _expand_aliases(text: str) -> str:
    root = parse_nodes(text)
    aliases = list(find_aliases(root, read_document("", text).value, {})) if root else []
    for node, value in reversed(aliases):
        text = text[: node.start] + dump_flow(value) + text[node.end :]
    return text


def _update_document(text: str, new: Any) -> str:
    old, root = read_document("", text).value, parse_nodes(text)
    if root is None:  # The file is empty, or holds only comments.
        return (f"{text.rstrip()}\n" if text.strip() else "") + dump_yaml(new).decode()
    updated = _Editor(text).update_node(root, old, new)
    return text[: root.start] + (dump_block(new) if updated is None else updated) + text[root.end :]


@dataclass(frozen=True)
class _Member:
    """A key or an item of the new collection."""

    key: str | None
    new: Any
    entry: Entry | None = None  # None if it is added
    old: Any = None


@dataclass(frozen=True)
class _Editor:
    text: str

    def update_node(self, node: Node, old: Any, new: Any) -> str | None:
        """Returns the replacement for the node's span, or None if its whole entry must be written again."""
        if is_same_value(old, new):
            return self.text[node.start : node.end]
        if not (node.entries and new and isinstance(new, dict | list) and isinstance(new, type(old))):
            return None
        members = _match_keys(node, old, new) if isinstance(new, dict) else _match_items(node, old, new)
        return self._update_flow(node, members) if node.is_flow else self._update_block(node, members)

    def _update_entry(self, member: _Member) -> str | None:
        if (entry := member.entry) and (updated := self.update_node(entry.value, member.old, member.new)) is not None:
            key = self.text[entry.start : entry.key_end] if member.key == entry.key else dump_flow(member.key)
            return key + self.text[entry.key_end : entry.value.start] + updated + self.text[entry.value.end : entry.end]
        return None

    def _update_flow(self, node: Node, members: list[_Member]) -> str | None:
        entries, result = node.entries, ""
        separators = {second: self.text[first.end : second.start] for first, second in pairwise(entries)}
        for member in members:
            updated = self._update_entry(member)
            if updated is None:
                if "\\n" in repr(member.new).replace("\\\\", ""):
                    return None
                updated = dump_flow(member.new, member.entry.value.style if member.entry else None)
                updated = updated if member.key is None else f"{dump_flow(member.key)}: {updated}"
            result += (separators.get(member.entry, ", ") if result else "") + updated  # type: ignore[arg-type]
        result = self.text[node.start : entries[0].start] + result + self.text[entries[-1].end : node.end]
        old_width, new_width = (
            max(map(len, (" " * node.column + text).split("\n"))) for text in (self.text[node.start : node.end], result)
        )
        return None if old_width <= LINE_WIDTH < new_width else result

    def _update_block(self, node: Node, members: list[_Member]) -> str:
        indent, result = " " * node.column, ""
        for index, member in enumerate(members):
            entry = member.entry
            updated = self._update_entry(member) or self._write_entry(member, indent)
            comments = entry.comments if entry else ""
            if index == 0:
                result = (comments + indent + updated).removeprefix(indent)
            else:
                gap = entry.gap if entry and entry is not node.entries[0] else _get_default_gap(node, member, updated)
                result += f"\n{gap}{comments}{indent}{updated}"
        return result

    def _write_entry(self, member: _Member, indent: str) -> str:
        entry = member.entry
        style = entry.value.style if entry else None
        if member.key is None:
            written = dump_block([member.new], style)
        else:
            key = self.text[entry.start : entry.key_end] if entry else dump_flow(member.key)
            written = key + dump_block({PLACEHOLDER_KEY: member.new}, style).removeprefix(PLACEHOLDER_KEY)
        first_line, *other_lines = written.split("\n")
        trailing_comment = self.text[entry.value.end : entry.end] if entry else ""
        return "\n".join([first_line + trailing_comment, *(line and indent + line for line in other_lines)])


def _get_default_gap(node: Node, member: _Member, written: str) -> str:
    if len(node.entries) > 1 and (member.key is None or node.column > 0):
        return node.entries[-1].gap
    is_section = node.column == 0 or (node.column == 2 and member.key is None)
    return "\n" if is_section and "\n" in written else ""


def _match_keys(node: Node, old: dict[str, Any], new: dict[str, Any]) -> list[_Member]:
    entries = {entry.key: entry for entry in node.entries}
    keys = list(new)
    if not isinstance(new, OrderedDict):
        keys, index = [key for key in entries if key in new], 0
        for key in new:
            if key not in keys:
                keys.insert(index, key)
            index = keys.index(key) + 1
    members = [_Member(key, new[key], entries.get(key), old.get(key)) for key in keys]
    removed = [entry for key, entry in entries.items() if key in old and key not in new]
    for index, member in enumerate(members):
        # A renamed key retains the text of its value.
        if renamed := next(
            (e for e in removed if not member.entry and is_same_value(old[str(e.key)], member.new)), None
        ):
            removed.remove(renamed)
            members[index] = _Member(member.key, member.new, renamed, member.new)
    if "<<" in entries and old.keys() - entries.keys() <= new.keys():
        own_members = [member for member in members if member.entry or not is_same_value(member.old, member.new)]
        own_members.insert(list(entries).index("<<"), _Member("<<", None, entries["<<"]))
        return own_members
    return members


def _match_items(node: Node, old: list[Any], new: list[Any]) -> list[_Member]:
    unmatched = dict(enumerate(old))
    old_indices: dict[int, int] = {}
    for is_match in _iter_matchers(old, new):
        for new_index in range(len(new)):
            if new_index not in old_indices:
                old_index = next((index for index in unmatched if is_match(index, new_index)), None)
                if old_index is not None:
                    old_indices[new_index] = old_index
                    del unmatched[old_index]
    return [
        _Member(None, item, node.entries[old_indices[index]], old[old_indices[index]])
        if index in old_indices
        else _Member(None, item)
        for index, item in enumerate(new)
    ]


def _iter_matchers(old: list[Any], new: list[Any]) -> Iterator[Callable[[int, int], bool]]:
    """Predicates of (old index, new index), from the most to the least specific."""
    old_ids, new_ids = ([item.get("id") if isinstance(item, dict) else None for item in items] for items in (old, new))
    yield lambda old_index, new_index: old_ids[old_index] is not None and old_ids[old_index] == new_ids[new_index]
    yield lambda old_index, new_index: is_same_value(old[old_index], new[new_index])
    yield lambda old_index, new_index: old_index == new_index
