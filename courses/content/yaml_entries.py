"""Splits the text of a YAML file into sections and their entries by indentation, so it need not be valid."""

import re
from dataclasses import dataclass
from itertools import pairwise

SECTION_START = re.compile(r"[^\s#-]")
ENTRY_NAME = re.compile(r"""\s*(?:-\s+)?["']?([^\s:"']*)""")
ITEM_ID = re.compile(r"""\bid["']?:\s*["']?([\w-]+)""")


@dataclass(frozen=True)
class TextEntry:
    """A second-level key or list item, such as one model or one exercise."""

    name: str
    indices: range  # 0-based line indices


@dataclass(frozen=True)
class TextSection(TextEntry):
    """A top-level key. One that is written on a single line or in flow style has no entries."""

    entries: list[TextEntry]


def split_sections(lines: list[str]) -> list[TextSection]:
    starts = [index for index, line in enumerate(lines) if SECTION_START.match(line)]
    return [
        TextSection(_get_key(lines[start]), range(start, end), _split_entries(lines, start, end))
        for start, end in pairwise([*starts, len(lines)])
    ]


def _split_entries(lines: list[str], start: int, end: int) -> list[TextEntry]:
    indices = [index for index in range(start + 1, end) if lines[index].strip()[:1] not in ("", "#")]
    if not indices or not re.fullmatch(r"[^:]+:\s*(#.*)?", lines[start]):
        return []
    first_line = lines[indices[0]]
    indent, is_list = len(first_line) - len(first_line.lstrip()), first_line.lstrip().startswith("-")
    entry_start = re.compile(rf"\s{{{indent}}}{'-' if is_list else r'\S'}")
    entries = []
    for first, last in pairwise([*(index for index in indices if entry_start.match(lines[index])), end]):
        item_id = ITEM_ID.search("\n".join(lines[first:last])) if is_list else None
        entries.append(TextEntry(item_id[1] if item_id else _get_key(lines[first]), range(first, last)))
    return entries


def _get_key(line: str) -> str:
    return match[1] if (match := ENTRY_NAME.match(line)) else ""
