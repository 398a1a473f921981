"""Adds uploaded data files and images to a draft."""

import itertools
import unicodedata
from pathlib import PurePosixPath

from django.utils.translation import gettext as _

from courses.authoring.editing.drafts import Draft
from courses.authoring.editing.errors import DraftOperationError
from courses.common.tables import DATA_SUFFIXES, TableError, read_data
from courses.content.files import MIB, CourseFiles
from courses.content.images import MAX_IMAGE_BYTES, MEDIA_TYPES

MAX_STEM_LENGTH = 60


def is_data_path(path: str) -> bool:
    return path.lower().endswith(DATA_SUFFIXES)


def is_image_path(path: str) -> bool:
    return PurePosixPath(path).suffix.lower() in MEDIA_TYPES


def list_data_paths(files: CourseFiles) -> list[str]:
    return sorted(filter(is_data_path, files.contents), key=lambda path: PurePosixPath(path).name.casefold())


def add_data_file(draft: Draft, name: str, content: bytes) -> str:
    """Returns the file name. A file of that name is replaced; a new one is stored in `data/`."""
    name = _sanitize_name(name, "_")
    if not is_data_path(name):
        raise DraftOperationError(
            _("A data file's name ends in one of %(suffixes)s.") % {"suffixes": ", ".join(DATA_SUFFIXES)}
        )
    try:
        read_data(content, name, draft.language)
    except TableError as error:
        raise DraftOperationError(str(error)) from error
    with draft.lock():
        # Code refers to a table by its stem, so two files cannot share one.
        paths = [path for path in list_data_paths(draft.files) if PurePosixPath(path).stem == PurePosixPath(name).stem]
        if other := next((path for path in paths if PurePosixPath(path).name != name), None):
            message = _("The course has %(other)s already. Rename %(name)s, or remove the other file.")
            raise DraftOperationError(message % {"other": other, "name": name})
        draft.write_files(dict.fromkeys(paths or [f"data/{name}"], content))
    return name


def add_image(draft: Draft, lesson_id: str, name: str, content: bytes) -> str:
    """Returns the image's source, relative to the lesson. Another image of that name is never replaced."""
    if not is_image_path(name) or len(content) > MAX_IMAGE_BYTES:
        message = _("An image is PNG, JPEG, GIF, WebP or SVG, of at most %(size)d MiB.")
        raise DraftOperationError(message % {"size": MAX_IMAGE_BYTES // MIB})
    with draft.lock():
        path = find_available_path(draft.files, f"{lesson_id}/{_sanitize_name(name, '-')}", content)
        draft.write_file(path, content)
    return PurePosixPath(path).name


def find_available_path(files: CourseFiles, preferred_path: str, content: bytes) -> str:
    """Numbers the stem until the path is unused or already holds `content`."""
    path = PurePosixPath(preferred_path)
    numbered = (str(path.with_stem(f"{path.stem}-{number}")) for number in itertools.count(2))
    return next(item for item in itertools.chain([str(path)], numbered) if files.contents.get(item, content) == content)


def _sanitize_name(name: str, separator: str) -> str:
    """A data file's stem becomes a variable in R and Python, and an image's name part of a Markdown link."""
    path = PurePosixPath(unicodedata.normalize("NFC", name))
    characters = (item if unicodedata.category(item)[0] in "LMN" or item in "-_" else " " for item in path.stem)
    stem = separator.join("".join(characters).split()).lstrip("-")[:MAX_STEM_LENGTH]
    return f"{stem or 'file'}{path.suffix.lower()}"
