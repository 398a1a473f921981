"""One simulated learner's activity, submitted through the same code path as real answers."""

import random
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import islice

from courses.assessment.assignments.models import Assignment, Item
from courses.assessment.assignments.variants import assign_variants, get_question_id
from courses.assessment.scores.totals import get_counted_exercises
from courses.assessment.submissions.services import SubmissionRejectedError, submit_answers
from courses.content.models import Exercise
from courses.content.queries import get_exercise_text, load_question
from courses.enrolment.models import Enrolment
from courses.operations.simulation.answers import generate_attempts
from courses.operations.simulation.profiles import LearnerProfile

TERM_DURATION = timedelta(days=35)
ATTEMPT_INTERVAL = timedelta(minutes=3)
EXERCISE_INTERVAL = timedelta(minutes=15)
SKIP_PROBABILITY = 0.08
# Demonstrates that an extension removes the late penalty.
EXTENDED_LEARNER = 2

ExerciseSession = tuple[Exercise, Item | None, datetime]


def simulate_activity(
    enrolment: Enrolment, profile: LearnerProfile, assignments: Iterable[Assignment], now: datetime, runs_code: bool
) -> None:
    if not profile.progress:
        return
    rng = random.Random(f"term {profile.number}")
    last_active_at = now - timedelta(days=profile.inactive_days)
    sessions = list(_plan_practice(enrolment, profile, now - TERM_DURATION, last_active_at, rng))
    for assignment in assignments:
        sessions += _plan_homework(enrolment, profile, assignment, last_active_at, rng)
    for exercise, item, start in sorted(sessions, key=lambda session: session[2]):
        [variant] = assign_variants(enrolment, [exercise], item.assignment if item else None)
        question = load_question(get_question_id(exercise.pk, variant))
        if question.runs_code and not (runs_code and profile.writes_code):
            continue
        attempt_answers = generate_attempts(
            profile, question, get_exercise_text(exercise, enrolment.course.language), rng
        )
        with suppress(SubmissionRejectedError):
            for number, answers in enumerate(attempt_answers):
                # A deterministic token makes a repeated job idempotent.
                token = f"simulated-{exercise.pk}-{item.pk if item else 0}-{number}"
                submit_answers(
                    enrolment, exercise, item, answers, token=token, locale="en", now=start + number * ATTEMPT_INTERVAL
                )


def _plan_practice(
    enrolment: Enrolment, profile: LearnerProfile, start: datetime, end: datetime, rng: random.Random
) -> Iterator[ExerciseSession]:
    exercises = list(get_counted_exercises(enrolment.course))
    attempted = exercises[: max(1, round(profile.progress * len(exercises)))]
    if profile.number % 4 == 1:
        # Some learners skip ahead to a free-text exercise, to populate the manual grading queue.
        free_text_exercises = (
            candidate
            for candidate in exercises[len(attempted) :]
            if load_question(get_question_id(candidate.pk, 0)).needs_manual_grading
        )
        attempted += islice(free_text_exercises, 1)
    for position, exercise in enumerate(attempted, start=1):
        if rng.random() > SKIP_PROBABILITY:
            yield exercise, None, start + (end - start) * position / len(attempted)


def _plan_homework(
    enrolment: Enrolment, profile: LearnerProfile, assignment: Assignment, last_active_at: datetime, rng: random.Random
) -> Iterator[ExerciseSession]:
    if assignment.due_at is None or assignment.uses_instances:
        return
    hours_late = rng.uniform(2, 60) if profile.is_late else -rng.uniform(3, 200)
    start = assignment.due_at + timedelta(hours=hours_late)
    if start > last_active_at:
        return
    if profile.number == EXTENDED_LEARNER:
        extended = {"due_at": assignment.due_at + timedelta(days=3)}
        assignment.extensions.get_or_create(enrolment=enrolment, defaults=extended)
    for item in assignment.items.select_related("exercise"):
        yield item.exercise, item, start + item.position * EXERCISE_INTERVAL
