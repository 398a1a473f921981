"""The rows of one gradebook page."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from django.urls import reverse
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import mark_safe
from django.utils.translation import gettext as _

from courses.assessment.scores.queries import Cell, get_cells_by_learner
from courses.assessment.scores.sheets import Column, Sheet
from courses.assessment.scores.totals import Total, compute_points
from courses.common.formatting import points
from courses.content.models import Course
from courses.enrolment.learners import Learner

EMPTY_CELL = Cell(None)


@dataclass(frozen=True)
class Row:
    learner: Learner
    totals: list[Total]
    cells: str


def get_flag_legend() -> list[tuple[str, str]]:
    """In the order of Cell's flags."""
    return [("◷", _("Late")), ("✎", _("Overridden")), ("…", _("Waiting to be marked"))]


def build_grid_rows(
    course: Course, learners: Sequence[Learner], columns: Sequence[Column], total_sheets: Sequence[Sheet]
) -> list[Row]:
    """A page has thousands of cells but few distinct ones, so rendering is memoised and bypasses templates."""
    cells = get_cells_by_learner([learner.pk for learner in learners])
    render_cell = cache(_render_cell)
    queries = [escape(column.detail_query) for column in columns]
    undrawn_cell = format_html('<td><span class="visually-hidden">{}</span></td>', _("Not drawn for this learner"))
    rows = []
    for learner in learners:
        learner_cells = cells[learner.pk]
        url = escape(reverse("courses:work", args=[course.slug, learner.pk]))
        # Columns are shown for a single sheet only.
        assigned_keys = {column.key for column in total_sheets[0].get_learner_columns(learner.pk)} if columns else ()
        # tabindex=-1 avoids a tab stop in every cell; the learner's page has the same links.
        html = "".join(
            f'<td><a tabindex="-1" href="{url}{query}" '
            f"{render_cell(learner_cells.get(column.key, EMPTY_CELL), column.points)}</a></td>"
            if column.key in assigned_keys
            else undrawn_cell
            for column, query in zip(columns, queries, strict=True)
        )
        fractions = {key: cell.fraction for key, cell in learner_cells.items()}
        rows.append(Row(learner, [sheet.get_total(learner.pk, fractions) for sheet in total_sheets], mark_safe(html)))
    return rows


def _render_cell(cell: Cell, max_points: Decimal) -> str:
    active_flags = (legend for legend, is_active in zip(get_flag_legend(), cell[1:], strict=True) if is_active)
    flags = format_html_join("", '<span role="img" aria-label="{1}" title="{1}">{0}</span>', active_flags)
    if cell.fraction is None:
        return format_html('class="none">{}', flags or "–")
    css_class = "full" if cell.fraction >= 1 else "part" if cell.fraction > 0 else "zero"
    return format_html('class="{}">{}{}', css_class, points(compute_points(cell.fraction, max_points)), flags)
