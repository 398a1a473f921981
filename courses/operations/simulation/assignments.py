"""The simulated class's assignments: one that has closed, and one that is open."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from courses.assessment.assignments.models import Assignment
from courses.assessment.assignments.variants import get_question_id, has_fixed_answer
from courses.assessment.scores.totals import get_counted_exercises
from courses.content.models import Course, Exercise
from courses.content.queries import load_question

# An open assignment hides its exercises' solutions, so it avoids the lessons that a visitor tries first.
OPENING_LESSON_COUNT = 4
POINTS = [2, 2, 3, 3, 5, 5]


def create_assignments(course: Course, today: datetime) -> list[Assignment]:
    exercises = list(get_counted_exercises(course))
    opening_lesson_ids = list(dict.fromkeys(exercise.lesson_id for exercise in exercises))[:OPENING_LESSON_COUNT]
    with_variants = [exercise for exercise in exercises if exercise.variant_count]
    early = [exercise for exercise in with_variants if exercise.lesson_id in opening_lesson_ids]
    later = [exercise for exercise in with_variants if exercise.lesson_id not in opening_lesson_ids]
    evening = today.replace(hour=23, minute=59, second=0, microsecond=0)
    plans = [
        ("Homework 1 (simulated)", early[1::2], evening - timedelta(days=9)),
        ("Homework 2 (simulated)", later[:8:2], evening + timedelta(days=4)),
    ]
    return [_create_assignment(course, title, selected, due_at) for title, selected, due_at in plans if selected]


def _create_assignment(course: Course, title: str, exercises: Sequence[Exercise], due_at: datetime) -> Assignment:
    policy = {"opens_at": due_at - timedelta(days=9), "due_at": due_at, "late_days": 3}
    assignment = course.assignments.create(title=title, **policy)
    non_code = (candidate for candidate in exercises if not load_question(get_question_id(candidate.pk, 0)).runs_code)
    individualised = (candidate for candidate in non_code if not has_fixed_answer(course, candidate))
    for position, (points, exercise) in enumerate(zip(POINTS, individualised, strict=False)):
        assignment.items.create(exercise=exercise, position=position, points=points)
    return assignment
