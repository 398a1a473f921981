"""Submit the answers to `fitmark grade`, and compare each verdict with its label."""

import os
import random
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from benchmarks.audit.answers import Answer, ProbeResults
from benchmarks.audit.catalogue import Dataset
from benchmarks.audit.course import VARIANT_LEADER_ID, Lesson, create_lesson, write_course
from benchmarks.audit.probes.base import ModelContext
from benchmarks.audit.processes import SendRequest, start_json_process
from benchmarks.audit.reference import Reference, Table

PASSED, FALSE_REJECTION, FALSE_ACCEPTANCE, ERROR = "passed", "false rejection", "false acceptance", "error"
# A wrong answer that is rejected for one of these reasons tests nothing.
VACUOUS_DIAGNOSES = ("bad-request", "code-error", "missing-package", "missing-variable")


@dataclass(frozen=True)
class Outcome:
    exercise: str
    variant: int
    category: str
    answer: Answer | None = None
    detail: str = ""


def create_request(exercise: str, variant: int, answer: Answer) -> dict[str, Any]:
    fields = {"answer": answer.text, "language": answer.language, "locale": answer.locale}
    return {"exercise": exercise, "variant": variant, **fields}


def classify_verdict(answer: Answer, verdict: dict[str, Any]) -> str:
    if verdict["status"] == "error":
        return ERROR
    if answer.is_honest:
        return PASSED if verdict["status"] == "correct" else FALSE_REJECTION
    if verdict["status"] == "correct":
        return FALSE_ACCEPTANCE
    return ERROR if verdict["diagnosis"] in VACUOUS_DIAGNOSES else PASSED


def audit_lesson(lesson: Lesson, grade: SendRequest, seed: int) -> Iterator[Outcome]:
    context = lesson.context
    variant_table: Table | None = None
    if any(exercise.has_variants for exercise in lesson.exercises):
        slug = f"{lesson.id}/{VARIANT_LEADER_ID}"
        answer = Answer(False, f'writeLines(readLines("{context.table.name}.csv"))', "", "r")
        verdict = grade(create_request(slug, lesson.variant_number, answer))
        if verdict["diagnosis"] == "missing-variable":
            variant_table = context.reference.store_table(context.table.name, verdict["output"])
        else:
            yield Outcome(slug, lesson.variant_number, ERROR, detail=verdict["feedback"])
    for exercise in lesson.exercises:
        slug = f"{lesson.id}/{exercise.id}"
        table, variant = (variant_table, lesson.variant_number) if exercise.has_variants else (context.table, 0)
        if table is None:
            continue
        results = ProbeResults(exercise.probe, context, table, random.Random(f"{seed}/{slug}"))
        generate_answers = results.generate_code_answers if exercise.is_code else results.generate_typed_answers
        answers = {(each.is_honest, each.text, each.locale): each for each in generate_answers(exercise.precision)}
        for error in results.errors:
            yield Outcome(slug, variant, ERROR, detail=f"An idiom does not run: {error}")
        for answer in answers.values():
            verdict = grade(create_request(slug, variant, answer))
            detail = f"{verdict['status']}, {verdict['diagnosis']}: {verdict['feedback']}"
            yield Outcome(slug, variant, classify_verdict(answer, verdict), answer, detail)
            if verdict["status"] == "error":
                break  # the question cannot be built


def select_exercises(lesson: Lesson, is_selected: Callable[[str], bool]) -> Lesson:
    """The exercises that have variants are drawn together, so all or none of them are selected."""
    ids = {exercise.id for exercise in lesson.exercises if is_selected(f"{lesson.id}/{exercise.id}")}
    variant_ids = {exercise.id for exercise in lesson.exercises if exercise.has_variants}
    if ids & variant_ids:
        ids |= variant_ids
    return replace(lesson, exercises=[exercise for exercise in lesson.exercises if exercise.id in ids])


def run_audit(
    datasets: list[Dataset],
    output_directory: Path,
    seed: int = 0,
    sample_rate: float = 1,
    is_selected: Callable[[str], bool] = lambda slug: True,
) -> Iterator[Outcome]:
    """Yield an outcome for each answer to each exercise whose `lesson/id` satisfies `is_selected`."""
    with Reference(output_directory / "cache") as reference:
        lessons = []
        for dataset in datasets:
            table = reference.export_table(dataset.name, dataset.source)
            for number, model in enumerate(dataset.models, start=1):
                context = ModelContext(dataset, model, table, reference)
                lesson = create_lesson(f"{dataset.name}-{number}", context, seed, sample_rate)
                lessons.append(select_exercises(lesson, is_selected))
        lessons = [lesson for lesson in lessons if lesson.exercises]
        write_course(output_directory / "course", lessons)
        environment = {**os.environ, "FITMARK_HOME": str(output_directory / "home")}
        command = [sys.executable, "-m", "fitmark", "grade", output_directory / "course"]
        with start_json_process(command, environment) as grade:
            for lesson in lessons:
                yield from audit_lesson(lesson, grade, seed)
