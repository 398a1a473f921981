"""Renders a chart as SVG.

A question's chart differs by variant and is rendered within the request, so this uses no plotting library: matplotlib
takes about 80 ms for each figure, under a process-wide lock. Text stays text, so the browser shapes any script. The
legend is HTML beside the image, where it can wrap.
"""

import base64
import math
import re
from collections.abc import Iterable, Iterator
from functools import cache
from html import escape
from importlib.resources import files
from itertools import groupby

from courses.content.displays.axes import (
    CATEGORY_ANGLE,
    CHARACTER_WIDTH,
    PADDING,
    TICK_FONT_SIZE,
    Axis,
    create_axes,
)
from courses.content.displays.schemas import Chart, Layer, LegendEntry, Pair
from grading.core.languages import get_language

# Light and dark, as in site.css, which an image cannot read.
COLOURS = {
    "surface": ("#ffffff", "#1e2127"),
    "ink": ("#1f2328", "#e6e4de"),
    "muted": ("#5a5f66", "#a6a9b0"),
    "rule": ("#ebe8e0", "#33373f"),
    "series-0": ("#17597f", "#84bfe3"),
    "series-1": ("#b9541b", "#f0a06b"),
    "series-2": ("#2d7d5b", "#74cba4"),
    "series-3": ("#85489a", "#cfa0e0"),
    "series-4": ("#7f5200", "#e8bd66"),
    "series-5": ("#1f2328", "#e6e4de"),
}
LIGHT = {name: light for name, (light, _dark) in COLOURS.items()}
# Series differ in dashes and marker as well as in colour. displays.css repeats these for the legend.
DASHES = ["none", "8.8 3.5", "2.2 3.1", "11 3.1 2.2 3.1", "4.8", "17.6 3.5"]
# Paths of radius 1: circle, triangle, square, diamond, inverted triangle, cross.
MARKERS = [
    "M-1 0a1 1 0 0 0 2 0a1 1 0 0 0-2 0",
    "M0-1.15L1.15 1H-1.15z",
    "M-.95-.95H.95V.95H-.95z",
    "M0-1.3L1.3 0L0 1.3L-1.3 0z",
    "M0 1.15L1.15-1H-1.15z",
    "M-.4-1.1h.8v.7h.7v.8h-.7v.7h-.8v-.7h-.7v-.8h.7z",
]
LABEL_FONT_SIZE = 13
BOX_HALF_WIDTH = 0.25  # in categories
MAX_BOX_HALF_WIDTH = 45  # in pixels
# The other shapes are drawn first, in the chart's order.
Z_ORDER = {"line": 1, "intervals": 2, "marks": 2}
THAI = re.compile("[\u0e01-\u0e5b]")
LEGEND_ROW_HEIGHT = 22
SWATCH_WIDTH = 34
FONT_STYLE = "text{font-family:Thai,system-ui,'Segoe UI',Roboto,'Noto Sans',sans-serif}"
STYLE = "".join(
    [
        FONT_STYLE,
        "@media (prefers-color-scheme:dark){",
        *(f'[{key}="{light}"]{{{key}:{dark}}}' for light, dark in COLOURS.values() for key in ("fill", "stroke")),
        "}",
    ]
)


def render_svg(chart: Chart, width: int, height: int) -> str:
    """In the active language. `width` and `height` are in CSS pixels."""
    return _wrap_svg(_draw_chart(chart, width, height), STYLE, width, height)


def render_standalone_svg(chart: Chart, width: int, height: int) -> str:
    """For use outside the site: always on white, and with the legend drawn below the chart."""
    legend, bottom = _draw_legend(chart, width, height)
    background = _fill_path(f"M0 0H{width}V{bottom}H0z", LIGHT["surface"], 1)
    return _wrap_svg(background + _draw_chart(chart, width, height) + legend, FONT_STYLE, width, bottom)


def _wrap_svg(content: str, style: str, width: int, height: int) -> str:
    style += _get_thai_font_css() if THAI.search(content) else ""
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'font-size="{TICK_FONT_SIZE}"><style>{style}</style>{content}</svg>'
    )


def _draw_chart(chart: Chart, width: int, height: int) -> str:
    x_axis, y_axis = create_axes(chart, width, height, get_language() or "en")
    (left, right), (bottom, top) = x_axis.pixels, y_axis.pixels
    frame = "".join(_draw_frame(chart, x_axis, y_axis, height))
    layers = sorted(chart.layers, key=lambda layer: Z_ORDER.get(layer.shape, 0))
    shapes = "".join(shape for layer in layers for shape in _draw_layer(layer, x_axis, y_axis))
    return (
        f'<clipPath id="area"><path d="M{left:g} 0H{width}V{bottom:g}H{left:g}z"/></clipPath>'
        f"{_draw_path(''.join(f'M{left:g} {y_axis.to_pixel(y):g}H{right:g}' for y in y_axis.ticks), LIGHT['rule'], 1)}"
        f'<g clip-path="url(#area)">{shapes}</g>'
        f"{_draw_path(f'M{left:g} {top:g}V{bottom:g}H{right:g}', LIGHT['muted'], 1)}{frame}"
    )


