"""Warns of a prompt that prints a script's number less precisely than the script computed the key from it."""

import math
from collections.abc import Iterator

from courses.content.issues import ValidationIssue
from courses.content.lesson_reader import get_text_yaml_path
from courses.content.source import ExerciseSource, LessonSource
from grading.core.exercise_text import find_placeholder_names
from grading.numbers.notation import Value
from grading.questions import Question


def find_unrounded_values(
    lesson: LessonSource, exercise: ExerciseSource, question: Question
) -> Iterator[ValidationIssue]:
    """Fitmark cannot follow a rounding through a script, as it does through arithmetic."""
    keys = [part.kind_spec for part in exercise.spec.all_parts]
    if question.tables or not any(getattr(key, "variable", None) and not key.tolerance for key in keys):
        return
    value_specs = lesson.spec.values | exercise.spec.values
    for path, text in exercise.spec.text.items():
        for name in find_placeholder_names(text) if path.endswith("prompt") else ():
            is_variable = name not in value_specs or value_specs[name].variable
            if is_variable and _loses_digits(value := question.values.get(name, Value(""))):
                message = (
                    f'"{name}" is printed as {value.code}, but the script has {value.value:.10g}, so a learner may '
                    'miss the key. Round it in the script, or give the key a "tolerance".'
                )
                yaml_path = ("exercises", exercise.index, *get_text_yaml_path(exercise.spec, path))
                yield lesson.document.create_issue(yaml_path, message)


def _loses_digits(value: Value) -> bool:
    return not isinstance(value.value, str) and not math.isclose(value.value, value.rounded_value)
