"""The blocks of a lesson: text, exercises and code samples.

The template caches their HTML, so expensive fragments are passed as callables and rendered only on a cache miss.
"""

from collections.abc import Iterator
from datetime import datetime
from functools import partial
from typing import Any

from courses.assessment.assignments.variants import get_question_ids
from courses.assessment.policy.contexts import build_practice_contexts, get_learner_variants
from courses.content.models import Exercise, Lesson
from courses.content.pages import ExerciseBlock, RenderedLesson, SampleBlock
from courses.content.queries import get_exercise_text, load_question
from courses.enrolment.models import Enrolment
from courses.learning.exercises.view_models import build_view_models, get_anchor, load_latest_submissions, render_inputs
from grading.core.languages import get_language
from grading.kinds.code.editor import render_editor
from grading.widgets import render_prompt

SAMPLE_FIELD = "sample"


def build_blocks(
    lesson: Lesson, text: RenderedLesson, enrolment: Enrolment | None, now: datetime
) -> Iterator[dict[str, Any]]:
    exercises = list(Exercise.objects.filter(lesson=lesson, is_retired=False))
    blocks_by_slug = (
        _build_answerable_blocks(enrolment, exercises, now) if enrolment else _build_read_only_blocks(exercises)
    )
    number = 0
    for block in text.blocks:
        if isinstance(block, ExerciseBlock):
            number += 1
            yield {"kind": block.kind, "number": number, **blocks_by_slug[block.slug]}
        elif isinstance(block, SampleBlock):
            editor = partial(render_editor, SAMPLE_FIELD, f"sample-{block.name}", block.code)
            yield {"kind": block.kind, "name": block.name, "editor": editor}
        else:
            yield {"kind": block.kind, "html": block.html}


def _build_answerable_blocks(
    enrolment: Enrolment, exercises: list[Exercise], now: datetime
) -> dict[str, dict[str, Any]]:
    exercise_contexts = build_practice_contexts(enrolment, exercises, now)
    view_models = build_view_models(exercise_contexts, get_learner_variants(exercise_contexts), now)
    load_latest_submissions(view_models)
    return {view_model.context.exercise.slug: {"view_model": view_model} for view_model in view_models}


def _build_read_only_blocks(exercises: list[Exercise]) -> dict[str, dict[str, Any]]:
    ids = get_question_ids([(exercise.pk, 0) for exercise in exercises])
    blocks_by_slug = {}
    for exercise in exercises:
        question, text = load_question(ids[exercise.pk, 0]), get_exercise_text(exercise, get_language())
        blocks_by_slug[exercise.slug] = {
            "exercise": exercise,
            "anchor": get_anchor(exercise.slug),
            "prompt": partial(render_prompt, question, text),
            "inputs": partial(render_inputs, question, text, {}),
        }
    return blocks_by_slug
