"""The YAML schema of a column's summary, and the names of a test's measures."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from grading.core.schema import Cell, Spec

_Drawn = Annotated[str, Field(pattern=r"^\$\w+$")]

TEST_MEASURES = (
    *("statistic", "p_value", "df", "df_residual", "estimate", "standard_error", "critical_value", "margin_of_error"),
    *("nobs", "sd", "pooled_sd", "cohens_d", "z", "null_standard_error", "pooled_proportion"),
    *("ss_between", "ss_within", "ms_between", "ms_within"),
    *("observed", "expected", "contribution", "residual", "standardised_residual"),
    *("row_proportion", "column_proportion", "total_proportion", "row_percent", "column_percent", "total_percent"),
)
QUANTILE_METHODS = (*(f"type{number}" for number in range(1, 10)), "hinges", "halves")
QUANTILE_SUMMARIES = ("lower_quartile", "upper_quartile", "iqr", "quantile")
FREQUENCY_SUMMARIES = ("count", "proportion", "percent")
ASSOCIATION_SUMMARIES = ("correlation", "spearman", "kendall", "covariance")
SUMMARY_NAMES = (
    *("mean", "median", "variance", "sd", "standard_error", "min", "max", "range", "sum"),
    *(*QUANTILE_SUMMARIES, *FREQUENCY_SUMMARIES, *ASSOCIATION_SUMMARIES),
)


class ColumnSpec(Spec):
    name: str = Field(description="A column, or an expression of columns such as `after - before`.")
    summary: Literal[*SUMMARY_NAMES] | None = None  # type: ignore[valid-type]
    where: dict[str, Cell] = {}
    row: Annotated[int, Field(ge=1)] | _Drawn | None = None
    probability: Annotated[float, Field(ge=0, le=1)] | _Drawn | None = None
    equals: Cell | None = Field(None, description="The level to count.")
    other: str | None = Field(None, alias="with", description="The second column of a correlation.")

    @property
    def is_quantile(self) -> bool:
        return self.summary in QUANTILE_SUMMARIES

    @property
    def expressions(self) -> list[str]:
        """Every column or expression that it reads."""
        return [self.name, *self.where, *filter(None, [self.other])]

    @model_validator(mode="after")
    def _validate_options(self) -> Self:
        if self.require_one_of("summary", "row") == "row" and self.where:
            raise ValueError('"where" goes with "summary", not with "row".')
        for key, value, summaries, is_required in (
            ("probability", self.probability, ("quantile",), True),
            ("with", self.other, ASSOCIATION_SUMMARIES, True),
            ("equals", self.equals, FREQUENCY_SUMMARIES, False),
        ):
            if value is not None and self.summary not in summaries:
                raise ValueError(f'"{key}" goes with the summary {" or ".join(summaries)}.')
            if value is None and is_required and self.summary in summaries:
                raise ValueError(f'"summary: {self.summary}" requires "{key}".')
        return self
