"""Assignment policy. Nothing here reads the database or the clock."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from courses.assessment.assignments.models import Assignment, Counting, Extension, Release


@dataclass(frozen=True)
class AssignmentPolicy:
    """The policy for one learner, including any extension. The defaults apply to practice."""

    opens_at: datetime | None = None
    due_at: datetime | None = None
    late_days: int = 0
    late_percent_per_day: int = 0
    max_attempts: int | None = None
    counting: str = Counting.BEST
    time_zone: str = "UTC"
    time_limit: timedelta | None = None  # of an exam, whose answers are accepted by its instance's deadline

    @property
    def closes_at(self) -> datetime | None:
        return self.due_at and add_days(self.due_at, self.late_days, self.time_zone)

    @property
    def daily_penalty(self) -> float:
        return self.late_percent_per_day / 100

    def has_opened(self, now: datetime) -> bool:
        return self.opens_at is None or self.opens_at <= now

    def has_closed(self, now: datetime) -> bool:
        closes_at = self.closes_at
        return closes_at is not None and now > get_cutoff(closes_at)

    def compute_deadline(self, started_at: datetime) -> datetime | None:
        """When an exam ends: after the time limit or with the window, whichever is earlier."""
        if self.time_limit is None:
            return None
        deadline = started_at + self.time_limit
        return min(deadline, get_cutoff(self.due_at)) if self.due_at else deadline

    def count_days_late(self, received_at: datetime) -> int:
        """Rounded up to whole days."""
        if self.due_at is None or self.time_limit or received_at <= get_cutoff(self.due_at):
            return 0
        # A daylight saving transition shifts the count by less than a day, so this is a lower bound.
        days = (received_at - self.due_at).days
        while received_at > get_cutoff(add_days(self.due_at, days, self.time_zone)):
            days += 1
        return days

    def get_late_multiplier(self, received_at: datetime) -> float:
        return max(0, 100 - self.count_days_late(received_at) * self.late_percent_per_day) / 100

    def get_attempts_left(self, used_attempt_count: int) -> int | None:
        return None if self.max_attempts is None else max(0, self.max_attempts - used_attempt_count)


PRACTICE_POLICY = AssignmentPolicy()


@dataclass(frozen=True)
class Disclosure:
    """What learners may see. `feedback` covers everything derived from a verdict: scores, totals and progress."""

    feedback: bool = True
    hints: bool = True
    solution: bool = True
    has_closed: bool = False  # for all learners, including extensions


def get_cutoff(deadline: datetime) -> datetime:
    """The last on-time instant. A `deadline` of 23:59 includes that whole minute; one with seconds is exact."""
    return deadline if deadline.second or deadline.microsecond else deadline.replace(second=59, microsecond=999_999)


def add_days(timestamp: datetime, days: int, time_zone: str) -> datetime:
    """Add calendar days in `time_zone`: a day with a daylight saving transition has 23 or 25 hours."""
    if not days:
        return timestamp
    return (timestamp.astimezone(ZoneInfo(time_zone)) + timedelta(days=days)).astimezone(UTC)


def get_extended_due_time(due_at: datetime | None, extension_due_at: datetime | None) -> datetime | None:
    """The later of the two: `due_at` may have been moved past the extension."""
    return due_at and max(due_at, extension_due_at or due_at)


def get_learner_due_time(assignment: Assignment, extension: Extension | None) -> datetime | None:
    """Extra minutes extend the window too, or a window as long as the time limit would cancel them."""
    if extension is None:
        return assignment.due_at
    due_at = get_extended_due_time(assignment.due_at, extension.due_at)
    return due_at and due_at + timedelta(minutes=extension.extra_minutes if assignment.is_exam else 0)


def build_policy(assignment: Assignment, extension: Extension | None, time_zone: str) -> AssignmentPolicy:
    if assignment.time_limit_minutes is not None:
        return AssignmentPolicy(
            opens_at=assignment.opens_at,
            due_at=get_learner_due_time(assignment, extension),
            counting=Counting.LAST,  # a reopened exam submits its changed answers again
            time_zone=time_zone,
            time_limit=timedelta(minutes=assignment.time_limit_minutes + (extension.extra_minutes if extension else 0)),
        )
    max_attempts = assignment.max_attempts
    return AssignmentPolicy(
        opens_at=assignment.opens_at,
        due_at=get_learner_due_time(assignment, extension),
        late_days=assignment.late_days,
        late_percent_per_day=assignment.late_percent_per_day,
        max_attempts=None if max_attempts is None else max_attempts + (extension.extra_attempts if extension else 0),
        counting=assignment.counting,
        time_zone=time_zone,
    )


def is_assigned(assignment: Assignment, now: datetime) -> bool:
    """Whether the assignment is published and has opened."""
    return assignment.is_published and AssignmentPolicy(assignment.opens_at).has_opened(now)


def get_final_closing_time(assignment: Assignment, last_extension: datetime | None, time_zone: str) -> datetime | None:
    """The last instant at which any learner can submit."""
    due_at = get_extended_due_time(assignment.due_at, last_extension)
    return due_at and get_cutoff(add_days(due_at, 0 if assignment.is_exam else assignment.late_days, time_zone))


def get_feedback_release(assignment: Assignment) -> str:
    """An exam discloses nothing before it has closed."""
    is_delayed = assignment.is_exam and assignment.feedback_release == Release.AT_ONCE
    return Release.AFTER_CLOSE if is_delayed else assignment.feedback_release


def get_disclosure(
    assignment: Assignment, last_extension: datetime | None, time_zone: str, now: datetime
) -> Disclosure:
    closes_at = get_final_closing_time(assignment, last_extension, time_zone)
    has_closed = closes_at is not None and now > closes_at
    release = get_feedback_release(assignment)
    feedback = release == Release.AT_ONCE or (has_closed and release == Release.AFTER_CLOSE)
    return Disclosure(
        feedback=feedback,
        hints=assignment.shows_hints and not assignment.is_exam,
        solution=feedback and has_closed and assignment.solution_release != Release.NEVER,
        has_closed=has_closed,
    )
