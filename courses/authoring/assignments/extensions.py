"""One learner's later due time, extra attempts and extra minutes."""

from datetime import datetime

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from courses.accounts.models import User
from courses.assessment.assignments.models import Assignment
from courses.assessment.exams.deadlines import refresh_deadlines
from courses.assessment.policy.rules import build_policy
from courses.assessment.scores.causes import Cause
from courses.assessment.scores.models import Score
from courses.assessment.scores.services import refresh_scores
from courses.enrolment.locks import lock_enrolments
from courses.enrolment.models import Enrolment


class UnconfirmedReductionError(ValidationError):
    """The change would reduce the learner's time, attempts or scores, and `allow_reduction` is False."""


def update_extension(
    assignment: Assignment,
    learner: Enrolment,
    due_at: datetime | None,
    extra_attempts: int | None,
    actor: User | None,
    *,
    extra_minutes: int | None = None,
    allow_reduction: bool = False,
) -> None:
    """None for `due_at` or either extra keeps the stored value. Nothing is stored on a ValidationError."""
    with transaction.atomic(), lock_enrolments([learner.pk]):
        extension, _is_new = assignment.extensions.get_or_create(enrolment=learner)
        previous_due_at, previous_extra_attempts = extension.due_at, extension.extra_attempts
        previous_fractions, previous_attempt_count = _get_score_summary(assignment, learner)
        extension.due_at = due_at or previous_due_at
        extension.extra_attempts = previous_extra_attempts if extra_attempts is None else extra_attempts
        previous_extra_minutes = extension.extra_minutes
        extension.extra_minutes = previous_extra_minutes if extra_minutes is None else extra_minutes
        extension.save()
        if not (extension.due_at or extension.extra_attempts or extension.extra_minutes):
            extension.delete()
        _apply_extension_change(assignment, learner, actor)
        fractions, attempt_count = _get_score_summary(assignment, learner)

        is_closed = build_policy(assignment, extension, assignment.course.time_zone).has_closed(timezone.now())
        # After closing, extra attempts can still admit stored submissions that exceed a tightened limit.
        if is_closed and extension.extra_attempts > previous_extra_attempts and attempt_count <= previous_attempt_count:
            raise ValidationError(
                _(
                    "The assignment has closed for this learner, so extra attempts could not be used. Give a new due "
                    "time in the future as well."
                )
            )
        if allow_reduction:
            return
        reductions = []
        if due_at and previous_due_at and due_at < previous_due_at:
            reductions.append(_("This learner already has a later due time."))
        if extension.extra_attempts < previous_extra_attempts:
            reductions.append(_("This learner already has more extra attempts."))
        if extension.extra_minutes < previous_extra_minutes:
            reductions.append(_("This learner already has more extra minutes."))
        if any(fractions.get(item_id, 0) < fraction for item_id, fraction in previous_fractions.items()):
            reductions.append(_("This would lower a mark, because it changes which attempts count or are late."))
        if reductions:
            raise UnconfirmedReductionError([_("Nothing was saved."), *reductions])


def remove_extension(assignment: Assignment, learner: Enrolment, actor: User | None) -> None:
    with lock_enrolments([learner.pk]):
        assignment.extensions.filter(enrolment=learner).delete()
        _apply_extension_change(assignment, learner, actor)


def _apply_extension_change(assignment: Assignment, learner: Enrolment, actor: User | None) -> None:
    refresh_deadlines(assignment, timezone.now(), learner)
    exercise_ids = assignment.items.values_list("exercise", flat=True)
    refresh_scores([(learner.pk, exercise_id) for exercise_id in exercise_ids], Cause.EXTENSION, actor)


def _get_score_summary(assignment: Assignment, learner: Enrolment) -> tuple[dict[int | None, float], int]:
    """The fractions by item id, and the total number of counted attempts."""
    scores = list(Score.objects.filter(enrolment=learner, item__assignment=assignment))
    return {score.item_id: score.fraction for score in scores}, sum(score.attempts for score in scores)
