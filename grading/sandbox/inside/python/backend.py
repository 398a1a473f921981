"""A matplotlib backend whose `show()` captures each figure's image, points and lines, and closes it."""

import base64
import io
from collections.abc import Iterator
from typing import Any

import matplotlib
import numpy as np
from matplotlib import font_manager, pyplot
from matplotlib._pylab_helpers import Gcf
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.figure import Figure
from matplotlib.transforms import Transform

from ..runtime import MAX_CELLS, MAX_PLOTS, Json
from .libraries import get_inverse_scales

MAX_SIDE_PIXELS = 1400
DOTS_PER_INCH = 100


class PlotCollector:
    def reset(self, draw: bool, max_count: int = MAX_PLOTS) -> None:
        self.plots: list[Json] = []
        # A figure that is saved and then closed still counts as output.
        self.saved: list[Figure] = []
        self._captured: list[Figure] = []
        self._draw = draw
        self._max_count = max_count

    def start_cell(self) -> None:
        """A figure that an earlier cell showed is a new plot if this cell shows it again."""
        self.saved.clear()
        self._captured.clear()

    def add(self, figure: Figure) -> None:
        Gcf.destroy_fig(figure)
        self._capture_figure(figure)

    def handle_clear(self, figure: Figure) -> None:
        """Anything drawn on `figure` after it is cleared is a new plot."""
        if figure in self.saved:
            self._capture_figure(figure)
        for figures in (self.saved, self._captured):
            figures[:] = [other for other in figures if other is not figure]

    def _capture_figure(self, figure: Figure) -> None:
        if not figure.axes or figure in self._captured or len(self.plots) == self._max_count:
            return
        self._captured.append(figure)
        panels = [axes for axes in figure.axes if axes.has_data() and axes.get_label() != "<colorbar>"]
        plot: Json = {"points": [], "lines": []}
        for axes in panels:
            inverse_scales = get_inverse_scales(axes)
            for kind, vertices, transform in _iterate_layers(axes):
                if np.size(vertices) <= MAX_CELLS:
                    plot[kind].append(_serialize_series(vertices, transform, axes, inverse_scales))
        self.plots.append(plot)
        if self._draw:
            plot["png"] = _render_png(figure)

    def show_all(self) -> None:
        managers = sorted(Gcf.get_all_fig_managers(), key=lambda manager: manager.num)
        for figure in [*self.saved, *(manager.canvas.figure for manager in managers)]:
            self.add(figure)


collector = PlotCollector()


class FigureManager(FigureManagerBase):
    def show(self) -> None:
        """A figure's own `show()` leaves it open, to be shown with the rest."""

    @classmethod
    def pyplot_show(cls, *, block: bool | None = None) -> None:
        collector.show_all()


class FigureCanvas(FigureCanvasAgg):
    manager_class = FigureManager

    def print_figure(self, *arguments: Any, **options: Any) -> Any:
        collector.saved.append(self.figure)
        return super().print_figure(*arguments, **options)


def install_patches() -> None:
    """Capture plots even if the code selects another backend, or saves a figure and clears it."""
    vars(matplotlib)["use"] = vars(pyplot)["switch_backend"] = lambda *arguments, **options: None
    clear = Figure.clear

    def capture_and_clear(figure: Figure, keep_observers: bool = False) -> None:
        collector.handle_clear(figure)
        clear(figure, keep_observers)

    Figure.clear = capture_and_clear  # type: ignore[method-assign, assignment]
    savefig = Figure.savefig

    def record_and_save(figure: Figure, *arguments: Any, **options: Any) -> None:
        """plotnine closes a figure before saving it, which replaces its FigureCanvas."""
        collector.saved.append(figure)
        savefig(figure, *arguments, **options)

    Figure.savefig = record_and_save  # type: ignore[method-assign, assignment]


def clear_font_cache() -> None:
    """matplotlib does this after every fork."""
    vars(font_manager)["_get_font"].cache_clear()


def _iterate_layers(axes: Axes) -> Iterator[tuple[str, Any, Transform]]:
    for line in axes.lines:
        if line.get_visible():
            if str(line.get_marker()).strip().lower() not in ("", "none"):
                yield "points", line.get_xydata(), line.get_transform()
            if line.get_linestyle() != "None" and line.get_linewidth() > 0:
                yield "lines", line.get_xydata(), line.get_transform()
    for collection in axes.collections:
        if collection.get_visible():
            if isinstance(collection, PathCollection):
                yield "points", collection.get_offsets(), collection.get_offset_transform()
            elif isinstance(collection, LineCollection):
                yield from (("lines", segment, collection.get_transform()) for segment in collection.get_segments())


def _serialize_series(vertices: Any, transform: Transform, axes: Axes, inverse_scales: list[Any]) -> Json:
    xy: np.ndarray = np.ma.filled(np.ma.asarray(vertices, dtype=float), np.nan).reshape(-1, 2)
    if transform is not axes.transData:
        xy = (transform - axes.transData).transform(xy)
    return {
        name: np.asarray(inverse(values) if inverse else values, dtype=float).tolist()
        for name, values, inverse in zip("xy", xy.T, inverse_scales, strict=True)
    }


def _render_png(figure: Figure) -> str:
    png = io.BytesIO()
    dpi = min(DOTS_PER_INCH, MAX_SIDE_PIXELS / max(figure.get_size_inches()))
    figure.savefig(png, format="png", dpi=dpi, pil_kwargs={"compress_level": 2})
    return base64.b64encode(png.getvalue()).decode()
