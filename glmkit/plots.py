"""Plots of a fit. Each draws on `ax`, or on a new figure not registered with pyplot, and returns the figure."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

from glmkit.errors import FormulaError, require_option
from glmkit.models.glm.results import Model
from glmkit.variables.columns import read_column
from glmkit.variables.values import Floats

CURVE_POINT_COUNT = 200
POINT_STYLE: dict[str, Any] = {"s": 18, "alpha": 0.6, "linewidths": 0}


def curve(
    model: Model,
    x: str,
    start: float | None = None,
    stop: float | None = None,
    *,
    at: Mapping[str, object] | None = None,
    band: bool = True,
    level: float = 0.95,
    points: bool = True,
    scale: str = "response",
    label: str | None = None,
    color: str | None = None,
    ax: Axes | None = None,
) -> Figure:
    """The fitted mean against one column, with its confidence band. Other predictors are held at `at`, or typical."""
    observed = _read_numeric_column(model, x)
    grid = np.linspace(
        observed.min() if start is None else start, observed.max() if stop is None else stop, CURVE_POINT_COUNT
    )
    rows = pd.DataFrame({**get_typical_row(model), **(at or {}), x: grid})
    axes, figure = _get_axes(ax)
    (line,) = axes.plot(grid, model.predict(rows, scale), label=label, color=color)
    if band:
        limits = model.predict_interval(rows, level, scale)
        axes.fill_between(grid, limits["lower"], limits["upper"], color=line.get_color(), alpha=0.18, linewidth=0)
    if points and scale == "response":
        has_weight = model.prior_weights > 0
        axes.scatter(observed[has_weight], model.response[has_weight], color=line.get_color(), **POINT_STYLE)
    response = model.design.formula.text.partition(" ~ ")[0]
    axes.set(xlabel=x, ylabel=response if scale == "response" else f"{model.link}({response})")
    return figure


def residuals(model: Model, kind: str = "deviance", against: str = "fitted", *, ax: Axes | None = None) -> Figure:
    """Residuals against the fitted means or a numeric column."""
    positions = model.fitted if against == "fitted" else _read_numeric_column(model, against)
    axes, figure = _get_axes(ax)
    axes.axhline(0, color="0.5", linewidth=0.8)
    axes.scatter(positions, model.residuals(kind), **POINT_STYLE)
    axes.set(xlabel=against, ylabel=f"{kind} residual")
    return figure


def get_typical_row(model: Model) -> dict[str, object]:
    """Each predictor at its mean, or, if the formula makes a factor of it, at its most common value."""
    in_factors = {name for text in model.design.levels for name in model.design.terms.variables[text].names()}
    rows = model.data.iloc[model.design.rows]
    return {
        name: rows[name].mean()
        if name not in in_factors and isinstance(read_column(rows, name), np.ndarray)
        else rows[name].mode().iloc[0]
        for name in model.design.predictors
    }


def _read_numeric_column(model: Model, name: str) -> Floats:
    require_option("column of the data", name, map(str, model.data.columns))
    column = read_column(model.data, name)
    if not isinstance(column, np.ndarray):
        raise FormulaError("needs-numbers", {"text": name})
    return column[model.design.rows]


def _get_axes(existing: Axes | None) -> tuple[Axes, Figure]:

    axes = existing or Figure(figsize=(6.4, 4), layout="constrained").subplots()
    figure = axes.get_figure(root=True)
    assert figure is not None
    return axes, figure
