"""YAML specs of figures, tables and explorers."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from grading.core.schema import Cell, Spec

MAX_INLINE_ROWS = 50
MAX_SERIES = 6
MAX_CATEGORIES = 30


def _broadcast_columns(rows: dict[str, list[Cell]]) -> dict[str, list[Cell]]:
    if len({len(cells) for cells in rows.values()} - {1}) > 1:
        raise ValueError("The columns differ in length. Give each the same number of values, or a single one.")
    row_count = max(map(len, rows.values()))
    return {name: cells * (row_count // len(cells)) for name, cells in rows.items()}


InlineRows = Annotated[
    dict[str, Annotated[list[Cell], Field(min_length=1, max_length=MAX_INLINE_ROWS)]],
    Field(min_length=1, max_length=20),
    AfterValidator(_broadcast_columns),
]
# A number, or arithmetic over values and draws.
Number = float | str
ModelNames = Annotated[list[str], Field(min_length=1, max_length=MAX_SERIES)]


class DisplayKindSpec(Spec):
    def list_files(self) -> tuple[str, ...]:
        """The tables that it reads directly, and not through a source."""
        return ()


class TableDisplaySpec(DisplayKindSpec):
    data: str
    where: dict[str, Cell] = Field({}, description="Use only the rows with these values.")

    def list_files(self) -> tuple[str, ...]:
        return (self.data,)


class ModelDisplaySpec(DisplayKindSpec):
    model: str


class XRangeSpec(DisplayKindSpec):
    x: str
    start: float | None = Field(None, alias="from", description="By default the least x in the data.")
    to: float | None = None
    at: dict[str, Cell] = Field({}, description="The other columns; by default their mean or commonest level.")


class CurveSpec(XRangeSpec):
    model: str | None = None
    models: ModelNames | None = None
    band: bool = Field(False, description="The 95% confidence band.")
    points: bool = True
    fit: bool = True
    by: str | None = Field(None, description="One curve for each value of this column.")
    scale: Literal["response", "link"] = "response"
    jitter: bool = Field(False, description="Spread tied points a little, so that each shows.")
    shade: tuple[float, float] | None = None

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        if self.require_one_of("model", "models") == "models" and self.by:
            raise ValueError('"by" goes with one "model", not with "models".')
        return self


class FunctionsSpec(DisplayKindSpec):
    start: float = Field(alias="from")
    to: float
    x_label: str = "x"
    y_label: str = "y"
    lines: dict[str, str] = Field(min_length=1, max_length=MAX_SERIES, description="Label: arithmetic in x.")


class LikelihoodSpec(ModelDisplaySpec):
    coefficient: str


class ResidualsSpec(ModelDisplaySpec):
    kind: Literal["deviance", "pearson"] = "deviance"
    against: str = Field("fitted", description='"fitted", or a column.')


class MeanVarianceSpec(DisplayKindSpec):
    models: ModelNames
    groups: int = Field(8, ge=2, le=50)


class GroupsSpec(ModelDisplaySpec):
    x: str
    by: str | None = None
    at: dict[str, Cell] = {}


class CompareSpec(DisplayKindSpec):
    models: Annotated[list[str], Field(min_length=2, max_length=12)]


class DataSpec(DisplayKindSpec):
    file: str
    rows: int = Field(6, ge=1, le=100)
    columns: list[str] = Field([], description="By default all.")

    def list_files(self) -> tuple[str, ...]:
        return (self.file,)


class PredictionsSpec(ModelDisplaySpec):
    rows: InlineRows


class DesignSpec(DisplayKindSpec):
    formula: str
    rows: InlineRows


class FormulaExplorerSpec(DesignSpec):
    examples: list[str] = Field([], max_length=12)


class CoefficientExplorerSpec(ModelDisplaySpec):
    x: str


class PredictionExplorerSpec(XRangeSpec):
    model: str
    initial: float | None = Field(None, alias="start", description="Where the slider starts.")
