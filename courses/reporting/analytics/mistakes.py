"""The most frequent mistakes in a course. A repeated mistake counts once per learner."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.db.models import Count, Q

from courses.assessment.assignments.variants import get_question_ids
from courses.assessment.attempts.models import Submission
from courses.assessment.scores.sheets import Column, ColumnKey
from courses.content.queries import get_exercise_text, load_question
from courses.enrolment.models import Enrolment
from courses.reporting.analytics.answers import count_learners_by_mistake
from courses.reporting.analytics.descriptions import MistakeKey, describe_mistake
from courses.reporting.analytics.progress import Progress
from courses.reporting.learner_filter import LearnerFilter
from grading.core.languages import get_language
from grading.feedback import GENERIC_DIAGNOSES, get_diagnosis_label
from grading.kinds.interpretation.spec import InterpretationKey
from grading.kinds.options import OptionsKey
from grading.markup import Values
from grading.questions import Question

DIAGNOSED = Q(status__in=["incorrect", "partial"], diagnosis__gt="")


@dataclass(frozen=True)
class Mistake:
    column: Column
    key: MistakeKey
    count: int
    attempted_count: int
    values: Values  # of variant 0, for placeholders in an option's text

    @property
    def fraction(self) -> float:
        return self.count / self.attempted_count

    @property
    def description(self) -> str:
        return describe_mistake(
            self.key, self.fraction, self.values, get_exercise_text(self.column.exercise, get_language())
        )


def get_top_mistakes(
    learner_filter: LearnerFilter, columns: Sequence[Column], progress: Mapping[ColumnKey, Progress], limit: int
) -> list[Mistake]:
    columns_by_key = {column.key: column for column in columns}
    incorrect = Submission.objects.filter(DIAGNOSED, learner_filter.membership_filter)
    grouped = incorrect.filter(exercise__in={key[0] for key in columns_by_key}).values_list(
        "exercise", "item", "diagnosis"
    )
    first_mistake_counts = {
        ((exercise, item), MistakeKey(code)): count
        for exercise, item, code, count in grouped.annotate(count=Count("enrolment", distinct=True))
        if (exercise, item) in columns_by_key
    }
    current_ids = get_question_ids({(key[0], 0) for key, _ in first_mistake_counts})
    questions = {exercise_id: load_question(question_id) for (exercise_id, _), question_id in current_ids.items()}

    def rank_mistakes(counts: Mapping[tuple[ColumnKey, MistakeKey], int]) -> list[Mistake]:
        # An attempt that the policy now excludes has a mistake but no score, so `count` can be the larger.
        mistakes = [
            Mistake(
                columns_by_key[key],
                mistake_key,
                count,
                max(count, progress[key].attempted_count),
                questions[key[0]].values,
            )
            for (key, mistake_key), count in counts.items()
            if key in columns_by_key and _is_informative(mistake_key, columns_by_key[key])
        ]
        return _sort_mistakes(mistakes)[:limit]

    counts = {}
    upper_bounds: Counter[ColumnKey] = Counter()
    for (key, mistake_key), count in first_mistake_counts.items():
        if _is_composite(questions[key[0]]):
            upper_bounds[key] += count
        else:
            counts[key, mistake_key] = count
    # Verdicts are read only for the exercises whose upper bound reaches the top `limit`.
    ranked = rank_mistakes(counts)
    min_count = ranked[-1].count if len(ranked) == limit else 0
    exercise_ids = {key[0] for key, upper_bound in upper_bounds.items() if upper_bound >= min_count}
    return rank_mistakes(counts | count_learners_by_mistake(incorrect.filter(exercise__in=exercise_ids), questions))


def _is_composite(question: Question) -> bool:
    """Whether `Submission.diagnosis`, the verdict's first, can hide other mistakes or the selected option."""
    return len(question.parts) > 1 or isinstance(question.parts[0].key, OptionsKey | InterpretationKey)


def _is_informative(mistake_key: MistakeKey, column: Column) -> bool:
    if mistake_key.option:
        return mistake_key.option in get_exercise_text(column.exercise, get_language())
    return mistake_key.diagnosis not in GENERIC_DIAGNOSES


def _sort_mistakes(mistakes: list[Mistake]) -> list[Mistake]:
    return sorted(
        mistakes, key=lambda mistake: (-mistake.count, -mistake.fraction, mistake.column.exercise.position, mistake.key)
    )


def get_recurring_mistakes(learner: Enrolment) -> list[tuple[str, int]]:
    """The mistakes that a learner made in more than one exercise, with the exercise count."""
    specific = learner.submissions.filter(DIAGNOSED).exclude(diagnosis__in=GENERIC_DIAGNOSES)
    counts = specific.values("diagnosis").annotate(count=Count("exercise", distinct=True))
    recurring = counts.filter(count__gt=1).order_by("-count", "diagnosis")
    return [(get_diagnosis_label(code), count) for code, count in recurring.values_list("diagnosis", "count")]
