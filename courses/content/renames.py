"""Follows the `renamed` mapping of course.yaml, whose keys and values are lesson ids or `lesson/exercise` slugs."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache

from courses.content.files import unpack_archive
from courses.content.issues import CourseValidationError
from courses.content.models import ContentVersion, Course
lazy from courses.content.course_reader import read_course_file


def read_current_renames(course: Course) -> Mapping[str, str]:
    row = course.versions.filter(number=course.version).values_list("pk", "digest").first()
    return _read_renames(*row) if row else {}


@lru_cache(maxsize=256)
def _read_renames(version_id: int, _digest: str) -> Mapping[str, str]:
    """Cached because any request for a missing lesson reads it. SQLite reuses ids, so `_digest` is in the key."""
    archive = ContentVersion.objects.values_list("archive", flat=True).get(pk=version_id)
    with suppress(CourseValidationError):
        return read_course_file(unpack_archive(bytes(archive)))[0].renamed
    return {}


def find_renamed_slug(course: Course, slug: str, current_slugs: Collection[str]) -> str | None:
    """The one of `current_slugs` that `slug` has become, or None if `slug` is current or unknown."""
    if slug in current_slugs:
        return None
    later_slugs = iter_later_slugs(slug, read_current_renames(course))
    return next((later for later in later_slugs if later in current_slugs), None)


def iter_later_slugs(slug: str, renamed: Mapping[str, str]) -> Iterator[str]:
    """Yields every slug that `slug` may have become, nearest first."""
    slugs = [slug]
    for current in slugs:
        lesson, separator, exercise = current.partition("/")
        successors = [renamed.get(current), lesson in renamed and f"{renamed[lesson]}{separator}{exercise}"]
        for successor in successors:
            if successor and successor not in slugs and ("/" in successor) == ("/" in slug):
                slugs.append(successor)
                yield successor
