"""Grades plots by their data: the points, with or without jitter, and a curve that is visually equal to the fit."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from grading.core.schema import SpecError, add_error_path, create_unknown_name_error
from grading.core.verdicts import PartVerdict
from grading.draws.context import BuildContext
from grading.kinds.code.keys import CurveKey, PlotKey
from grading.kinds.code.spec import PlotSpec
from grading.sandbox import Plot, Series

GRID_SIZE = 201
MAX_BISECTIONS = 24
MAX_COORDINATE = 1e100
# Fractions of the plot's height or width.
GRID_TOLERANCE = 0.002
CURVE_TOLERANCE = 0.02
CHORD_TOLERANCE = 0.03
# Fitted values joined in order are accepted as a curve, although a gap in the data leaves one long chord.
LONG_CHORD_TOLERANCE = 0.08
HIDDEN_CURVE_TOLERANCE = 0.05
ENDPOINT_TOLERANCE = 0.03
JITTER_TOLERANCE = 0.06
# Gaussian jitter produces a few outliers.
MAX_OUTLIER_FRACTION = 0.05
MIN_CURVE_POINTS = 20
# Where the fit is close, fitted and observed values are within each other's tolerance. Vertices are identified as one
# of the two if they are nearer to it than this fraction of the largest residual.
RESIDUAL_FRACTION = 0.05

# From worst to best. Of several plots or lines, the best one is graded.
_CURVE_OUTCOMES = ["missing-curve", "wrong-curve", "link-scale", "log-odds", "complement"]
_CURVE_OUTCOMES += ["curve-too-coarse", "curve-unsorted", "curve-range", "right"]


def build_plot(spec: PlotSpec, context: BuildContext) -> PlotKey:
    with add_error_path("model"):
        model = context.get_model(spec.model)
    numeric = list(model.data.select_dtypes("number").columns)
    if spec.x not in numeric:
        with add_error_path("x"):
            raise create_unknown_name_error("numeric column", spec.x, numeric)
    x = model.data[spec.x].to_numpy(dtype=float)[model.design.rows]
    y = np.asarray(model.response, dtype=float)
    curve = _build_curve(spec, context, x) if spec.curve else None
    heights = np.concatenate([y if spec.points else [], curve.routes[0] if curve else []])
    points = (tuple(x.tolist()), tuple(y.tolist())) if spec.points else None
    return PlotKey(spec.x, points, curve, float(np.ptp(heights) or np.abs(heights).max()))


def _build_curve(spec: PlotSpec, context: BuildContext, x: np.ndarray) -> CurveKey:
    model = context.get_model(spec.model)
    start = float(x.min() if spec.start is None else context.resolve_cell(spec.start))
    end = float(x.max() if spec.to is None else context.resolve_cell(spec.to))
    if start >= end:
        raise SpecError(("to",), 'A curve runs upwards from "from" to "to".')

    def build_rows(grid: np.ndarray) -> dict[str, Any]:
        return {name: [context.resolve_cell(cell)] * len(grid) for name, cell in spec.at.items()} | {spec.x: grid}

    with add_error_path("at"):
        grid = _build_adaptive_grid(start, end, lambda grid: model.predict(build_rows(grid)))
        matrix, offset = model.design_rows(build_rows(grid))
    coefficients = model.params.fillna(0)
    link_scale = matrix @ coefficients.to_numpy() + offset
    accepted_curves = [model.inverse_link(link_scale)]
    for name, decimals in spec.printed.items():
        if name not in coefficients:
            with add_error_path("printed"):
                raise create_unknown_name_error("coefficient", name, coefficients.index)
        coefficients[name] = round(coefficients[name], decimals)
    if spec.printed:
        accepted_curves.append(model.inverse_link(matrix @ coefficients.to_numpy() + offset))
    mistakes = {"log-odds" if model.link == "logit" else "link-scale": link_scale}
    if model.is_binomial:
        mistakes["complement"] = 1 - accepted_curves[0]
    stored = {code: tuple(heights.tolist()) for code, heights in mistakes.items()}
    uneven_grid = tuple(grid.tolist()) if len(grid) > GRID_SIZE else ()
    return CurveKey(
        start, end, tuple(tuple(accepted_curve.tolist()) for accepted_curve in accepted_curves), stored, uneven_grid
    )


def _build_adaptive_grid(start: float, end: float, predict_heights: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Uniform, but bisected where linear interpolation is inaccurate, as with the log of a skewed predictor."""
    grid = np.linspace(start, end, GRID_SIZE)
    for _ in range(MAX_BISECTIONS):
        midpoints = (grid[:-1] + grid[1:]) / 2
        ends, between = np.split(predict_heights(np.concatenate([grid, midpoints])), [len(grid)])
        needs_split = np.abs((ends[:-1] + ends[1:]) / 2 - between) > GRID_TOLERANCE * (
            np.ptp(ends) + np.abs(ends).max() / 100
        )
        if not needs_split.any() or len(grid) > 2 * GRID_SIZE:
            break
        grid = np.union1d(grid, midpoints[needs_split])
    return grid


