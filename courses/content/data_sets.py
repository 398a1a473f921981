"""Locates and reads data sets. A file is published only if a lesson uses it or course.yaml lists it."""

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import PurePosixPath

from courses.common.tables import DATA_SUFFIXES, TableError, read_data
from courses.common.tables.levels import assign_levels
from courses.content.documents import Document, YamlPath
from courses.content.file_reader import FileReader
from courses.content.issues import CourseValidationError, ValidationIssue, format_suggestion
from courses.content.source import DataSource
from courses.content.specs import DataDescription, DataLabels
from grading.core.schema import SpecError

# Each variant stores its own copy.
MAX_DATA_CELLS = 500_000
# Drafting re-reads the same table for every candidate exercise.
_read_data_cached = lru_cache(maxsize=1)(read_data)


@dataclass
class DataRegistry:
    reader: FileReader
    descriptions: Mapping[str, DataDescription]  # by file name
    translations: Mapping[str, Mapping[str, DataLabels]]  # by language, then file name
    course_document: Document
    by_name: dict[str, DataSource] = field(default_factory=dict)

    def load_data_set(self, file_name: str, lesson: str, document: Document, yaml_path: YamlPath) -> DataSource:
        contents = self.reader.files.contents
        paths = [posixpath.normpath(posixpath.join(directory, file_name)) for directory in (lesson, "data", "")]
        path = next((path for path in paths if path in contents), None)
        if path is None:
            available = {PurePosixPath(path).name for path in contents if path.lower().endswith(DATA_SUFFIXES)}
            hint = (
                format_suggestion(file_name, sorted(available - {file_name}))
                if available - {file_name}
                else "Put it in the data directory."
            )
            raise CourseValidationError(
                [document.create_issue(yaml_path, f'the course has no data file "{file_name}". {hint}')]
            )
        name = PurePosixPath(path).stem
        if name not in self.by_name:
            self.by_name[name] = self._read_file(path)
        elif contents[other := self.by_name[name].file] != contents[path]:
            raise CourseValidationError(
                [document.create_issue(yaml_path, f'{path} and {other} are both called "{name}". Rename one.')]
            )
        return self.by_name[name]

    def _read_file(self, path: str) -> DataSource:
        file = PurePosixPath(path)
        try:
            table = _read_data_cached(self.reader.files.contents[path], path, self.reader.language)
        except TableError as error:
            raise CourseValidationError([_convert_table_error(error)]) from error
        if table.frame.size > MAX_DATA_CELLS:
            hint = "Keep the columns that you need, or a sample of the rows."
            raise CourseValidationError(
                [ValidationIssue(path, 0, f"a data set has at most {MAX_DATA_CELLS} cells. {hint}")]
            )
        description = self.descriptions.get(file.name, DataDescription())
        try:
            table = assign_levels(table, description.factors)
        except SpecError as error:
            issue = self.course_document.create_issue(("data", file.name, "factors", *error.path), error.message)
            raise CourseValidationError([issue]) from error
        labels = {self.reader.language: DataLabels(title=description.title or file.stem, columns=description.columns)}
        for language, by_file in self.translations.items():
            if translated := by_file.get(file.name):
                title = translated.title or description.title or file.stem
                labels[language] = DataLabels(title=title, columns=description.columns | translated.columns)
        warnings = {column: _convert_table_error(warning) for column, warning in table.column_errors.items()}
        return DataSource(file.stem, path, table.frame, description.credit, labels, warnings)


def _convert_table_error(error: TableError) -> ValidationIssue:
    return ValidationIssue(error.name, error.line, error.message)
