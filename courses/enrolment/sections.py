"""`Enrolment.section` may list several sections, as Moodle's "Groups" column does: "Tuesday, Project A"."""

import re
from collections.abc import Iterable

from django.db.models import Q
from django.http import QueryDict

SEPARATOR = ", "


def is_in_section(value: str, section: str) -> bool:
    """An empty `section` matches every `value`."""
    return not section or f"{SEPARATOR}{section}{SEPARATOR}" in f"{SEPARATOR}{value}{SEPARATOR}"


def build_section_filter(section: str) -> Q:
    """The SQL equivalent of `is_in_section`. LIKE would be case-insensitive on SQLite only."""
    return Q(section__regex=f"(^|{SEPARATOR}){re.escape(section)}({SEPARATOR}|$)") if section else Q()


def collect_sections(values: Iterable[str]) -> set[str]:
    """Includes each unsplit value, because one section's name may contain the separator: "Tuesday, 10:00"."""
    return {section for value in set(values) for section in (value, *value.split(SEPARATOR)) if section}


def parse_section(parameters: QueryDict) -> str:
    # PostgreSQL rejects NUL.
    return parameters.get("section", "").replace("\0", "␀")