def _get_grid(key: CurveKey) -> np.ndarray:
    return np.array(key.grid) if key.grid else np.linspace(key.start, key.end, GRID_SIZE)


def grade_plots(key: PlotKey, plots: list[Plot]) -> PartVerdict:
    """The points and the curve each earn half of the score, and must be in the same plot to earn both."""
    verdicts = [PartVerdict.incorrect("missing-plot")]
    for plot in plots:
        diagnoses = [_diagnose_points(key.points, _remove_fitted_points(key, plot))] if key.points else []
        if diagnoses == ["missing-points"] and any(len(_get_finite_vertices(layer)) for layer in plot.points):
            diagnoses = ["wrong-points"]
        if key.curve:
            diagnoses.append(_diagnose_curve(key.curve, key.height, _remove_observed_series(key, plot)))
        part_verdicts = [
            PartVerdict.incorrect(diagnosis) if diagnosis else PartVerdict.correct() for diagnosis in diagnoses
        ]
        combined = PartVerdict.from_checks(part_verdicts)
        span = {"start": f"{key.curve.start:.10g}", "end": f"{key.curve.end:.10g}"} if key.curve else {}
        verdicts.append(PartVerdict(combined.status, combined.score, combined.diagnosis, {"x": key.x_name, **span}))
    return max(reversed(verdicts), key=lambda verdict: verdict.score)


def _get_largest_residual(key: PlotKey) -> float:
    """Zero if the key lacks the points or the curve, or if the curve is within its own resolution of every point."""
    if not (key.points and key.curve):
        return 0.0
    x, y = map(np.array, key.points)
    is_in_range = (x >= key.curve.start) & (x <= key.curve.end)
    residual = np.abs(y - np.interp(x, _get_grid(key.curve), key.curve.routes[0]))[is_in_range].max(initial=0)
    return float(residual) if residual > GRID_TOLERANCE * key.height else 0.0


def _remove_fitted_points(key: PlotKey, plot: Plot) -> Plot:
    """Fitted values drawn as points are not the observations."""
    if not (key.points and key.curve and (residual := _get_largest_residual(key))):
        return plot
    curve, row_count = key.curve, len(key.points[0])

    def is_fitted(layer: np.ndarray) -> bool:
        return len(layer) >= row_count and _is_on_curve(layer.T, curve, curve.routes, RESIDUAL_FRACTION * residual)

    return plot.model_copy(
        update={"points": tuple(layer for layer in plot.points if not is_fitted(_get_finite_vertices(layer)))}
    )


def _remove_observed_series(key: PlotKey, plot: Plot) -> Plot:
    """The observations, as points or joined by a line, are not the fitted curve."""
    if not (key.points and key.curve and (residual := _get_largest_residual(key))):
        return plot
    if residual > CURVE_TOLERANCE * key.height:  # They fail the curve's own test.
        return plot
    units = np.array([GRID_TOLERANCE * (key.curve.end - key.curve.start), RESIDUAL_FRACTION * residual])
    observations = KDTree(np.column_stack(key.points) / units)

    def is_observed(layer: np.ndarray) -> bool:
        return len(layer) > 2 and bool(observations.query(layer / units, p=np.inf)[0].max() <= 1)

    points, lines = (
        tuple(layer for layer in layers if not is_observed(_get_finite_vertices(layer)))
        for layers in (plot.points, plot.lines)
    )
    return plot.model_copy(update={"points": points, "lines": lines})


def matches_hidden_data(key: PlotKey, plots: list[Plot]) -> bool:
    """On hidden data only the vertices count: a grid chosen for the learner's data may be short or coarse there."""
    if key.curve is None:
        return grade_plots(key, plots).score == 1
    candidates = [line for plot in plots for line in _find_candidate_curves(plot)]
    return any(
        _is_on_curve(line, key.curve, key.curve.routes, HIDDEN_CURVE_TOLERANCE * key.height) for line in candidates
    )


def rejects_pasted_result(visible: PlotKey, hidden: PlotKey) -> bool:
    if visible.curve is None or hidden.curve is None:
        return True
    visible_heights, hidden_heights = (
        np.interp(np.linspace(curve.start, curve.end, GRID_SIZE), _get_grid(curve), curve.routes[0])
        for curve in (visible.curve, hidden.curve)
    )
    gap = np.abs(visible_heights - hidden_heights).max()
    return bool(gap > 1.5 * HIDDEN_CURVE_TOLERANCE * hidden.height)


