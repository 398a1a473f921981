"""Console output in which numbers are marked with the exercise that asks for them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from courses.authoring.drafting.builders import Yaml
from courses.authoring.drafting.context import quote_code

NUMBER = r"(?:< ?)?-?(?:\d+\.?\d*(?:e[-+]?\d+)?|Inf)"


@dataclass(frozen=True)
class QuestionText:
    """`{subject}` in each is the coefficient, term or column in question."""

    title: str
    question: str
    explanation: str


@dataclass(frozen=True)
class ExerciseFactory:
    """Writes the exercises about one source."""

    source: Yaml  # such as {"model": "fit"}
    instruction: str  # complete, since an exercise may be assigned without its lesson
    variants: Yaml | None
    displays: Yaml = field(default_factory=dict)  # shown in each solution

    def create_cell(self, text: QuestionText, quantity: Yaml, subject: str = "", kind: str = "number") -> Yaml:
        explanation = text.explanation.format(subject=quote_code(subject))
        answer = "The interval is {{ answer }}." if kind == "interval" else "The answer is {{ answer }}."
        shown = [f"::: show {name} :::" for name in self.displays]
        exercise = {
            "title": text.title.format(subject=subject.replace("{{", "{ {"))[:120],
            "prompt": f"{self.instruction}\n\n{text.question.format(subject=quote_code(subject))}".strip(),
            kind: self.source | quantity,
            "solution": "\n\n".join([f"{answer} {explanation}".strip(), *shown]),
        }
        return {"exercise": exercise, "displays": self.displays, "variants": self.variants}


@dataclass
class OutputBlock:
    command: str  # the R code that prints it
    text: str
    _marks: list[tuple[int, int, Yaml]] = field(default_factory=list)
    _row_offset: int = 0

    def mark_groups(self, pattern: str, *cells: Yaml | None) -> None:
        """Marks the groups of the first match, in order. `#` in `pattern` is a group that matches a number."""
        if match := re.search(pattern.replace("#", f"({NUMBER})"), self.text, re.MULTILINE):
            self._marks += [(*match.span(index), cell) for index, cell in enumerate(cells, 1) if cell]

    def mark_row(self, labels: Sequence[str], *cells: Yaml | None) -> None:
        """Marks the numbers of the next row that starts with one of `labels`. Call it in the order of the rows."""
        label_pattern = "|".join(map(re.escape, labels))
        row = re.compile(rf"^ ?(?:{label_pattern})((?: +(?:{NUMBER}|NA))+)(?!\S)", re.MULTILINE)
        if match := row.search(self.text, self._row_offset):
            self._row_offset = match.end()
            numbers = re.compile(f"{NUMBER}|NA").finditer(self.text, *match.span(1))
            pairs = zip(numbers, cells, strict=False)
            self._marks += [(*number.span(), cell) for number, cell in pairs if cell and number[0] != "NA"]

    def to_json(self) -> dict[str, Any]:
        return {"command": self.command, "segments": list(self._generate_segments())}

    def _generate_segments(self) -> Iterator[dict[str, Any]]:
        offset = 0
        for start, end, cell in sorted(self._marks, key=lambda mark: mark[0]):
            yield {"text": self.text[offset:start]}
            yield {"text": self.text[start:end], "cell": cell}
            offset = end
        yield {"text": self.text[offset:]}


def quote_expression(text: str) -> str:
    """As `quote_code`, but it keeps the backticks that quote a name in R."""
    if "`" not in text or "``" in text or "{{" in text:
        return quote_code(text)
    return f"`` {' '.join(text.split())} ``"


def format_matrix(row_labels: Sequence[str], columns: Mapping[str, Sequence[str]]) -> str:
    """As R prints a matrix whose cells are already text."""
    labels = ["", *row_labels]
    padded = [[label.ljust(max(map(len, labels))) for label in labels]]
    for heading, cells in columns.items():
        padded.append([cell.rjust(max(map(len, [heading, *cells]))) for cell in [heading, *cells]])
    return "\n".join(" ".join(row).rstrip() for row in zip(*padded, strict=True))
