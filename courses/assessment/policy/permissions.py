"""Whether a learner may submit, open a variant or read a solution."""

from collections.abc import Sequence
from datetime import datetime

from django.utils.translation import gettext as _

from courses.assessment.assignments.variants import get_assessed_pool, get_practice_pool
from courses.assessment.attempts.models import PENDING
from courses.assessment.policy.attempts import Attempt, count_used_attempts
from courses.assessment.policy.contexts import ExerciseContext, get_learner_variants, is_visible
from grading.questions import Question

ATTEMPTS_BEFORE_SOLUTION = 3


def get_rejection_reason(
    exercise_context: ExerciseContext, variant: int, now: datetime, used_attempt_count: int
) -> str | None:
    if exercise_context.instance_item:
        return None  # the instance's deadline applies, which may be after the window
    if exercise_context.is_hidden:
        return _("This assignment is not open.")
    if exercise_context.is_locked(variant):
        return _("This exercise is set in an open assignment, so it cannot be practised for now.")
    if exercise_context.item and not is_visible(exercise_context.enrolment, exercise_context.item.assignment, now):
        return _("This assignment is not open.")
    if exercise_context.policy.has_closed(now):
        return _("This assignment has closed, and takes no more answers.")
    if exercise_context.policy.max_attempts is not None and not exercise_context.policy.get_attempts_left(
        used_attempt_count
    ):
        return _("You have no attempts left at this exercise.")
    return None


def resolve_variant(exercise_context: ExerciseContext, requested_variant: int | None) -> int | None:
    """The learner's own variant if `requested_variant` is None. Returns None if they may not open that variant."""
    if requested_variant is not None and _is_selectable_variant(exercise_context, requested_variant):
        return requested_variant
    [own_variant] = get_learner_variants([exercise_context])
    return own_variant if requested_variant in (None, own_variant) else None


def _is_selectable_variant(exercise_context: ExerciseContext, variant: int) -> bool:
    is_practice = variant == 0 or variant in get_practice_pool(exercise_context.exercise)
    if exercise_context.enrolment.is_staff:
        return is_practice or variant in get_assessed_pool(exercise_context.exercise)
    return is_practice and exercise_context.item is None


def can_view_solution(context: ExerciseContext, variant: int, attempts: Sequence[Attempt], question: Question) -> bool:
    if context.enrolment.is_staff:
        return True
    if context.item or not context.disclosure.solution:
        return context.disclosure.solution
    variant_attempts = [attempt for attempt in attempts if attempt.variant == variant]
    required_count = 1 if question.needs_manual_grading else ATTEMPTS_BEFORE_SOLUTION
    graded_attempts = [attempt for attempt in variant_attempts if attempt.status != PENDING]
    return (
        any(attempt.status == "correct" for attempt in variant_attempts)
        or count_used_attempts(graded_attempts) >= required_count
    )
