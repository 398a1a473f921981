"""Renders a stored display as HTML, in the active language."""

import base64
import hashlib
import json
from dataclasses import dataclass
from html import unescape
from typing import Any

from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import strip_tags
from django.utils.safestring import SafeString
from django.utils.translation import gettext

from courses.content.displays.schemas import (
    Chart,
    DisplayData,
    FormulaExplorer,
    Grid,
    Output,
    Picture,
    PredictionExplorer,
)
from courses.content.displays.svg import render_svg
from grading.core.languages import get_language

# In CSS pixels. Each size is rendered separately, so that text is not scaled down on a phone.
FIGURE_SIZES = {"wide": (660, 380), "narrow": (350, 290)}
# Increment when rendering changes, to invalidate stored and cached figures.
RENDERER_VERSION = 2
MAX_FORMULA_LENGTH = 200


@dataclass(frozen=True)
class DisplayId:
    course: str
    lesson: str
    name: str


def render_display(
    display: DisplayData, caption: SafeString, element_id: str, display_id: DisplayId | None = None, digest: str = ""
) -> SafeString:
    """A lesson's display has a `display_id` and a `digest`, for its URLs. Without them, images are data URLs."""
    plain_caption = extract_text(caption)
    context: dict[str, Any] = {
        "display": display,
        "caption": caption,
        "id": element_id,
        "language": get_language(),
        "alternative": plain_caption,
        "is_embedded": display_id is None,
    }
    match display:
        case Chart():
            template = "chart"
            context |= _build_image_sources(display, display_id, digest)
            if not display_id:
                context["alternative"] = f"{describe_chart(display)} {plain_caption}".strip()
        case Grid():
            template = "table"
            context |= build_grid_context(display) | {"alternative": plain_caption or gettext("Table")}
        case Output():
            template = "output"
            context["alternative"] = plain_caption or gettext("Output")
        case Picture():
            template = "image"
            context["url"] = format_data_url(display)
        case FormulaExplorer():
            assert display_id
            template = "formula_explorer"
            context |= build_grid_context(display.grid) | {"limit": MAX_FORMULA_LENGTH}
            context["url"] = reverse("courses:display_matrix", kwargs=vars(display_id))
        case _:
            template = "prediction_explorer" if isinstance(display, PredictionExplorer) else "coefficient_explorer"
            labels = {"x_label": str(display.x_label), "y_label": str(display.y_label)}
            context["numbers"] = json.dumps(display.model_dump() | labels, separators=(",", ":"), ensure_ascii=False)
    return render_to_string(f"courses/displays/{template}.html", context)


def extract_text(html: str) -> str:
    return unescape(strip_tags(html))


def format_data_url(image: Picture) -> str:
    return f"data:{image.media_type};base64,{image.base64}"


def build_grid_context(grid: Grid) -> dict[str, Any]:
    """Pairs each cell with its column's CSS classes."""
    classes = [
        " ".join(
            ["number"] * any(row[index].is_number or row[index].is_blank for row in grid.rows)
            + ["input-column"] * (0 < index <= grid.inputs)
            + ["first-computed"] * (index == grid.inputs + 1 > 1)
        )
        for index in range(len(grid.header))
    ]
    header, *rows = (list(zip(row, classes, strict=True)) for row in (grid.header, *grid.rows, *grid.footer))
    return {"grid": grid, "header": header, "rows": rows[: len(grid.rows)], "footer": rows[len(grid.rows) :]}


def compute_figure_version(chart: Chart, digest: str) -> str:
    """A cache key of everything that the image depends on, except its size."""
    inputs = [digest, RENDERER_VERSION, get_language(), chart.x_label, chart.y_label]
    return hashlib.sha256("\0".join(map(str, inputs)).encode()).hexdigest()[:16]


def describe_chart(chart: Chart) -> str:
    """Names the kind and the axes. Any value from the data could be the answer."""
    sentences = [f"{chart.description or gettext('Figure')}."]
    if x_label := str(chart.x_label):
        sentences.append(gettext("Horizontal axis: %(label)s.") % {"label": x_label})
    return " ".join([*sentences, gettext("Vertical axis: %(label)s.") % {"label": chart.y_label}])


def _build_image_sources(chart: Chart, display_id: DisplayId | None, digest: str) -> dict[str, Any]:
    sources = {}
    for size, (width, height) in FIGURE_SIZES.items():
        if display_id:
            query = f"size={size}&language={get_language()}&edition={compute_figure_version(chart, digest)}"
            url = f"{reverse('courses:display_figure', kwargs=vars(display_id))}?{query}"
        else:
            svg = base64.b64encode(render_svg(chart, width, height).encode()).decode()
            url = format_data_url(Picture(media_type="image/svg+xml", base64=svg))
        sources[size] = {"url": url, "width": width, "height": height}
    return sources
