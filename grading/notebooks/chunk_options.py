"""Reads knitr's and Quarto's chunk options. Values stay R expressions, which only the sandbox evaluates."""

import re
from collections.abc import Iterator

_YAML_LOGICALS = {"true": "TRUE", "yes": "TRUE", "on": "TRUE", "false": "FALSE", "no": "FALSE", "off": "FALSE"}
_TOKEN = re.compile(r""""(?:\\.|[^"\\])*+"?|'(?:\\.|[^'\\])*+'?|[^"'(){}\[\],]+|.""", re.DOTALL)
_ASSIGNMENT = re.compile(r"\s*+([\w.-]++)\s*=(?!=)(.*)", re.DOTALL)
_OPTION_COMMENTS = re.compile(r"(?:[ \t]*+# ?\|.*(?:\n|$))*")
_YAML_OPTION = re.compile(r"([\w.-]++):\s+(?:!(?:expr|r)\s+)?(.*)")


def parse_header_options(header: str) -> dict[str, str]:
    """`header` follows the engine's name, as in " fit, eval=FALSE". A bare first item is the label."""
    options = {}
    # knitr accepts a space in place of the comma after the label.
    header = re.sub(r"^([^\s,=]++)\s++(?=[\w.]++\s*=)", r"\1,", header.strip(" \t,"))
    for index, item in enumerate(_split_arguments(header)):
        if assignment := _ASSIGNMENT.fullmatch(item):
            value = assignment[2].strip()
            options[assignment[1]] = {"False": "FALSE", "True": "TRUE"}.get(value, value)
        elif index == 0 and item.strip():
            options["label"] = item.strip()
    return options


def parse_comment_options(source: str) -> dict[str, str]:
    """The options in the `#|` lines that begin `source`, in YAML's syntax or R's."""
    comments = _OPTION_COMMENTS.match(source.lstrip("\n"))[0]  # type: ignore[index]
    lines = [line.partition("|")[2].removeprefix(" ").rstrip() for line in comments.splitlines()]
    if lines and _ASSIGNMENT.fullmatch(lines[0]):
        return parse_header_options(",".join(lines))
    matches = filter(None, map(_YAML_OPTION.fullmatch, lines))
    return {match[1].replace("-", "."): convert_yaml_scalar(match[2].partition(" #")[0]) for match in matches}


def convert_yaml_scalar(text: str) -> str:
    text = text.strip()
    if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'":
        text = text[1:-1]
    if text.startswith("[") and text.endswith("]"):
        return f"c({text[1:-1]})"
    return _YAML_LOGICALS.get(text.lower(), text)


def _split_arguments(text: str) -> Iterator[str]:
    depth = start = 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
        if token[0] == "," and depth == 0:
            yield text[start : token.start()]
            start = token.end()
    yield text[start:]
