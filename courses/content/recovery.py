"""Error recovery, so that one run reports the errors of every stage: YAML syntax, keys, references and fits.

Each stage needs the output of the one before it. So whatever has an error is removed from a copy of the files, and the
rest is validated again. Lines are blanked, never deleted, so that the line numbers of later errors stay right.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain

from courses.content.documents import read_document
from courses.content.file_reader import FileReader
from courses.content.files import COURSE_FILE, CourseFiles
from courses.content.issues import CourseValidationError, ValidationIssue
from courses.content.outline import read_outline
from courses.content.yaml_entries import TextEntry, TextSection, split_sections
from grading.specs import NOTHING_VARIES

MAX_PASSES = 12
QUOTED_NAME = re.compile(r'"([^"]+)"|&([\w-]+)')


class ErrorRecovery:
    def __init__(self, files: CourseFiles) -> None:
        self.files = files  # without what has been removed
        self._language = _read_language(files)
        self.errors: list[ValidationIssue] = []
        self._removed_names: dict[str, set[str]] = defaultdict(set)  # by top-level path; "" is the whole course

    def run[T](self, validate: Callable[[CourseFiles], T]) -> T | None:
        """Returns the result for the files that pass `validate`, or None if no removal makes them pass."""
        for _ in range(MAX_PASSES):
            try:
                return validate(self.files)
            except CourseValidationError as error:
                previous_files, errors = self.files, self._split_syntax_errors(error.errors)
                self.add_errors(errors)
                self._remove_invalid_content(errors)
                if self.files == previous_files:
                    break
        return None

    def add_errors(self, errors: Iterable[ValidationIssue]) -> None:
        """Omits the errors that a removal has caused."""
        self.errors = sorted({*self.errors, *(error for error in errors if not self._is_caused_by_removal(error))})

    def _is_caused_by_removal(self, error: ValidationIssue) -> bool:
        names = {quoted or anchor for quoted, anchor in QUOTED_NAME.findall(error.message)} | {error.message}
        return not names.isdisjoint(self._removed_names[""] | self._removed_names[error.file.partition("/")[0]])

    def _split_syntax_errors(self, errors: list[ValidationIssue]) -> list[ValidationIssue]:
        """A parser stops at a file's first syntax error, so each entry of such a file is parsed alone."""
        by_path = {}
        for path in {error.file for error in errors if error.message.startswith("not YAML")}:
            by_path[path] = _find_syntax_errors(path, self._read_text(path).split("\n"))
        return [*(error for error in errors if not by_path.get(error.file)), *chain.from_iterable(by_path.values())]

    def _remove_invalid_content(self, errors: list[ValidationIssue]) -> None:
        lines_by_path: dict[str, set[int]] = defaultdict(set)
        for error in errors:
            lines_by_path[error.file].add(error.line)
        for path, line_numbers in lines_by_path.items():
            directory, _, name = path.partition("/")
            if path == COURSE_FILE or name == "exercises.yaml":
                with suppress(CourseValidationError):
                    self._blank_entries(path, line_numbers)
            elif name != "lesson.md":
                self._remove_file(path.rpartition("/")[2], path)
            elif f"{directory}/exercises.yaml" not in lines_by_path:  # Otherwise its references are yet to be checked.
                self._reduce_markdown(path)

    def _read_text(self, path: str) -> str:
        return FileReader(self.files, self._language).read_text(path)

    def _remove_file(self, name: str, path: str | None = None) -> None:
        paths = [path] if path else [other for other in self.files.contents if other.rpartition("/")[2] == name]
        self.files = self.files.with_changes(dict.fromkeys(paths))
        self._removed_names[""] |= {name, *paths}

    def _reduce_markdown(self, path: str) -> None:
        """Retains only the anchors, to which `taught_at` refers."""
        anchors = {}
        with suppress(CourseValidationError):
            anchors = read_outline(path, self._read_text(path)).anchors
        markdown = "# Lesson\n" + "".join(f"\n## Section {{#{anchor}}}\n" for anchor in anchors)
        self.files = self.files.with_changes({path: markdown.encode()})

    def _blank_entries(self, path: str, line_numbers: set[int]) -> None:
        lines = self._read_text(path).split("\n")
        sections = split_sections(lines)
        indices = {number - 1 for number in line_numbers}
        for section in sections:
            is_header_invalid = section.indices[0] in indices
            invalid = [item for item in section.entries if is_header_invalid or not indices.isdisjoint(item.indices)]
            if len(invalid) == len(section.entries) and not indices.isdisjoint(section.indices):
                invalid.append(section)
            for entry in invalid:
                self._record_removal(path, section, entry, "\n".join(lines[index] for index in entry.indices))
                lines[entry.indices.start : entry.indices.stop] = [""] * len(entry.indices)
        if path == COURSE_FILE and 0 not in line_numbers:
            lines += _list_missing_course_keys(self.files, lines)
        self.files = self.files.with_changes({path: "\n".join(lines).encode()})

    def _record_removal(self, path: str, section: TextSection, entry: TextEntry, text: str) -> None:
        names = self._removed_names[path.partition("/")[0]]
        names.update(re.findall(r"&([\w-]+)", text))
        if path == COURSE_FILE:
            # Without its factor levels, a table would give other coefficients, and so false errors.
            for name in re.findall(r"[\w.-]+\.\w+(?=[\"']?:)", text) if section.name == "data" else ():
                self._remove_file(name)
        elif section.name == "scripts":  # The tables that it generates go with it.
            names.update(re.findall(r"[\w-]+", text), re.findall(r"[\w.-]+", text), [NOTHING_VARIES])
        else:
            names.update(re.findall(r"[\w-]+", text) if entry is section else [entry.name])


def _read_language(files: CourseFiles) -> str:
    """It determines the code page of a file that is not UTF-8."""
    match = re.search(rb"(?m)^language: *[\"']?([a-z-]+)", files.contents.get(COURSE_FILE, b""))
    return match[1].decode() if match else "en"


def _find_syntax_errors(path: str, lines: list[str]) -> list[ValidationIssue]:
    errors = []
    for section in split_sections(lines):
        for entry in section.entries or [section]:
            header = "" if entry is section else lines[section.indices[0]]
            padding = [*[""] * (entry.indices[0] - 1), header] if entry.indices[0] else []
            try:
                read_document(path, "\n".join(padding + lines[entry.indices.start : entry.indices.stop]))
            except CourseValidationError as error:
                # An alias may refer to an anchor in another entry.
                errors += [issue for issue in error.errors if "there is no &" not in issue.message]
    return errors


def _list_missing_course_keys(files: CourseFiles, lines: list[str]) -> list[str]:
    lesson_ids = [
        match[1] for path in files.contents if (match := re.fullmatch(r"([\w-]+)/lesson\.md", path, re.ASCII))
    ]
    present = {section.name for section in split_sections(lines)}
    defaults = {"id": "course", "title": "Course", "lessons": lesson_ids}
    return [f"{key}: {json.dumps(value)}" for key, value in defaults.items() if key not in present]
