"""Copies exercises, with their models, displays, data and images, from one draft into another."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote, unquote

from django.utils.translation import gettext as _

from courses.authoring.builder.excerpts import NAMED_SECTIONS, LessonValue, get_exercises_path, select_exercise
from courses.authoring.editing.drafts import Draft
from courses.authoring.editing.errors import DraftOperationError
from courses.authoring.editing.identifiers import create_unique_id
from courses.authoring.editing.listing import find_lesson_paths, get_exercises
from courses.authoring.editing.structure import add_exercise, get_leader_id, require_exercise, require_lesson
from courses.authoring.editing.uploads import find_available_path, is_data_path, list_data_paths
from courses.content.files import COURSE_FILE
from grading.core.embeds import ATTACHMENT_SCHEME
from grading.core.exercise_text import find_placeholder_names
from grading.markup import find_images

# By section, the keys whose values name one of its entries.
REFERENCE_KEYS = {
    "models": ("model", "models", "against"),
    "tests": ("test",),
    "scripts": ("script",),
}

type Renames = list[tuple[str, str]]  # (old name, new name), in the order in which they were made


def copy_exercises(source: Draft, source_lesson: str, ids: Sequence[str], target: Draft, target_lesson: str) -> None:
    """Copies all or nothing. Raises DraftOperationError."""
    with target.lock():
        require_lesson(target, target_lesson)
        for exercise_id in ids:
            require_exercise(source, source_lesson, exercise_id)
        document = source.read_yaml(get_exercises_path(source_lesson))
        new_ids: dict[str, str] = {}
        # In file order, so that an exercise is copied after the one whose variants it shares.
        for exercise_id in [
            item["id"] for item in document["exercises"] if isinstance(item, dict) and item.get("id") in ids
        ]:
            excerpt = select_exercise(document, exercise_id)
            _detach_from_leader(excerpt, new_ids)
            copier = _FileCopier(source, source_lesson, target, target_lesson)
            excerpt = _map_strings(excerpt, copier.copy_referenced_files)
            exercise, display_renames = _merge_named_entries(excerpt, target, target_lesson)
            new_ids[exercise_id] = add_exercise(target, target_lesson, exercise)
            _copy_translations(copier, exercise_id, new_ids[exercise_id], display_renames)


def _detach_from_leader(excerpt: LessonValue, new_ids: Mapping[str, str]) -> None:
    """Leaves one exercise in `excerpt`. It takes over the variants of a leader that was not copied."""
    leader, exercise = excerpt["exercises"][0], excerpt["exercises"][-1]
    if leader_id := get_leader_id(exercise):
        variants = (
            exercise["variants"] | {"same_as": new_ids[leader_id]} if leader_id in new_ids else leader["variants"]
        )
        exercise = exercise | {"variants": variants}
    excerpt["exercises"] = [exercise]


def _merge_named_entries(excerpt: LessonValue, target: Draft, lesson_id: str) -> tuple[dict[str, Any], Renames]:
    """Adds the entries that the exercise needs, renaming any whose name is in use.

    Returns the exercise, and the renames of its displays.
    """
    display_renames: Renames = []
    with target.edit_yaml(get_exercises_path(lesson_id)) as lesson:
        # An entry may refer to another, so a rename can make one that was equal differ.
        while conflict := next(_find_conflicts(excerpt, lesson), None):
            section, name = conflict
            entry, entries = excerpt[section].pop(name), lesson[section]
            if section == "values":  # An exercise's own value shadows the lesson's.
                exercise = excerpt["exercises"][0]
                exercise["values"] = {name: entry} | (exercise.get("values") or {})
                continue
            equal_names = [other for other in entries if entries[other] == entry and other not in excerpt[section]]
            new_name = equal_names[0] if equal_names else create_unique_id(name, [*entries, *excerpt[section], name])
            excerpt[section][new_name] = entry
            excerpt = _rename_references(excerpt, section, name, new_name)
            if section == "displays":
                display_renames.append((name, new_name))
        source_names, target_names = (set(side.get("values") or ()) for side in (excerpt, lesson))
        _bind_script_variables(excerpt["exercises"], target_names - source_names)
        _bind_script_variables(get_exercises(lesson), source_names - target_names)
        exercises = lesson.pop("exercises", None)
        for section in filter(excerpt.get, NAMED_SECTIONS):
            lesson[section] = (lesson.get(section) or {}) | excerpt[section]
        if exercises is not None:
            lesson["exercises"] = exercises
    return excerpt["exercises"][0], display_renames


def _bind_script_variables(exercises: list[Any], value_names: set[str]) -> None:
    """Keeps the lesson's `value_names` from shadowing the script variables that `exercises` print."""
    for exercise in exercises:
        if isinstance(exercise, dict) and exercise.get("script"):
            for name in sorted(value_names.intersection(find_placeholder_names(repr(exercise)))):
                if name not in (exercise.get("variants") or {}).get("draw", ()):
                    exercise["values"] = {name: {"variable": name}} | (exercise.get("values") or {})


