"""The YAML schema of a code exercise."""

from typing import Annotated, Literal, Self

from pydantic import Discriminator, Field, Tag, model_validator

from grading.core.schema import Cell, Name, Spec
from grading.quantities.spec import Drawn, IntervalSpec, QuantitySpec

Rows = dict[str, Annotated[list[Cell], Field(min_length=1, max_length=200)]]
VectorSubject = Literal[
    "coefficients",
    "standard_errors",
    "ratios",
    "fitted",
    "linear_predictor",
    "pearson_residuals",
    "deviance_residuals",
    "standardised_residuals",
    "studentised_residuals",
    "leverage",
    "cooks_distance",
    "predictions",
]
FrameColumn = Literal["response", "link", "lower", "upper"]
CHECK_TYPES = ("model", "number", "interval", "vector", "frame", "design", "plot", "test")


class SourceSpec(Spec):
    """Code in each language. `{{ name }}` in it prints a value drawn for the variant."""

    python: str | None = None
    r: str | None = None


class PredictedRows(Spec):
    model: str
    rows: Rows = {}

    @model_validator(mode="after")
    def _check_row_lengths(self) -> Self:
        if len({len(cells) for cells in self.rows.values()} - {1}) > 1:
            raise ValueError('The lists in "rows" differ in length. Give each the same length, or one item.')
        return self

    @property
    def expanded_rows(self) -> list[dict[str, Cell]]:
        row_count = max(map(len, self.rows.values()))
        return [{name: cells[row % len(cells)] for name, cells in self.rows.items()} for row in range(row_count)]


class VectorSpec(PredictedRows):
    of: VectorSubject

    @model_validator(mode="after")
    def _check_rows_match_subject(self) -> Self:
        if bool(self.rows) != (self.of == "predictions"):
            raise ValueError('"of: predictions" needs "rows", and no other vector takes them.')
        return self


class FrameSpec(PredictedRows):
    rows: Rows = Field(min_length=1)
    columns: dict[str, FrameColumn] = Field(min_length=1)
    level: float = Field(0.95, gt=0, lt=1)


class ScriptVariableSpec(Spec):
    script: str | None = Field(None, description="By default the exercise's script.")
    variable: str
    digits: int | None = Field(None, ge=1, le=10, description="To which the code may round; 3 by default.")
    decimals: int | None = Field(None, ge=0, le=12)

    @model_validator(mode="after")
    def _check_precision(self) -> Self:
        if self.digits is not None and self.decimals is not None:
            raise ValueError("Give digits or decimals, not both.")
        return self


class ScriptVectorSpec(ScriptVariableSpec):
    ordered: bool | None = Field(None, description="Whether the order counts; by default if the key has no names.")


class ScriptFrameSpec(ScriptVariableSpec):
    sorted_by: list[str] = Field([], description="The columns whose order must be that of the key.")
    extra_columns: bool = True


def _get_source_tag(spec: object) -> str:
    is_script = {"script", "variable"} & spec.keys() if isinstance(spec, dict) else isinstance(spec, ScriptVariableSpec)
    return "Script" if is_script else "Model"


_BY_SOURCE = Discriminator(_get_source_tag)
AnyVectorSpec = Annotated[Annotated[VectorSpec, Tag("Model")] | Annotated[ScriptVectorSpec, Tag("Script")], _BY_SOURCE]
AnyFrameSpec = Annotated[Annotated[FrameSpec, Tag("Model")] | Annotated[ScriptFrameSpec, Tag("Script")], _BY_SOURCE]


class DesignSpec(Spec):
    model: str


class PlotSpec(Spec):
    model: str
    x: str
    start: float | Drawn | None = Field(None, alias="from", description="By default the least x in the data.")
    to: float | Drawn | None = None
    at: dict[str, Cell] = Field({}, description="Values of the model's other columns along the curve.")
    points: bool = True
    curve: bool = True
    printed: dict[str, Annotated[int, Field(ge=0, le=12)]] = Field(
        {}, description="The decimals of coefficients that the prompt prints, from which the curve may be drawn."
    )

    @model_validator(mode="after")
    def _require_points_or_curve(self) -> Self:
        if not (self.points or self.curve):
            raise ValueError("Ask for the points, the curve or both.")
        return self


class CheckSpec(Spec):
    variable: Name | None = None
    weight: float = Field(1, gt=0)
    model: str | None = None
    number: QuantitySpec | None = None
    interval: IntervalSpec | None = None
    vector: AnyVectorSpec | None = None
    frame: AnyFrameSpec | None = None
    design: DesignSpec | None = None
    plot: PlotSpec | None = None
    test: str | None = None
    coding: Literal["same", "any"] | None = Field(None, description="By default any for a model, same for a design.")
    hidden: bool = Field(True, description="False for a result that is rightly the same on other data.")

    @property
    def check_type(self) -> str:
        return self.require_one_of(*CHECK_TYPES)

    @property
    def script_key(self) -> QuantitySpec | IntervalSpec | ScriptVariableSpec | None:
        """The check's spec, if its key is a script's variable."""
        spec = getattr(self, self.check_type)
        return spec if getattr(spec, "variable", None) else None

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        if (self.check_type == "plot") == (self.variable is not None):
            raise ValueError('Every check names its "variable", except a plot, which has none.')
        if self.coding and self.check_type not in ("model", "design"):
            raise ValueError('"coding" goes with model or design.')
        return self


class CodeSpec(Spec):
    starter: SourceSpec = Field(SourceSpec(), description="What the editor opens with; by default the imports.")
    solution: SourceSpec = Field(description="Run after the starter by `fitmark validate`.")
    checks: list[CheckSpec] = Field(min_length=1, max_length=20)
    time_limit: float | None = Field(
        None, ge=5, le=120, description="Seconds for one run; by default 5, and at least 15 for an uploaded file."
    )

    @model_validator(mode="after")
    def _require_solution(self) -> Self:
        if not (self.solution.python or self.solution.r):
            raise ValueError("Give a solution in python, in r or in both.")
        return self
