"""A parsed notebook, document or script."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from grading.core.diagnoses import InvalidAnswerError

MAX_CELL_COUNT = 1000
MAX_CODE_CHARACTERS = 500_000
MAX_TEXT_CHARACTERS = 1_000_000

EMBEDDED_IMAGE = re.compile(r";base64,[\w+/=]+")
MARKDOWN = "markdown"
MimeBundle = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class NotebookCell:
    """`options` holds knitr's chunk options, as R expressions."""

    language: str  # or MARKDOWN
    source: str
    number: int = 0  # in a notebook among all cells; in a document among the chunks
    label: str = ""
    first_line: int = 1  # in the file; 1 in a notebook, whose lines are numbered by cell
    options: Mapping[str, str] = field(default_factory=dict)
    saved_outputs: Sequence[MimeBundle] = ()
    images: Mapping[str, MimeBundle] = field(default_factory=dict)  # a Markdown cell's attachments, by name

    @property
    def is_skipped(self) -> bool:
        """As far as is known without evaluating R."""
        return self.options.get("eval") in ("FALSE", "F")


@dataclass(frozen=True, slots=True)
class Notebook:
    unit: Literal["cell", "chunk", "script"]
    language: str
    cells: Sequence[NotebookCell]

    @property
    def code_cells(self) -> list[NotebookCell]:
        """The cells that go to the sandbox."""
        return [cell for cell in self.cells if cell.language == self.language and cell.source.strip()]

    @property
    def code(self) -> str:
        return "\n\n".join(cell.source for cell in self.code_cells)

    def get_cell_name(self, cell: NotebookCell) -> str:
        """For tracebacks."""
        return "your code" if self.unit == "script" else f"{self.unit} {cell.number}"


def check_cell_count(cell_count: int) -> None:
    if cell_count > MAX_CELL_COUNT:
        raise InvalidAnswerError("too-many-cells", limit=MAX_CELL_COUNT)


def check_code_length(character_count: int) -> None:
    if character_count > MAX_CODE_CHARACTERS:
        raise InvalidAnswerError("code-too-long", limit=MAX_CODE_CHARACTERS)
