from dataclasses import dataclass, replace
from typing import Literal

from grading.core.schema import Spec


class FormulaSpec(Spec):
    model: str
    coding: Literal["same", "any"] = "same"


@dataclass(frozen=True, slots=True)
class FormulaKey:
    formula: str
    family: str
    weights: str | None
    coding: Literal["same", "any"]
    table: str  # CSV text
    text_columns: tuple[str, ...]  # which stay text even where they look like numbers
    mistakes: tuple[tuple[str, str | None], ...] = ()  # formulas and their diagnoses, for the question's self-test
    factors: str = "{}"  # the table's `Factors` as JSON text, because a key must be hashable
    sample: str = ""  # CSV text of some rows of a large table

    @property
    def sampled(self) -> FormulaKey:
        return replace(self, table=self.sample, sample="") if self.sample else self
