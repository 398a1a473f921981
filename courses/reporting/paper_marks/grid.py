"""The grid in which staff type marks."""

from dataclasses import dataclass
from decimal import Decimal

from django.core.exceptions import ValidationError
from django.http import QueryDict

from courses.common.formatting import points
from courses.enrolment.learners import Learner
from courses.reporting.paper_marks.sheets import CellKey, MarkColumn, MarkSheet


@dataclass
class GridCell:
    name: str
    column: MarkColumn
    is_assigned: bool
    # The text that the page was first rendered with. Only a cell that differs from it is an entry, so that two people
    # can mark different columns at once.
    original: str
    text: str
    placeholder: str  # the points that the submissions earn
    error: str = ""


class MarkGrid:
    def __init__(self, sheet: MarkSheet, data: QueryDict | None = None) -> None:
        self.entries: dict[CellKey, Decimal | None] = {}
        self.rows: list[tuple[Learner, list[GridCell]]] = [
            (learner, [self._create_cell(sheet, learner, column, data) for column in sheet.columns])
            for learner in sheet.learners
        ]

    @property
    def has_errors(self) -> bool:
        return any(cell.error for _learner, cells in self.rows for cell in cells)

    def _create_cell(self, sheet: MarkSheet, learner: Learner, column: MarkColumn, data: QueryDict | None) -> GridCell:
        key, name = (learner.pk, column.item.pk), f"mark-{learner.pk}-{column.item.pk}"
        mark = sheet.marks.get(key)
        stored_text = points(column.get_points(mark))
        text, placeholder = (stored_text, "") if mark and mark.is_overridden else ("", stored_text)
        cell = GridCell(name, column, key in sheet.assigned_keys, text, text, placeholder)
        if data is not None and name in data:
            cell.original, cell.text = data.get(f"{name}-original", ""), str(data[name]).strip()
            try:
                if cell.text != cell.original:
                    self.entries[key] = column.parse_points(cell.text) if cell.text else None
            except ValidationError as error:
                cell.error = error.messages[0]
        return cell


def find_posted_learner_ids(data: QueryDict) -> set[str]:
    """A page of the grid is read by these, since the roster may have changed since it was rendered."""
    return {name.split("-")[1] for name in data if name.startswith("mark-")}