def _draw_legend(chart: Chart, width: int, top: int) -> tuple[str, int]:
    """The legend, in rows that start at `top`, and the y coordinate of its lower edge."""
    if not chart.legend:
        return "", top
    entries = [LegendEntry(label=chart.legend_title, shapes=[])] if chart.legend_title else []
    shapes, x, y = [], float(PADDING), top + LEGEND_ROW_HEIGHT // 2
    for entry in (*entries, *chart.legend):
        label, series = str(entry.label), entry.series or 0
        colour = LIGHT["muted" if entry.series is None else f"series-{series}"]
        swatch_width = SWATCH_WIDTH if entry.shapes else 0
        entry_width = swatch_width + (len(label) + 4) * CHARACTER_WIDTH * TICK_FONT_SIZE
        if x > PADDING and x + entry_width > width:
            x, y = PADDING, y + LEGEND_ROW_HEIGHT
        for shape in entry.shapes:
            if shape in ("line", "rule"):
                shapes.append(_draw_path(f"M{x:g} {y}h{SWATCH_WIDTH}", colour, 2.2, DASHES[series]))
            elif shape in ("points", "marks", "intervals"):
                shapes.append(_draw_markers([(x + SWATCH_WIDTH / 2, y)], series, 4.2, colour))
            else:
                shapes.append(_fill_path(f"M{x:g} {y - 6}h{SWATCH_WIDTH}v12H{x:g}z", colour, 0.3))
        shapes.append(_draw_text(label, (x + swatch_width + 5, y + 4), "start", "ink"))
        x += entry_width
    return "".join(shapes), y + LEGEND_ROW_HEIGHT // 2


def _draw_frame(chart: Chart, x_axis: Axis, y_axis: Axis, height: int) -> Iterator[str]:
    (left, right), (bottom, top) = x_axis.pixels, y_axis.pixels
    for value, text in x_axis.ticks.items():
        x = x_axis.to_pixel(value)
        yield _draw_path(f"M{x:g} {bottom:g}v4", LIGHT["muted"], 1)
        if x_axis.is_slanted:
            yield _draw_text(text, (x + 3, bottom + 14), "end", angle=-CATEGORY_ANGLE)
        else:
            yield _draw_text(text, (x, bottom + 18), "middle")
    for value, text in y_axis.ticks.items():
        y = y_axis.to_pixel(value)
        yield _draw_path(f"M{left:g} {y:g}h-4", LIGHT["muted"], 1)
        yield _draw_text(text, (left - 7, y + 4), "end")
    for label, position, length, angle in (
        (str(chart.x_label), ((left + right) / 2, height - PADDING), right - left, 0),
        (str(chart.y_label), (PADDING + 8, (top + bottom) / 2), bottom - top, -90),
    ):
        font_size = min(LABEL_FONT_SIZE, (length + PADDING) / CHARACTER_WIDTH / max(len(label), 1))
        yield _draw_text(label, position, "middle", "ink", angle, font_size)


