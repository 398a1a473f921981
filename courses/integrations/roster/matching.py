"""Merges an imported enrolment (`source`) into that of a self-enrolled learner (`target`)."""

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from courses.accounts.models import User
from courses.assessment.exams.deadlines import refresh_deadlines
from courses.assessment.scores.causes import Cause
from courses.assessment.scores.models import MarkChange, Override, Score
from courses.assessment.scores.services import refresh_scores
from courses.enrolment.locks import lock_enrolments, lock_roster
from courses.enrolment.models import Enrolment
from courses.integrations.roster.services import (
    EDITABLE_FIELDS,
    get_self_enrolled,
    get_unclaimed_enrolments,
    record_listings,
)


def match_enrolments(source: Enrolment, target: Enrolment, actor: User | None) -> Enrolment:
    course = source.course
    with lock_roster(course), lock_enrolments([source.pk, target.pk]):
        if (
            not get_unclaimed_enrolments(course).filter(pk=source.pk).exists()
            or not get_self_enrolled(course).filter(pk=target.pk).exists()
        ):
            raise ValidationError(_("One of the two has been matched or changed meanwhile. Look at the roster again."))
        return merge_enrolments(source, target, actor)


def merge_enrolments(source: Enrolment, target: Enrolment, actor: User | None) -> Enrolment:
    """`target` keeps its account, variants and submissions, and gains `source`'s details, extensions and overrides."""
    with lock_roster(source.course), lock_enrolments([source.pk, target.pk]):
        if source.submissions.exists() or source.instances.exclude(deadline_at=None).exists():
            raise ValidationError(
                _("%(name)s has work under another account, so the two stay apart.") % {"name": source}
            )
        source.refresh_from_db()
        target.refresh_from_db()
        _move_lms_members(source, target)
        _move_instances(source, target)
        _move_overrides(source, target)
        _move_extensions(source, target)
        MarkChange.objects.filter(enrolment=source).update(enrolment=target)
        target.name, target.email = source.name, source.email or target.email
        target.student_id = source.student_id or target.student_id
        target.section, target.role = source.section or target.section, max(source.role, target.role)
        target.save(update_fields=EDITABLE_FIELDS)
        source.delete()
        record_listings([target])
        exercise_queries = [
            model.objects.filter(enrolment=target).values_list("exercise") for model in (Score, Override)
        ]
        refresh_scores(
            [(target.pk, exercise) for rows in exercise_queries for (exercise,) in rows], Cause.REBUILT, actor
        )
    return target


def _move_lms_members(source: Enrolment, target: Enrolment) -> None:
    if source.lms_members.filter(link__members__enrolment=target).exists():
        raise ValidationError(_("Your LMS lists these two as different people, so they stay apart."))
    source.lms_members.update(enrolment=target)


def _move_instances(source: Enrolment, target: Enrolment) -> None:
    """An override counts only on a drawn item, so the draw must move with it."""
    for instance in source.instances.all():
        if not Override.objects.filter(enrolment=source, item__assignment=instance.assignment_id).exists():
            continue
        rival = target.instances.filter(assignment=instance.assignment_id).first()
        if rival is None or not (
            rival.started_at or Score.objects.filter(enrolment=target, item__in=rival.items.values("item"))
        ):
            target.instances.filter(assignment=instance.assignment_id).delete()
            source.instances.filter(pk=instance.pk).update(enrolment=target)
        elif instance.assignment.draw_counts:
            raise ValidationError(_("Both have work on an assignment with pools, so they stay apart."))


def _move_overrides(source: Enrolment, target: Enrolment) -> None:
    source_overrides, target_overrides = (
        Override.objects.filter(enrolment=enrolment) for enrolment in (source, target)
    )
    if set(source_overrides.values_list("exercise", "item")) & set(target_overrides.values_list("exercise", "item")):
        raise ValidationError(_("Both have an override on the same exercise. Remove one of them first."))
    source_overrides.update(enrolment=target)


def _move_extensions(source: Enrolment, target: Enrolment) -> None:
    """If both have an extension, the later due date and the higher attempt count apply."""
    for extension in source.extensions.all():
        merged = target.extensions.get_or_create(assignment_id=extension.assignment_id)[0]
        merged.due_at = max(filter(None, [merged.due_at, extension.due_at]), default=None)
        merged.extra_attempts = max(merged.extra_attempts, extension.extra_attempts)
        merged.extra_minutes = max(merged.extra_minutes, extension.extra_minutes)
        merged.save()
        refresh_deadlines(merged.assignment, timezone.now(), target)