def _find_conflicts(excerpt: LessonValue, lesson: LessonValue) -> Iterator[tuple[str, str]]:
    for section in NAMED_SECTIONS:
        for name, entry in excerpt.get(section, {}).items():
            if isinstance(lesson.get(section), dict) and lesson[section].get(name, entry) != entry:
                yield section, name


def _rename_references(excerpt: LessonValue, section: str, old_name: str, new_name: str) -> LessonValue:
    def rename(key: str, text: str) -> str:
        if section == "displays":
            return _rename_display(text, old_name, new_name)
        return new_name if text == old_name and key in REFERENCE_KEYS[section] else text

    return _map_strings(excerpt, rename)


def _rename_display(text: str, old_name: str, new_name: str) -> str:
    return re.sub(rf"(::: *show +){re.escape(old_name)}(?![\w-])", lambda match: match[1] + new_name, text)


def _map_strings(node: Any, transform: Callable[[str, str], str], key: str = "") -> Any:
    """`transform` takes the nearest key above a string, and the string."""
    if isinstance(node, dict):
        return {name: _map_strings(child, transform, name) for name, child in node.items()}
    if isinstance(node, list):
        return [_map_strings(child, transform, key) for child in node]
    return transform(key, node) if isinstance(node, str) else node


class _FileCopier:
    def __init__(self, source: Draft, source_lesson: str, target: Draft, target_lesson: str) -> None:
        self.source, self.source_lesson, self.target, self.target_lesson = source, source_lesson, target, target_lesson

    def copy_referenced_files(self, _key: str, text: str) -> str:
        """Returns `text` with the paths that the files have in the target."""
        path = self._find_source_path(text, (self.source_lesson, "data", ""))
        if path and is_data_path(path):
            return self._copy_data_file(path)
        for link, _alternative in find_images(text):
            file = link.removeprefix(ATTACHMENT_SCHEME)
            if path := self._find_source_path(unquote(file), (self.source_lesson,)):
                new_link = link.removesuffix(file) + quote(self._copy_to_lesson(path))
                text = re.sub(rf"\]\(<?({re.escape(link)}|{re.escape(unquote(link))})>?", f"]({new_link}", text)
        return text

    def _find_source_path(self, name: str, directories: Sequence[str]) -> str | None:
        paths = (posixpath.normpath(posixpath.join(directory, name)) for directory in directories)
        return next((path for path in paths if path in self.source.files.contents), None)

    def _copy_to_lesson(self, path: str) -> str:
        content = self.source.files.contents[path]
        new_path = find_available_path(self.target.files, f"{self.target_lesson}/{PurePosixPath(path).name}", content)
        self.target.write_file(new_path, content)
        return PurePosixPath(new_path).name

    def _copy_data_file(self, path: str) -> str:
        """Prompts and code refer to a table by its name, so a conflict cannot be resolved by renaming."""
        file, content = PurePosixPath(path), self.source.files.contents[path]
        description = self.source.read_yaml(COURSE_FILE, ("data", file.name)) or {}
        existing = [other for other in list_data_paths(self.target.files) if PurePosixPath(other).stem == file.stem]
        factors = self.target.read_yaml(COURSE_FILE, ("data", file.name, "factors"))
        if existing and (
            self.target.files.contents[existing[0]] != content
            or (factors or None) != (description.get("factors") or None)
        ):
            message = _("This course has a table %(name)s with other data or factor levels. Nothing was copied.")
            raise DraftOperationError(message % {"name": file.stem})
        if not {f"{self.target_lesson}/{file.name}", f"data/{file.name}", file.name} & set(existing):
            self.target.write_file(f"data/{file.name}", content)
        if description and not existing:
            self.target.write_yaml(COURSE_FILE, ("data", file.name), description)
        return file.name


def _copy_translations(copier: _FileCopier, old_id: str, new_id: str, display_renames: Renames) -> None:
    def convert_text(key: str, text: str) -> str:
        for old_name, new_name in display_renames:
            text = _rename_display(text, old_name, new_name)
        return copier.copy_referenced_files(key, text)

    for path in find_lesson_paths(copier.source.files, copier.source_lesson, "exercises", "yaml"):
        name = PurePosixPath(path).name
        if name not in ("exercises.yaml", f"exercises.{copier.target.language}.yaml") and (
            texts := copier.source.read_yaml(path, ("exercises", old_id))
        ):
            with copier.target.edit_yaml(f"{copier.target_lesson}/{name}") as translation:
                copied = {new_id: _map_strings(texts, convert_text)}
                translation["exercises"] = (translation.get("exercises") or {}) | copied
