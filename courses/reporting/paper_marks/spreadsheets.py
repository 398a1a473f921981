"""Writes a spreadsheet to fill in with marks, and reads marks from one."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils import translation
from django.utils.translation import gettext as _

from courses.common.spreadsheets import IDENTITY_HEADINGS, serialize_csv
from courses.common.tables import Row, TableError, read_table
from courses.enrolment.learners import Learner, fold_text
from courses.reporting.paper_marks.sheets import CellKey, MarkColumn, MarkSheet

MAX_ROW_COUNT = 5000
MAX_TITLE_ROW_COUNT = 20
NOT_ASSIGNED = "–"
# Each field of `Learner` by which a row is matched, most reliable first, with our heading and those of other systems.
_IDENTITY_HEADINGS = {
    "student_id": ("Student ID", "ID number", "SIS User ID", "Student number", "Student no", "ID"),
    "email": ("Email", "Email address", "Mail"),
    "name": ("Name", "Full name", "Student", "Learner"),
}
_BLANK_MARKS = frozenset({"", "-", NOT_ASSIGNED, "—", "na", "n/a"})
_NUMBERED_HEADING = re.compile(r"(?:q|question|ex|exercise|item|soru|ulesanne|ข้อ)?[ ._#]*(\d{1,3})\.?(?: ?\(.*\))?")
_SLUG_IN_HEADING = re.compile(r"\[([^\[\]/\s]+/[^\[\]/\s]+)\]$")


@dataclass
class ParsedMarks:
    entries: dict[CellKey, Decimal | None] = field(default_factory=dict)
    errors: list[tuple[int, str]] = field(default_factory=list)  # line and message
    columns: list[tuple[str, MarkColumn]] = field(default_factory=list)  # with the file's heading
    ignored_headings: list[str] = field(default_factory=list)


def write_template(sheet: MarkSheet) -> str:
    """The marks are left empty, so that importing the file can never put back an outdated one."""
    header = [*IDENTITY_HEADINGS, *(f"{column.label} [{column.item.exercise.slug}]" for column in sheet.columns)]
    rows = [
        [learner.name, learner.student_id, learner.email, learner.section]
        + ["" if (learner.pk, column.item.pk) in sheet.assigned_keys else NOT_ASSIGNED for column in sheet.columns]
        for learner in sheet.learners
    ]
    # The byte order mark tells Excel that the file is UTF-8.
    return "\ufeff" + serialize_csv([header, *rows])


def read_marks(sheet: MarkSheet, data: bytes, name: str, language: str) -> ParsedMarks:
    """An empty cell changes nothing. A row or cell with an error is listed and left out."""
    rows = read_table(data, name, language)
    header, identity_indices, columns = _find_header(sheet, rows, name)
    rows = [row for row in rows if row.line > header.line]
    if len(rows) > MAX_ROW_COUNT:
        raise TableError(name, 0, _("A file of marks has at most %(rows)d rows.") % {"rows": MAX_ROW_COUNT})
    used_indices = {*columns, *identity_indices.values()}
    parsed = ParsedMarks(
        columns=[(header.cells[index], column) for index, column in columns.items()],
        ignored_headings=[cell for index, cell in enumerate(header.cells) if cell and index not in used_indices],
    )
    find_learner, matched_rows = _create_learner_finder(sheet.learners, identity_indices), []
    for row in rows:
        cells = {index: text for index in columns if (text := row.get_cell(index)).lower() not in _BLANK_MARKS}
        try:
            if cells and len(row.cells) > len(header.cells):
                raise ValidationError(_("This row has more cells than the header. Check its commas."))
            if cells:
                matched_rows.append((row.line, find_learner(row), cells))
        except ValidationError as error:
            parsed.errors.append((row.line, error.messages[0]))
    row_counts = Counter(learner for _line, learner, _cells in matched_rows)
    for line, learner, cells in matched_rows:
        if row_counts[learner] > 1:
            parsed.errors.append((line, _("%(name)s has marks in more than one row.") % {"name": learner.name}))
            continue
        for index, text in cells.items():
            try:
                if (key := (learner.pk, columns[index].item.pk)) not in sheet.assigned_keys:
                    raise ValidationError(
                        _("This exercise was not drawn for this learner, so it cannot be given a mark.")
                    )
                parsed.entries[key] = columns[index].parse_points(text)
            except ValidationError as error:
                parsed.errors.append((line, f"{learner.name}, {columns[index].label}: {error.messages[0]}"))
    parsed.errors.sort(key=lambda error: error[0])
    return parsed


def _find_header(sheet: MarkSheet, rows: Sequence[Row], name: str) -> tuple[Row, dict[str, int], dict[int, MarkColumn]]:
    headings = {attribute: list(_generate_heading_keys(names)) for attribute, names in _IDENTITY_HEADINGS.items()}
    for row in rows[:MAX_TITLE_ROW_COUNT]:
        keys = [_normalize_heading(cell) for cell in row.cells]
        identity_indices = {
            attribute: keys.index(key)
            for attribute, known_keys in headings.items()
            if (key := next((key for key in known_keys if key in keys), None))
        }
        columns = {
            index: column
            for index, cell in enumerate(row.cells)
            if index not in identity_indices.values() and (column := _find_column(sheet.columns, cell))
        }
        if identity_indices and columns:
            [(number, count)] = Counter(column.number for column in columns.values()).most_common(1)
            if count > 1:
                message = _("Several columns hold marks for exercise %(number)s. Keep one.") % {"number": number}
                raise TableError(name, row.line, message)
            numbered = [
                row.cells[i] for i, column in columns.items() if not _find_named_columns([column], row.cells[i])
            ]
            if numbered and not sheet.has_fixed_numbers:
                message = _(
                    "“%(heading)s” may mean different exercises on different papers, because exercises are shuffled, "
                    "drawn from pools or dropped. Use the template, or head each column with its exercise’s title."
                )
                raise TableError(name, row.line, message % {"heading": numbered[0]})
            return row, identity_indices, columns
    message = _(
        "No header names both the learners and an exercise. Start from the template, or add a first row such as: "
        "Student ID, Q1, Q2."
    )
    raise TableError(name, 0, message)


def _generate_heading_keys(headings: Sequence[str]) -> Iterator[str]:
    yield from map(_normalize_heading, headings)
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            translated = _(headings[0])
        yield _normalize_heading(translated)


def _normalize_heading(text: str) -> str:
    return re.sub(r"[\s._:-]", "", fold_text(text))


def _find_column(columns: Sequence[MarkColumn], heading: str) -> MarkColumn | None:
    matches = _find_named_columns(columns, heading)
    if not matches and (number := _NUMBERED_HEADING.fullmatch(fold_text(heading))):
        matches = [column for column in columns if column.number == int(number[1])]
    return matches[0] if len(matches) == 1 else None


def _find_named_columns(columns: Sequence[MarkColumn], heading: str) -> list[MarkColumn]:
    """The slug takes precedence, since the exercises may have been reordered since the template was downloaded."""
    if slug := _SLUG_IN_HEADING.search(heading):
        return [column for column in columns if column.item.exercise.slug == slug[1]]
    return [c for c in columns if fold_text(heading) in map(fold_text, (c.title, c.label, c.item.exercise.slug))]


def _normalize_identity(text: str) -> str:
    """Spreadsheets add an apostrophe or ".0" to an id, and drop its leading zeros."""
    return " ".join(sorted(fold_text(text).removeprefix("'").removesuffix(".0").lstrip("0").replace(",", " ").split()))


def _create_learner_finder(learners: Sequence[Learner], indices: Mapping[str, int]) -> Callable[[Row], Learner]:
    by_identity: defaultdict[tuple[str, str], set[Learner]] = defaultdict(set)
    for learner in learners:
        for attribute in indices:
            if identity := _normalize_identity(getattr(learner, attribute)):
                by_identity[attribute, identity].add(learner)

    def find_learner(row: Row) -> Learner:
        texts = {attribute: text for attribute, index in indices.items() if (text := row.get_cell(index))}
        parameters = {"identity": ", ".join(texts.values())[:200]}
        matches = [by_identity[attribute, _normalize_identity(text)] for attribute, text in texts.items()]
        # An unknown id is never made up for by a name. A name that is spelt differently is harmless.
        if not matches or not matches[0]:
            raise ValidationError(_("No learner of this course matches “%(identity)s”.") % parameters)
        candidates = set.intersection(*filter(None, matches))
        if len(candidates) != 1:
            raise ValidationError(_("“%(identity)s” matches more than one learner. Check the student ID.") % parameters)
        return candidates.pop()

    return find_learner
