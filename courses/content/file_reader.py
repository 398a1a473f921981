"""Reads a course's files, and collects all errors instead of stopping at the first."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from pydantic import BaseModel

from courses.common.tables import decode_text
from courses.content.documents import Document, read_document
from courses.content.files import CourseFiles
from courses.content.issues import CourseValidationError, ValidationIssue, format_suggestion
from courses.content.spec_validation import validate_document
from courses.content.specs import LANGUAGE_CODE

MAX_TEXT_BYTES = 500_000


@dataclass
class FileReader:
    files: CourseFiles
    language: str = "en"
    errors: list[ValidationIssue] = field(default_factory=list)
    warnings: list[ValidationIssue] = field(default_factory=list)

    @contextmanager
    def collect_errors(self) -> Iterator[None]:
        try:
            yield
        except CourseValidationError as error:
            self.errors += error.errors

    def read_text(self, file: str, language: str | None = None) -> str:
        data = self.files.contents.get(file)
        if data is None:
            raise CourseValidationError([ValidationIssue(file, 0, "this file is missing. Add it.")])
        if len(data) > MAX_TEXT_BYTES:
            raise CourseValidationError(
                [ValidationIssue(file, 0, f"the file is over {MAX_TEXT_BYTES // 1000} kB. Split the lesson.")]
            )
        # NFC, like table cells, so that an accented level matches the one in the data.
        text = unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", decode_text(data, language or self.language)))
        if "\0" in text:
            raise CourseValidationError([ValidationIssue(file, 0, "this is not a text file. Save it as UTF-8.")])
        return text

    def read_yaml[SpecT: BaseModel](
        self, file: str, spec: type[SpecT], language: str | None = None
    ) -> tuple[SpecT, Document]:
        document = read_document(file, self.read_text(file, language))
        return validate_document(document, spec), document

    def find_translations(self, file: str) -> dict[str, str]:
        """Returns paths by language: for lesson.md, the sibling files lesson.<language>.md."""
        stem, _, suffix = file.rpartition(".")
        pattern = re.compile(rf"{re.escape(stem)}\.({LANGUAGE_CODE})\.{suffix}")
        paths = {match[1]: match[0] for path in sorted(self.files.contents) if (match := pattern.fullmatch(path))}
        if redundant_path := paths.pop(self.language, None):
            self.warnings.append(
                ValidationIssue(
                    redundant_path, 0, f"the course is written in this language, so {file} is used instead."
                )
            )
        return paths

    def check_file_names(self, directory: str) -> None:
        """Reports names such as Lesson.md or exercises.yml, which would otherwise be silently ignored."""
        exact_pattern = re.compile(rf"lesson(\.{LANGUAGE_CODE})?\.md|exercises(\.{LANGUAGE_CODE})?\.yaml")
        similar_pattern = re.compile(r"(lessons?|exercises?)([._-][\w-]{2,5})?\.(md|ya?ml)(\.txt)?", re.IGNORECASE)
        for path in self.files.contents:
            parent, _, name = path.rpartition("/")
            if parent == directory and similar_pattern.fullmatch(name) and not exact_pattern.fullmatch(name):
                hint = format_suggestion(name.lower(), ["lesson.md", "exercises.yaml"])
                self.errors.append(ValidationIssue(path, 0, f"no file of this name is read. {hint}"))
