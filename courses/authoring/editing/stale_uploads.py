"""Finds the files of an uploaded zip that derive from an earlier version of the course.

A zip does not record what it was made from, and its files may come from several downloads. So each file is compared
with that file's history, and its nearest version is taken as its base.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from courses.content.files import CourseFiles, unpack_archive
from courses.content.models import Course


@dataclass(frozen=True)
class StaleFile:
    path: str
    base_version: int
    is_edited: bool  # whether the upload differs from `base_version` too


def find_stale_files(
    upload: CourseFiles, current_files: CourseFiles, course: Course, author_id: int
) -> list[StaleFile]:
    """The files in which publishing `upload` would undo a later change."""
    paths = {
        path
        for path in {*upload.contents, *current_files.contents}
        if upload.contents.get(path) != current_files.contents.get(path)
    }
    # By path: the smallest distance so far, and the version that has it.
    nearest: dict[str, tuple[float, int]] = {}
    base_contents: dict[str, bytes | None] = {}
    for number, version_author_id, files in _read_versions(course):
        for path in paths:
            content = files.contents.get(path)
            distance = _get_distance(upload.contents.get(path), content)
            best_distance = nearest.get(path, (float("inf"),))[0]
            # A tie means that the upload rewrites the lines that this version changed, which is safe for their author.
            wins_tie = version_author_id == author_id or content == base_contents.get(path)
            if distance < best_distance or (distance == best_distance != float("inf") and wins_tie):
                nearest[path], base_contents[path] = (distance, number), content
    return [
        StaleFile(path, number, is_edited=distance > 0)
        for path, (distance, number) in sorted(nearest.items())
        if base_contents[path] != current_files.contents.get(path)
    ]


def keep_current_files(upload: CourseFiles, current_files: CourseFiles, paths: set[str]) -> CourseFiles:
    uploaded = {path: content for path, content in upload.contents.items() if path not in paths}
    return CourseFiles(uploaded | {path: content for path, content in current_files.contents.items() if path in paths})


def _read_versions(course: Course) -> Iterator[tuple[int, int | None, CourseFiles]]:
    rows = course.versions.filter(number__lte=course.version).order_by("number")
    for number, author_id, archive in rows.values_list("number", "author", "archive").iterator(chunk_size=1):
        yield number, author_id, unpack_archive(bytes(archive))


def _get_distance(first: bytes | None, second: bytes | None) -> float:
    """The number of lines that only one of the two has. None is a missing file, and matches only None."""
    if first is None or second is None:
        return 0 if first is second else float("inf")
    first_lines, second_lines = Counter(first.splitlines()), Counter(second.splitlines())
    distance = (first_lines - second_lines).total() + (second_lines - first_lines).total()
    # Reordered lines are an edit, though no line differs.
    return distance or 0.5 * (first.splitlines() != second.splitlines())
