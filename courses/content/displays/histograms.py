"""Histograms, with the bins of R's hist()."""

import math
from itertools import pairwise
from typing import Annotated, Literal

from pydantic import Field, field_validator
lazy import numpy as np

from courses.content.displays.labels import format_message
from courses.content.displays.schemas import MAX_STORED_DIGITS, Chart, Layer, to_rounded_list
from courses.content.displays.scope import DisplayScope
from courses.content.displays.specs import TableDisplaySpec
from grading.core.schema import SpecError

MAX_BIN_COUNT = 100
# A value this fraction of a bin beyond a break counts as on it, as in R.
BREAK_TOLERANCE = 1e-7


class HistogramSpec(TableDisplaySpec):
    column: str
    breaks: (
        Annotated[int, Field(ge=1, le=MAX_BIN_COUNT)]
        | Annotated[list[float], Field(min_length=2, max_length=MAX_BIN_COUNT + 1)]
        | None
    ) = Field(None, description="The approximate number of bins, or their edges; by default Sturges' rule.")
    right: bool = Field(True, description="Whether a bin includes its right edge rather than its left.")
    scale: Literal["count", "proportion", "density"] | None = Field(
        None, description="By default counts, or densities if the bins differ in width."
    )

    @field_validator("breaks")
    @classmethod
    def _check_order(cls, breaks: int | list[float] | None) -> int | list[float] | None:
        if isinstance(breaks, list) and any(first >= second for first, second in pairwise(breaks)):
            raise ValueError(f'"breaks" must increase, and is {breaks}.')
        return breaks


def build_histogram(spec: HistogramSpec, scope: DisplayScope) -> Chart:
    table = scope.get_table_view(spec)
    values = table.get_numbers(spec.column, "column")
    values = values[~np.isnan(values)]
    if isinstance(spec.breaks, list):
        breaks = np.array(spec.breaks)
    else:
        breaks = compute_pretty_breaks(values.min(), values.max(), spec.breaks or math.ceil(math.log2(len(values)) + 1))
    widths = np.diff(breaks)
    offsets = np.array([-1, *[1 if spec.right else -1] * (len(breaks) - 2), 1])
    counts, _ = np.histogram(values, breaks + offsets * BREAK_TOLERANCE * np.median(widths))
    if counts.sum() < len(values):
        raise SpecError(("breaks",), f'"breaks" must span the values of "{spec.column}".')
    scale = spec.scale or ("count" if np.allclose(widths, widths[0], atol=0) else "density")
    fractions = counts / len(values)
    heights = counts if scale == "count" else fractions / widths if scale == "density" else fractions
    edges = to_rounded_list(breaks, MAX_STORED_DIGITS)
    return Chart(
        description=format_message("histogram"),
        x_label=table.get_label(spec.column),
        y_label=format_message(f"{scale}-axis"),
        layers=[Layer(shape="bars", low=edges[:-1], high=edges[1:], y=to_rounded_list(heights), series=0)],
        x_ticks=edges,
        is_count=scale == "count",
    )


def compute_pretty_breaks(low: float, high: float, bin_count: int) -> np.ndarray:
    """The breaks of R's `pretty(c(low, high), bin_count)`."""
    if math.isclose(low, high):
        return np.array([low - 0.5, high + 0.5])
    raw_width = (high - low) / bin_count
    width = magnitude = 10.0 ** math.floor(math.log10(raw_width))
    for factor, bias in ((2, 1.5), (5, 2.75), (10, 1.5)):
        if factor * magnitude - raw_width < bias * (raw_width - width):
            width = factor * magnitude
    return np.arange(math.floor(low / width + 1e-10), math.ceil(high / width - 1e-10) + 1) * width
