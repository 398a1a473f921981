from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from grading.core.schema import Cell, Spec
from grading.quantities.keys import HALF_UNIT

MAX_ROWS = 20
MAX_COLUMNS = 20

Rows = tuple[tuple[float, ...], ...]


class MatrixSpec(Spec):
    formula: str
    rows: Annotated[dict[str, Annotated[list[Cell], Field(min_length=1, max_length=MAX_ROWS)]], Field(min_length=1)]
    decimals: Annotated[int, Field(ge=0, le=6)] = 3  # for the entries that cannot be written exactly


@dataclass(frozen=True, slots=True)
class MatrixKey:
    entries: Rows
    decimals: int | None  # None where every entry can be written exactly
    data: dict[str, tuple[str, ...]]  # the rows that the question gives, as they label the grid
    mistakes: tuple[tuple[Rows, str], ...] = ()  # with their diagnoses

    @property
    def tolerance(self) -> float:
        return 1e-9 if self.decimals is None else HALF_UNIT * 10.0**-self.decimals
