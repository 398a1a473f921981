"""Images in a lesson and its exercises. They are stored as displays, so that no page loads from another host."""

import base64
import hashlib
import posixpath
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import unquote

from courses.content.displays.schemas import Picture
from courses.content.file_reader import FileReader
from courses.content.files import MIB
from courses.content.issues import ValidationIssue
from courses.content.outline import Outline
from grading.core.embeds import ATTACHMENT_SCHEME
from grading.core.exercise_text import ExerciseText
from grading.markup import find_images

MEDIA_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".svg": "image/svg+xml",
}
MAX_IMAGE_BYTES = 2 * MIB
# An exercise's image is part of the HTML of each page that shows it.
MAX_EXERCISE_IMAGE_BYTES = MIB // 2
MAX_ATTACHMENT_BYTES = 2 * MIB


class ImageError(Exception):
    """An image is missing, too large or of an unsupported type."""


def get_image_name(source: str) -> str:
    """The dot prevents collisions with authors' display names, which cannot contain one."""
    return f"picture.{hashlib.sha256(source.encode()).hexdigest()[:16]}"


def read_images(reader: FileReader, lesson: str, outlines: Iterable[Outline]) -> dict[str, Picture]:
    images = {}
    for outline in outlines:
        for source, line in outline.images.items():
            try:
                images[get_image_name(source)] = read_image(reader, lesson, source, MAX_IMAGE_BYTES)
            except ImageError as error:
                reader.errors.append(ValidationIssue(outline.file, line, str(error)))
    return images


def read_exercise_images(reader: FileReader, lesson: str, texts: Iterable[ExerciseText]) -> dict[str, Picture]:
    """By source. `find_embed_errors` reports those that cannot be read."""
    images = {}
    for source, _alternative in (
        image for text in texts for markdown in text.values() for image in find_images(markdown)
    ):
        with suppress(ImageError):
            images[source] = read_exercise_image(reader, lesson, source)
    return images


def read_exercise_image(reader: FileReader, lesson: str, source: str) -> Picture:
    """An image or an attachment."""
    if not source.startswith(ATTACHMENT_SCHEME):
        return read_image(reader, lesson, source, MAX_EXERCISE_IMAGE_BYTES)
    file = unquote(source.removeprefix(ATTACHMENT_SCHEME))
    if (data := reader.files.contents.get(posixpath.normpath(posixpath.join(lesson, file)))) is None:
        raise ImageError(f'the course has no attachment "{file}". Put the file in the lesson directory.')
    if len(data) > MAX_ATTACHMENT_BYTES:
        raise ImageError(f'the attachment "{file}" is over {MAX_ATTACHMENT_BYTES // MIB} MiB. Make it smaller.')
    encoded = base64.b64encode(data).decode()
    return Picture(media_type="application/octet-stream", base64=encoded, file_name=posixpath.basename(file))


def read_image(reader: FileReader, lesson: str, source: str, max_bytes: int) -> Picture:
    path = posixpath.normpath(posixpath.join(lesson, unquote(source)))
    data, media_type = reader.files.contents.get(path), MEDIA_TYPES.get(posixpath.splitext(path)[1].lower())
    if data is None:
        raise ImageError(f'the course has no image "{unquote(source)}". Put the file in the lesson directory.')
    if media_type is None or len(data) > max_bytes:
        raise ImageError(f"an image is PNG, JPEG, GIF, WebP or SVG, of at most {max_bytes / MIB:g} MiB. Save it again.")
    return Picture(media_type=media_type, base64=base64.b64encode(data).decode())
