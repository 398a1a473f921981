"""Derives the fragment cache key of an exercise from its view model.

Every field is in the key by default, so new state cannot give a stale page. The overloads below leave out what no
exercise displays, which lets learners share an entry.
"""

from dataclasses import fields, is_dataclass
from functools import singledispatch
from typing import Any

from django.db.models import Model

from courses.assessment.instances.models import InstanceItem
from courses.content.models import Exercise
from courses.enrolment.models import Enrolment


@singledispatch
def derive_cache_key(value: Any) -> object:
    """A value whose `repr` changes whenever `value` does. A dataclass field opts out with `compare=False`."""
    if is_dataclass(value):
        return [derive_cache_key(getattr(value, field.name)) for field in fields(value) if field.compare]
    return value


@derive_cache_key.register
def _derive_row_key(row: Model) -> object:
    return [vars(row).get(field.attname) for field in row._meta.concrete_fields]


@derive_cache_key.register
def _derive_enrolment_key(enrolment: Enrolment) -> object:
    return enrolment.course.slug, enrolment.course.version, enrolment.course.time_zone, enrolment.role


@derive_cache_key.register
def _derive_exercise_key(exercise: Exercise) -> object:
    """The other fields change only with the course's version."""
    return exercise.pk, exercise.is_dropped


@derive_cache_key.register
def _derive_instance_item_key(instance_item: InstanceItem) -> object:
    """The id and the revision are rendered outside the cached fragment."""
    return instance_item.question_id, instance_item.answers
