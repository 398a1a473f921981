"""Bar charts and cross-tables of factors."""

from itertools import batched
from typing import Literal

from pydantic import Field
lazy import numpy as np

from courses.content.displays.blanks import BlankableSpec, blank_cells
from courses.content.displays.labels import Label, format_aligned, format_message, format_number
from courses.content.displays.schemas import Chart, Grid, Layer, LegendEntry, to_rounded_list
from courses.content.displays.scope import DisplayScope, TableView
from courses.content.displays.specs import MAX_CATEGORIES, MAX_SERIES, TableDisplaySpec
lazy from glmkit.descriptive.tables import tabulate_factors
lazy from glmkit.variables.values import Factor

GROUP_WIDTH = 0.76  # in categories
PROPORTION_DECIMALS = 4


class FrequencySpec(TableDisplaySpec):
    weights: str | None = Field(None, description="A column of counts, if a row stands for several cases.")


class BarChartSpec(FrequencySpec):
    column: str
    by: str | None = Field(None, description="One series of bars for each level of this column.")
    scale: Literal["count", "proportion"] = Field("count", description="Proportions are within each level of `by`.")


class CrossTableSpec(FrequencySpec, BlankableSpec):
    rows: str
    columns: str | None = None
    proportions: Literal["total", "rows", "columns"] | None = Field(None, description="What sums to 1.")
    totals: bool = True


def build_bar_chart(spec: BarChartSpec, scope: DisplayScope) -> Chart:
    table = scope.get_table_view(spec)
    factors = [table.get_factor(spec.column, "column", MAX_CATEGORIES)]
    factors += [table.get_factor(spec.by, "by", MAX_SERIES)] if spec.by else []
    counts = _count_rows(table, factors, spec.weights)
    heights = counts if spec.scale == "count" else counts / np.maximum(counts.sum(axis=0), 1)
    width = GROUP_WIDTH / counts.shape[1]
    layers = []
    for series, column in enumerate(heights.T):
        starts, y = np.arange(len(column)) - GROUP_WIDTH / 2 + series * width, to_rounded_list(column)
        low, high = to_rounded_list(starts + 0.04 * width), to_rounded_list(starts + 0.96 * width)
        layers.append(Layer(shape="bars", low=low, high=high, y=y, series=series))
        if spec.by:
            # The marker identifies the series without its colour.
            layers.append(Layer(shape="marks", x=to_rounded_list(starts + width / 2), y=y, series=series))
    return Chart(
        description=format_message("bar-chart"),
        x_label=table.get_label(spec.column),
        y_label=format_message(f"{spec.scale}-axis"),
        layers=layers,
        legend=[
            LegendEntry(label=Label(text=level), shapes=["marks"], series=series)
            for series, level in enumerate(factors[1].levels if spec.by else ())
        ],
        legend_title=table.get_label(spec.by) if spec.by else None,
        categories=[Label(text=level) for level in factors[0].levels],
        is_count=spec.scale == "count",
    )


def build_cross_table(spec: CrossTableSpec, scope: DisplayScope) -> Grid:
    table = scope.get_table_view(spec)
    factors = [table.get_factor(spec.rows, "rows", MAX_CATEGORIES)]
    factors += [table.get_factor(spec.columns, "columns", MAX_CATEGORIES)] if spec.columns else []
    cells = _count_rows(table, factors, spec.weights)
    # The margins are appended first, so that they hold the marginal distribution.
    cells = np.vstack([cells, cells.sum(axis=0)])
    cells = np.column_stack([cells, cells.sum(axis=1)])
    with np.errstate(invalid="ignore"):
        cells /= {None: 1, "total": cells[-1, -1], "rows": cells[:, -1:], "columns": cells[-1:]}[spec.proportions]
    total = format_message("total", "Total")
    row_labels = [*(Label(text=level) for level in factors[0].levels), *[total] * spec.totals]
    if spec.columns:
        column_labels = [*(Label(text=level) for level in factors[1].levels), *[total] * spec.totals]
    else:
        column_labels = [
            format_message("proportion-axis", "proportion")
            if spec.proportions
            else format_message("count-axis", "count")
        ]
    digits = spec.resolve_digits(scope.answer_digits).digits if spec.proportions else None
    decimals = PROPORTION_DECIMALS if spec.proportions else 0
    labels = (
        format_aligned(cells.ravel().tolist(), digits)
        if digits
        else [format_number(cell, decimals=decimals) for cell in cells.flat]
    )
    rows = [
        [label, *row[: len(column_labels)]]
        for label, row in zip(row_labels, batched(labels, cells.shape[1], strict=True), strict=False)
    ]
    grid = Grid(
        header=[table.get_label(spec.rows), *column_labels],
        column_group=table.get_label(spec.columns) if spec.columns else None,
        rows=rows,
        has_total_row=spec.totals,
    )
    return blank_cells(grid, spec)


def _count_rows(table: TableView, factors: list[Factor], weights: str | None) -> np.ndarray:
    """A matrix, with one column if there is one factor."""
    frequencies = table.get_numbers(weights, "weights") if weights else None
    counts = tabulate_factors(dict(zip(("rows", "columns"), factors, strict=False)), frequencies).counts
    return counts.reshape(len(counts), -1)
