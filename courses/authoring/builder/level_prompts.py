"""Keeps prompts consistent with their keys when the order of a factor's levels changes."""

import re
from contextlib import suppress
from pathlib import PurePosixPath

from courses.authoring.builder.excerpts import get_exercises_path, select_exercise, select_files
from courses.authoring.editing.drafts import Draft
from courses.authoring.editing.listing import get_exercises, list_lesson_ids
from courses.content.issues import CourseValidationError

REFERENCE_SENTENCE = "The reference level of {variable} is {level}."


def update_level_prompts(draft: Draft, path: str, column: str, labels: list[str], reference: str | None) -> list[str]:
    """Writes `reference` into the generated sentence of each exercise that uses the table at `path`.

    Returns the slugs of those whose prompt names one of `labels` in any other way, which the author must review.
    """
    if not labels:
        return []
    label_pattern = re.compile(rf"(?<!\w)({'|'.join(map(re.escape, labels))})(?!\w)")
    sentences = {label: REFERENCE_SENTENCE.format(variable=f"`{column}`", level=f"`{label}`") for label in labels}
    slugs = []
    for lesson_id in list_lesson_ids(draft):
        if str(PurePosixPath(path).parent) not in (lesson_id, "data", "."):
            continue
        # A lesson whose file is not YAML does not prevent the change.
        with suppress(CourseValidationError), draft.edit_yaml(get_exercises_path(lesson_id)) as lesson:
            for exercise in get_exercises(lesson):
                prompt = exercise.get("prompt") if isinstance(exercise, dict) else None
                if not (isinstance(prompt, str) and column in prompt and label_pattern.search(prompt)):
                    continue
                if path not in select_files(draft.files, select_exercise(lesson, exercise.get("id", ""))).contents:
                    continue
                if reference is not None:
                    for sentence in sentences.values():
                        exercise["prompt"] = exercise["prompt"].replace(sentence, sentences[reference])
                    prompt = exercise["prompt"].replace(sentences[reference], "")
                if label_pattern.search(prompt):
                    slugs.append(f"{lesson_id}/{exercise.get('id')}")
    return slugs
