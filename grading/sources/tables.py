"""The `data` source: a table with no model."""

from dataclasses import dataclass
from typing import Any

lazy import pandas as pd

from grading.numbers.expressions import Expression
from grading.sources.base import SourceInput, SourceSpec


@dataclass(frozen=True, eq=False)
class TableResult:
    name: str
    table: pd.DataFrame


class TableSpec(SourceSpec):
    """A lesson has one for each file that a quantity names with `data`."""

    data: str

    def list_files(self) -> tuple[str, ...]:
        return (self.data,)

    def compute_result(self, source_input: SourceInput) -> Any:
        return TableResult(source_input.name, source_input.tables[self.data])

    def find_draw_error(self, drawn: Any, original: Any) -> str | None:
        return None


def create_summary_leaf(summary: str, value: float) -> Expression:
    """Identified by its value alone, so that a column's mean, asked in one part, carries forward into a test."""
    return ("name", f": {summary}", float(value))
