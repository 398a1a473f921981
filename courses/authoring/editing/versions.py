"""The files of a course's published versions."""

from functools import lru_cache

from courses.content.files import CourseFiles, unpack_archive
from courses.content.models import ContentVersion, Course


def load_version_files(course: Course, version: int) -> CourseFiles:
    row = ContentVersion.objects.filter(course=course, number=version).values_list("pk", "digest").first()
    return _unpack_version(*row) if row else CourseFiles({})


@lru_cache(maxsize=3)
def _unpack_version(version_id: int, _digest: str) -> CourseFiles:
    """Cached because every autosave reads it. `_digest` is in the cache key because SQLite reuses ids."""
    return unpack_archive(bytes(ContentVersion.objects.values_list("archive", flat=True).get(pk=version_id)))
