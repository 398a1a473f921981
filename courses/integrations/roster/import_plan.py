"""Matches the rows of a class list to enrolments, and computes the changes that importing would make."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from courses.common.fingerprints import compute_fingerprint
from courses.content.models import Course
from courses.enrolment.learners import fold_text
from courses.enrolment.models import Enrolment, Role
from courses.integrations.roster.parser import MAX_FIELD_LENGTHS, BadRow, ClassList, Entry
from courses.integrations.roster.services import get_listed_enrolments
from courses.integrations.roster.student_ids import normalize_student_id


@dataclass(frozen=True)
class EnrolmentUpdate:
    enrolment: Enrolment
    values: dict[str, str | int]

    @property
    def display_changes(self) -> Iterator[tuple[object, object]]:
        for name, new in self.values.items():
            old = getattr(self.enrolment, name)
            yield (Role(old).label, Role(int(new)).label) if name == "role" else (old, new)


@dataclass
class RosterPlan:
    bad_rows: list[BadRow]
    added: list[Enrolment] = field(default_factory=list)
    updated: list[EnrolmentUpdate] = field(default_factory=list)
    unchanged: list[Enrolment] = field(default_factory=list)
    absent: list[Enrolment] = field(default_factory=list)  # enrolled learners missing from the file

    @property
    def deactivated(self) -> list[Enrolment]:
        """In the file, but deactivated by staff. They stay inactive."""
        matches = [*self.unchanged, *(update.enrolment for update in self.updated)]
        return [enrolment for enrolment in matches if not enrolment.is_active]

    @property
    def digest(self) -> str:
        """Detects a change to the plan between preview and confirmation."""
        added = [(enrolment.name, enrolment.email, enrolment.student_id) for enrolment in self.added]
        updated = [(update.enrolment.pk, update.values) for update in self.updated]
        return compute_fingerprint((added, updated, [enrolment.pk for enrolment in self.absent]))


class RosterIndex:
    """Enrolments indexed by staff-entered identifiers. Self-enrolled learners are excluded."""

    def __init__(self, course: Course) -> None:
        self.all = list(get_listed_enrolments(course).select_related("listing").order_by("pk"))
        self.by_key: defaultdict[tuple[str, str], list[Enrolment]] = defaultdict(list)
        for enrolment in self.all:
            # In memory only: an earlier import or an LMS may have stored a placeholder such as "N/A".
            if not normalize_student_id(enrolment.student_id):
                enrolment.student_id = ""
            name = enrolment.listing.name if hasattr(enrolment, "listing") else enrolment.name
            self.by_key["id", enrolment.student_id.casefold()].append(enrolment)
            self.by_key["email", enrolment.email.lower()].append(enrolment)
            self.by_key["name", fold_text(name)].append(enrolment)

    def match_entry(self, entry: Entry) -> Enrolment | None:
        matches = {
            *self._find_by_key("id", entry.student_id.casefold()),
            *self._find_by_key("email", entry.email.lower()),
        }
        if not matches:
            matches = {
                enrolment
                for enrolment in self._find_by_key("name", fold_text(entry.name))
                if _is_possible_match(enrolment, entry)
            }
        if len(matches) > 1:
            message = _("This row fits several people on the roster: %(names)s. Give each their own ID or address.")
            raise ValidationError(message % {"names": ", ".join(sorted(enrolment.name for enrolment in matches))})
        enrolment = next(iter(matches), None)
        if enrolment and enrolment.student_id and entry.student_id and not _has_same_id(enrolment, entry):
            message = _("%(name)s has this address on the roster, with the ID %(id)s. Correct the row or the roster.")
            raise ValidationError(message % {"name": enrolment.name, "id": enrolment.student_id})
        if enrolment and _changes_name_and_email(enrolment, entry):
            message = _(
                "The ID %(id)s belongs to %(name)s on the roster, and this row has another name and address. "
                "If it is the same person, change their address on the roster first. Otherwise correct the ID."
            )
            raise ValidationError(message % {"id": enrolment.student_id, "name": enrolment.name})
        return enrolment

    def _find_by_key(self, kind: str, key: str) -> list[Enrolment]:
        return self.by_key[kind, key] if key else []


def plan_import(course: Course, class_list: ClassList) -> RosterPlan:
    plan, roster_index = RosterPlan(list(class_list.bad_rows)), RosterIndex(course)
    lines_by_id: dict[int, int] = {}  # by enrolment ID
    for entry in _deduplicate_entries(class_list.entries, plan.bad_rows):
        try:
            enrolment = roster_index.match_entry(entry)
        except ValidationError as error:
            plan.bad_rows.append(BadRow(entry.line, error.messages[0]))
            continue
        if enrolment is None:
            values = {name: getattr(entry, name) for name in MAX_FIELD_LENGTHS} | {
                "name": entry.name or entry.email[:200]
            }
            plan.added.append(Enrolment(course=course, role=entry.role or Role.LEARNER, **values))
        elif lines_by_id.setdefault(enrolment.pk, entry.line) != entry.line:
            plan.bad_rows.append(_build_duplicate_error(entry, lines_by_id[enrolment.pk]))
        elif changed := _get_changed_values(enrolment, entry):
            plan.updated.append(EnrolmentUpdate(enrolment, changed))
        else:
            plan.unchanged.append(enrolment)
    plan.absent = [
        enrolment
        for enrolment in roster_index.all
        if enrolment.pk not in lines_by_id and enrolment.is_active and not enrolment.is_staff
    ]
    plan.bad_rows.sort()
    return plan


def _deduplicate_entries(entries: list[Entry], bad_rows: list[BadRow]) -> Iterator[Entry]:
    """Skips exact duplicates. A row that repeats only an ID or an e-mail address is appended to `bad_rows`."""
    entries_by_key: dict[tuple[str, str], Entry] = {}
    for entry in entries:
        identifiers = {"id": entry.student_id.casefold(), "email": entry.email.lower()}
        keys = [(kind, key) for kind, key in identifiers.items() if key]
        name_key = ("name", fold_text(entry.name))
        first = next((entries_by_key[key] for key in keys or [name_key] if key in entries_by_key), None)
        if first is None:
            entries_by_key |= dict.fromkeys([*keys, name_key], entry)
            yield entry
        elif first[1:] != entry[1:] or not keys:
            bad_rows.append(_build_duplicate_error(entry, first.line))


def _build_duplicate_error(entry: Entry, line: int) -> BadRow:
    message = _("%(name)s cannot be told from the person on line %(line)d. Give each their own ID and address.")
    return BadRow(entry.line, message % {"name": entry.name or entry.email, "line": line})


def _has_same_id(enrolment: Enrolment, entry: Entry) -> bool:
    """A spreadsheet drops leading zeros, and an ID that came from an LMS or a form is stored just as it was given."""
    return normalize_student_id(enrolment.student_id).casefold().lstrip("0") == entry.student_id.casefold().lstrip("0")


def _changes_name_and_email(enrolment: Enrolment, entry: Entry) -> bool:
    """Such a row more likely has a mistyped ID, and would transfer the enrolment and its work to another person."""
    if not entry.name or entry.email.lower() in ("", enrolment.email.lower()):
        return False
    old_words, new_words = (set(fold_text(name).split()) for name in (enrolment.name, entry.name))
    return old_words != new_words if enrolment.email else old_words.isdisjoint(new_words)


def _is_possible_match(enrolment: Enrolment, entry: Entry) -> bool:
    """Equal names match only if one side has no identifier, or the IDs differ only in leading zeros."""
    if enrolment.student_id and entry.student_id:
        return _has_same_id(enrolment, entry)
    return not (enrolment.student_id or enrolment.email) or not (entry.student_id or entry.email)


def _get_changed_values(enrolment: Enrolment, entry: Entry) -> dict[str, str | int]:
    values = {name: value for name in (*MAX_FIELD_LENGTHS, "role") if (value := getattr(entry, name))}
    if len(entry.student_id) <= len(enrolment.student_id):
        values.pop("student_id", None)
    if entry.email.lower() == enrolment.email.lower():
        values.pop("email", None)
    # An import never demotes an instructor, and a match by name alone never changes a role.
    if enrolment.is_instructor or not (entry.student_id or entry.email):
        values.pop("role", None)
    return {name: value for name, value in values.items() if value != getattr(enrolment, name)}
