"""Parses YAML into built-in values, recording the line of each.

Values are built from parser events, so that depth and alias expansion are limited before they use memory.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from courses.content.issues import CourseValidationError, ValidationIssue

YamlPath = tuple[str | int, ...]
MAX_DEPTH = 30
MAX_VALUES = 100_000
MAX_CHARACTERS = 2_000_000
CONSTANTS = {"": None, "null": None, "~": None} | {
    spelling(str(value)): value for value in (True, False) for spelling in (str, str.lower, str.upper)
}
INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,17})")
DECIMAL = re.compile(r"[-+]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
# In double quotes, \beta is a backspace and "eta", and \times a tab and "imes".
LATEX_ESCAPE = re.compile(r"(?<!\\)(?:\\\\)*(\\(?:[abefrtvLNP][a-zA-Z]+|n(?:u|eq?|ot|abla)\b))")
NO_BREAK_SPACE = re.compile(r"^ *(?:-|(?:- )?\w+:)?\xa0", re.MULTILINE)
QUOTING_HINT = "Put the text in single quotes, or under a | on lines of its own."
SYNTAX_HINTS = {
    "unknown escape character": f"A backslash in double quotes starts an escape. {QUOTING_HINT}",
    "expected escape sequence": f"A backslash in double quotes starts an escape. {QUOTING_HINT}",
    "'\\t'": "Indent with spaces, not tabs.",
    "mapping values are not allowed": f'Check the indentation. If this is text with ": " in it: {QUOTING_HINT}',
    "end of stream": "Close the quotation mark.",
    "expected ',' or": "Close the bracket, and put quotes around any text in it that holds : , { } [ or ].",
    "could not find expected ':'": "Write a colon and a space after the key, or indent the line further.",
}


@dataclass(frozen=True)
class Document:
    file: str
    value: Any
    lines: Mapping[YamlPath, int]

    def create_issue(self, yaml_path: Sequence[str | int], message: str) -> ValidationIssue:
        """Locates the issue at the deepest existing key of `yaml_path`, skipping keys that the file lacks."""
        prefix: YamlPath = ()
        for step in yaml_path:
            if (*prefix, step) in self.lines:
                prefix = (*prefix, step)
        return ValidationIssue(self.file, self.lines.get(prefix, 1), message)


def read_document(file: str, text: str) -> Document:
    builder = _DocumentBuilder(file, text, iter(YAML(typ="safe", pure=True).parse(text)))
    try:
        value = builder.parse_document()
    except MarkedYAMLError as error:
        is_unclosed = error.context_mark and re.search("end of stream|stream end|expected ':'", error.problem)
        line = (error.context_mark if is_unclosed else error.problem_mark).line + 1
        default_hint = (
            f"Check the indentation. If a text starts with {{, [, *, @, ` or a quotation mark: {QUOTING_HINT}"
        )
        hint = next((hint for pattern, hint in SYNTAX_HINTS.items() if pattern in error.problem), default_hint)
        if text.startswith("```", error.problem_mark.index - error.problem_mark.column):
            hint = "This line is a Markdown fence. Remove it."
        elif space_match := NO_BREAK_SPACE.search(text):
            line, hint = text.count("\n", 0, space_match.end()) + 1, "This line has a no-break space. Type a plain one."
        raise CourseValidationError(
            [*builder.errors, ValidationIssue(file, line, f"not YAML: {error.problem}. {hint}")]
        ) from error
    except ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise CourseValidationError(
            [ValidationIssue(file, line, "this line holds a control character. Remove it.")]
        ) from error
    if builder.errors:
        raise CourseValidationError(builder.errors)
    return Document(file, {} if value is None else value, builder.lines)


@dataclass
class _DocumentBuilder:
    file: str
    text: str
    stream: Iterator[events.Event]
    lines: dict[YamlPath, int] = field(default_factory=dict)
    errors: list[ValidationIssue] = field(default_factory=list)
    anchors: dict[str, tuple[Any, int, int]] = field(default_factory=dict)
    value_count: int = 0
    character_count: int = 0

    def parse_document(self) -> Any:
        starts = (event for event in self.stream if isinstance(event, events.DocumentStartEvent))
        value = self._parse_value(next(self.stream), ()) if next(starts, None) else None
        for start in starts:
            if self._parse_value(next(self.stream), ()) is not None:
                raise self._create_fatal_error(start, "a second document starts here. Remove the --- line.")
        return value

    def _parse_value(self, event: Any, yaml_path: YamlPath) -> Any:
        self.lines.setdefault(yaml_path, event.start_mark.line + 1)
        if len(yaml_path) > MAX_DEPTH:
            raise self._create_fatal_error(event, f"this is nested over {MAX_DEPTH} deep. Flatten it.")
        if isinstance(event, events.AliasEvent):
            return self._resolve_alias(event)
        if event.tag:
            raise self._create_fatal_error(event, f"a course file has no ! tags. {QUOTING_HINT}")
        value_count, character_count = self.value_count, self.character_count
        self._add_size(event, 1, len(getattr(event, "value", "")))
        if isinstance(event, events.ScalarEvent):
            value = self._parse_scalar(event)
            if event.style == "|":  # An error in a script has the index of its line as the last step of its path.
                first_line = event.start_mark.line + 2
                self.lines |= {(*yaml_path, index): first_line + index for index in range(value.count("\n") + 1)}
        elif isinstance(event, events.SequenceStartEvent):
            value = [self._parse_value(item, (*yaml_path, index)) for index, item in enumerate(self._iter_members())]
        else:
            value = self._parse_mapping(event, yaml_path)
        if event.anchor:
            self.anchors[event.anchor] = (value, self.value_count - value_count, self.character_count - character_count)
        return value

    def _iter_members(self) -> Iterator[Any]:
        while not isinstance(event := next(self.stream), events.CollectionEndEvent):
            yield event

    def _parse_mapping(self, start: Any, yaml_path: YamlPath) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key in self._iter_members():
            if not isinstance(key, events.ScalarEvent):
                raise self._create_fatal_error(
                    key, f"YAML takes a text that starts with {{ for a mapping. {QUOTING_HINT}"
                )
            if key.value in mapping:
                first_line = self.lines[*yaml_path, key.value]
                self._add_error(key, f'"{key.value}" is given on line {first_line} too. Keep one.')
            self.lines[*yaml_path, key.value] = key.start_mark.line + 1
            mapping[key.value] = self._parse_value(entry := next(self.stream), (*yaml_path, key.value))
            if start.flow_style and isinstance(entry, events.ScalarEvent) and not (entry.value or entry.style):
                hint = "Put quotes around a text with a comma, a point in a decimal number, and a space after a colon."
                self._add_error(key, f'"{key.value}" has no value. {hint}')
        merged = mapping.pop("<<", {})
        for other in merged if isinstance(merged, list) else [merged]:
            if not isinstance(other, dict):
                raise self._create_fatal_error(start, "only a mapping can be merged with <<. Give it the alias of one.")
            mapping = other | mapping
        return mapping

    def _parse_scalar(self, event: Any) -> Any:
        text: str = event.value
        if event.style == '"':
            if match := LATEX_ESCAPE.search(self.text[event.start_mark.index : event.end_mark.index]):
                self._add_error(event, f"in double quotes, {match[1]} turns into a control character. {QUOTING_HINT}")
            elif re.search("[\0\ud800-\udfff]", text):
                self._add_error(event, "this escape is not a character. Type the character itself.")
        if event.style:
            return text
        if text in CONSTANTS:
            return CONSTANTS[text]
        if INTEGER.fullmatch(text):
            return int(text)
        return float(text) if DECIMAL.fullmatch(text) and math.isfinite(float(text)) else text

    def _resolve_alias(self, event: Any) -> Any:
        if event.anchor not in self.anchors:
            raise self._create_fatal_error(
                event, f"there is no &{event.anchor} above. If this * starts a text: {QUOTING_HINT}"
            )
        value, value_count, character_count = self.anchors[event.anchor]
        self._add_size(event, value_count, character_count)
        return value

    def _add_size(self, event: Any, value_count: int, character_count: int) -> None:
        self.value_count += value_count
        self.character_count += character_count
        if self.value_count > MAX_VALUES or self.character_count > MAX_CHARACTERS:
            limits = f"{MAX_VALUES} values or {MAX_CHARACTERS} characters"
            raise self._create_fatal_error(event, f"with its aliases written out, the file passes {limits}. Use fewer.")

    def _add_error(self, event: Any, message: str) -> None:
        self.errors.append(ValidationIssue(self.file, event.start_mark.line + 1, message))

    def _create_fatal_error(self, event: Any, message: str) -> CourseValidationError:
        self._add_error(event, message)
        return CourseValidationError(self.errors)
