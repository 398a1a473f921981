"""Which submissions use an attempt, and which are within the limits. No database access."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from courses.assessment.attempts.models import Submission
from courses.assessment.policy.rules import AssignmentPolicy

EXEMPT_STATUSES = ("invalid", "error")
PASTED_VALUE = "pasted-value"


class Attempt(NamedTuple):
    """The Submission columns that determine a score."""

    id: int
    received_at: datetime
    status: str
    score: float
    diagnosis: str
    is_free: bool
    variant: int
    is_withheld: bool = False

    @classmethod
    def from_submission(cls, submission: Submission) -> Attempt:
        return cls(*(getattr(submission, name) for name in cls._fields))

    @property
    def is_exemptible(self) -> bool:
        """False if received while feedback was withheld: the attempt count would disclose the verdict."""
        return self.diagnosis == PASTED_VALUE and not self.is_withheld

    def with_verdict(self, status: str, score: float, diagnosis: str) -> Attempt:
        # The learner was told that it used no attempt. Counting it now could push a later attempt over the limit.
        was_exempt = self.status in EXEMPT_STATUSES or (self.is_exemptible and diagnosis != PASTED_VALUE)
        return self._replace(status=status, score=score, diagnosis=diagnosis, is_free=self.is_free or was_exempt)


def iter_attempt_usage(attempts: Iterable[Attempt]) -> Iterator[tuple[Attempt, bool]]:
    """Yield each submission, in order of receipt, and whether it uses an attempt. One pasted value is exempt."""
    has_exemption = True
    for attempt in sorted(attempts, key=lambda attempt: (attempt.received_at, attempt.id)):
        if attempt.status in EXEMPT_STATUSES:
            yield attempt, False
        elif has_exemption and attempt.is_exemptible:
            has_exemption = False
            yield attempt, False
        else:
            yield attempt, not attempt.is_free


def count_used_attempts(attempts: Iterable[Attempt]) -> int:
    return sum(uses_attempt for _, uses_attempt in iter_attempt_usage(attempts))


def iter_allowed_attempts(attempts: Iterable[Attempt], policy: AssignmentPolicy) -> Iterator[tuple[Attempt, bool]]:
    """As `iter_attempt_usage`, up to the attempt limit and closing time, which may have been tightened since."""
    used_attempt_count = 0
    for attempt, uses_attempt in iter_attempt_usage(attempts):
        # An exam's answers were accepted by its instance's deadline, which added time can put after the window.
        is_too_late = policy.time_limit is None and policy.has_closed(attempt.received_at)
        if policy.get_attempts_left(used_attempt_count) == 0 or is_too_late:
            return
        used_attempt_count += uses_attempt
        yield attempt, uses_attempt


def get_excluded_ids(attempts: Sequence[Attempt], policy: AssignmentPolicy) -> set[int]:
    return {attempt.id for attempt in attempts} - {attempt.id for attempt, _ in iter_allowed_attempts(attempts, policy)}
