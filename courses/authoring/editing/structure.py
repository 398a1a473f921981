"""Adds, renames, reorders, duplicates and removes the lessons and exercises of a draft."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.utils.translation import gettext as _

from courses.authoring.editing import directives
from courses.authoring.editing.drafts import Draft
from courses.authoring.editing.errors import DraftOperationError
from courses.authoring.editing.identifiers import create_unique_id
from courses.authoring.editing.listing import (
    LESSON_LISTS,
    find_lesson_paths,
    get_exercises,
    list_exercises,
    list_lesson_ids,
)
from courses.content.files import COURSE_FILE
from courses.content.issues import CourseValidationError
from courses.content.outline import MAX_TITLE_LENGTH
from courses.content.renames import iter_later_slugs

ID_PATTERN = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,49}")
RESERVED_DIRECTORIES = {"data"}


def add_lesson(draft: Draft, title: str) -> str:
    if not 0 < len(title.strip()) <= MAX_TITLE_LENGTH or "\0" in title:
        raise DraftOperationError(_("Give a title of at most %(limit)d characters.") % {"limit": MAX_TITLE_LENGTH})
    with draft.lock():
        lesson_id = create_unique_id(title, _get_used_lesson_ids(draft), "lesson")
        draft.write_file(f"{lesson_id}/lesson.md", directives.set_title("", title))
        with draft.edit_yaml(COURSE_FILE) as course:
            course["lessons"] = [*(course.get("lessons") or []), lesson_id]
    return lesson_id


def rename_lesson(draft: Draft, lesson_id: str, new_id: str, title: str = "") -> None:
    with draft.lock():
        require_lesson(draft, lesson_id)
        if title:
            path = f"{lesson_id}/lesson.md"
            draft.write_file(path, directives.set_title(draft.read_text(path), title))
        if new_id == lesson_id:
            return
        own_ids = _find_earlier_slugs(draft, lesson_id) - _get_directories(draft)
        _check_new_id(new_id, _get_used_lesson_ids(draft) - own_ids)
        files = _get_directory_files(draft, lesson_id)
        draft.write_files(
            {f"{lesson_id}/{name}": None for name in files}
            | {f"{new_id}/{name}": content for name, content in files.items()}
        )
        _rewrite_lesson_references(draft, lesson_id, new_id)
        _edit_lesson_lists(draft, lambda ids: [new_id if item == lesson_id else item for item in ids])
        _record_rename(draft, lesson_id, new_id)


def move_lesson(draft: Draft, lesson_id: str, offset: int) -> None:
    with draft.lock():
        require_lesson(draft, lesson_id)
        lesson_ids = list_lesson_ids(draft)
        if neighbour := _find_neighbour(lesson_ids, lesson_id, offset):
            with draft.edit_yaml(COURSE_FILE) as course:
                course["lessons"] = _swap_items(lesson_ids, lesson_id, neighbour)


def set_visibility(draft: Draft, lesson_id: str, visibility: str) -> None:
    """`visibility` is one of LESSON_LISTS. The lesson stays in `lessons` too, which retains its position."""
    with draft.lock():
        require_lesson(draft, lesson_id)
        if visibility not in LESSON_LISTS:
            raise DraftOperationError(_("Choose who can see the lesson."))
        with draft.edit_yaml(COURSE_FILE) as course:
            course["lessons"] = list_lesson_ids(draft)
            for key in LESSON_LISTS[1:]:
                course[key] = [item for item in list_lesson_ids(draft, (key,)) if item != lesson_id]
                course[key] += [lesson_id] * (key == visibility)
                if not course[key]:
                    del course[key]


def duplicate_lesson(draft: Draft, lesson_id: str) -> str:
    with draft.lock():
        require_lesson(draft, lesson_id)
        new_id = create_unique_id(lesson_id, _get_used_lesson_ids(draft), "lesson")
        draft.write_files({f"{new_id}/{name}": data for name, data in _get_directory_files(draft, lesson_id).items()})
        markdown = draft.read_text(path := f"{new_id}/lesson.md")
        draft.write_file(path, directives.set_title(markdown, _format_copy_title(directives.get_title(markdown))))
        _edit_lesson_lists(
            draft, lambda ids: [added for item in ids for added in ([item, new_id] if item == lesson_id else [item])]
        )
    return new_id


def remove_lesson(draft: Draft, lesson_id: str) -> None:
    with draft.lock():
        require_lesson(draft, lesson_id)
        draft.write_files({f"{lesson_id}/{name}": None for name in _get_directory_files(draft, lesson_id)})
        _edit_lesson_lists(draft, lambda ids: [item for item in ids if item != lesson_id])
        _remove_unused_descriptions(draft)


def remove_file(draft: Draft, path: str) -> None:
    with draft.lock():
        if path != COURSE_FILE and path in draft.files.contents:
            draft.delete_file(path)
            _remove_unused_descriptions(draft)


def discard_file_changes(draft: Draft, path: str) -> None:
    """Retains the renames of the lessons that still have changes, since their submissions would be detached."""
    with draft.lock():
        renamed = {}
        with suppress(CourseValidationError):
            renamed = _get_renamed(draft) if path == COURSE_FILE else {}
        draft.discard(path)
        changed_directories = {changed_path.partition("/")[0] for changed_path in draft.state.changed_paths}
        for old_slug, new_slug in renamed.items():
            final_slugs = [new_slug, *iter_later_slugs(new_slug, renamed)]
            if any(slug.partition("/")[0] in changed_directories for slug in final_slugs):
                _record_rename(draft, old_slug, new_slug)


def _remove_unused_descriptions(draft: Draft) -> None:
    """Removes the entries of course.yaml whose data file is no longer in the draft."""
    names = {path.rpartition("/")[2] for path in draft.files.contents}
    with draft.edit_yaml(COURSE_FILE) as course:
        if isinstance(descriptions := course.get("data"), dict):
            course["data"] = {name: entry for name, entry in descriptions.items() if name in names}


def add_exercise(draft: Draft, lesson_id: str, exercise: dict[str, Any]) -> str:
    """Appends `exercise` with a unique id, which it returns."""
    with draft.lock():
        require_lesson(draft, lesson_id)
        preferred_id = str(exercise.get("id") or exercise.get("title") or "")
        exercise_id = create_unique_id(preferred_id, _get_used_exercise_ids(draft, lesson_id), "question")
        with draft.edit_yaml(f"{lesson_id}/exercises.yaml") as lesson:
            lesson["exercises"] = [*get_exercises(lesson), {"id": exercise_id} | exercise | {"id": exercise_id}]
    return exercise_id


def rename_exercise(draft: Draft, lesson_id: str, exercise_id: str, new_id: str, title: str = "") -> None:
    with draft.lock():
        require_exercise(draft, lesson_id, exercise_id)
        path, slug = f"{lesson_id}/exercises.yaml", f"{lesson_id}/{exercise_id}"
        if title:
            draft.write_yaml(path, ("exercises", exercise_id, "title"), title)
        if new_id == exercise_id:
            return
        own_ids = {earlier.partition("/")[2] for earlier in _find_earlier_slugs(draft, slug)}
        own_ids -= {exercise["id"] for exercise in list_exercises(draft, lesson_id)}
        _check_new_id(new_id, _get_used_exercise_ids(draft, lesson_id) - own_ids)
        with draft.edit_yaml(path) as lesson:
            for exercise in get_exercises(lesson):
                if _get_id(exercise) == exercise_id:
                    exercise["id"] = new_id
                elif get_leader_id(exercise) == exercise_id:
                    exercise["variants"]["same_as"] = new_id
        _edit_translations(draft, lesson_id, exercise_id, [new_id])
        _edit_markdown(draft, lesson_id, lambda markdown: directives.replace_exercise(markdown, exercise_id, [new_id]))
        _record_rename(draft, slug, f"{lesson_id}/{new_id}")


def move_exercise(draft: Draft, lesson_id: str, exercise_id: str, offset: int) -> None:
    """Swaps the exercise with its neighbour on the lesson's page."""
    with draft.lock():
        require_exercise(draft, lesson_id, exercise_id)
        page_ids = [exercise["id"] for exercise in list_exercises(draft, lesson_id)]
        if not (neighbour := _find_neighbour(page_ids, exercise_id, offset)):
            return
        placed_ids = directives.find_exercise_lines(draft.read_text(f"{lesson_id}/lesson.md"))
        if exercise_id in placed_ids or neighbour in placed_ids:
            # lesson.md determines the order, so exercises.yaml, whose order `same_as` constrains, need not change.
            _edit_markdown(draft, lesson_id, lambda text: directives.swap_exercises(text, exercise_id, neighbour))
            return
        with draft.edit_yaml(f"{lesson_id}/exercises.yaml") as lesson:
            by_id = {_get_id(exercise): exercise for exercise in get_exercises(lesson)}
            lesson["exercises"] = _swap_items(lesson["exercises"], by_id[exercise_id], by_id[neighbour])
            first_id, second_id = (neighbour, exercise_id) if offset > 0 else (exercise_id, neighbour)
            if get_leader_id(by_id[first_id]) == second_id:
                raise DraftOperationError(_("An exercise must come after the one whose variants it shares."))