def _draw_layer(layer: Layer, x_axis: Axis, y_axis: Axis) -> Iterator[str]:
    series = layer.series or 0
    colour = LIGHT["muted" if layer.series is None else f"series-{series}"]
    (left, right), (bottom, top), zero = x_axis.pixels, y_axis.pixels, y_axis.to_pixel(0)
    xs, ys = [*map(x_axis.to_pixel, layer.x)], [*map(y_axis.to_pixel, layer.y)]
    lows, highs = (
        [*map((x_axis if layer.shape == "bars" else y_axis).to_pixel, ends)] for ends in (layer.low, layer.high)
    )
    points = [*zip(xs, ys, strict=False)]
    half_width = min(MAX_BOX_HALF_WIDTH, x_axis.to_pixel(BOX_HALF_WIDTH) - x_axis.to_pixel(0))
    match layer.shape:
        case "points":
            radius, opacity = (3.5, 0.7) if len(points) < 60 else (2.75, 0.5)
            yield _draw_markers(points, series, radius, colour, opacity)
        case "line":
            yield _draw_path(_trace_line(points), colour, 2.2, DASHES[series])
        case "band":
            outline = [*zip(xs, lows, strict=True), *reversed([*zip(xs, highs, strict=True)])]
            yield _fill_path(_trace_line(filter(_is_finite, outline)), colour, 0.18)
        case "area":
            yield _fill_path(_trace_line([(xs[0], zero), *points, (xs[-1], zero)]), colour, 0.45)
        case "stems":
            yield _draw_path("".join(f"M{x:g} {zero:g}V{y:g}" for x, y in filter(_is_finite, points)), colour, 1.4)
        case "intervals":
            ranges = filter(_is_finite, zip(xs, lows, highs, strict=True))
            yield _draw_path("".join(f"M{x:g} {low:g}V{high:g}" for x, low, high in ranges), colour, 2.2)
            yield _draw_markers(points, series, 5.8, LIGHT["surface"]) + _draw_markers(points, series, 4.6, colour)
        case "marks":
            yield _draw_markers(points, series, 4, colour)
            for note, (x, y) in zip(layer.notes, points, strict=False):
                yield _draw_text(note, (x + 6, y - 1), "start", "ink")
        case "rule":
            yield _draw_path(f"M{left:g} {ys[0]:g}H{right:g}", colour, 1, "5 3")
        case "span":
            yield _fill_path(f"M{xs[0]:g} {top:g}H{xs[1]:g}V{bottom:g}H{xs[0]:g}z", LIGHT["series-4"], 0.14)
        case "bars":
            bars = zip(lows, highs, ys, strict=True)
            path = "".join(f"M{start:g} {zero:g}V{y:g}H{end:g}V{zero:g}" for start, end, y in bars)
            yield _fill_path(path, colour, 0.35) + _draw_path(path, colour, 1.2)
        case "whiskers":
            for x, low, high in zip(xs, lows, highs, strict=True):
                caps = "".join(f"M{x - half_width / 2:g} {y:g}h{half_width:g}" for y in (low, high))
                yield _draw_path(f"M{x:g} {low:g}V{high:g}{caps}", colour, 1.4)
        case "boxes":
            for (x, median), low, high in zip(points, lows, highs, strict=True):
                path = f"M{x - half_width:g} {low:g}V{high:g}h{2 * half_width:g}V{low:g}z"
                yield _fill_path(path, LIGHT["surface"], 1) + _fill_path(path, colour, 0.25)
                yield _draw_path(path, colour, 1.4)
                yield _draw_path(f"M{x - half_width:g} {median:g}h{2 * half_width:g}", colour, 3)


def _is_finite(coordinates: Iterable[float]) -> bool:
    return all(map(math.isfinite, coordinates))


def _trace_line(points: Iterable[Pair]) -> str:
    """A point that is not finite leaves a gap."""
    runs = (run for is_finite, run in groupby(points, _is_finite) if is_finite)
    return "".join("M" + " ".join(f"{x:g} {y:g}" for x, y in run) for run in runs)


def _draw_path(path: str, colour: str, width: float, dashes: str = "none") -> str:
    style = f'stroke="{colour}" stroke-width="{width}" stroke-dasharray="{dashes}" stroke-linejoin="round"'
    return f'<path d="{path}" fill="none" {style}/>'


def _fill_path(path: str, colour: str, opacity: float) -> str:
    return f'<path d="{path}" fill="{colour}" fill-opacity="{opacity}"/>'


def _draw_markers(points: Iterable[Pair], series: int, radius: float, colour: str, opacity: float = 1) -> str:
    marker_id = f"m{series}-{radius * 100:.0f}"
    definition = f'<defs><path id="{marker_id}" d="{MARKERS[series]}" transform="scale({radius})"/></defs>'
    uses = "".join(f'<use href="#{marker_id}" x="{x:g}" y="{y:g}"/>' for x, y in filter(_is_finite, points))
    return f'{definition}<g fill="{colour}" fill-opacity="{opacity}">{uses}</g>'


def _draw_text(
    text: str, position: Pair, anchor: str, colour: str = "muted", angle: int = 0, font_size: float = TICK_FONT_SIZE
) -> str:
    transform = f"translate({position[0]:g} {position[1]:g}) rotate({angle})"
    style = f'text-anchor="{anchor}" fill="{LIGHT[colour]}" font-size="{font_size:.3g}"'
    return f'<text transform="{transform}" {style}>{escape(text)}</text>'


@cache
def _get_thai_font_css() -> str:
    """An SVG image cannot load an external font, and many machines have none for Thai."""
    font = base64.b64encode(files("courses").joinpath("static/courses/fonts/thai.woff2").read_bytes()).decode()
    return f"@font-face{{font-family:Thai;unicode-range:U+0E01-0E5B;src:url(data:font/woff2;base64,{font})}}"
