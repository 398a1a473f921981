"""An instructor's draft of a course: the published files, overlaid with their unpublished changes."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import batched
from pathlib import PurePosixPath
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from courses.authoring.editing.file_text import is_valid_path, read_file_text
from courses.authoring.editing.merging import MergeConflictError, merge_file
from courses.authoring.editing.models import DraftFile
from courses.authoring.editing.versions import load_version_files
from courses.authoring.editing.yaml_editing import update_yaml
from courses.common.fingerprints import compute_fingerprint
from courses.common.staleness import check_not_stale
from courses.content.course_reader import read_course, read_single_lesson
from courses.content.documents import Document, YamlPath, read_document
from courses.content.files import CourseFiles
from courses.content.issues import CourseValidationError, ValidationIssue
from courses.content.source import CourseSource, LessonSource
from courses.enrolment.models import Enrolment

BATCH_SIZE = 200

type Content = bytes | str | None  # None deletes the file
_read_document_cached = lru_cache(maxsize=32)(read_document)


@dataclass(frozen=True)
class DraftState:
    published: CourseFiles
    files: CourseFiles
    changed_paths: list[str]
    conflicts: dict[str, int]  # by path, the content version that the draft's change is based on


class Draft:
    def __init__(self, enrolment: Enrolment) -> None:
        self.enrolment, self.course = enrolment, enrolment.course
        self._is_locked = False

    @cached_property
    def state(self) -> DraftState:
        """Merges the changes that were published since each file was first edited."""
        published = load_version_files(self.course, self.course.version)
        versions = {self.course.version: published}
        contents, changed_paths, conflicts = dict(published.contents), [], {}
        for row in DraftFile.objects.filter(enrolment=self.enrolment).order_by("path"):
            content = None if row.content is None else bytes(row.content)
            if row.base_version not in versions:
                versions[row.base_version] = load_version_files(self.course, row.base_version)
            base = versions[row.base_version].contents.get(row.path)
            try:
                content = merge_file(row.path, base, content, published.contents.get(row.path))
            except MergeConflictError:
                conflicts[row.path] = row.base_version
            if content != contents.pop(row.path, None):
                changed_paths.append(row.path)
            if content is not None:
                contents[row.path] = content
        return DraftState(published, CourseFiles(contents), changed_paths, conflicts)

    @property
    def files(self) -> CourseFiles:
        return self.state.files

    @property
    def language(self) -> str:
        return self.course.language

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Serializes the writes to this draft, in one transaction. It is re-entrant."""
        if self._is_locked:
            yield
            return
        self._is_locked = True
        try:
            with transaction.atomic():
                Enrolment.objects.select_for_update().get(pk=self.enrolment.pk)
                self.course.refresh_from_db(fields=["version"])
                self._invalidate_state()
                yield
        finally:
            self._is_locked = False
            self._invalidate_state()

    def read_text(self, path: str) -> str:
        return read_file_text(self.files, path, self.language)

    def read_document(self, path: str) -> Document:
        """The document is shared between requests, so its value must not be mutated."""
        return _read_document_cached(path, self.read_text(path))

    def read_yaml(self, path: str, yaml_path: YamlPath = ()) -> Any:
        """Returns None if `yaml_path` does not exist. In a list, a string step selects the item with that id."""
        value = self.read_document(path).value
        for step in yaml_path:
            key = _find_key(value, step)
            value = None if key is None else value[key]
        return _copy_tree(value)

    def read_course(self) -> CourseSource:
        return read_course(self.files)

    def read_lesson(self, lesson_id: str) -> LessonSource:
        return read_single_lesson(self.files, lesson_id)

    def get_fingerprint(self, path: str, yaml_path: YamlPath | None = None) -> str:
        """The `seen` value of a form that overwrites the file, or only the value at `yaml_path`."""
        if yaml_path is None:
            return compute_fingerprint(_hash_content(self.files.contents.get(path)))
        return compute_fingerprint(self.read_yaml(path, yaml_path))

    def write_file(self, path: str, content: Content, seen: str = "") -> str:
        """Returns the new fingerprint. Raises StaleFormError if the file no longer matches `seen`."""
        with self.lock():
            encoded = self._encode_content(path, content)
            check_not_stale(seen, _hash_content(self.files.contents.get(path)), _hash_content(encoded))
            self.write_files({path: encoded})
        return compute_fingerprint(_hash_content(encoded))

    def delete_file(self, path: str, seen: str = "") -> None:
        self.write_file(path, None, seen)

    def write_files(self, changes: Mapping[str, Content]) -> None:
        with self.lock():
            state = self.state
            contents = {path: self._encode_content(path, content) for path, content in changes.items()}
            for path, content in contents.items():
                if content is not None and path not in state.files.contents:
                    _check_new_path(path)
            _check_directories(state.files.with_changes(contents))
            rows = [
                DraftFile(
                    enrolment=self.enrolment,
                    path=path,
                    content=content,
                    base_version=state.conflicts.get(path, self.course.version),
                )
                for path, content in contents.items()
                if content != state.published.contents.get(path)
            ]
            for paths in batched(contents, BATCH_SIZE, strict=False):
                DraftFile.objects.filter(enrolment=self.enrolment, path__in=paths).delete()
            DraftFile.objects.bulk_create(rows, batch_size=BATCH_SIZE)
            self._invalidate_state()

    @contextmanager
    def edit_yaml(self, path: str) -> Iterator[Any]:
        """Yields the file's value, and saves the changes that the caller makes to it."""
        with self.lock():
            text = self.read_text(path)
            value = self.read_yaml(path)
            if not isinstance(value, dict):
                raise CourseValidationError([ValidationIssue(path, 1, "the file must be a mapping, as in key: value.")])
            yield value
            if (updated := update_yaml(text, value, path)) != text:
                self.write_files({path: updated})

    def write_yaml(self, path: str, yaml_path: YamlPath, value: Any, seen: str = "") -> str:
        """Sets the value at `yaml_path`, or deletes it if `value` is None. Returns the new fingerprint."""
        with self.lock():
            check_not_stale(seen, self.read_yaml(path, yaml_path), value)
            with self.edit_yaml(path) as root:
                _set_value(root, yaml_path, value)
            return self.get_fingerprint(path, yaml_path)

    def discard(self, path: str | None = None) -> None:
        """Restores the published content of `path`, or of every file."""
        with self.lock():
            rows = DraftFile.objects.filter(enrolment=self.enrolment)
            (rows if path is None else rows.filter(path=path)).delete()
            self._invalidate_state()

    def resolve_conflict(self, path: str) -> None:
        """Makes the draft's file replace the published one. A later change conflicts again."""
        with self.lock():
            if path in self.state.conflicts:
                DraftFile.objects.filter(enrolment=self.enrolment, path=path).update(base_version=self.course.version)

    def _encode_content(self, path: str, content: Content) -> bytes | None:
        """Text takes the line endings of the file that it replaces, so that a download diffs cleanly."""
        if not isinstance(content, str):
            return content
        line_ending = "\r\n" if b"\r\n" in self.files.contents.get(path, b"") else "\n"
        return re.sub(r"\r\n?|\n", line_ending, content).encode()

    def _invalidate_state(self) -> None:
        self.__dict__.pop("state", None)


