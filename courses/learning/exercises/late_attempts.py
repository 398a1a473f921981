"""Confirming a late attempt that could lower a score."""

from courses.assessment.assignments.models import Counting
from courses.assessment.attempts.models import Submission
from courses.learning.exercises.view_models import ExerciseViewModel, load_attempts


def needs_late_confirmation(view_model: ExerciseViewModel, token: str) -> bool:
    """Whether a penalised attempt could lower the score, because the last attempt counts."""
    if view_model.context.policy.counting != Counting.LAST or not view_model.late_penalty:
        return False
    load_attempts([view_model])
    if (
        view_model.rejection_reason
        or Submission.objects.filter(enrolment=view_model.context.enrolment, token=token).exists()
    ):
        return False
    if not view_model.context.disclosure.feedback:
        # The prompt must not depend on a withheld score.
        return view_model.used_attempt_count > 0
    return (
        view_model.score is not None
        and not view_model.score.is_overridden
        and (view_model.score.fraction > 0 or view_model.score.is_waiting)
    )
