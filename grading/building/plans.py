"""The settings shared by all variants of an exercise, computed once from its spec."""

import hashlib
import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from grading.core.exercise_text import find_placeholder_names
from grading.core.schema import WITHOUT_TEXT
from grading.quantities.spec import QuantitySpec
from grading.sources.base import SourceId
from grading.sources.fit_expressions import ModelExpressions
from grading.specs import ExerciseSpec, LessonSpec, VariantsSpec

MAX_DRAWS = 3000

Path = tuple[str | int, ...]


@dataclass(frozen=True)
class Origin:
    """A renamed exercise keeps its first id and seed, so that a rename changes no question."""

    id: str
    seed: str


@dataclass(frozen=True)
class Plan:
    lesson: LessonSpec
    values: Mapping[str, tuple[Path, QuantitySpec]]
    seed: str
    max_draws: int
    variants: VariantsSpec | None = None
    given_names: tuple[tuple[str, ...], ...] = ()  # values given to the learner: without hints, and with them
    rendered_names: tuple[str, ...] = ()  # the values that any of the text prints
    script: str | None = None  # whose variables can be named directly
    origins: Mapping[str, Origin] = field(default_factory=dict)  # by the current id of each renamed exercise

    @classmethod
    def for_lesson(cls, lesson: LessonSpec, seed: str = "", max_draws: int = MAX_DRAWS) -> Plan:
        return cls(lesson, {name: (("values", name), spec) for name, spec in lesson.values.items()}, seed, max_draws)

    def for_exercise(self, exercise: ExerciseSpec) -> Plan:
        path = get_exercise_path(self.lesson, exercise)
        exercise_values = {name: ((*path, "values", name), spec) for name, spec in exercise.values.items()}
        variants, text = self.lesson.get_draw_leader(exercise).variants, exercise.text
        script_values = {
            name: (path, QuantitySpec(variable=name))
            for name in (_find_script_placeholders(exercise) if exercise.script else ())
            if not (variants and name in variants.draw)
        }
        values = {**script_values, **self.values, **exercise_values}

        def get_value_names(paths: Iterable[str]) -> tuple[str, ...]:
            return tuple(
                sorted({name for path in paths for name in find_placeholder_names(text[path]) if name in values})
            )

        prompts = [path for path in text if path.endswith(("prompt", "sentence"))]
        hints = [path for path in text if path.startswith("hints.")]
        return replace(
            self,
            values=values,
            seed=self.origins[exercise.id].seed if exercise.id in self.origins else f"{self.seed}/{exercise.id}",
            variants=variants,
            script=exercise.script,
            given_names=(get_value_names(prompts), get_value_names(prompts + hints)),
            rendered_names=tuple(sorted({*get_value_names(text), *exercise_values})),
        )

    @property
    def varies_conclusions(self) -> bool:
        return self.variants is not None and self.variants.conclusions == "vary"

    def get_simulation_models(self, fits: Iterable[ModelExpressions]) -> dict[str, str]:
        """For each file, the model to simulate it from."""
        names = [fit.name for fit in sorted(fits, key=lambda fit: fit.complexity)]
        if self.variants and self.variants.model:
            names.append(self.variants.model)
        return {self.lesson.models[name].data: name for name in names}

    def compute_fingerprint(
        self, exercise: ExerciseSpec, sources: Collection[SourceId], values: Iterable[str], display_logic: Any = None
    ) -> str:
        """Changes with the exercise's logic, and with nothing else in the lesson."""
        specs = self.lesson.sources if sources else {}  # Collecting them traverses the whole lesson.
        logic: list[Any] = [
            exercise.model_dump(context=WITHOUT_TEXT, exclude_defaults=True, exclude=_UNHASHED_FIELDS)
            | {"id": self._get_original_id(exercise.id)},
            self.variants and self.variants.model_dump(exclude_defaults=True, exclude={"count", "in_lesson", "listed"}),
            exercise.variants and self._get_original_id(exercise.variants.same_as),
            {_format_source_id(source_id): specs[source_id].dump_logic() for source_id in sorted(sources)},
            {name: self.values[name][1].model_dump(exclude_defaults=True) for name in sorted(values)},
            self.given_names,
            self.rendered_names,
        ]
        # Omitted when absent, so that stored fingerprints still match.
        logic += [display_logic] if display_logic else []
        return hashlib.sha256(json.dumps(_drop_empty_strings(logic), default=str).encode()).hexdigest()[:32]

    def _get_original_id(self, exercise_id: str | None) -> str | None:
        return self.origins[exercise_id].id if exercise_id and exercise_id in self.origins else exercise_id


_UNHASHED_FIELDS = {"title", "hints", "solution", "taught_at", "variants"}


def _find_script_placeholders(exercise: ExerciseSpec) -> set[str]:
    """In the solution, the id of a part prints that part's key."""
    part_ids = {part.id for part in exercise.all_parts}
    return {
        name
        for path, text in exercise.text.items()
        for name in find_placeholder_names(text)
        if path != "solution" or name not in part_ids
    }


def _format_source_id(source_id: SourceId) -> str:
    """Stored fingerprints hash a model under its bare name."""
    return source_id.name if source_id.type == "model" else f"{source_id.type}:{source_id.name}"


def _drop_empty_strings(node: Any) -> Any:
    """Adding feedback to an option that had none must not change the fingerprint."""
    if isinstance(node, dict):
        return {name: _drop_empty_strings(child) for name, child in node.items() if child != ""}
    return [_drop_empty_strings(child) for child in node] if isinstance(node, list | tuple) else node


def get_exercise_path(lesson: LessonSpec, exercise: ExerciseSpec) -> Path:
    return ("exercises", [other.id for other in lesson.exercises].index(exercise.id))