def _hash_content(content: bytes | None) -> str | None:
    return None if content is None else hashlib.sha256(content).hexdigest()


def _check_new_path(path: str) -> None:
    if not is_valid_path(path):
        message = _("Use letters, digits, spaces, dots and hyphens in a file's name, and start with a letter or digit.")
        raise CourseValidationError([ValidationIssue(ascii(path) if not path.isprintable() else path, 0, message)])


def _check_directories(files: CourseFiles) -> None:
    directories = {path.rpartition("/")[0] for path in files.contents}
    directories |= {str(parent) for directory in directories for parent in PurePosixPath(directory).parents}
    if paths := directories & files.contents.keys():
        message = _("A file and a directory cannot have the same name.")
        raise CourseValidationError([ValidationIssue(min(paths), 0, message)])


def _copy_tree(value: Any) -> Any:
    """Unlike deepcopy, this does not preserve the sharing between an anchor and its aliases."""
    if isinstance(value, dict):
        return {key: _copy_tree(item) for key, item in value.items()}
    return [_copy_tree(item) for item in value] if isinstance(value, list) else value


def _find_key(container: Any, step: str | int) -> str | int | None:
    if isinstance(container, dict):
        return step if step in container else None
    if not isinstance(container, list):
        return None
    if isinstance(step, int):
        return step if step < len(container) else None
    return next(
        (index for index, item in enumerate(container) if isinstance(item, dict) and item.get("id") == step), None
    )


def _set_value(container: Any, yaml_path: YamlPath, value: Any) -> None:
    step, *other_steps = yaml_path
    key = _find_key(container, step)
    if other_steps:
        child = None if key is None else container[key]
        if isinstance(child, dict | list):
            _set_value(child, tuple(other_steps), value)
        elif value is not None:
            child = [] if step in ("exercises", "parts") else {"id": step} if isinstance(container, list) else {}
            _set_value(child, tuple(other_steps), value)
            _set_value(container, (step,), child)
    elif value is None:
        if key is not None:
            del container[key]
    elif key is None and isinstance(container, list):
        container.append(value)
    else:
        container[step if key is None else key] = value
