"""Queries and changes on a course's enrolments."""

from collections.abc import Iterable

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from courses.assessment.attempts.models import Submission
from courses.assessment.scores.models import MarkChange, Override
from courses.common.staleness import check_not_stale
from courses.content.models import Course
from courses.enrolment.locks import lock_enrolments, lock_roster
from courses.enrolment.models import UNLISTED_FILTER, Enrolment, Role
from courses.enrolment.sections import collect_sections
from courses.integrations.roster.models import Listing

EDITABLE_FIELDS = ["name", "email", "student_id", "section", "role", "is_active"]


def get_listed_enrolments(course: Course) -> QuerySet[Enrolment]:
    return course.enrolments.filter(~UNLISTED_FILTER, is_simulated=False)


def get_self_enrolled(course: Course) -> QuerySet[Enrolment]:
    """Enrolments created with the course code, whose names are unverified."""
    return course.enrolments.filter(UNLISTED_FILTER, user__isnull=False, is_simulated=False, is_active=True).exclude(
        role=Role.INSTRUCTOR
    )


def get_unclaimed_enrolments(course: Course) -> QuerySet[Enrolment]:
    return course.enrolments.filter(user=None, is_active=True, is_simulated=False)


def get_active_instructors(course: Course) -> QuerySet[Enrolment]:
    """Instructors who can sign in."""
    return course.enrolments.filter(role=Role.INSTRUCTOR, is_active=True, user__is_active=True)


def get_course_sections(course: Course) -> list[str]:
    return sorted(collect_sections(course.enrolments.values_list("section", flat=True).distinct()))


def record_listings(enrolments: Iterable[Enrolment]) -> None:
    listings = [Listing(enrolment=enrolment, name=enrolment.name) for enrolment in enrolments]
    Listing.objects.bulk_create(listings, update_conflicts=True, unique_fields=["enrolment"], update_fields=["name"])


def get_editable_values(enrolment: Enrolment) -> list[object]:
    return [getattr(enrolment, field) for field in EDITABLE_FIELDS]


def save_enrolment(enrolment: Enrolment, rendered_fingerprint: str | None = None) -> None:
    """`rendered_fingerprint` identifies the editable values that the form was rendered with."""
    course, is_new = enrolment.course, enrolment.pk is None
    with lock_roster(course):
        if not is_new:
            stored = course.enrolments.filter(pk=enrolment.pk).first()
            if stored is None:
                raise ValidationError(_("This person has been deleted from the roster meanwhile."))
            check_not_stale(rendered_fingerprint, get_editable_values(stored), get_editable_values(enrolment))
        _check_unique(enrolment)
        had_instructor = get_active_instructors(course).exists()
        is_listed = is_new or Listing.objects.filter(enrolment=enrolment).exists()
        enrolment.save(update_fields=None if is_new else EDITABLE_FIELDS)
        if had_instructor and not get_active_instructors(course).exists():
            raise ValidationError(_("A course needs an instructor who can sign in. Appoint another one first."))
        if is_listed:
            record_listings([enrolment])


def has_submissions_or_scores(enrolment: Enrolment) -> bool:
    has_rows = any(model.objects.filter(enrolment=enrolment).exists() for model in (Submission, Override, MarkChange))
    return has_rows or enrolment.instances.exclude(deadline_at=None).exists()


def delete_enrolment(enrolment: Enrolment, actor: Enrolment) -> None:
    """Deletes the enrolment and keeps the account. The enrolment lock excludes a concurrent first submission."""
    course = enrolment.course
    with lock_roster(course), lock_enrolments([enrolment.pk]):
        if has_submissions_or_scores(enrolment):
            message = _("%(name)s has work or marks in this course and cannot be deleted. Deactivate them instead.")
            raise ValidationError(message % {"name": enrolment.name})
        if enrolment.pk == actor.pk:
            raise ValidationError(_("You cannot delete yourself from the roster. Ask another instructor."))
        if list(get_active_instructors(course).values_list("pk", flat=True)) == [enrolment.pk]:
            raise ValidationError(_("A course needs an instructor who can sign in. Appoint another one first."))
        course.enrolments.filter(pk=enrolment.pk).delete()


def _check_unique(enrolment: Enrolment) -> None:
    others = enrolment.course.enrolments.exclude(pk=enrolment.pk)
    for field in ("student_id", "email"):
        value = getattr(enrolment, field)
        if value and (duplicate := others.filter(**{f"{field}__iexact": value}).first()):
            message = _("%(name)s has this already. If the two are one person, match them on the roster.")
            raise ValidationError({field: message % {"name": duplicate.name}})
