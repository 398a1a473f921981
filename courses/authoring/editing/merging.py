"""Three-way merge of one file of a course."""

from contextlib import suppress
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from courses.authoring.editing.yaml_editing import is_same_value, update_yaml
from courses.content.documents import read_document
from courses.content.issues import CourseValidationError

MISSING = object()


class LineEdit(NamedTuple):
    start: int
    end: int
    lines: tuple[bytes, ...]


class MergeConflictError(Exception):
    """Both sides changed the same lines or values."""


def merge_file(path: str, base: bytes | None, local: bytes | None, remote: bytes | None) -> bytes | None:
    """None is a missing file. Raises MergeConflictError."""
    if remote in (base, local):
        return local
    if local == base:
        return remote
    if base is None or local is None or remote is None or not path.endswith((".md", ".yaml")):
        raise MergeConflictError
    return _merge_text(path, base, local, remote)


@lru_cache(maxsize=8)
def _merge_text(path: str, base: bytes, local: bytes, remote: bytes) -> bytes:
    """Cached because each request of the editor repeats the merge until the file is saved again."""
    edits = _list_line_edits(base, local, remote)
    merged = _apply_edits(base, edits)
    # YAML is merged by value: exercises share many lines, so a diff can assign a changed line to the wrong one.
    if path.endswith(".yaml"):
        with suppress(CourseValidationError, UnicodeDecodeError):
            value = _merge_documents(*(read_document(path, side.decode()).value for side in (base, local, remote)))
            # Applying the edits as they are retains the comments of both sides.
            with suppress(CourseValidationError):
                if is_same_value(read_document(path, merged.decode()).value, value):
                    return merged
            return update_yaml(local.decode(), value, path).encode()
    if all(first.end < second.start for first, second in pairwise(edits)):
        return merged
    raise MergeConflictError


def _list_line_edits(base: bytes, *sides: bytes) -> list[LineEdit]:
    """In line order, and then in the order of `sides`. An edit that both sides make is listed once."""
    base_lines = base.splitlines(keepends=True)
    edits = dict.fromkeys(
        LineEdit(start, end, tuple(lines[side_start:side_end]))
        for lines in (side.splitlines(keepends=True) for side in sides)
        for tag, start, end, side_start, side_end in SequenceMatcher(None, base_lines, lines).get_opcodes()
        if tag != "equal"
    )
    return sorted(edits, key=lambda edit: (edit.start, edit.end))


def _apply_edits(base: bytes, edits: list[LineEdit]) -> bytes:
    lines = base.splitlines(keepends=True)
    for edit in reversed(edits):
        lines[edit.start : edit.end] = edit.lines
    return b"".join(lines)


def _merge_documents(base: Any, local: Any, remote: Any) -> Any:
    """A section that both sides add, such as `renamed` or `displays`, is merged as if it had been empty."""
    if all(isinstance(side, dict) for side in (base, local, remote)):
        added_keys = [key for key in local if key in remote and isinstance(local[key], dict | list)]
        base = {key: type(local[key])() for key in added_keys} | base
    return _merge_values(base, local, remote)


def _merge_values(base: Any, local: Any, remote: Any) -> Any:
    if is_same_value(remote, base) or is_same_value(remote, local):
        return local
    if is_same_value(local, base):
        return remote
    sides = (base, local, remote)
    if all(isinstance(side, dict) for side in sides):
        merged = {key: _merge_values(*(side.get(key, MISSING) for side in sides)) for key in remote | local}
        return {key: value for key, value in merged.items() if value is not MISSING}
    if all(isinstance(side, list) for side in sides):
        base_items = _index_items(base, {})
        local_items, remote_items = _index_items(local, base_items), _index_items(remote, base_items)
        items = _merge_values(base_items, local_items, remote_items)
        if not _is_reordered(base_items, remote_items):
            return [items[key] for key in local_items | remote_items if key in items]
        if not _is_reordered(base_items, local_items):
            return [items[key] for key in remote_items | local_items if key in items]
    raise MergeConflictError


def _is_reordered(base_items: dict[str, Any], items: dict[str, Any]) -> bool:
    return [key for key in items if key in base_items] != [key for key in base_items if key in items]


def _index_items(items: list[Any], base_items: dict[str, Any]) -> dict[str, Any]:
    """Indexes exercises, parts and lesson ids by id. Other lists have no stable keys, so they conflict.

    An item that differs from a missing one of `base_items` only in its id and title is indexed by its old id.
    """
    ids = [item.get("id") if isinstance(item, dict) else item for item in items]
    if not all(isinstance(key, str) and " " not in key for key in ids) or len(set(ids)) < len(ids):
        raise MergeConflictError
    removed = {key: _omit_names(item) for key, item in base_items.items() if key not in ids and isinstance(item, dict)}
    indexed = {}
    for key, item in zip(map(str, ids), items, strict=True):
        is_added = key not in base_items and isinstance(item, dict)
        old_ids = [old_id for old_id in removed if is_added and removed[old_id] == _omit_names(item)]
        indexed[old_ids[0] if len(old_ids) == 1 and old_ids[0] not in indexed else key] = item
    return indexed


def _omit_names(item: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in item.items() if key not in ("id", "title")}
