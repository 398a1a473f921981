"""A learner's progress, due assignments and resume link, for the course page."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.urls import reverse

from courses.assessment.assignments.models import Item
from courses.assessment.instances.draws import get_assigned_items
from courses.assessment.policy.contexts import AssignmentState, get_assignment_states, is_visible
from courses.assessment.scores.models import Score
from courses.assessment.scores.totals import (
    PRACTICE_POINTS,
    Total,
    compute_assignment_total,
    compute_possible_points,
    compute_total,
    get_counted_exercises,
)
from courses.content.models import Course, Lesson
from courses.enrolment.models import Enrolment
from courses.learning.exercises.view_models import get_anchor


@dataclass(frozen=True)
class LessonProgress:
    lesson: Lesson
    exercises: int
    solved: int


@dataclass(frozen=True)
class AssignmentProgress:
    assignment_state: AssignmentState
    state: str  # unpublished, coming, running, ended, open, late or closed
    is_visible: bool
    exercises: int
    answered: int
    total: Total | None  # None while feedback is withheld


def get_readable_lessons(course: Course, enrolment: Enrolment | None) -> list[Lesson]:
    draft_values = {False, bool(enrolment and enrolment.is_staff)}
    return list(course.lessons.filter(is_retired=False, is_draft__in=draft_values))


def get_learner_scores(enrolment: Enrolment) -> list[Score]:
    return list(Score.objects.filter(enrolment=enrolment))


def get_lesson_progress(
    course: Course, lessons: Sequence[Lesson], scores: Sequence[Score]
) -> tuple[list[LessonProgress], Total]:
    """Progress in each lesson, and the total of practice."""
    practice = {score.exercise_id: score.fraction for score in scores if score.item_id is None}
    fractions = defaultdict(list)
    for exercise_id, lesson_id in get_counted_exercises(course).values_list("pk", "lesson_id"):
        fractions[lesson_id].append(practice.get(exercise_id))
    rows = [LessonProgress(lesson, len(fractions[lesson.pk]), fractions[lesson.pk].count(1)) for lesson in lessons]
    return rows, compute_total((fraction, PRACTICE_POINTS) for group in fractions.values() for fraction in group)


def list_assignment_progress(enrolment: Enrolment, scores: Sequence[Score], now: datetime) -> list[AssignmentProgress]:
    """Assignments that accept submissions come first, ordered by due time."""
    assignments = [
        assignment for assignment in enrolment.course.assignments.all() if assignment.is_published or enrolment.is_staff
    ]
    items = defaultdict(list)
    for item in Item.objects.filter(assignment__in=assignments).select_related("exercise").defer("exercise__texts"):
        items[item.assignment_id].append(item)
    scores_by_item = {score.item_id: score for score in scores}
    rows = [
        get_assignment_progress(enrolment, assignment_state, items[pk], scores_by_item, now)
        for pk, assignment_state in get_assignment_states(enrolment, assignments, now).items()
    ]
    order = ["running", "late", "open", "coming", "ended", "closed", "unpublished"]
    return sorted(rows, key=lambda row: (order.index(row.state), *_get_due_sort_key(row.assignment_state, now)))


def get_assignment_progress(
    enrolment: Enrolment,
    assignment_state: AssignmentState,
    items: Sequence[Item],
    scores: Mapping[int | None, Score],
    now: datetime,
) -> AssignmentProgress:
    assignment = assignment_state.assignment
    assigned_items = get_assigned_items(assignment, [enrolment.pk], items)[enrolment.pk]
    item_scores = [(item, scores.get(item.pk)) for item in assigned_items if item.is_counted]
    fractions = {(score.exercise_id, score.item_id): score.fraction for _, score in item_scores if score}
    assignment_total = compute_assignment_total(assigned_items, fractions, compute_possible_points(assignment, items))
    return AssignmentProgress(
        assignment_state=assignment_state,
        state=_get_status(assignment_state, now),
        is_visible=is_visible(enrolment, assignment_state.assignment, now),
        exercises=len(item_scores),
        # Not based on the attempt count, which depends on the verdicts.
        answered=sum(bool(score and (score.counted_id or score.is_waiting)) for _, score in item_scores),
        total=assignment_total if assignment_state.disclosure.feedback or enrolment.is_staff else None,
    )


def get_resume_link(enrolment: Enrolment, lessons: Sequence[Lesson]) -> tuple[Lesson, str] | None:
    """The lesson last opened, at the exercise last answered in it."""
    lesson = next((lesson for lesson in lessons if lesson.pk == enrolment.last_lesson_id), None)
    if lesson is None:
        return None
    answered = enrolment.submissions.filter(item=None, exercise__lesson=lesson).order_by("pk")
    slug = answered.values_list("exercise__slug", flat=True).last()
    url = reverse("courses:lesson", args=[enrolment.course.slug, lesson.slug])
    return lesson, f"{url}#{get_anchor(slug)}" if slug else url


def _get_status(assignment_state: AssignmentState, now: datetime) -> str:
    if not assignment_state.assignment.is_published:
        return "unpublished"
    if assignment_state.is_running:
        return "running"
    if (
        assignment_state.assignment.is_exam
        and assignment_state.has_started
        and not assignment_state.disclosure.has_closed
    ):
        return "ended"
    if not assignment_state.policy.has_opened(now):
        return "coming"
    if assignment_state.policy.has_closed(now):
        return "closed"
    return "late" if assignment_state.policy.count_days_late(now) else "open"


def _get_due_sort_key(assignment_state: AssignmentState, now: datetime) -> tuple[bool, float, int]:
    due_at = assignment_state.policy.due_at
    return due_at is None, abs(((due_at or now) - now).total_seconds()), assignment_state.assignment.pk
