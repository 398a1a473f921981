"""The layout of a chart: the range, ticks and pixel position of each axis."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from courses.content.displays.schemas import Chart, Pair
from grading.numbers.notation import Value

TICK_FONT_SIZE = 12
CHARACTER_WIDTH = 0.56  # relative to the font size
CATEGORY_ANGLE = 40
MAX_CATEGORY_LENGTH = 20
PADDING = 14
LABEL_HEIGHT = 26


@dataclass(frozen=True)
class Axis:
    limits: Pair
    ticks: dict[float, str]
    pixels: Pair = (0, 1)
    is_slanted: bool = False

    def to_pixel(self, value: float) -> float:
        (low, high), (start, end) = self.limits, self.pixels
        return round(start + (value - low) / (high - low) * (end - start), 1)

    @property
    def tick_width(self) -> float:
        return max(map(len, self.ticks.values()), default=0) * TICK_FONT_SIZE * CHARACTER_WIDTH


def create_axes(chart: Chart, width: int, height: int, language: str) -> tuple[Axis, Axis]:
    y_limits = chart.y_range or _get_y_limits(chart)
    y_ticks = _compute_ticks(y_limits, height // 55 + 1, min_step=1 if chart.is_count else 0)
    y_axis = Axis(y_limits, _format_ticks(y_ticks, language))
    left = PADDING + LABEL_HEIGHT + y_axis.tick_width * 1.1
    x_axis = _create_x_axis(chart, width - left - PADDING, language)
    right = width - max(PADDING, 0 if chart.categories else x_axis.tick_width / 2)
    tick_height = x_axis.tick_width * math.sin(math.radians(CATEGORY_ANGLE)) if x_axis.is_slanted else 0
    bottom = height - PADDING - LABEL_HEIGHT - TICK_FONT_SIZE - tick_height
    return replace(x_axis, pixels=(left, right)), replace(y_axis, pixels=(bottom, PADDING))


def _create_x_axis(chart: Chart, length: float, language: str) -> Axis:
    if chart.categories:
        names = [_shorten_name(str(category)) for category in chart.categories]
        axis = Axis((-0.55, len(names) - 0.45), dict(enumerate(names)))
        return replace(axis, is_slanted=(axis.tick_width + 6) * len(names) > length)
    values = [x for layer in chart.layers for x in ([*layer.low, *layer.high] if layer.shape == "bars" else layer.x)]
    limits = _pad_range(values, 0.025)
    ticks = chart.x_ticks or _compute_ticks(limits, int(length) // 65 + 2)
    axis = Axis(limits, _format_ticks(ticks, language))
    stride = math.ceil((axis.tick_width + 8) * len(ticks) / length)
    return replace(axis, ticks=dict(list(axis.ticks.items())[::stride]))


def _shorten_name(name: str) -> str:
    """The end is kept, because levels often differ only there."""
    half_length = MAX_CATEGORY_LENGTH // 2
    return name if len(name) <= MAX_CATEGORY_LENGTH else f"{name[:half_length]}…{name[1 - half_length :]}"


def _get_y_limits(chart: Chart) -> Pair:
    values = [y for layer in chart.layers for y in layer.y]
    values += [y for layer in chart.layers if layer.shape != "bars" for y in (*layer.low, *layer.high)]
    shapes = {layer.shape for layer in chart.layers}
    low, high = _pad_range([*values, 0] if shapes & {"bars", "stems", "area"} else values, 0.05)
    return 0 if shapes & {"bars", "area"} and min(values, default=0) >= 0 else low, high


def _pad_range(values: Iterable[float], fraction: float) -> Pair:
    finite = [value for value in values if math.isfinite(value)] or [0]
    low, high = min(finite), max(finite)
    margin = (high - low) * fraction if high - low > 1e-9 * abs(high) else abs(high) * fraction or 1
    return low - margin, high + margin


def _compute_ticks(limits: Pair, max_interval_count: int, min_step: float = 0) -> list[float]:
    """The multiples of 1, 2 or 5 times a power of ten that lie within `limits`."""
    low, high = limits
    raw_step = max((high - low) / max_interval_count, min_step)
    magnitude = 10.0 ** math.floor(math.log10(raw_step))
    step = next(factor * magnitude for factor in (1, 2, 5, 10) if factor * magnitude >= raw_step * (1 - 1e-9))
    return [index * step for index in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


def _format_ticks(ticks: list[float], language: str) -> dict[float, str]:
    codes = [Value(tick).code for tick in ticks]
    has_exponent = any("e" in code for code in codes)
    decimals = None if has_exponent else max((len(code.partition(".")[2]) for code in codes), default=0)
    return {tick: Value(tick, decimals=decimals).text(language) for tick in ticks}
