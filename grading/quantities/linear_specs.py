"""The YAML schema of a cell of an ANOVA table, and of one of Tukey's comparisons."""

from typing import Literal

from pydantic import Field

from grading.core.schema import Cell, Spec


class AnovaSpec(Spec):
    term: str = Field(description='A term of the model, "Residuals" or "Total".')
    measure: Literal["df", "sum_sq", "mean_sq", "statistic", "p_value"] = "statistic"
    type: Literal["sequential", "II"] = "sequential"


class TukeySpec(Spec):
    term: str
    levels: tuple[Cell, Cell] = Field(description="The difference is the first mean minus the second.")
    measure: Literal["difference", "p_value"] = "difference"
