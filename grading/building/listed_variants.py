"""Build the variants that an author lists in full, each with its own text and keys."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from grading.building.displays import DisplayPlan
from grading.building.plans import Plan
from grading.building.variants import ExerciseBuilder
from grading.questions import Question
from grading.sources.datasets import Dataset
from grading.specs import ExerciseSpec


def generate_listed_questions(
    lesson_id: str,
    exercise: ExerciseSpec,
    lesson_plan: Plan,
    source: Dataset,
    display_plan: DisplayPlan | None,
    stored: Mapping[tuple[str, int], Question],
) -> Iterator[Question]:
    assert exercise.variants
    plan, listed = lesson_plan.for_exercise(exercise), exercise.listed_exercises
    original = ExerciseBuilder(lesson_id, exercise, plan, source, display_plan)
    for variant in (0, *exercise.variants.numbers):
        builder, text = original, {}
        if (index := exercise.variants.get_listed_index(variant)) is not None:
            builder = ExerciseBuilder(
                lesson_id,
                listed[index],
                # The seed sets the order of shuffled options.
                replace(lesson_plan.for_exercise(listed[index]), seed=f"{plan.seed}/{variant}"),
                source,
                display_plan and display_plan.listed_plans[index],
                (*original.path, "variants", "listed", index),
            )
            text = {path: markdown for path, markdown in listed[index].text.items() if path != "title"}
        previous = stored.get((builder.id, variant))
        if previous and builder.can_reuse(previous):
            yield previous if previous.text == text else replace(previous, text=text)
        else:
            yield replace(builder.original, variant=variant, text=text)
