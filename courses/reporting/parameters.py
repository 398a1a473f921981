"""Parses query string and form parameters."""

from urllib.parse import urlencode

from django.http import Http404, QueryDict
from django.shortcuts import get_object_or_404

from courses.assessment.assignments.models import Item
from courses.assessment.instances.draws import get_assigned_items
from courses.assessment.scores.sheets import Column
from courses.common.parameters import get_int_parameter
from courses.content.models import Course, Exercise
from courses.enrolment.models import Enrolment
from courses.enrolment.sections import parse_section


def build_section_query(parameters: QueryDict, **query: object) -> str:
    """A query string that preserves the selected section."""
    if section := parse_section(parameters):
        query["section"] = section
    return f"?{urlencode(query)}" if query else ""


def parse_item(parameters: QueryDict, exercise: Exercise) -> Item | None:
    """Returns None for practice."""
    item_id = get_int_parameter(parameters, "item")
    return None if item_id is None else get_object_or_404(exercise.items.select_related("assignment"), pk=item_id)


def parse_exercise_and_item(parameters: QueryDict, course: Course) -> tuple[Exercise, Item | None]:
    exercise = get_object_or_404(
        course.exercises.select_related("lesson"), pk=get_int_parameter(parameters, "exercise")
    )
    return exercise, parse_item(parameters, exercise)


def parse_learner_column(parameters: QueryDict, learner: Enrolment) -> Column:
    """Raises Http404 for an item that the learner did not draw."""
    exercise, item = parse_exercise_and_item(parameters, learner.course)
    if item and item.pool and item not in get_assigned_items(item.assignment, [learner.pk])[learner.pk]:
        raise Http404
    return Column(exercise, item)
