"""Scatter plots and normal Q-Q plots."""

from typing import Self

from pydantic import Field, model_validator
lazy import numpy as np
lazy from scipy import special

from courses.content.displays.labels import Label, format_message
from courses.content.displays.schemas import (
    Chart,
    LegendEntry,
    create_rounded_layer,
    sample_plotted_rows,
)
from courses.content.displays.scope import DisplayScope
from courses.content.displays.specs import MAX_SERIES, DisplayKindSpec, TableDisplaySpec
from grading.core.schema import Cell, SpecError


class ScatterPlotSpec(TableDisplaySpec):
    x: str
    y: str
    by: str | None = Field(None, description="One series for each level of this column.")
    line: bool = Field(False, description="Add the least-squares line of each series.")


class QqPlotSpec(DisplayKindSpec):
    data: str | None = None
    column: str | None = None
    where: dict[str, Cell] = {}
    model: str | None = Field(None, description="Plot this model's deviance residuals instead of a column.")
    line: bool = Field(True, description="Add the line through the quartiles.")

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        has_data = self.require_one_of("data", "model") == "data"
        if has_data != bool(self.column) or (self.where and not has_data):
            raise ValueError('Give "data" and "column", or only "model".')
        return self

    def list_files(self) -> tuple[str, ...]:
        return (self.data,) if self.data else ()


def build_scatter_plot(spec: ScatterPlotSpec, scope: DisplayScope) -> Chart:
    table = scope.get_table_view(spec)
    x, y = table.get_numbers(spec.x, "x"), table.get_numbers(spec.y, "y")
    factor = table.get_factor(spec.by, "by", MAX_SERIES) if spec.by else None
    is_complete = ~np.isnan(x + y)
    if not is_complete.any():
        raise SpecError((), f'No row has a value in both "{spec.x}" and "{spec.y}".')
    plotted_rows = sample_plotted_rows(np.flatnonzero(is_complete))
    layers = []
    for series in range(len(factor.levels) if factor else 1):
        is_member = is_complete & (factor.codes == series) if factor else is_complete
        rows = plotted_rows[is_member[plotted_rows]]
        layers.append(create_rounded_layer("points", x=x[rows], y=y[rows], series=series))
        if spec.line and len(np.unique(x[is_member])) > 1:
            ends, heights = np.polynomial.Polynomial.fit(x[is_member], y[is_member], 1).linspace(2)
            layers.append(create_rounded_layer("line", x=ends, y=heights, series=series))
    shapes = ["line", "points"] if spec.line else ["points"]
    return Chart(
        description=format_message("scatter-plot"),
        x_label=table.get_label(spec.x),
        y_label=table.get_label(spec.y),
        layers=layers,
        legend=[
            LegendEntry(label=Label(text=level), shapes=shapes, series=series)
            for series, level in enumerate(factor.levels if factor else ())
        ],
        legend_title=table.get_label(spec.by) if spec.by else None,
    )


def build_qq_plot(spec: QqPlotSpec, scope: DisplayScope) -> Chart:
    """As R's qqnorm() and qqline()."""
    if spec.data and spec.column:
        table = scope.get_table_view(TableDisplaySpec(data=spec.data, where=spec.where))
        values, label = table.get_numbers(spec.column, "column"), table.get_label(spec.column)
    else:
        model = scope.get_view(spec.model or "").model
        values, label = model.residuals("deviance")[model.prior_weights > 0], format_message("deviance-residual")
    values = np.sort(values[~np.isnan(values)])
    offset = 3 / 8 if len(values) <= 10 else 1 / 2
    quantiles = special.ndtri((np.arange(1, len(values) + 1) - offset) / (len(values) + 1 - 2 * offset))
    # The extremes are always plotted, since the tails are what the figure is read for.
    rows = np.union1d(sample_plotted_rows(np.arange(len(values))), [0, len(values) - 1])
    layers = [create_rounded_layer("points", x=quantiles[rows], y=values[rows], series=0)]
    if spec.line:
        lower, upper = np.quantile(values, [0.25, 0.75])
        ends = quantiles[[0, -1]]
        heights = (lower + upper) / 2 + ends * (upper - lower) / (2 * special.ndtri(0.75))
        layers.append(create_rounded_layer("line", x=ends, y=heights))
    return Chart(
        description=format_message("qq-plot"), x_label=format_message("normal-quantile"), y_label=label, layers=layers
    )
