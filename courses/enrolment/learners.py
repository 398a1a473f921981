"""Queries of a course's learners. Staff are excluded: their submissions are only tests."""

import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import QuerySet

from courses.content.models import Course
from courses.enrolment.models import Enrolment, Role
from courses.enrolment.sections import build_section_filter


class Learner(NamedTuple):
    pk: int
    name: str
    student_id: str
    email: str
    section: str
    is_simulated: bool


def get_all_learners(course: Course) -> QuerySet[Enrolment]:
    """Includes inactive learners, whose records remain accessible to staff."""
    return Enrolment.objects.filter(course=course, role=Role.LEARNER)


def get_active_learners(course: Course, section: str = "") -> QuerySet[Enrolment]:
    return get_all_learners(course).filter(build_section_filter(section), is_active=True)


def fold_text(text: str) -> str:
    """Remove case and Latin accents, so that "isik" matches "Işık" and both databases sort identically."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("ı", "i"))
    return letters if letters.isascii() else "".join(letter for letter in letters if not "\u0300" <= letter <= "\u036f")


def list_learners(course: Course, section: str = "") -> list[Learner]:
    """Sorted by name, with simulated learners last."""
    learners = map(Learner._make, get_active_learners(course, section).values_list(*Learner._fields))
    return sorted(learners, key=lambda learner: (learner.is_simulated, fold_text(learner.name), learner.pk))


def search_learners[Person: (Learner, Enrolment)](learners: Iterable[Person], search: str) -> list[Person]:
    words = fold_text(search).split()
    if not words:
        return list(learners)
    descriptions = (
        (learner, fold_text(f"{learner.name} {learner.student_id} {learner.email}")) for learner in learners
    )
    return [learner for learner, description in descriptions if all(word in description for word in words)]
