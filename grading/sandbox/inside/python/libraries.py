"""seaborn, plotnine and scikit-learn, imported only for the jobs that use them.

In the server they would make every fork slower. A child imports them before its limits start instead.
"""

import ast
import contextlib
import functools
import importlib
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Each library, with the modules that it imports when it is first used.
LIBRARIES = {"seaborn": (), "plotnine": ("plotnine._mpl.layout_manager", "mizani.palettes"), "sklearn": ()}
# seaborn's default of 1000 logistic or robust refits for a confidence band would exceed the time limit.
MAX_BOOTSTRAP_FITS = 100
MAX_BOOTSTRAP_ROWS = 200_000


def preload_libraries(sources: Iterable[str]) -> None:
    importing_sources = [code for code in sources if any(name in code for name in LIBRARIES)]
    for module in chain.from_iterable(map(_find_imports, importing_sources)):
        if (library := module.partition(".")[0]) in LIBRARIES:
            # The learner's own import statement fails again, and reports the error with its line.
            with contextlib.suppress(Exception), warnings.catch_warnings(action="ignore"):
                for name in (module, *LIBRARIES[library]):
                    importlib.import_module(name)
    if regression := sys.modules.get("seaborn.regression"):
        _limit_bootstrap(regression._RegressionPlotter)


def draw_figure(value: Any) -> Figure | None:
    """The figure of a plot object that a notebook would draw, or None for any other value."""
    if _is_instance(value, "plotnine", "ggplot") or _is_instance(value, "plotnine.composition", "Compose"):
        return value.draw()
    if _is_instance(value, "seaborn.objects", "Plot"):
        return value.plot()._figure
    return value.figure if _is_instance(value, "seaborn.axisgrid", "_BaseGrid") else None


def get_inverse_scales(axes: Axes) -> list[Callable[[Any], Any] | None]:
    """For x and y. plotnine draws transformed values, such as logarithms, on linear axes."""
    plot: Any = getattr(axes.get_figure(root=True).get_layout_engine(), "plot", None)  # type: ignore[union-attr]
    if not _is_instance(plot, "plotnine", "ggplot") or axes not in plot.axs:
        return [None, None]
    scales = plot.layout.get_scales(plot.axs.index(axes) + 1)
    is_transformed = [not getattr(scale, "is_linear_scale", True) for scale in (scales.x, scales.y)]
    return [scale.inverse if flag else None for scale, flag in zip((scales.x, scales.y), is_transformed, strict=True)]


def _is_instance(value: Any, module: str, class_name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), class_name, ()))


def _find_imports(code: str) -> Iterator[str]:
    # A notebook's magics are not Python.
    source = "\n".join(line for line in code.split("\n") if not line.startswith(("%", "!")))
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names = [node.module]
        else:
            continue
        # Importing a private module or a test suite could take any time, outside the job's limits.
        yield from (".".join(name.split(".")[:2]) for name in names if not _is_private(name))


def _is_private(module: str) -> bool:
    return any(part.startswith(("_", "test", "conftest")) for part in module.split("."))


def _limit_bootstrap(plotter_class: Any) -> None:
    fit_statsmodels = plotter_class.fit_statsmodels

    @functools.wraps(fit_statsmodels)
    def fit_with_fewer_samples(plotter: Any, *arguments: Any, **options: Any) -> Any:
        plotter.n_boot = min(plotter.n_boot, MAX_BOOTSTRAP_FITS, max(2, MAX_BOOTSTRAP_ROWS // max(1, len(plotter.x))))
        return fit_statsmodels(plotter, *arguments, **options)

    plotter_class.fit_statsmodels = fit_with_fewer_samples
