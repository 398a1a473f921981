"""Writes the entries that a form has changed into the draft's exercises.yaml."""

from collections import OrderedDict
from collections.abc import Sequence
from typing import Any, Literal, Self

from django.utils.translation import gettext as _
from pydantic import BaseModel, model_validator

from courses.authoring.builder.excerpts import get_exercises_path
from courses.authoring.editing.drafts import Draft
from courses.authoring.editing.errors import DraftOperationError
from courses.authoring.editing.structure import add_exercise
from courses.authoring.editing.yaml_editing import normalize_value
from courses.common.fingerprints import compute_fingerprint
from courses.common.staleness import StaleFormError
from grading.core.schema import Id


class EntryChange(BaseModel):
    section: Literal["exercises", "models", "tests", "scripts", "values", "displays"]
    name: Id
    base: Any = None  # the entry as the page last read or saved it
    value: dict[str, Any] | None = None  # None removes the entry

    @model_validator(mode="after")
    def _validate_exercise_id(self) -> Self:
        if self.section == "exercises" and (self.value or {}).get("id") != self.name:
            raise ValueError(f"value.id must be {self.name}: a form neither renames nor removes an exercise.")
        return self


class NewQuestion(BaseModel):
    exercise: dict[str, Any]
    displays: dict[Id, dict[str, Any]] = {}
    source: EntryChange | None = None  # its `base` is the model, test or script that the prompt describes


def save_changes(draft: Draft, lesson_id: str, changes: Sequence[EntryChange], seen: str) -> None:
    """Raises StaleFormError if an entry was changed elsewhere, unless `seen` is that error's fingerprint."""
    path = get_exercises_path(lesson_id)
    with draft.lock():
        stored = [draft.read_yaml(path, (change.section, change.name)) for change in changes]
        is_stale = any(
            entry not in normalize_value([change.base, change.value])
            for entry, change in zip(stored, changes, strict=True)
        )
        if is_stale and seen != compute_fingerprint(stored):
            raise StaleFormError(compute_fingerprint(stored))
        for change in changes:
            draft.write_yaml(path, (change.section, change.name), _mark_reordered(change.base, change.value))


def add_question(draft: Draft, lesson_id: str, question: NewQuestion) -> str:
    """Returns the exercise's id. A display whose name is in use stays as it is."""
    path = get_exercises_path(lesson_id)
    with draft.lock():
        source = question.source
        if source and draft.read_yaml(path, (source.section, source.name)) != normalize_value(source.base):
            raise DraftOperationError(_("This analysis has changed since it was shown. Reload the page."))
        for name, display in question.displays.items():
            if draft.read_yaml(path, ("displays", name)) is None:
                draft.write_yaml(path, ("displays", name), display)
        return add_exercise(draft, lesson_id, question.exercise)


def _mark_reordered(base: Any, value: Any) -> Any:
    """A mapping keeps its order in the file unless the author moved its keys; JavaScript sorts numeric keys itself."""
    if isinstance(base, list) and isinstance(value, list):
        return [_mark_reordered(base[index] if index < len(base) else None, item) for index, item in enumerate(value)]
    if not (isinstance(base, dict) and isinstance(value, dict)):
        return value
    marked = {key: _mark_reordered(base.get(key), item) for key, item in value.items()}
    has_same_order = [key for key in base if key in value] == [key for key in value if key in base]
    return marked if has_same_order else OrderedDict(marked)
