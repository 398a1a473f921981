"""Class progress, aggregated in the database."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby

from django.db.models import Avg, BigIntegerField, Count, Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce

from courses.assessment.attempts.models import Submission
from courses.assessment.instances.draws import get_assigned_items
from courses.assessment.scores.models import STUCK_FILTER, Score
from courses.assessment.scores.sheets import Column, ColumnKey, Sheet, build_column_filter
from courses.content.models import Lesson
from courses.enrolment.learners import Learner
from courses.reporting.learner_filter import LearnerFilter

INACTIVITY_THRESHOLD = timedelta(days=7)
ATTEMPTED = Q(counted_id__isnull=False)
SOLVED = Q(unpenalised=1)


@dataclass(frozen=True)
class Progress:
    """Counts of learners on one exercise, or summed over several."""

    possible: int
    attempted_count: int = 0
    solved: int = 0

    @property
    def solved_fraction(self) -> float:
        return self.solved / self.possible if self.possible else 0

    @property
    def unsolved_fraction(self) -> float:
        return (self.attempted_count - self.solved) / self.possible if self.possible else 0


def get_class_scores(learner_filter: LearnerFilter) -> QuerySet[Score]:
    return Score.objects.filter(enrolment__in=learner_filter.enrolments)


def count_assigned_learners(learner_filter: LearnerFilter, columns: Sequence[Column]) -> dict[ColumnKey, int]:
    """For each column, the number of learners who have it: all of them, unless it is in a pool."""
    counts = {column.key: len(learner_filter.learners) for column in columns}
    pooled = [column.item for column in columns if column.item and column.item.pool]
    learner_ids = [learner.pk for learner in learner_filter.learners]
    for assignment in {item.assignment for item in pooled}:
        draws = Counter(item.pk for items in get_assigned_items(assignment, learner_ids).values() for item in items)
        counts |= {(item.exercise_id, item.pk): draws[item.pk] for item in pooled if item.assignment == assignment}
    return counts


def get_progress_by_column(learner_filter: LearnerFilter, columns: Sequence[Column]) -> dict[ColumnKey, Progress]:
    exercises = {column.exercise.pk for column in columns}
    assigned_counts = count_assigned_learners(learner_filter, columns)
    scores = Score.objects.filter(ATTEMPTED, learner_filter.membership_filter, exercise__in=exercises)
    counts = scores.values_list("exercise", "item").annotate(tried=Count("*"), solved=Count("pk", filter=SOLVED))
    progress: dict[ColumnKey, Progress] = defaultdict(lambda: Progress(len(learner_filter.learners)))
    progress |= {key: Progress(count) for key, count in assigned_counts.items()}
    for exercise, item, attempted_count, solved in counts:
        progress[exercise, item] = Progress(progress[exercise, item].possible, attempted_count, solved)
    return progress


def sum_progress(progress: Mapping[ColumnKey, Progress], columns: Iterable[Column]) -> Progress:
    entries = [progress[column.key] for column in columns]
    return Progress(
        sum(entry.possible for entry in entries),
        sum(entry.attempted_count for entry in entries),
        sum(entry.solved for entry in entries),
    )


def get_progress_by_lesson(progress: Mapping[ColumnKey, Progress], practice: Sheet) -> list[tuple[Lesson, Progress]]:
    lessons = groupby(practice.counted, lambda column: column.exercise.lesson)
    return [(lesson, sum_progress(progress, columns)) for lesson, columns in lessons]


@dataclass(frozen=True)
class Summary:
    """One row of the exercise list."""

    column: Column
    progress: Progress
    first_score: float | None
    attempts: float | None
    stuck: int


def build_summaries(learner_filter: LearnerFilter, sheet: Sheet) -> list[Summary]:
    scores = Score.objects.filter(ATTEMPTED, learner_filter.membership_filter, build_column_filter(sheet.columns))
    aggregates = scores.values_list("exercise").annotate(
        tried=Count("*"), solved=Count("pk", filter=SOLVED), first=Avg("first_score"), mean_attempts=Avg("attempts")
    )
    rows = {pk: values for pk, *values in aggregates}
    stuck = count_stuck_learners(learner_filter, sheet.columns)
    assigned_counts = count_assigned_learners(learner_filter, sheet.columns)
    summaries = []
    for column in sheet.columns:
        attempted_count, solved, first_score, attempts = rows.get(column.exercise.pk, (0, 0, None, None))
        progress = Progress(assigned_counts[column.key], attempted_count, solved)
        summaries.append(Summary(column, progress, first_score, attempts, stuck[column.key]))
    return summaries


def get_stuck_scores(learner_filter: LearnerFilter, columns: Sequence[Column]) -> QuerySet[Score]:
    # One integer per column: with the OR of `build_column_filter` SQLite ignores the partial index on stuck scores.
    numbers = [column.item.pk if column.item else -column.exercise.pk for column in columns]
    stuck = Score.objects.filter(
        STUCK_FILTER, learner_filter.membership_filter, exercise__in={column.exercise.pk for column in columns}
    )
    return stuck.alias(number=Coalesce("item", -F("exercise"), output_field=BigIntegerField())).filter(
        number__in=numbers
    )


def count_stuck_learners(learner_filter: LearnerFilter, columns: Sequence[Column]) -> Counter[ColumnKey]:
    counts = get_stuck_scores(learner_filter, columns).values_list("exercise", "item").annotate(count=Count("*"))
    return Counter({(exercise, item): count for exercise, item, count in counts})


def get_inactive_learners(learner_filter: LearnerFilter, now: datetime) -> tuple[list[Learner], list[Learner]]:
    """The learners with no submission, and those with none within INACTIVITY_THRESHOLD."""
    submissions = Submission.objects.filter(enrolment=OuterRef("pk"))
    recent = Score.objects.filter(enrolment=OuterRef("pk"), last_received_at__gte=now - INACTIVITY_THRESHOLD)
    inactive = learner_filter.enrolments.filter(~Exists(recent)).annotate(has_started=Exists(submissions))
    started = dict(inactive.values_list("pk", "has_started"))
    never_started_ids = {pk for pk, has_started in started.items() if not has_started}
    return learner_filter.select_learners(never_started_ids), learner_filter.select_learners(
        started.keys() - never_started_ids
    )
