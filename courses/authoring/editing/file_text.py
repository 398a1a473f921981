"""The paths, text and diffs of the files that the editor handles."""

import difflib
import re
import unicodedata

from courses.content.file_reader import FileReader
from courses.content.files import IGNORED_NAMES, CourseFiles
from courses.content.issues import CourseValidationError
from courses.content.specs import LANGUAGE_CODE

MAX_PATH_LENGTH = 200
TEXT_SUFFIXES = (".md", ".yaml", ".csv")
TRANSLATION_SUFFIX = re.compile(rf"\.({LANGUAGE_CODE})\.(?:md|yaml)$")
MAX_DIFF_LINES = 200


def is_valid_path(path: str) -> bool:
    """Hidden files are ignored when a course is read, so an edit to one would be lost."""
    return len(path) < MAX_PATH_LENGTH and all(map(_is_valid_name, path.split("/")))


def _is_valid_name(name: str) -> bool:
    # \w does not match combining marks, such as Thai vowels.
    letters = "".join(character for character in name if not unicodedata.category(character).startswith("M"))
    is_normalized = unicodedata.is_normalized("NFC", name)
    return is_normalized and name not in IGNORED_NAMES and bool(re.fullmatch(r"\w[\w .()-]*", letters))


def is_editable(path: str) -> bool:
    return path.endswith(TEXT_SUFFIXES) and is_valid_path(path)


def read_file_text(files: CourseFiles, path: str, language: str) -> str:
    """A translation, such as lesson.tr.md, is read in its own language's code page."""
    if path not in files.contents:
        return ""
    translation = TRANSLATION_SUFFIX.search(path)
    return FileReader(files).read_text(path, translation[1] if translation else language)


def diff_file(old: CourseFiles, new: CourseFiles, path: str, language: str) -> list[str]:
    """Returns the first lines of a unified diff, or none for data files and oversized files."""
    if not path.endswith((".md", ".yaml")):
        return []
    try:
        before, after = (read_file_text(files, path, language).splitlines() for files in (old, new))
    except CourseValidationError:
        return []
    lines = list(difflib.unified_diff(before, after, n=1, lineterm=""))[2:]
    return lines[:MAX_DIFF_LINES] + ["…"] * (len(lines) > MAX_DIFF_LINES)
