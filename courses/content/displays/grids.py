"""Tables of a fit."""

from collections.abc import Mapping, Sequence

from courses.content.displays.labels import (
    Label,
    format_aligned,
    format_cell,
    format_code,
    format_deviance,
    format_message,
    format_number,
)
from courses.content.displays.model_views import get_distinguishing_labels
from courses.content.displays.schemas import Grid
from courses.content.displays.scope import DisplayScope
from courses.content.displays.specs import CompareSpec, DataSpec, ModelDisplaySpec, PredictionsSpec, TableDisplaySpec
from grading.core.schema import Cell, add_error_path


def build_iteration_grid(spec: ModelDisplaySpec, scope: DisplayScope) -> Grid:
    trace = scope.get_view(spec.model).model.trace()
    return Grid(
        header=[format_message("iteration"), *map(format_code, trace.columns[:-1]), format_message("deviance")],
        rows=[
            [
                format_number(step),
                *(format_number(value, decimals=6) for value in row[:-1]),
                format_number(row[-1], decimals=4),
            ]
            for step, row in enumerate(trace.to_numpy(), 1)
        ],
    )


def build_comparison_grid(spec: CompareSpec, scope: DisplayScope) -> Grid:
    views = scope.get_views(spec.models)
    return Grid(
        header=[format_message(key) for key in ("model", "residual-df", "residual-deviance", "loglik", "aic")],
        rows=[
            [label, format_number(model.df_resid), *map(format_deviance, (model.deviance, model.loglik, model.aic))]
            for label, model in zip(get_distinguishing_labels(views), (view.model for view in views), strict=True)
        ],
    )


def build_data_grid(spec: DataSpec, scope: DisplayScope) -> Grid:
    table = scope.get_table_view(TableDisplaySpec(data=spec.file))
    frame = table.frame
    columns = {
        name: table.get_column(name, "columns").head(spec.rows).tolist()
        for name in spec.columns or frame.columns.tolist()
    }
    facts = [(format_message("nobs"), format_number(len(frame)))] if len(frame) > spec.rows else []
    return Grid(
        header=[format_message("row"), *map(format_code, columns)], rows=build_numbered_rows(columns), facts_below=facts
    )


def build_prediction_grid(spec: PredictionsSpec, scope: DisplayScope) -> Grid:
    view = scope.get_view(spec.model)
    model = view.model
    with add_error_path("rows"):
        eta, fitted, limits = (
            model.predict(spec.rows, "link"),
            model.predict(spec.rows),
            model.predict_interval(spec.rows),
        )
    count = len(fitted)
    means = [*fitted, *limits["lower"], *limits["upper"]]
    cells = (
        [format_number(mean, decimals=3) for mean in means] if model.is_binomial else format_aligned(means, digits=3)
    )
    computed = [cells[start : start + count] for start in (0, count, 2 * count)]
    header = [format_message(key) for key in ("fitted", "lower", "upper")]
    if model.link != "identity":
        computed.insert(0, [format_number(value, decimals=3) for value in eta])
        header.insert(0, format_message("linear-predictor"))
    rows = [[*inputs[1:], *results] for inputs, *results in zip(build_numbered_rows(spec.rows), *computed, strict=True)]
    return Grid(header=[*map(view.get_label, spec.rows), *header], rows=rows, inputs=len(spec.rows) - 1)


def build_numbered_rows(columns: Mapping[str, Sequence[Cell]]) -> list[list[Label]]:
    cells = [_format_column(values) for values in columns.values()]
    return [[format_number(position), *row] for position, row in enumerate(zip(*cells, strict=True), 1)]


def _format_column(values: Sequence[Cell]) -> list[Label]:
    """Numbers get the same number of decimals, so that their decimal points align."""
    cells = [format_cell(value) for value in values]
    decimals = min(6, max(len(cell.text.partition(".")[2]) if cell.is_number else 0 for cell in cells))
    return [
        format_number(float(cell.text), decimals=decimals) if cell.is_number and decimals else cell for cell in cells
    ]
