"""The report on one exercise, as practice or in one assignment."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Avg, Count

from courses.assessment.assignments.variants import get_question_id
from courses.assessment.scores.queries import build_points_sum
from courses.assessment.scores.sheets import Column, Sheet, build_column_filter
from courses.content.queries import get_exercise_text, load_question
from courses.reporting.analytics.answers import (
    GradedAnswer,
    get_first_attempts,
    get_graded_answers,
    split_answers_by_part,
)
from courses.reporting.analytics.bins import bin_attempts, bin_scores
from courses.reporting.analytics.groups import Group, group_by_mistake, group_by_value
from courses.reporting.analytics.progress import ATTEMPTED, get_class_scores
from courses.reporting.analytics.statistics import (
    MIN_COMPARISON_SIZE,
    MIN_CORRELATION_SIZE,
    Estimate,
    compare_groups,
    estimate_correlation,
    estimate_mean_score,
)
from courses.reporting.learner_filter import LearnerFilter
from grading import markup
from grading.core.exercise_text import ExerciseText
from grading.core.languages import get_language
from grading.questions import Question
from grading.widgets import render_part_prompt, render_prompt, render_solution

MAX_DISPLAYED_VALUES = 15


@dataclass(frozen=True)
class Measures:
    difficulty: Estimate | None
    discrimination: Estimate | None
    pairs: int

    @classmethod
    def from_scores(cls, scores: dict[int, float], rest_scores: dict[int, float]) -> Measures:
        """Learners with no rest score are excluded from the discrimination."""
        paired = [learner for learner in scores if learner in rest_scores]
        correlation = estimate_correlation(
            [scores[learner_id] for learner_id in paired], [rest_scores[learner_id] for learner_id in paired]
        )
        return cls(estimate_mean_score(list(scores.values())), correlation, len(paired))

    @property
    def has_too_few_pairs(self) -> bool:
        return self.pairs < MIN_CORRELATION_SIZE


@dataclass(frozen=True)
class PartReport:
    id: str
    prompt: str
    block_prompt: str  # replaces `prompt` if that holds a display, which does not fit in a heading
    measures: Measures
    mistakes: list[Group]
    values: list[Group]
    omitted_value_count: int


def build_report_context(learner_filter: LearnerFilter, sheet: Sheet, column: Column) -> dict[str, Any]:
    question = load_question(get_question_id(column.exercise.pk, 0))
    text = get_exercise_text(column.exercise, get_language())
    scores = get_class_scores(learner_filter).filter(ATTEMPTED, exercise=column.exercise, item=column.item)
    rows = list(scores.values_list("enrolment", "fraction", "attempts"))
    answers = get_graded_answers(learner_filter, column)
    first_answers = get_first_attempts(answers)
    rest_first, rest_points = _get_rest_scores(learner_filter, sheet, column)
    by_part = split_answers_by_part(column, question, answers)
    return {
        "prompt": render_prompt(question, text),
        "solution": render_solution(question, text),
        "attempted_count": len(first_answers),
        "score_bins": bin_scores(fraction for _, fraction, _ in rows),
        "attempt_bins": bin_attempts(attempts for _, _, attempts in rows if attempts),
        "first": Measures.from_scores({answer.learner_id: answer.score for answer in first_answers}, rest_first),
        "final": Measures.from_scores({learner: fraction for learner, fraction, _ in rows}, rest_points),
        "parts": list(_build_part_reports(question, text, by_part, learner_filter, rest_first)),
        **_compare_variants(first_answers),
    }


def _get_rest_scores(
    learner_filter: LearnerFilter, sheet: Sheet, column: Column
) -> tuple[dict[int, float], dict[int, float]]:
    """By learner, the mean first-attempt score and the total points on the sheet's other exercises."""
    others = [other for other in sheet.counted if other.key != column.key]
    grouped = get_class_scores(learner_filter).filter(ATTEMPTED, build_column_filter(others)).values("enrolment")
    sums = grouped.annotate(first=Avg("first_score"), gained=build_points_sum(others))
    rows = list(sums.values_list("enrolment", "first", "gained"))
    return {pk: first for pk, first, _ in rows}, {pk: points for pk, _, points in rows}


def _build_part_reports(
    question: Question,
    text: ExerciseText,
    by_part: dict[str, list[GradedAnswer]],
    learner_filter: LearnerFilter,
    rest_scores: dict[int, float],
) -> Iterator[PartReport]:
    for part in question.parts:
        answers = by_part.get(part.id, [])
        first_scores = {answer.learner_id: answer.score for answer in get_first_attempts(answers)}
        values = (
            [] if part.kind.runs_code or part.kind.needs_manual_grading else group_by_value(answers, learner_filter)
        )
        prompt = text.get_part(part.id).prompt
        has_embeds = markup.find_displays(prompt) or markup.find_images(prompt)
        yield PartReport(
            part.id,
            "" if has_embeds else markup.render_inline(prompt, question.values, get_language()),
            render_part_prompt(question, part, text) if has_embeds else "",
            Measures.from_scores(first_scores, rest_scores),
            group_by_mistake(answers, learner_filter, question, text.get_part(part.id)),
            values[:MAX_DISPLAYED_VALUES],
            len(values[MAX_DISPLAYED_VALUES:]),
        )


def _compare_variants(first_answers: Sequence[GradedAnswer]) -> dict[str, Any]:
    """Uses first attempts, because later ones follow feedback and may be at another variant."""
    by_variant = defaultdict(list)
    for answer in first_answers:
        by_variant[answer.variant].append(answer.score)
    return {
        "variants": [(variant, estimate_mean_score(scores)) for variant, scores in sorted(by_variant.items())],
        "comparison": compare_groups(by_variant),
        "min_comparison_size": MIN_COMPARISON_SIZE,
    }


def get_most_attempted_column(learner_filter: LearnerFilter, columns: Sequence[Column]) -> Column:
    """Of one exercise's columns, the one that most learners have attempted."""
    scores = get_class_scores(learner_filter).filter(exercise=columns[0].exercise)
    counts: dict[int | None, int] = dict(scores.values("item").annotate(count=Count("*")).values_list("item", "count"))
    return max(columns, key=lambda column: counts.get(column.key[1], 0))
