"""Small SVG charts for the staff's pages.

Positions are percentages and there is no viewBox, so a chart fills any width while its text and dots keep their size.
Numbers are formatted here, because a template would give them the reader's decimal comma.
"""

from collections.abc import Sequence
from typing import Any

from django import template
from django.utils.html import format_html, format_html_join

from courses.reporting.analytics.bins import Bin
from courses.reporting.analytics.statistics import Estimate

register = template.Library()

COLUMN_HEIGHT = 120
BASELINE = 142


def _format_percentage(fraction: float) -> str:
    return f"{100 * fraction:.2f}%"


@register.simple_tag
def stacked_bar(*fractions: float) -> str:
    """A stacked bar of `fractions`. The enclosing table gives the numbers."""
    segments = (
        (index + 1, _format_percentage(sum(fractions[:index])), _format_percentage(fraction))
        for index, fraction in enumerate(fractions)
    )
    rectangles = format_html_join("", '<rect class="piece-{}" x="{}" width="{}" height="100%"/>', segments)
    return format_html('<svg class="bar" aria-hidden="true">{}</svg>', rectangles)


@register.simple_tag
def interval_plot(estimate: Estimate | None, reference: float, minimum: float = 0) -> str:
    """An estimate and its interval on a scale from `minimum` to 1, with a line at `reference`."""
    if estimate is None:
        return ""
    values = (reference, estimate.low, estimate.high, estimate.value)
    return format_html(
        '<svg class="interval" aria-hidden="true"><line class="track" x2="100%" y1="50%" y2="50%"/>'
        '<line class="reference" x1="{0}" x2="{0}" y2="100%"/><line class="range" x1="{1}" x2="{2}" y1="50%" y2="50%"/>'
        '<circle cx="{3}" cy="50%" r="4"/></svg>',
        *(_format_percentage((value - minimum) / (1 - minimum)) for value in values),
    )


@register.inclusion_tag("courses/analytics/columns.html")
def column_chart(bins: Sequence[Bin], title: str, axis: str) -> dict[str, Any]:
    max_count = max(1, *(histogram_bin.count for histogram_bin in bins))
    step = 1 / len(bins)
    columns = []
    for index, histogram_bin in enumerate(bins):
        height = round(COLUMN_HEIGHT * histogram_bin.count / max_count)
        columns.append(
            {
                "bin": histogram_bin,
                "x": _format_percentage((index + 0.12) * step),
                "middle": _format_percentage((index + 0.5) * step),
                "y": str(BASELINE - height),
                "count_y": str(BASELINE - height - 6),
                "height": str(height),
            }
        )
    return {
        "columns": columns,
        "width": _format_percentage(0.76 * step),
        "baseline": str(BASELINE),
        "title": title,
        "axis": axis,
    }
