"""Writes plain values as block YAML.

A bank has megabytes of text, which ruamel's emitter scans character by character.
"""

import re
from collections.abc import Iterator
from typing import Any

from courses.content.documents import CONSTANTS

_PLAIN_TEXT = re.compile(r"[^\W\d_](?:[^:#\t]*[^:#\s])?")
# YAML forbids these, or reads them as line breaks.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def format_list_item(mapping: dict[str, Any]) -> str:
    """An item of a list that is the value of a top-level key."""
    return "".join(_generate_lines([mapping], "  "))


def _generate_lines(container: dict[str, Any] | list[Any], indent: str) -> Iterator[str]:
    if isinstance(container, dict):
        entries = [(f"{_format_scalar(key, indent)}:", value) for key, value in container.items()]
    else:
        entries = [("-", value) for value in container]
    for prefix, value in entries:
        if not (isinstance(value, dict | list) and value):
            yield f"{indent}{prefix} {_format_scalar(value, indent)}\n"
            continue
        lines = _generate_lines(value, indent + "  ")
        yield f"{indent}- {next(lines).lstrip(' ')}" if prefix == "-" else f"{indent}{prefix}\n"
        yield from lines


def _format_scalar(value: Any, indent: str) -> str:
    if not isinstance(value, str):
        return str(value).lower().removesuffix(".0")
    text = _CONTROL.sub(" ", value).strip("\n")
    if "\n" in text:
        lines = (f"\n{indent}  {line}" if line else "\n" for line in text.split("\n"))
        return ("|2-" if text[0] in " \t" else "|-") + "".join(lines)
    return text if _PLAIN_TEXT.fullmatch(text) and text not in CONSTANTS else "'" + text.replace("'", "''") + "'"
