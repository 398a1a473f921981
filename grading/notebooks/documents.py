"""Reads an R Markdown or Quarto document. Chunks are delimited as in knitr, which ignores the Markdown around them."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

lazy from ruamel.yaml import YAML, YAMLError
lazy from ruamel.yaml.comments import TaggedScalar

from grading.core.diagnoses import InvalidAnswerError
from grading.notebooks.cells import MARKDOWN, NotebookCell, check_cell_count, check_code_length
from grading.notebooks.chunk_options import convert_yaml_scalar, parse_comment_options, parse_header_options

MAX_FRONT_MATTER_CHARACTERS = 10_000
MAX_REFERENCE_DEPTH = 5

_FRONT_MATTER = re.compile(r"\s*+---[ \t]*\n(.*?\n)(?:---|\.\.\.)[ \t]*+(?:\n|\Z)", re.DOTALL)
_FENCE = re.compile(
    r"^(?P<indent>[\t >]*+)(?P<ticks>`{3,}+)[ \t]*+(?:\{(?P<engine>\w++)(?P<header>[ ,].{0,2000})?\})?[ \t]*+$",
    re.MULTILINE,
)
_REFERENCE = re.compile(r"^[ \t]*+<<(.{1,200})>>[ \t]*+$", re.MULTILINE)


def parse_document_cells(text: str) -> list[NotebookCell]:
    front_matter = _FRONT_MATTER.match(text)
    settings = _parse_front_matter(front_matter[1]) if front_matter else {}
    defaults = {
        name: convert_yaml_scalar(_convert_to_r(section[name]))
        for section in (_get_mapping(settings, "execute"), _get_mapping(settings, "knitr", "opts_chunk"))
        for name in ("eval", "error")
        if name in section
    }
    cells = [NotebookCell("yaml", front_matter[1].rstrip())] if front_matter else []
    if parameters := _get_mapping(settings, "params"):
        items = (f"{json.dumps(str(name))} = {_convert_parameter(value)}" for name, value in parameters.items())
        cells.append(NotebookCell("r", f"params <- list({', '.join(items)})", label="params"))
    cells += _split_body(text, front_matter.end() if front_matter else 0, defaults)
    return _expand_references(cells)


def _split_body(text: str, position: int, defaults: Mapping[str, str]) -> Iterator[NotebookCell]:
    number, line, counted_position = 0, 1, 0
    for opening, end, next_position in _find_chunks(text, position):
        check_cell_count(number := number + 1)
        yield NotebookCell(MARKDOWN, text[position : opening.start()])
        line += text.count("\n", counted_position, opening.start())
        counted_position, position = opening.start(), next_position
        indent = opening["indent"]
        lines = text[opening.end() + 1 : end].removesuffix("\n").split("\n")
        source = "\n".join("" if line == indent.rstrip() else line.removeprefix(indent) for line in lines)
        options = {**defaults, **parse_header_options(opening["header"] or ""), **parse_comment_options(source)}
        language = options.get("engine", opening["engine"]).strip("\"'").lower()
        yield NotebookCell(language, source, number, options.get("label", "").strip("\"'"), line + 1, options)
    yield NotebookCell(MARKDOWN, text[position:])


def _find_chunks(text: str, position: int) -> Iterator[tuple[re.Match[str], int, int]]:
    """Each chunk's opening fence, the end of its code, and the start of what follows it."""
    opening = None
    for fence in _FENCE.finditer(text, position):
        if opening and len(fence["ticks"]) >= len(opening["ticks"]):
            yield opening, fence.start(), fence.start() if fence["engine"] else fence.end()
            opening = None
        if fence["engine"] and not opening:
            opening = fence
    if opening:
        yield opening, len(text), len(text)


def _expand_references(cells: list[NotebookCell]) -> list[NotebookCell]:
    """Substitutes `<<label>>`, and fills a chunk that has `ref.label`, or is empty and repeats a label."""
    sources = {cell.label: cell.source for cell in reversed(cells) if cell.label and _has_code(cell)}
    expanded_length = 0

    def get_source(label: str, depth: int) -> str:
        nonlocal expanded_length
        expanded_length += len(sources.get(label, "")) + 10
        check_code_length(expanded_length)
        return expand_source(sources.get(label, ""), depth + 1) if depth < MAX_REFERENCE_DEPTH else ""

    def expand_source(source: str, depth: int = 0) -> str:
        return _REFERENCE.sub(lambda match: get_source(match[1].strip(), depth), source)

    def expand_cell(cell: NotebookCell) -> NotebookCell:
        if _has_code(cell):
            return replace(cell, source=expand_source(cell.source))
        reference = cell.options.get("ref.label", cell.label)
        labels = re.findall(r"""["']([^"']+)["']""", reference) or [reference]
        return replace(cell, source="\n".join(get_source(label, 0) for label in labels))

    return [expand_cell(cell) if cell.language in ("r", "python") else cell for cell in cells]


def _has_code(cell: NotebookCell) -> bool:
    return any(line.strip() and not line.startswith("#|") for line in cell.source.split("\n"))


def _parse_front_matter(source: str) -> Any:
    # Most headers affect no code, and then need not be valid.
    sections = re.findall(r"^(?:params|execute|knitr):.*\n(?:(?:[ \t#].*)?\n)*+", source, re.MULTILINE)
    if len(relevant_source := "".join(sections)) > MAX_FRONT_MATTER_CHARACTERS:
        raise InvalidAnswerError("invalid-front-matter")
    try:
        return YAML().load(relevant_source) if sections else {}
    except (YAMLError, RecursionError, ValueError, TypeError, KeyError) as error:
        raise InvalidAnswerError("invalid-front-matter") from error


def _get_mapping(node: Any, *path: str) -> Mapping[str, Any]:
    for name in path:
        node = node.get(name) if isinstance(node, dict) else None
    return node if isinstance(node, dict) else {}


def _convert_parameter(value: Any) -> str:
    value = value.get("value") if isinstance(value, dict) else value
    return f"c({', '.join(map(_convert_to_r, value))})" if isinstance(value, list) else _convert_to_r(value)


def _convert_to_r(value: Any) -> str:
    match value:
        case TaggedScalar():
            return str(value.value)
        case bool():
            return str(value).upper()
        case int() | float():
            return str(value)
        case None | list() | dict():
            return "NULL"
        # knitr reads YAML 1.1, in which these are logical.
        case "yes" | "no":
            return convert_yaml_scalar(value)
    return json.dumps(str(value), ensure_ascii=False)