def duplicate_exercise(draft: Draft, lesson_id: str, exercise_id: str) -> str:
    with draft.lock():
        require_exercise(draft, lesson_id, exercise_id)
        new_id = create_unique_id(exercise_id, _get_used_exercise_ids(draft, lesson_id), "question")
        with draft.edit_yaml(f"{lesson_id}/exercises.yaml") as lesson:
            index = [_get_id(exercise) for exercise in lesson["exercises"]].index(exercise_id)
            duplicate = lesson["exercises"][index] | {"id": new_id}
            if title := duplicate.get("title"):
                duplicate["title"] = _format_copy_title(title)
            lesson["exercises"].insert(index + 1, duplicate)
        ids = [exercise_id, new_id]
        _edit_markdown(draft, lesson_id, lambda markdown: directives.replace_exercise(markdown, exercise_id, ids))
    return new_id


def remove_exercise(draft: Draft, lesson_id: str, exercise_id: str) -> None:
    with draft.lock():
        removed = require_exercise(draft, lesson_id, exercise_id)
        with draft.edit_yaml(f"{lesson_id}/exercises.yaml") as lesson:
            lesson["exercises"] = [exercise for exercise in lesson["exercises"] if _get_id(exercise) != exercise_id]
            # The first exercise that shared its variants now defines them for the others.
            followers = [exercise for exercise in lesson["exercises"] if get_leader_id(exercise) == exercise_id]
            for follower in followers[1:]:
                follower["variants"]["same_as"] = followers[0]["id"]
            if followers:
                followers[0]["variants"] = removed.get("variants")
        _edit_translations(draft, lesson_id, exercise_id, [])
        _edit_markdown(draft, lesson_id, lambda markdown: directives.replace_exercise(markdown, exercise_id, []))


