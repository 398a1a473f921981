"""Writes the valid elements of a drafted lesson into a course."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import pandas as pd
from django.utils.translation import gettext as _

from courses.authoring.drafting.builders import Display, LessonElement, Yaml
from courses.authoring.drafting.validator import LESSON, DraftValidator
from courses.authoring.yaml_writer import dump_yaml
from courses.content.files import CourseFiles


@dataclass(frozen=True)
class LessonDraft:
    frame: pd.DataFrame  # the published table
    default_title: str
    definitions: Yaml  # `values`, and `models` or `tests`
    elements: Iterable[LessonElement]


def assemble_course(
    validator: DraftValidator, lesson: LessonDraft, title: str, notify: Callable[[str], object]
) -> CourseFiles:
    blocks, exercises = [f"# {_escape_markdown(title)}"], []
    displays: Yaml = {}
    for element in lesson.elements:
        if isinstance(element, str):
            blocks.append(element)
        elif isinstance(element, Display):
            if error := validator.find_error({"displays": {element.name: element.spec}}):
                notify(_('The display "%(name)s" is left out: %(error)s') % {"name": element.name, "error": error})
            else:
                displays[element.name] = element.spec
                blocks.append(f"::: show {element.name}\n{element.caption}\n:::")
        else:
            candidate, error = validator.find_valid_candidate(element, displays)
            if candidate is None:
                notify(_('The exercise "%(name)s" is left out: %(error)s') % {"name": element["id"], "error": error})
                continue
            if "variants" in element and "data" not in candidate.get("variants", {}):
                message = _('The exercise "%(name)s" gives every learner the same data: no new data suited it.')
                notify(message % {"name": element["id"]})
            exercises.append(candidate)
            blocks.append(f"@exercise {candidate['id']}")
    content = validator.add_definitions({"displays": displays, "exercises": exercises})
    files = validator.files.with_file(f"{LESSON}/lesson.md", ("\n\n".join(blocks) + "\n").encode())
    return files.with_file(f"{LESSON}/exercises.yaml", dump_yaml(content))


def _escape_markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>${}#&])", r"\\\1", text)
