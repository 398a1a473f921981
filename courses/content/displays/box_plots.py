"""Box plots, with the hinges and whiskers of R's boxplot()."""

from pydantic import Field
lazy import numpy as np

from courses.content.displays.labels import Label, format_message
from courses.content.displays.schemas import Chart, Layer, to_rounded_list
from courses.content.displays.scope import DisplayScope
from courses.content.displays.specs import MAX_CATEGORIES, TableDisplaySpec
lazy from glmkit.descriptive.quantiles import compute_quantile

WHISKER_LENGTH = 1.5  # in box lengths


class BoxPlotSpec(TableDisplaySpec):
    column: str
    by: str | None = Field(None, description="One box for each level of this column.")


def build_box_plot(spec: BoxPlotSpec, scope: DisplayScope) -> Chart:
    table = scope.get_table_view(spec)
    values = table.get_numbers(spec.column, "column")
    factor = table.get_factor(spec.by, "by", MAX_CATEGORIES) if spec.by else None
    groups = [values[factor.codes == code] for code in range(len(factor.levels))] if factor else [values]
    return Chart(
        description=format_message("box-plot"),
        x_label=table.get_label(spec.by) if spec.by else Label(),
        y_label=table.get_label(spec.column),
        layers=[layer for x, group in enumerate(groups) for layer in _build_box(x, group[~np.isnan(group)])],
        categories=[Label(text=level) for level in factor.levels] if factor else [Label()],
    )


def _build_box(x: int, values: np.ndarray) -> list[Layer]:
    if not len(values):
        return []
    lower, upper = (compute_quantile(values, probability, "hinges") for probability in (0.25, 0.75))
    margin = WHISKER_LENGTH * (upper - lower)
    is_inside = (lower - margin <= values) & (values <= upper + margin)
    inliers, outliers = values[is_inside], np.unique(values[~is_inside])
    minimum, lower, median, upper, maximum = to_rounded_list(
        [inliers.min(), lower, np.median(values), upper, inliers.max()]
    )
    return [
        Layer(shape="whiskers", x=[x], low=[minimum], high=[maximum], series=0),
        Layer(shape="boxes", x=[x], y=[median], low=[lower], high=[upper], series=0),
        Layer(shape="points", x=[x] * len(outliers), y=to_rounded_list(outliers), series=0),
    ]
