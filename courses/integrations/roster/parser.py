"""Parses a class list into entries, without database access."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.utils.translation import gettext as _

from courses.common.tables import Row, TableError, decode_text, is_workbook, read_table
from courses.integrations.roster.headers import ROLES, Header, find_header, normalize_key
from courses.integrations.roster.student_ids import is_placeholder, normalize_student_id

MAX_ENTRY_COUNT = 5000
MAX_FIELD_LENGTHS = {"name": 200, "email": 254, "student_id": 100, "section": 100}
# Rows that Canvas and spreadsheets generate, which are not learners.
GENERATED_ROW_NAMES = {"pointspossible", "studenttest", "teststudent", "overallaverage"}
_COUNTED = "(?:students?|learners?|participants?|users?|people|records?|rows?|enrol+(?:ed|ments?)|class|öğrenci|"
_COUNTED += "üliõpilasi|õppijaid|นักศึกษา|นักเรียน|นิสิต|ทั้งหมด|ทั้งสิ้น)"
_TOTAL = r"(?:(?:grand |sub-?)?totals?|(?:head ?)?count|(?:number|no\.?) of|toplam|sayısı|kokku|arv|รวม|จำนวน)"
# "Total", "Total students", "Number of students: 25", "Öğrenci sayısı", but not "Count Basie".
TOTAL_PATTERN = re.compile(rf"(?:{_COUNTED} ?)?{_TOTAL}(?: ?(?:{_TOTAL}|{_COUNTED}))* *(?:[:=(\d].*)?", re.IGNORECASE)
NOTE_PATTERN = re.compile(r"[\d:]|^\W+$")
NO_SECTION = {"", "na", "nogroups"}
NAME_SUFFIX = re.compile(r"(jr|sr|ii|iii|iv|ph\.?d|md)\.?", re.IGNORECASE)
ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)


class Entry(NamedTuple):
    """An empty string or role means unspecified, and never erases a stored value."""

    line: int
    name: str
    email: str
    student_id: str
    section: str
    role: int | None


class BadRow(NamedTuple):
    line: int
    message: str


@dataclass(frozen=True)
class ClassList:
    entries: list[Entry]
    bad_rows: list[BadRow]
    headings: list[str]  # the recognised ones


def read_class_list(data: bytes, name: str, language: str = "en") -> ClassList:
    header, rows = _read_header_and_rows(data, name, language)
    if len(rows) > MAX_ENTRY_COUNT:
        raise TableError(
            name, 0, _("A class list has at most %(rows)d rows. Split the file.") % {"rows": MAX_ENTRY_COUNT}
        )
    entries, bad_rows = [], []
    for row in rows:
        if _is_entry_row(header, row):
            try:
                entries.append(_parse_entry(header, row))
            except ValidationError as error:
                bad_rows.append(BadRow(row.line, error.messages[0]))
    if not entries and not bad_rows:
        raise TableError(name, header.row.line, _("Nobody is listed under this header."))
    return ClassList(entries, bad_rows, [header.row.cells[index] for index in sorted(header.columns.values())])


def _read_header_and_rows(data: bytes, name: str, language: str) -> tuple[Header, list[Row]]:
    rows = read_table(data, name, language)
    header = find_header(rows)
    if header is None:
        message = _(
            "No header names a column of people. Add a first row such as: Name, Email, Student ID, Section. "
            "If the file has one, choose the language of the spreadsheet that saved it."
        )
        raise TableError(name, 0, message)
    # Decoding with the wrong code page would store corrupted names.
    if (
        header.language != "en"
        and not is_workbook(data)
        and decode_text(data, header.language) != decode_text(data, language)
    ):
        message = _(
            "The headings are in %(language)s and the file is not UTF-8. "
            "Choose that language for the spreadsheet (--locale %(code)s), or save the file as CSV UTF-8."
        )
        parameters = {"language": dict(settings.LANGUAGES)[header.language], "code": header.language}
        raise TableError(name, header.row.line, message % parameters)
    return header, [row for row in rows if row.line > header.row.line]


def _is_entry_row(header: Header, row: Row) -> bool:
    cells = [header.get_cell(row, field) for field in header.columns]
    has_email = "@" in header.get_cell(row, "email") + header.get_cell(row, "login")
    is_total = not has_email and TOTAL_PATTERN.fullmatch(next(filter(None, row.cells)))
    is_generated = normalize_key(_parse_name(header, row)) in GENERATED_ROW_NAMES
    is_identified = has_email or normalize_student_id(header.get_cell(row, "student_id"))
    return any(cells) and row.cells != header.row.cells and not is_total and not (is_generated and not is_identified)


def _parse_entry(header: Header, row: Row) -> Entry:
    if len(row.cells) > len(header.row.cells):
        raise ValidationError(_("This row has more cells than the header. Put quotes around a name with a comma."))
    if len(row.cells) == 1 < len(header.row.cells) and NOTE_PATTERN.search(row.cells[0]):
        raise ValidationError(_("This row looks like a note, and not a person. Remove it."))
    section = header.get_cell(row, "section")
    entry = Entry(
        line=row.line,
        name=_parse_name(header, row),
        email=_parse_email(header, row),
        student_id=normalize_student_id(header.get_cell(row, "student_id").removeprefix("'")),
        section="" if normalize_key(section) in NO_SECTION else section,
        role=_parse_role(header.get_cell(row, "role")),
    )
    if not entry.name and (header.columns.keys() & {"name", "first"} or not entry.email):
        raise ValidationError(_("This row has no name. Add it."))
    if ROUNDED_NUMBER.fullmatch(entry.student_id):
        message = _("A spreadsheet has rounded the ID to “%(id)s”. Format the column as text and enter it again.")
        raise ValidationError(message % {"id": entry.student_id})
    for field, max_length in MAX_FIELD_LENGTHS.items():
        if len(text := getattr(entry, field)) > max_length or re.search(r"[\x00-\x1f\ufffd]", text):
            message = _("“%(text)s…” is over %(longest)d characters, or holds one that cannot be printed.")
            raise ValidationError(message % {"text": repr(text[:30])[1:-1], "longest": max_length})
    return entry


def _parse_name(header: Header, row: Row) -> str:
    full_name, first, last = (header.get_cell(row, field) for field in ("name", "first", "last"))
    if first and (last or not full_name):
        return f"{first} {last}".strip() if last else _reorder_name(first)
    full_name = _reorder_name(full_name)
    # "Name" beside "Surname" is the first name, and "Full name" beside it is not.
    return full_name if full_name.endswith(f" {last}") else f"{full_name} {last}".strip()


def _reorder_name(name: str) -> str:
    match [part.strip() for part in name.split(",")]:
        case [last, first] if not NAME_SUFFIX.fullmatch(first):
            return f"{first} {last}".strip()
    return name


def _parse_email(header: Header, row: Row) -> str:
    login = header.get_cell(row, "login")
    email = header.get_cell(row, "email").removeprefix("mailto:") or (login if "@" in login else "")
    if is_placeholder(email):
        return ""
    try:
        validate_email(email)
    except ValidationError as error:
        message = _("“%(text)s” is not an e-mail address. Correct it, or leave the cell empty.")
        raise ValidationError(message % {"text": email[:80]}) from error
    return email


def _parse_role(text: str) -> int | None:
    """Moodle lists all of a user's roles, and the highest applies."""
    role_names = [role_name for role_name in text.split(",") if role_name.strip()]
    if unknown := [role_name for role_name in role_names if normalize_key(role_name) not in ROLES]:
        message = _("“%(text)s” is not a role here. Write learner, assistant or instructor.")
        raise ValidationError(message % {"text": unknown[0].strip()[:80]})
    return max((int(ROLES[normalize_key(role_name)]) for role_name in role_names), default=None)
