"""A lesson's questions, values and models. Errors in its exercises.yaml raise SpecError."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

import pandas as pd

from glmkit import FittedModel
from grading.building.displays import DisplayPlan
from grading.building.listed_variants import generate_listed_questions
from grading.building.plans import MAX_DRAWS, Origin, Plan, get_exercise_path
from grading.building.variants import ExerciseBuilder, VariantGroup, get_default_draw
from grading.draws.context import BuildContext
from grading.numbers.notation import Value
from grading.questions import Question
from grading.sources.base import VariantInputs
from grading.sources.datasets import Dataset
from grading.specs import ExerciseSpec, LessonSpec

Tables = Mapping[str, pd.DataFrame]


def build_questions(
    lesson_id: str,
    spec: LessonSpec,
    tables: Tables,
    secret: str,
    stored: Mapping[tuple[str, int], Question] | None = None,
    only: Collection[str] | None = None,
    max_draws: int = MAX_DRAWS,
    displays: Mapping[str, DisplayPlan] | None = None,
    variant: int | None = None,
    original_slugs: Mapping[str, str] | None = None,
) -> Iterator[Question]:
    """Lazily yield every variant of every exercise, or of those in `only`.

    `stored` holds the questions of the last load, by exercise and variant. Their draws are reused, and so are their
    keys if the exercise's logic is unchanged. `displays` is by exercise id. With `variant`, no other is drawn, so
    that one is not compared with the rest of its pool. It does not apply to listed variants. `original_slugs`
    holds, by exercise id, the `lesson/id` under which an exercise was first built.
    """
    source, lesson_plan = Dataset(spec.sources, tables), Plan.for_lesson(spec, f"{secret}/{lesson_id}", max_draws)
    origins = {key: Origin(slug.partition("/")[2], f"{secret}/{slug}") for key, slug in (original_slugs or {}).items()}
    lesson_plan = replace(lesson_plan, origins=origins)
    groups: dict[str, list[ExerciseSpec]] = {}
    for exercise in spec.exercises:
        groups.setdefault(spec.get_draw_leader(exercise).id, []).append(exercise)
    for exercises in groups.values():
        ids = {f"{lesson_id}/{exercise.id}": exercise.id for exercise in exercises}
        selected_ids = {
            full_id for full_id, short_id in ids.items() if only is None or full_id in only or short_id in only
        }
        if selected_ids:
            if spec.scripts:  # Their results depend on the group's drawn values.
                source = Dataset(
                    spec.sources,
                    tables,
                    VariantInputs(draw=get_default_draw(exercises[0].variants, get_exercise_path(spec, exercises[0]))),
                )
            if (leader := exercises[0]).variants and leader.variants.listed:
                display_plan = (displays or {}).get(leader.id)
                yield from generate_listed_questions(lesson_id, leader, lesson_plan, source, display_plan, stored or {})
                continue
            group = VariantGroup(
                [
                    ExerciseBuilder(
                        lesson_id,
                        exercise,
                        lesson_plan.for_exercise(exercise),
                        source,
                        (displays or {}).get(exercise.id),
                    )
                    for exercise in exercises
                ],
                stored or {},
            )
            questions = group.generate_questions() if variant is None else group.build_single_variant(variant)
            yield from (question for question in questions if question.exercise in selected_ids)


def compute_lesson_values(spec: LessonSpec, tables: Tables) -> dict[str, Value]:
    context = create_lesson_context(spec, tables)
    return {name: context.get_value(name) for name in spec.values}


def fit_model(spec: LessonSpec, name: str, tables: Tables) -> FittedModel:
    return create_lesson_context(spec, tables).get_fit(name).model


def create_lesson_context(spec: LessonSpec, tables: Tables) -> BuildContext:
    return BuildContext(Plan.for_lesson(spec), Dataset(spec.sources, tables), {})
