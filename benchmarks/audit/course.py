"""Choose the exercises of each model, and write them as a course directory."""

import json
import random
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.audit.answers import SCALAR_CHECKS, create_programs
from benchmarks.audit.model_types import create_model_spec
from benchmarks.audit.precision import Precision, choose_precision, differs_from_all
from benchmarks.audit.probes import PROBE_GENERATORS, extended
from benchmarks.audit.probes.base import MODEL_NAME, REDUCED_MODEL_NAME, ModelContext, Probe

# A code answer costs about a hundred times a typed one, so each model gets a sample of the code checks.
CODE_RATES = {"model": 1.0, "number": 0.08, "interval": 0.2, "vector": 0.25, "frame": 0.3, "design": 0.2, "plot": 0.25}
VARIANT_PROBE_COUNT = 4
TRIAL_SAMPLE_COUNT = 2
# A variant's table is read from the output of a submission, which is limited to 200,000 bytes.
MAX_VARIANT_TABLE_BYTES = 100_000
VARIANT_LEADER_ID = "variant-data"


@dataclass(frozen=True)
class Exercise:
    id: str
    probe: Probe
    precision: Precision
    is_code: bool
    has_variants: bool = False

    @property
    def spec(self) -> dict[str, Any]:
        probe = self.probe
        body = probe.spec | self.precision.spec if probe.check in SCALAR_CHECKS and not probe.is_count else probe.spec
        kind = create_code_spec(probe.check, body) if self.is_code else {probe.check: body}
        values = {"values": probe.values} if probe.values else {}
        variants = {"variants": {"same_as": VARIANT_LEADER_ID}} if self.has_variants else {}
        return {"id": self.id, "prompt": "Compute it.", **values, **kind, **variants}


@dataclass(frozen=True)
class Lesson:
    id: str
    context: ModelContext
    exercises: list[Exercise]
    variant_data: str  # resample or simulate
    variant_number: int

    @property
    def spec(self) -> dict[str, Any]:
        table, exercises = self.context.table.name, [exercise.spec for exercise in self.exercises]
        models = {MODEL_NAME: self.context.model, REDUCED_MODEL_NAME: self.context.reduced_model}
        if any(exercise.has_variants for exercise in self.exercises):
            leader = {"id": VARIANT_LEADER_ID, "prompt": "Fit it.", **create_code_spec("model", MODEL_NAME)}
            exercises.insert(0, leader | {"variants": {"count": 1, "data": self.variant_data}})
        return {
            "models": {name: create_model_spec(each, table) for name, each in models.items()},
            "tests": {name: test for each in self.exercises for name, test in each.probe.tests.items()},
            "scripts": {name: script for each in self.exercises for name, script in each.probe.scripts.items()},
            "exercises": exercises,
        }


def create_code_spec(check: str, body: Any) -> dict[str, Any]:
    variable = {} if check == "plot" else {"variable": "result"}
    # `fitmark grade` requires a solution, but never runs it.
    return {"code": {"checks": [{**variable, check: body}], "solution": {"r": "NULL"}}}


def generate_exercises(context: ModelContext, seed: str, sample_rate: float) -> Iterator[Exercise]:
    for generate_probes in [extended.generate_probes] if context.type.is_extended else PROBE_GENERATORS:
        for probe in generate_probes(context):
            rng = random.Random(f"{seed}/{probe.id}")
            if rng.random() >= sample_rate * context.dataset.sample_rate and probe.check != "model":
                continue
            if not (programs := create_programs(probe.honest, context.fits)):
                continue  # the measure has no idiom for this type of model
            precision = Precision(decimals=0) if probe.is_count else Precision()
            if probe.check in SCALAR_CHECKS:
                values = context.reference.evaluate_program(context.table, programs[0]).values
                if not probe.is_count and len(values) and np.isfinite(values).all():
                    precision = choose_precision(rng, abs(values).max())
                yield Exercise(probe.id, probe, precision, is_code=False)
            if rng.random() < CODE_RATES[probe.check]:
                yield Exercise(f"{probe.id}-code", probe, precision, is_code=True)


def varies_between_samples(exercise: Exercise, context: ModelContext) -> bool:
    """Whether resampling changes the requested digits. If not, no variant can be drawn, and the author is told so."""
    if exercise.probe.check not in SCALAR_CHECKS:
        return True
    table, reference = context.table, context.reference
    program = create_programs(exercise.probe.honest, context.fits)[0]
    original = reference.evaluate_program(table, program).values
    for seed in range(TRIAL_SAMPLE_COUNT):
        sample = table.frame.sample(frac=1, replace=True, random_state=seed).to_csv(index=False)
        values = reference.evaluate_program(reference.store_table(table.name, sample), program).values
        is_comparable = len(values) == len(original) > 0 and np.isfinite(values + original).all()
        if not (is_comparable and differs_from_all(values, [original], exercise.precision, is_range=False)):
            return False
    return True


def create_lesson(lesson_id: str, context: ModelContext, seed: int, sample_rate: float) -> Lesson:
    exercises = list(generate_exercises(context, f"{seed}/{lesson_id}", sample_rate))
    rng = random.Random(f"{seed}/{lesson_id}")
    if context.table.path.stat().st_size <= MAX_VARIANT_TABLE_BYTES:
        # A variant must differ from the lesson's answer, and must have the rows that are asked about.
        eligible = [
            exercise
            for exercise in exercises
            if exercise.probe.depends_on_response and not exercise.probe.is_p_value and exercise.probe.check != "model"
        ]
        varying = (each for each in rng.sample(eligible, len(eligible)) if varies_between_samples(each, context))
        exercises += [
            replace(exercise, id=f"{exercise.id}-variant", has_variants=True)
            for exercise in islice(varying, VARIANT_PROBE_COUNT)
        ]
    return Lesson(lesson_id, context, exercises, rng.choice(["resample", "simulate"]), rng.choice([1, 1001]))


def write_course(directory: Path, lessons: list[Lesson]) -> None:
    """The YAML files are written as JSON, which is a subset of YAML 1.2."""
    shutil.rmtree(directory, ignore_errors=True)
    (directory / "data").mkdir(parents=True)
    course = {"format": 1, "id": "audit", "title": "Audit", "lessons": [lesson.id for lesson in lessons]}
    (directory / "course.yaml").write_text(json.dumps(course))
    for lesson in lessons:
        table = lesson.context.table
        shutil.copyfile(table.path, directory / "data" / f"{table.name}.csv")
        (directory / lesson.id).mkdir()
        (directory / lesson.id / "lesson.md").write_text(f"# {lesson.id}\n\nExercises of the audit.\n")
        (directory / lesson.id / "exercises.yaml").write_text(json.dumps(lesson.spec))