def require_lesson(draft: Draft, lesson_id: str) -> None:
    if lesson_id not in list_lesson_ids(draft):
        raise DraftOperationError(_("The draft has no lesson “%(id)s”.") % {"id": lesson_id})


def require_exercise(draft: Draft, lesson_id: str, exercise_id: str) -> dict[str, Any]:
    require_lesson(draft, lesson_id)
    for exercise in list_exercises(draft, lesson_id):
        if exercise["id"] == exercise_id:
            return exercise
    raise DraftOperationError(_("The draft has no exercise “%(id)s”.") % {"id": f"{lesson_id}/{exercise_id}"})


def get_leader_id(exercise: Any) -> str | None:
    variants = exercise.get("variants") if isinstance(exercise, dict) else None
    return variants.get("same_as") if isinstance(variants, dict) else None


def _get_id(exercise: Any) -> str | None:
    return exercise.get("id") if isinstance(exercise, dict) else None


def _format_copy_title(title: str) -> str:
    return _("%(title)s (copy)") % {"title": title}


def _find_neighbour(ids: list[str], item_id: str, offset: int) -> str | None:
    index = ids.index(item_id) + offset
    return ids[index] if 0 <= index < len(ids) else None


def _swap_items[T](items: list[T], first: T, second: T) -> list[T]:
    return [second if item == first else first if item == second else item for item in items]


