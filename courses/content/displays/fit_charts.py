"""Figures of a model's fitted means over its data."""

lazy import numpy as np
lazy import pandas as pd

from courses.content.displays.labels import format_cell, format_message
from courses.content.displays.model_views import CURVE_POINT_COUNT, ModelView, get_distinguishing_labels
from courses.content.displays.schemas import Chart, Layer, LegendEntry, Pair, create_rounded_layer
from courses.content.displays.scope import DisplayScope
from courses.content.displays.specs import MAX_CATEGORIES, MAX_SERIES, CurveSpec, GroupsSpec
from grading.core.schema import Cell, SpecError

JITTER = 0.028


def build_curve_chart(spec: CurveSpec, scope: DisplayScope) -> Chart:
    views = scope.get_views(spec.models) if spec.models else [scope.get_view(spec.model or "")]
    first = views[0]
    grid = np.linspace(*first.get_x_range(spec), CURVE_POINT_COUNT)
    levels = _get_levels(first, spec.by, "by", MAX_SERIES) if spec.by else []
    layers = [Layer(shape="span", x=list(spec.shade))] if spec.shade else []
    if spec.points:
        layers += _build_point_layers(spec, first, levels)
    if spec.fit:
        lines = [(first, {spec.by: level}) for level in levels] if spec.by else [(view, {}) for view in views]
        for series, (view, group) in enumerate(lines):
            rows = view.build_prediction_rows({spec.x: grid, **group}, spec.at)
            if spec.band:
                low, high = view.model.predict_interval(rows, scale=spec.scale).to_numpy().T
                layers.append(create_rounded_layer("band", x=grid, low=low, high=high, series=series))
            fitted = view.model.predict(rows, spec.scale)
            layers.append(create_rounded_layer("line", x=grid, y=fitted, series=series))
    labels = [format_cell(level) for level in levels] or (get_distinguishing_labels(views) if len(views) > 1 else [])
    shapes = ["line"] * spec.fit + ["points"] * bool(spec.points and spec.by)
    on_response = spec.scale == "response"
    return Chart(
        x_label=first.get_label(spec.x),
        y_label=first.get_response_label(spec.at) if on_response else format_message("linear-predictor"),
        layers=layers,
        legend=[LegendEntry(label=label, shapes=shapes, series=series) for series, label in enumerate(labels)],
        legend_title=first.get_label(spec.by) if spec.by else None,
        y_range=_get_probability_range(first, layers) if on_response else None,
    )


def build_group_chart(spec: GroupsSpec, scope: DisplayScope) -> Chart:
    view = scope.get_view(spec.model)
    levels = _get_levels(view, spec.x, "x", MAX_CATEGORIES)
    splits = _get_levels(view, spec.by, "by", MAX_SERIES) if spec.by else [""]
    rows = view.plotted_rows
    level_indexes = pd.Index(levels).get_indexer(pd.Index(view.get_column(spec.x, "x")))[rows]
    width = 0.7 / len(splits)
    jitter = _compute_jitter(len(rows)) * min(width * 0.3, 0.16)
    layers = []
    for series, split in enumerate(splits):
        shift = (series - (len(splits) - 1) / 2) * width
        mask = (view.get_column(spec.by, "by").to_numpy()[rows] == split if spec.by else True) & (level_indexes >= 0)
        x, y = (level_indexes + shift + jitter)[mask], view.get_observed(spec.at)[rows][mask]
        layers.append(create_rounded_layer("points", x=x, y=y, series=series if spec.by else None))
        cases = view.build_prediction_rows({spec.x: levels, **({spec.by: split} if spec.by else {})}, spec.at)
        low, high = view.model.predict_interval(cases).to_numpy().T
        centres, fitted = np.arange(len(levels)) + shift, view.model.predict(cases)
        layers.append(create_rounded_layer("intervals", x=centres, y=fitted, low=low, high=high, series=series))
    legend = [
        LegendEntry(label=format_cell(split), shapes=["intervals"], series=series)
        for series, split in enumerate(splits)
    ]
    default_legend = [
        LegendEntry(label=format_message("observed"), shapes=["points"]),
        LegendEntry(label=format_message("fitted-with-interval"), shapes=["intervals"], series=0),
    ]
    return Chart(
        x_label=view.get_label(spec.x),
        y_label=view.get_response_label(spec.at),
        layers=layers,
        legend=legend if spec.by else default_legend,
        legend_title=view.get_label(spec.by) if spec.by else None,
        categories=[format_cell(level) for level in levels],
        y_range=_get_probability_range(view, layers),
    )


def _build_point_layers(spec: CurveSpec, view: ModelView, levels: list[Cell]) -> list[Layer]:
    rows = view.plotted_rows
    x, y = view.get_numeric_column(spec.x, "x")[rows], view.get_observed(spec.at)[rows]
    if spec.scale == "link":
        with np.errstate(all="ignore"):
            y = view.model.link_function(y)
    start, stop = view.get_x_range(spec)
    visible = np.isfinite(y) & (start <= x) & (x <= stop)
    if spec.jitter and visible.any():
        y = y + _compute_tie_offsets(x, y) * JITTER * (np.ptp(y[visible]) or 1)
    if not spec.by:
        return [create_rounded_layer("points", x=x[visible], y=y[visible])]
    group = view.get_column(spec.by, "by").to_numpy()[rows]
    masks = [visible & (group == level) for level in levels]
    return [create_rounded_layer("points", x=x[mask], y=y[mask], series=n) for n, mask in enumerate(masks)]


def _compute_tie_offsets(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Spreads tied points evenly around their value; an untied point has offset 0."""
    ties = pd.DataFrame({"x": x, "y": y}).groupby(["x", "y"], dropna=False)["x"]
    rank, size = ties.cumcount().to_numpy(), ties.transform("size").to_numpy()
    return (rank - (size - 1) / 2) * np.minimum(1, 4 / size)


def _compute_jitter(count: int) -> np.ndarray:
    """A golden-ratio sequence in [-1, 1), which keeps consecutive points apart."""
    return (np.arange(count) * 0.618034 + 0.5) % 1 * 2 - 1


def _get_levels(view: ModelView, name: str, key: str, max_count: int) -> list[Cell]:
    """Sorts numbers. Strings keep the data's order, which is more often meaningful than alphabetical order."""
    column = view.get_column(name, key).dropna().drop_duplicates()
    if len(column) > max_count:
        raise SpecError((key,), f'"{name}" has {len(column)} values, and a figure can tell {max_count} apart.')
    return (column.sort_values() if pd.api.types.is_numeric_dtype(column) else column).tolist()


def _get_probability_range(view: ModelView, layers: list[Layer]) -> Pair | None:
    heights = [y for layer in layers for y in (*layer.y, *layer.high)]
    if not view.model.is_binomial or max(heights, default=0) < 0.6:
        return None
    return min(0, *heights) - 0.04, max(1, *heights) + 0.04
