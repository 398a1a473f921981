"""Replaces cells of a table by letters, so that an exercise can ask for them. The values are not stored."""

from collections.abc import Sequence
from string import ascii_lowercase
from typing import Self

from pydantic import Field, model_validator

from courses.content.displays.labels import Label
from courses.content.displays.schemas import Grid
from courses.content.displays.specs import DisplayKindSpec
from grading.core.schema import SpecError, add_error_path, create_unknown_name_error

# A key's tolerance exceeds half a unit by 1%, which covers the rounding of operands with this many more digits.
GUARD_DIGITS = 3
MIN_WORKING_DIGITS = 6
MAX_DIGITS = 12


class BlankableSpec(DisplayKindSpec):
    blank: dict[str, list[str]] = Field({}, description="By row, the columns whose cells become (a), (b), ...")
    blank_measures: list[str] = Field([], description="The same, for the measures above and below the table.")
    digits: int | None = Field(
        None, ge=1, le=MAX_DIGITS, description="Significant digits of each column's smallest value."
    )

    @model_validator(mode="after")
    def _check_blank_count(self) -> Self:
        if (count := sum(map(len, self.blank.values())) + len(self.blank_measures)) > len(ascii_lowercase):
            raise ValueError(f"The table has {count} blank cells; the maximum is {len(ascii_lowercase)}.")
        return self

    def resolve_digits(self, answer_digits: int) -> Self:
        """A table that a learner computes from gets enough digits for answers of `answer_digits`."""
        if self.digits or not (answer_digits or self.blank or self.blank_measures):
            return self
        return self.model_copy(
            update={"digits": min(max(answer_digits + GUARD_DIGITS, MIN_WORKING_DIGITS), MAX_DIGITS)}
        )


def blank_cells(grid: Grid, spec: BlankableSpec) -> Grid:
    """Letters follow the order of `spec`."""
    letters = (Label(text=f"({letter})", is_blank=True) for letter in ascii_lowercase)
    rows = [list(row) for row in grid.rows]
    for row_name, column_names in spec.blank.items():
        with add_error_path("blank", row_name):
            row = rows[_find_index("row", row_name, [row[0] for row in rows])]
            for column_name in column_names:
                index = 1 + _find_index("column", column_name, grid.header[1:])
                if not row[index].text or row[index].is_blank:
                    raise SpecError((), f'The cell "{column_name}" of "{row_name}" is empty or already blank.')
                row[index] = next(letters)
    facts = [*grid.facts_above, *grid.facts_below]
    for name in spec.blank_measures:
        with add_error_path("blank_measures"):
            index = _find_index("measure", name, [label for label, _value in facts])
        facts[index] = (facts[index][0], next(letters))
    count = len(grid.facts_above)
    return grid.model_copy(update={"rows": rows, "facts_above": facts[:count], "facts_below": facts[count:]})


def _find_index(description: str, name: str, labels: Sequence[Label]) -> int:
    names = [_get_name(label) for label in labels]
    if name not in names:
        raise create_unknown_name_error(description, name, names)
    return names.index(name)


def _get_name(label: Label) -> str:
    return label.name or label.text or label.phrase.replace("-", "_")
