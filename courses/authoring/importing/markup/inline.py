"""Writes styled runs of text as Markdown, escaping whatever would be read as markup or as a placeholder."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from grading.core.exercise_text import PLACEHOLDER

WORD_JOINER = "&#8288;"  # Invisible. It separates two delimiters that would merge.
_SPECIAL = re.compile(r"[\\`*_\[\]$]|<(?=\S)|&(?=#?\w+;)|~(?=~)|(?<=\{)[{#]|(?<=:):")
_BLOCK_MARKER = re.compile(r"^(\d*)((?<!\d)[-#>+=|:@]|(?<=\d)[.)](?= |$))")
_SAFE_NEIGHBOURS = " .,;?()"


class Run(NamedTuple):
    text: str
    is_markup: bool = False  # `text` is Markdown already: code, maths, a link or an image
    markers: tuple[str, ...] = ()  # of emphasis, outermost first


def escape_text(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def format_code(text: str) -> str:
    """Placeholders are filled in a code span of fewer than three backticks."""
    fence = create_fence(text, 3 if PLACEHOLDER.search(text) else 1)
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def create_fence(text: str, min_length: int) -> str:
    return "`" * max([min_length, *(len(run) + 1 for run in re.findall("`+", text))])


def format_line(runs: Iterable[Run]) -> str:
    runs = [run for run in runs if run.text]
    pieces: list[Run] = []
    for markers, group in groupby(runs, lambda run: run.markers):
        members = _merge_text(group)
        if not markers:
            pieces += members
            continue
        # Emphasis cannot start or end with a space.
        body = _join_runs(members)
        opening = "".join(markers)
        pieces += [Run(" ")] if body.startswith(" ") else []
        pieces += [Run(f"{opening}{body.strip()}{opening[::-1]}", True)] if body.strip() else []
        pieces += [Run(" ")] if body.endswith(" ") else []
    return _BLOCK_MARKER.sub(r"\1\\\2", _join_runs(_merge_text(pieces)).strip())


def _merge_text(runs: Iterable[Run]) -> list[Run]:
    merged: list[Run] = []
    for is_markup, group in groupby(runs, lambda run: run.is_markup):
        if is_markup:
            merged += group
        elif text := re.sub(r"\s+", " ", "".join(run.text for run in group)):
            merged.append(Run(text))
    return merged


def _join_runs(runs: list[Run]) -> str:
    """A character beside a delimiter becomes an entity, since a letter or digit there would disable the delimiter."""
    output = []
    for index, (text, is_markup, markers) in enumerate(runs):
        if is_markup:
            output.append(WORD_JOINER + text if index and runs[index - 1].is_markup else text)
            continue
        head = tail = ""
        if text[0] not in _SAFE_NEIGHBOURS and (index or (markers and text[0] == "~")):
            head, text = f"&#{ord(text[0])};", text[1:]
        if text and text[-1] not in _SAFE_NEIGHBOURS and (index + 1 < len(runs) or (markers and text[-1] == "~")):
            tail, text = f"&#{ord(text[-1])};", text[:-1]
        output.append(head + escape_text(text) + tail)
    return "".join(output)
