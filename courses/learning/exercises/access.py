"""Resolves a URL to an exercise and variant that the user may access."""

from datetime import datetime
from functools import wraps
from typing import Any

from django.db.models import Model
from django.http import Http404, HttpRequest, HttpResponseBase

from courses.assessment.assignments.models import Assignment, Item
from courses.assessment.attempts.models import Submission
from courses.assessment.policy.contexts import ExerciseContext, build_exercise_context, is_visible
from courses.assessment.policy.permissions import resolve_variant
from courses.common.connection_pool import get_received_time
from courses.common.parameters import get_int_parameter
from courses.common.sql import select_instances, select_values
from courses.content.models import Exercise, Lesson
from courses.enrolment.access import View, course_view
from courses.enrolment.models import Enrolment, Role
from courses.learning.exercises.view_models import ExerciseViewModel, build_view_models


def exercise_view(view: View) -> View:
    """Decorator: replace `pk` and the `item` and `variant` query parameters by a view model with no attempts."""

    @course_view(Role.LEARNER)
    @wraps(view)
    def wrapper(request: HttpRequest, enrolment: Enrolment, pk: int, **arguments: Any) -> HttpResponseBase:
        now = get_received_time(request)
        exercise_context = get_visible_context(enrolment, pk, get_int_parameter(request.GET, "item"), now)
        variant = resolve_variant(exercise_context, get_int_parameter(request.GET, "variant"))
        if variant is None:
            raise Http404
        return view(request, build_view_models([exercise_context], [variant], now)[0], **arguments)

    return wrapper


def get_visible_context(enrolment: Enrolment, exercise_id: int, item_id: int | None, now: datetime) -> ExerciseContext:
    exercise = _get_one_or_404(Exercise, id=[exercise_id], course_id=[enrolment.course_id])
    if item_id is None:
        is_hidden = not enrolment.is_staff and select_values(Lesson, ["id"], id=[exercise.lesson_id], is_draft=[True])
        if exercise.is_retired or is_hidden:
            raise Http404
        return build_exercise_context(enrolment, exercise, None, now)
    item = _get_one_or_404(Item, id=[item_id], exercise_id=[exercise_id])
    item.exercise, item.assignment = exercise, _get_one_or_404(Assignment, id=[item.assignment_id])
    if not is_visible(enrolment, item.assignment, now):
        raise Http404
    return _check_not_hidden(build_exercise_context(enrolment, exercise, item, now))


def get_learner_submission(enrolment: Enrolment, pk: int, now: datetime) -> tuple[Submission, ExerciseViewModel]:
    submission = _get_one_or_404(Submission, id=[pk], enrolment_id=[enrolment.pk])
    if submission.item_id:
        exercise_context = get_visible_context(enrolment, submission.exercise_id, submission.item_id, now)
    else:
        # Practice submissions remain readable after their exercise is retired.
        exercise_context = build_exercise_context(
            enrolment, _get_one_or_404(Exercise, id=[submission.exercise_id]), None, now
        )
    return submission, ExerciseViewModel(
        _check_not_hidden(exercise_context), submission.variant, submission.question_id, now
    )


def _check_not_hidden(exercise_context: ExerciseContext) -> ExerciseContext:
    if exercise_context.is_hidden:
        raise Http404
    return exercise_context


def _get_one_or_404[ModelT: Model](model: type[ModelT], **filters: list[int]) -> ModelT:
    matches = select_instances(model, **filters)
    if not matches:
        raise Http404
    return matches[0]