def _get_finite_vertices(series: Series) -> np.ndarray:
    pairs = np.column_stack([series.x, series.y])
    return pairs[(np.abs(pairs) < MAX_COORDINATE).all(axis=1)]


def _diagnose_points(points: tuple[tuple[float, ...], ...], plot: Plot) -> str | None:
    layers = [layer for layer in map(_get_finite_vertices, plot.points) if len(layer)]
    if not layers:
        return "missing-points"
    tolerance = np.array([_get_jitter_tolerance(axis) for axis in points])
    data = np.unique(np.column_stack(points), axis=0) / tolerance
    # Groups may be drawn one by one, and other things drawn as points too.
    layers = [layer / tolerance for layer in layers if _is_near(layer / tolerance, data)]
    drawn = np.concatenate([np.empty((0, 2)), *layers])
    return None if len(drawn) >= len(data) and _is_near(data, drawn) else "wrong-points"


def _get_jitter_tolerance(axis: tuple[float, ...]) -> float:
    """ggplot2 moves a point by up to 0.4 of the least gap between values."""
    values = np.unique(axis)
    return max(0.45 * np.diff(values).min(), JITTER_TOLERANCE * np.ptp(values)) if len(values) > 1 else 0.5


def _is_near(points: np.ndarray, reference: np.ndarray) -> bool:
    distances, _ = KDTree(reference).query(points, p=np.inf)
    return bool(np.mean(distances > 1) <= MAX_OUTLIER_FRACTION)


def _find_candidate_curves(plot: Plot) -> list[np.ndarray]:
    """Each as two rows, x and y. A dense set of points counts as a curve too."""
    lines = [line for line in map(_get_finite_vertices, plot.lines) if len(line) > 1]
    vertices = [vertices for vertices in map(_get_finite_vertices, plot.points) if len(vertices) >= MIN_CURVE_POINTS]
    return [line.T for line in lines] + [layer[np.argsort(layer[:, 0])].T for layer in vertices]


def _diagnose_curve(key: CurveKey, height: float, plot: Plot) -> str | None:
    outcomes = [_classify_line(line, key, height) for line in _find_candidate_curves(plot)]
    best = max(outcomes, key=_CURVE_OUTCOMES.index, default="missing-curve")
    if best == "wrong-curve" and not plot.lines:
        return "missing-curve"
    return None if best == "right" else best


def _classify_line(line: np.ndarray, key: CurveKey, height: float) -> str:
    if not _is_on_curve(line, key, key.routes, CURVE_TOLERANCE * height):
        matching_codes = (
            code for code, ys in key.mistakes.items() if _is_on_curve(line, key, (ys,), CURVE_TOLERANCE * np.ptp(ys))
        )
        return next(matching_codes, "wrong-curve")
    x = line[0]
    tolerance = ENDPOINT_TOLERANCE * (key.end - key.start)
    if x.min() > key.start + tolerance or x.max() < key.end - tolerance:
        return "curve-range"
    # Vertices are joined by straight segments, so points along those are checked too.
    fractions = np.linspace(0, 1, 9 if len(x) > GRID_SIZE else GRID_SIZE)[:, None]
    between = np.array([(axis[:-1] + fractions * np.diff(axis)).ravel() for axis in line])
    chord_tolerance = CHORD_TOLERANCE if len(x) < MIN_CURVE_POINTS else LONG_CHORD_TOLERANCE
    if _is_on_curve(between, key, key.routes, chord_tolerance * height):
        return "right"
    return "curve-unsorted" if np.diff(x).min() < 0 < np.diff(x).max() else "curve-too-coarse"


def _is_on_curve(
    line: np.ndarray, key: CurveKey, accepted_curves: tuple[tuple[float, ...], ...], tolerance: float
) -> bool:
    """Whether the vertices in the requested range lie on one of `accepted_curves`, or between two."""
    x, y = line
    inside = (x >= key.start) & (x <= key.end)
    if not inside.any():
        # A straight fit may be drawn from two points that both lie outside the range.
        if x.min() > key.end or x.max() < key.start:
            return False
        order = np.argsort(x)
        ends = np.array([key.start, key.end])
        return _is_on_curve(np.array([ends, np.interp(ends, x[order], y[order])]), key, accepted_curves, tolerance)
    grid = _get_grid(key)
    heights = np.array([np.interp(x[inside], grid, accepted_curve) for accepted_curve in accepted_curves])
    gaps = np.maximum(heights.min(axis=0) - y[inside], y[inside] - heights.max(axis=0))
    return bool(gaps.max() <= tolerance)
