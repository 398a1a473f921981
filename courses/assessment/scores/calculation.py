"""Computes a score from one learner's submissions to one exercise. Nothing here reads the database."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from courses.assessment.assignments.models import Counting
from courses.assessment.attempts.models import PENDING
from courses.assessment.policy.attempts import Attempt, iter_allowed_attempts
from courses.assessment.policy.rules import AssignmentPolicy

GRADED_STATUSES = ("correct", "partial", "incorrect")
WAITING_STATUSES = (PENDING, "unmarked", "error")


class ScoreValues(NamedTuple):
    """The columns of a Score."""

    fraction: float
    unpenalised: float
    counted_id: int | None
    first_score: float | None
    attempts: int
    variant: int
    is_late: bool
    is_overridden: bool
    is_waiting: bool
    last_received_at: datetime | None

    @property
    def awarded_fraction(self) -> float | None:
        """None, as distinct from 0, if there is no override and every submission is invalid or ungraded."""
        return self.fraction if self.counted_id or self.is_overridden else None

    @property
    def answer_score(self) -> float | None:
        """The counted submission's score before any penalty or override."""
        return self.unpenalised if self.counted_id else None


def compute_score(attempts: Sequence[Attempt], policy: AssignmentPolicy, override: float | None) -> ScoreValues:
    counted: Attempt | None = None
    first_score: float | None = None
    fraction, used_attempt_count, is_waiting = 0.0, 0, False
    for attempt, uses_attempt in iter_allowed_attempts(attempts, policy):
        used_attempt_count += uses_attempt
        is_waiting |= attempt.status in WAITING_STATUSES
        if attempt.status not in GRADED_STATUSES:
            continue
        penalised_score = attempt.score * policy.get_late_multiplier(attempt.received_at)
        if first_score is None:
            first_score = attempt.score
        if counted is None or penalised_score > fraction or (uses_attempt and policy.counting == Counting.LAST):
            counted, fraction = attempt, penalised_score
    latest = max(attempts, key=lambda attempt: attempt.received_at, default=None)
    displayed = counted or latest
    return ScoreValues(
        fraction=fraction if override is None else override,
        unpenalised=counted.score if counted else 0.0,
        counted_id=counted.id if counted else None,
        first_score=first_score,
        attempts=used_attempt_count,
        variant=displayed.variant if displayed else 0,
        is_late=counted is not None and policy.count_days_late(counted.received_at) > 0,
        is_overridden=override is not None,
        is_waiting=is_waiting,
        last_received_at=latest.received_at if latest else None,
    )