def _get_directories(draft: Draft) -> set[str]:
    return {path.partition("/")[0] for path in draft.files.contents} | RESERVED_DIRECTORIES


def _get_directory_files(draft: Draft, directory: str) -> dict[str, bytes]:
    prefix = f"{directory}/"
    return {path.removeprefix(prefix): data for path, data in draft.files.contents.items() if path.startswith(prefix)}


def _get_renamed(draft: Draft) -> dict[str, str]:
    renamed = draft.read_yaml(COURSE_FILE, ("renamed",))
    return {old: str(new) for old, new in renamed.items()} if isinstance(renamed, dict) else {}


def _get_known_slugs(draft: Draft) -> set[str]:
    """The past, present and pending slugs of published rows. A new item with one would inherit its submissions."""
    renamed = _get_renamed(draft)
    slugs = {*renamed, *draft.course.lessons.values_list("slug", flat=True)}
    slugs.update(draft.course.exercises.values_list("slug", flat=True))
    return slugs | {later for slug in slugs for later in iter_later_slugs(slug, renamed)}


def _find_earlier_slugs(draft: Draft, slug: str) -> set[str]:
    renamed = _get_renamed(draft)
    return {known for known in _get_known_slugs(draft) if slug in iter_later_slugs(known, renamed)}


def _get_used_lesson_ids(draft: Draft) -> set[str]:
    return {*_get_directories(draft), *list_lesson_ids(draft), *_get_known_slugs(draft)}


def _get_used_exercise_ids(draft: Draft, lesson_id: str) -> set[str]:
    known_ids = {slug.partition("/")[2] for slug in _get_known_slugs(draft) if slug.startswith(f"{lesson_id}/")}
    return known_ids | {exercise["id"] for exercise in list_exercises(draft, lesson_id)}


def _check_new_id(new_id: str, used_ids: set[str]) -> None:
    if not ID_PATTERN.fullmatch(new_id):
        raise DraftOperationError(_("Write an ID with at most 50 plain letters, digits and hyphens."))
    if new_id in used_ids:
        raise DraftOperationError(_("The ID “%(id)s” is or has been in use. Choose another.") % {"id": new_id})


def _record_rename(draft: Draft, old_slug: str, new_slug: str) -> None:
    """Records the rename in course.yaml, so that it also applies when the downloaded directory is loaded."""
    if old_slug in _get_known_slugs(draft):
        renamed = _get_renamed(draft) | {old_slug: new_slug}
        renamed.pop(new_slug, None)
        draft.write_yaml(COURSE_FILE, ("renamed",), renamed)


def _edit_lesson_lists(draft: Draft, transform: Callable[[list[str]], list[str]]) -> None:
    with draft.edit_yaml(COURSE_FILE) as course:
        for key in LESSON_LISTS:
            if isinstance(course.get(key), list):
                course[key] = transform(course[key])


def _edit_markdown(draft: Draft, lesson_id: str, transform: Callable[[str], str]) -> None:
    for path in find_lesson_paths(draft.files, lesson_id, "lesson", "md"):
        if (updated := transform(markdown := draft.read_text(path))) != markdown:
            draft.write_file(path, updated)


def _edit_translations(draft: Draft, lesson_id: str, exercise_id: str, new_ids: list[str]) -> None:
    for path in find_lesson_paths(draft.files, lesson_id, "exercises", "yaml"):
        if isinstance(draft.read_yaml(path, ("exercises",)), dict):
            with draft.edit_yaml(path) as translation:
                translation["exercises"] = {
                    new_id: texts
                    for old_id, texts in translation["exercises"].items()
                    for new_id in (new_ids if old_id == exercise_id else [old_id])
                }


def _rewrite_lesson_references(draft: Draft, old_id: str, new_id: str) -> None:
    """Updates relative links and paths, such as `../old-id/#fit` and `../old-id/crab.png`."""
    pattern = re.compile(rf"(?<=\.\./){re.escape(old_id)}(?=[/)#])")
    for path in [path for path in draft.files.contents if path.endswith((".md", ".yaml"))]:
        if (updated := pattern.sub(new_id, text := draft.read_text(path))) != text:
            draft.write_file(path, updated)
