"""The code of an answer, typed or uploaded, as the sandbox runs it."""

from dataclasses import dataclass
from typing import Any, Self

from grading.core.answers import Answer
from grading.core.diagnoses import InvalidAnswerError
from grading.notebooks.cells import Notebook, NotebookCell
from grading.notebooks.diagnoses import get_location_parameters
from grading.notebooks.parser import parse_notebook
lazy from grading.sandbox import Cell, Job, Limits, Run

LANGUAGE_LABELS = {"python": "Python", "r": "R"}
MAX_CODE_CHARACTERS = 20_000
# A notebook explores and plots besides answering, so it gets more time and output than typed code.
MIN_FILE_SECONDS = 15
FILE_OUTPUT_BYTES = 1_000_000
FILE_COUNT = 300


@dataclass(frozen=True, slots=True)
class Program:
    language: str
    code: str
    notebook: Notebook | None = None

    @classmethod
    def from_answer(cls, answer: Answer) -> Self:
        if answer.filename:
            notebook = parse_notebook(answer.filename, answer.text)
            return cls(notebook.language, notebook.code, notebook)
        if (language := (answer.language or "").lower()) not in LANGUAGE_LABELS:
            raise InvalidAnswerError("unknown-language")
        if len(answer.text) > MAX_CODE_CHARACTERS:
            raise InvalidAnswerError("code-too-long", limit=MAX_CODE_CHARACTERS)
        return cls(language, answer.text)

    def create_job(self, time_limit: float | None, **fields: Any) -> Job:
        seconds = time_limit or Limits().seconds
        if not self.notebook:
            return Job(self.language, self.code, limits=Limits(seconds), **fields)
        cells = [
            Cell(self.notebook.get_cell_name(cell), cell.source, cell.first_line, cell.options)
            for cell in self.notebook.code_cells
        ]
        limits = Limits(max(seconds, MIN_FILE_SECONDS), output_bytes=FILE_OUTPUT_BYTES, files=FILE_COUNT)
        return Job(self.language, self.code, limits=limits, cells=cells, **fields)

    def get_stop_location(self, run: Run) -> dict[str, Any]:
        """The parameters that say where `run` stopped."""
        location = {"line": run.line} if run.line else {}
        cell = self._get_last_cell(run)
        return location | get_location_parameters(self.notebook, cell) if self.notebook and cell else location

    def get_failed_source(self, run: Run) -> str:
        """The code that `run.line` indexes."""
        cell = self._get_last_cell(run)
        return "\n" * (cell.first_line - 1) + cell.source if cell else self.code

    def _get_last_cell(self, run: Run) -> NotebookCell | None:
        return self.notebook.code_cells[len(run.cell_starts) - 1] if self.notebook and run.cell_starts else None
