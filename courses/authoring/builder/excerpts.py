"""The part of a lesson that one exercise or source needs, so that an error elsewhere does not block its preview."""

import json
import math
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from courses.authoring.editing.listing import get_exercises
from courses.authoring.editing.structure import get_leader_id
from courses.content.files import COURSE_FILE, CourseFiles
from grading.specs import ListedVariantSpec, VariantsSpec

NAMED_SECTIONS = ("models", "tests", "scripts", "values", "displays")

type LessonValue = dict[str, Any]  # an exercises.yaml as plain values, which need not be valid


def get_exercises_path(lesson: str) -> str:
    return f"{lesson}/exercises.yaml"


def select_exercise(document: LessonValue, exercise_id: str) -> LessonValue:
    """With the exercises whose draws it shares."""
    selected: list[dict[str, Any]] = []
    required_id: object = exercise_id
    for exercise in reversed(get_exercises(document)):
        if isinstance(exercise, dict) and required_id and exercise.get("id") == required_id:
            # `taught_at` refers to the lesson's text, which a preview does not read.
            selected.insert(0, {key: value for key, value in exercise.items() if key != "taught_at"})
            required_id = get_leader_id(exercise)
    return _select_referenced(document, selected, set()) | {"exercises": selected}


def extract_listed_variant(excerpt: LessonValue, variant: int) -> dict[str, int | None]:
    """Replaces an exercise that has listed variants by the one shown, since the list can have thousands."""
    exercise = excerpt["exercises"][-1]
    variants = exercise.get("variants")
    if not (isinstance(variants, dict) and isinstance(listed := variants.get("listed"), list) and listed):
        return {}
    index = VariantsSpec.model_construct(listed=listed).get_listed_index(variant)
    del exercise["variants"]
    if index is not None and isinstance(listed[index], dict):
        own_keys = {field.alias or name for name, field in ListedVariantSpec.model_fields.items()}
        excerpt["exercises"][-1] = listed[index] | {key: exercise[key] for key in exercise if key not in own_keys}
    return {"listed_index": index, "listed_variant_count": math.ceil(len(listed) / 2)}


def select_source(document: LessonValue, section: str, name: str) -> LessonValue:
    if section == "data":
        return _select_referenced(document, name, set()) | {"displays": {"rows": {"data": {"file": name}}}}
    return _select_referenced(document, None, {(section, name)})


def select_files(files: CourseFiles, excerpt: LessonValue) -> CourseFiles:
    """course.yaml, and the data files and images that `excerpt` names."""
    text = "\n".join(_iter_strings(excerpt))
    text += unquote(text)
    return CourseFiles(
        {
            path: content
            for path, content in files.contents.items()
            if path == COURSE_FILE or (not path.endswith((".md", ".yaml")) and PurePosixPath(path).name in text)
        }
    )


def _select_referenced(document: LessonValue, root: Any, selected: set[tuple[str, str]]) -> LessonValue:
    entries = {
        (section, name): entry
        for section in NAMED_SECTIONS
        if isinstance(document.get(section), dict)
        for name, entry in document[section].items()
    }
    pending = [root, *(entries.get(key) for key in selected)]
    while pending:
        strings = set(_iter_strings(pending.pop()))
        text = "\n".join(strings)
        words = {*re.findall(r"\w+", text), *re.findall(r"[\w-]+", text)}
        names = strings | {PurePosixPath(string).stem for string in strings}
        for key, entry in entries.items():
            section, name = key
            # Values and displays are named inside a text; a source is named by a whole value.
            is_referenced = name in (words if section in ("values", "displays") else strings)
            if key not in selected and (is_referenced or not names.isdisjoint(_list_generated_tables(entry))):
                selected.add(key)
                pending.append(entry)
    excerpt: LessonValue = {}
    for (section, name), entry in entries.items():
        if (section, name) in selected:
            excerpt.setdefault(section, {})[name] = entry
    return excerpt


def _list_generated_tables(entry: Any) -> Iterator[str]:
    return _iter_strings(entry.get("tables") if isinstance(entry, dict) else None)


def _iter_strings(node: Any) -> Iterator[str]:
    if isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _iter_strings(child)
    elif node is not None:
        yield node if isinstance(node, str) else json.dumps(node)
