"""The YAML schema of one of R's hypothesis tests, on a table or on summary figures."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator
lazy import pandas as pd

from grading.core.schema import Cell, Spec
lazy from glmkit.models.subsets import select_rows

MAX_INLINE_VALUE_COUNT = 1000

Figure = float | Annotated[str, Field(pattern=r"^\$\w+$")]
FigureList = Annotated[list[Figure], Field(min_length=1, max_length=MAX_INLINE_VALUE_COUNT)]
Figures = Figure | FigureList


class _TestArguments(Spec):
    """The arguments of `glmkit.hypothesis_tests.run_test`. None leaves R's default, or leaves the method open."""

    mu: Figure | None = None
    p: Figures | None = None
    alternative: Annotated[str, Field(pattern=r"^(two\.sided|less|greater|\$\w+)$")] | None = None
    conf_level: Figure | None = None
    paired: bool | None = None
    var_equal: bool | None = None
    correct: bool | None = None
    exact: bool | None = None
    rescale_p: bool | None = None
    correlation: Literal["pearson", "spearman", "kendall"] | None = Field(None, description="`method` of cor.test.")
    sigma: Figures | None = Field(None, description="The known standard deviation of z.test.")
    success: Cell | None = Field(None, description="The level that a proportion counts; by default the second.")
    weights: str | None = Field(None, description="The column that holds the count of each row.")
    x: Figures | Annotated[list[FigureList], Field(min_length=1, max_length=100)] | None = None
    y: FigureList | None = None
    n: Figures | None = None
    mean: Figures | None = None
    sd: Figures | None = None
    r: Figure | None = None


class HypothesisTestSpec(_TestArguments):
    method: str
    data: str | None = None
    formula: str | None = None
    subset: str | None = Field(None, description="A condition that selects the rows.")
    order: tuple[Cell, Cell] | None = Field(None, description="The first group and the one subtracted from it.")

    @model_validator(mode="after")
    def _validate_data(self) -> Self:
        if (self.data is None) != (self.formula is None):
            raise ValueError('Give both "data" and "formula", or neither and the summary figures.')
        if self.subset and self.data is None:
            raise ValueError('"subset" requires "data".')
        return self

    @property
    def arguments(self) -> dict[str, Any]:
        return self.model_dump(include=set(_TestArguments.model_fields), exclude_none=True)

    def apply_subset(self, table: pd.DataFrame) -> pd.DataFrame:
        return select_rows(table, self.subset, self.formula) if self.subset and self.formula else table
