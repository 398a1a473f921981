from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

from django.db import connection, transaction

from courses.common.sql import build_in_condition, select_where
from courses.content.models import Course
from courses.enrolment.models import Enrolment

_locked_ids: ContextVar[frozenset[int]] = ContextVar("locked_enrolments", default=frozenset())


@contextmanager
def lock_enrolments(enrolment_ids: Iterable[int]) -> Iterator[None]:
    """A transaction that excludes concurrent changes to these enrolments' submissions and scores."""
    with transaction.atomic(savepoint=False):
        # SQLite has no row locks and needs none: its transactions begin IMMEDIATE, one writer at a time.
        new_ids = set(enrolment_ids) - _locked_ids.get() if connection.features.has_select_for_update else set()
        if new_ids:
            condition, parameters = build_in_condition(id=new_ids)
            select_where(Enrolment, ["id"], f"{condition} ORDER BY id FOR NO KEY UPDATE", parameters)
        reset_token = _locked_ids.set(_locked_ids.get() | new_ids)
        try:
            yield
        finally:
            _locked_ids.reset(reset_token)


def lock_course_enrolments(course_id: int) -> AbstractContextManager[None]:
    """For policy changes: a concurrent submission would otherwise keep a score from the old policy."""
    return lock_enrolments(Enrolment.objects.filter(course=course_id).values_list("pk", flat=True))


@contextmanager
def lock_roster(course: Course) -> Iterator[None]:
    """A transaction that serializes roster changes, so that two instructors cannot remove each other."""
    with transaction.atomic():
        Course.objects.select_for_update(no_key=True).values_list("pk").get(pk=course.pk)
        yield
