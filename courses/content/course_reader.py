"""Parses and validates a course's files, without database access, model fitting or code execution."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import PurePosixPath

from courses.content.data_sets import DataRegistry
from courses.content.documents import Document
from courses.content.file_reader import FileReader
from courses.content.files import COURSE_FILE, CourseFiles
from courses.content.issues import CourseValidationError, ValidationIssue, format_suggestion
from courses.content.lesson_reader import read_lesson
from courses.content.source import CourseSource, LessonSource
from courses.content.specs import CourseFile, CourseTranslation
from grading.markup import find_markup_errors


def read_course_file(files: CourseFiles) -> tuple[CourseFile, Document]:
    """The result is shared between callers, which must not modify it."""
    return _parse_course_file(files.contents.get(COURSE_FILE))


# Every preview in the editor reads the same file again.
@lru_cache(maxsize=1)
def _parse_course_file(content: bytes | None) -> tuple[CourseFile, Document]:
    files = CourseFiles({} if content is None else {COURSE_FILE: content})
    # Read twice: the file's `language` determines the code page of a file that Windows saved as "ANSI".
    language = FileReader(files).read_yaml(COURSE_FILE, CourseFile)[0].language
    return FileReader(files, language).read_yaml(COURSE_FILE, CourseFile)


def read_course(files: CourseFiles) -> CourseSource:
    spec, document = read_course_file(files)
    reader = FileReader(files, spec.language)
    reader.errors += [
        document.create_issue(["summary"], message) for _, message in find_markup_errors(spec.summary, ())
    ]
    translations: dict[str, CourseTranslation] = {}
    for language, file in reader.find_translations(COURSE_FILE).items():
        with reader.collect_errors():
            translations[language] = reader.read_yaml(file, CourseTranslation, language)[0]
    registry = DataRegistry(
        reader, spec.data, {language: translation.data for language, translation in translations.items()}, document
    )
    lessons = [
        read_lesson(reader, registry, lesson, is_draft=lesson in spec.hidden_lessons)
        for lesson in _iter_lesson_ids(reader, spec, document)
    ]
    _read_described_data(reader, registry, spec, document)
    if reader.errors:
        raise CourseValidationError(reader.errors)
    texts = {
        language: {"title": translated.title or spec.title, "summary": translated.summary or spec.summary}
        for language, translated in {spec.language: CourseTranslation(), **translations}.items()
    }
    return CourseSource(
        files, spec, texts, tuple(filter(None, lessons)), registry.by_name, tuple(sorted(reader.warnings))
    )


def read_single_lesson(files: CourseFiles, lesson_id: str) -> LessonSource:
    """Reads one lesson and its data, whatever errors the other lessons have."""
    spec, document = read_course_file(files)
    reader = FileReader(files, spec.language)
    registry = DataRegistry(reader, spec.data, {}, document)
    lesson = read_lesson(reader, registry, lesson_id, is_draft=lesson_id in spec.hidden_lessons)
    if lesson is None or reader.errors:
        raise CourseValidationError(reader.errors)
    return lesson


def _iter_lesson_ids(reader: FileReader, spec: CourseFile, document: Document) -> Iterator[str]:
    """A draft that is also listed in `lessons` keeps its position; other drafts come last."""
    paths = [PurePosixPath(path) for path in reader.files.contents]
    lesson_directories = sorted(
        {path.parts[0] for path in paths if len(path.parts) == 2 and path.name.startswith("lesson.")}
    )
    directories = {path.parts[0] for path in paths if len(path.parts) > 1}
    seen_ids: set[str] = set()
    for key, lessons in (("lessons", spec.lessons), ("drafts", spec.drafts), ("exam_only", spec.exam_only)):
        for index, lesson in enumerate(lessons):
            if lesson in lessons[:index]:
                reader.errors.append(document.create_issue((key, index), f'"{lesson}" is listed twice. Keep one.'))
            elif lesson not in directories:
                message = f'there is no lesson directory "{lesson}". {format_suggestion(lesson, lesson_directories)}'
                reader.errors.append(document.create_issue((key, index), message))
            elif lesson not in seen_ids:
                seen_ids.add(lesson)
                yield lesson
    for directory in set(lesson_directories) - seen_ids:
        message = f'"{directory}" is in neither lessons nor drafts, so it is left out.'
        reader.warnings.append(document.create_issue(["lessons"], message))


def _read_described_data(reader: FileReader, registry: DataRegistry, spec: CourseFile, document: Document) -> None:
    for file, description in spec.data.items():
        with reader.collect_errors():
            loaded = registry.by_name.get(PurePosixPath(file).stem)
            parent_directories = (path.partition("/")[0] for path in reader.files.contents if path.endswith(f"/{file}"))
            source = loaded or registry.load_data_set(file, next(parent_directories, ""), document, ("data", file))
            reader.errors += _find_unknown_columns(document, file, set(description.columns), list(source.frame.columns))


def _find_unknown_columns(
    document: Document, file: str, described_columns: set[str], columns: list[str]
) -> Iterator[ValidationIssue]:
    for column in described_columns - set(columns):
        message = f'{file} has no column "{column}". {format_suggestion(column, columns)}'
        yield document.create_issue(("data", file, "columns", column), message)
