"""The schema of exercises.yaml. Each kind adds its own key to an exercise, through the registry."""

import math
from pathlib import PurePosixPath
from typing import Any, Literal, Self

from pydantic import Field, create_model, model_validator

from grading.core.exercise_text import ExerciseText
from grading.core.schema import Id, Name, Spec, SpecError, Text
from grading.core.verdicts import SINGLE_PART
from grading.draws.spec import DrawSpec
from grading.kinds import KIND_NAMES, get_kind
from grading.quantities.spec import QuantitySpec, find_quantities
from grading.questions import ASSESSED_BASE
from grading.sources.base import SourceId, SourceSpec
from grading.sources.hypothesis_tests.source import HypothesisTestSource
from grading.sources.models import ModelSpec
from grading.sources.registry import SOURCE_SECTIONS
from grading.sources.scripts.spec import ScriptSpec
from grading.sources.tables import TableSpec

__all__ = ["ExerciseSpec", "LessonSpec", "PartSpec", "QuantitySpec", "SpecError", "VariantsSpec"]

MAX_VARIANTS = ASSESSED_BASE  # One more would give a practice variant the number of an assessed one.
MAX_PARTS = 100
NOTHING_VARIES = 'Nothing varies. Add "data: resample", "data: simulate" or a "draw".'
# `ExerciseSpec.text` is the exercise's text, so the field of that kind has another name.
_KINDS_BY_FIELD = {"text_kind" if name == "text" else name: name for name in KIND_NAMES}


class NestedValueError(ValueError):
    """A validator's error about the value at `path`, relative to the model that is being validated."""

    def __init__(self, path: tuple[str | int, ...], message: str) -> None:
        super().__init__(message)
        self.path = path


class VariantsSpec(Spec):
    count: int = Field(0, ge=0, le=MAX_VARIANTS, description="How many for practice, and as many again to assess.")
    data: Literal["resample", "simulate", "same"] = "same"
    model: str | None = Field(None, description="The model to simulate from; by default the largest one used.")
    draw: dict[Name, DrawSpec] = {}
    in_lesson: bool = True
    same_as: Id | None = None
    require: str | None = Field(None, description="A condition that the drawn values must satisfy.")
    cluster: str | None = Field(None, description="The column whose groups of rows are resampled whole.")
    conclusions: Literal["same", "vary"] = Field("same", description="Whether the right option may differ.")
    listed: list[ListedVariantSpec] = Field(
        [], max_length=2 * MAX_VARIANTS, description="Variants written out in full, instead of drawn."
    )

    @model_validator(mode="before")
    @classmethod
    def _count_listed(cls, raw: Any) -> Any:
        if isinstance(raw, dict) and isinstance(listed := raw.get("listed"), list) and listed:
            return {"count": math.ceil(len(listed) / 2), **raw}
        return raw

    @model_validator(mode="after")
    def _validate_variation(self) -> Self:
        if self.listed:
            has_draw = self.draw or self.data != "same" or self.same_as or self.require or self.cluster or self.model
            if has_draw or self.conclusions != "same" or self.count != math.ceil(len(self.listed) / 2):
                raise ValueError('"listed" variants are not drawn. Remove every key beside it but "in_lesson".')
        elif self.same_as:
            if self.count or self.draw or self.data != "same":
                raise ValueError('"same_as" takes count, data and draw from the other exercise; remove them here.')
            if self.require or self.cluster or self.conclusions != "same":
                raise ValueError('"same_as" takes require, cluster and conclusions from the other exercise too.')
        elif self.cluster and self.data != "resample":
            raise ValueError('"cluster" goes with "data: resample".')
        elif self.require and not self.draw:
            raise ValueError('"require" is a condition on drawn values. Add a "draw".')
        elif not self.count:
            raise ValueError('Say how many variants to draw with "count".')
        return self

    @property
    def needs_script(self) -> bool:
        """Whether only a script can make the variants differ."""
        return not (self.same_as or self.draw or self.listed) and self.data == "same"

    @property
    def numbers(self) -> list[int]:
        """The variant numbers besides 0, in the order in which they are drawn."""
        return [base + number for number in range(1, self.count + 1) for base in (0, ASSESSED_BASE)]

    def get_listed_index(self, variant: int) -> int | None:
        """The index in `listed` of a variant, or None if it is the exercise itself.

        The pools alternate, assessed first, so appending to `listed` never moves a variant to the other pool.
        """
        index = 2 * (variant - ASSESSED_BASE) - 2 if variant > ASSESSED_BASE else 2 * variant - 1
        return index if 0 <= index < len(self.listed) else None


def _add_kind_fields[T: Spec](spec_type: type[T]) -> type[T]:
    """A subclass of `spec_type` with an optional field for each registered kind."""
    fields: dict[str, Any] = {
        field: (get_kind(name).spec_type | None, Field(None, alias=name)) for field, name in _KINDS_BY_FIELD.items()
    }
    return create_model("WithKinds", __base__=spec_type, **fields)


@_add_kind_fields
class _WithKinds(Spec):
    pass


class PartSpec(_WithKinds):
    id: Id
    prompt: Text = ""
    weight: float = Field(1, gt=0)

    @property
    def kind_name(self) -> str:
        return _KINDS_BY_FIELD[self.require_one_of(*_KINDS_BY_FIELD)]

    @property
    def kind_spec(self) -> Any:
        return getattr(self, self.require_one_of(*_KINDS_BY_FIELD))

    @model_validator(mode="after")
    def _validate_kind(self) -> Self:
        self.require_one_of(*_KINDS_BY_FIELD)
        return self


class ListedVariantSpec(_WithKinds):
    prompt: Text
    hints: list[Text] = []
    solution: Text = ""
    parts: list[PartSpec] | None = Field(None, min_length=1, max_length=MAX_PARTS)

    @model_validator(mode="after")
    def _validate_kind_or_parts(self) -> Self:
        self.require_one_of(*_KINDS_BY_FIELD, "parts")
        return self


VariantsSpec.model_rebuild()


class ExerciseSpec(_WithKinds):
    id: Id
    title: Text = ""
    prompt: Text
    hints: list[Text] = []
    solution: Text = ""
    taught_at: str | None = None
    values: dict[Name, QuantitySpec] = {}
    variants: VariantsSpec | None = None
    parts: list[PartSpec] | None = Field(None, min_length=1, max_length=MAX_PARTS)
    script: Id | None = Field(None, description="The script whose variables the exercise can name directly.")

    @model_validator(mode="after")
    def _validate_kind_or_parts(self) -> Self:
        self.require_one_of(*_KINDS_BY_FIELD, "parts")
        ids = [part.id for part in self.parts or ()]
        _check_unique_ids("part", ids)
        if SINGLE_PART in ids:
            message = f'The part id "{SINGLE_PART}" is kept for exercises without parts; choose another.'
            raise NestedValueError(("parts", ids.index(SINGLE_PART), "id"), message)
        return self

    @model_validator(mode="after")
    def _validate_listed_variants(self) -> Self:
        """Scores, reports and regrades match the parts of an exercise's variants by id."""
        if not (listed := self.listed_exercises):
            return self
        expected = [(part.id, part.kind_name) for part in self.all_parts]
        if any(get_kind(kind_name).runs_code for _, kind_name in expected):
            raise NestedValueError(("variants", "listed"), 'A code exercise cannot have "listed" variants.')
        for index, variant in enumerate(listed):
            if [(part.id, part.kind_name) for part in variant.all_parts] != expected:
                parts = ", ".join(f"{part_id} ({kind_name})" for part_id, kind_name in expected)
                message = f"A listed variant must have the part ids and kinds of its exercise: {parts}."
                raise NestedValueError(("variants", "listed", index), message)
        return self

    @property
    def listed_exercises(self) -> list[ExerciseSpec]:
        """Each of `variants.listed` as an exercise with this one's id, title, values and script."""
        listed = self.variants.listed if self.variants else []
        return [self.model_copy(update={**dict(variant), "variants": None}) for variant in listed]

    @model_validator(mode="after")
    def _validate_rubric_subjects(self) -> Self:
        code_ids = [part.id for part in self.parts or () if part.kind_name == "code"]
        for index, part in enumerate(self.all_parts):
            if part.kind_name == "written" and (subject := part.kind_spec.of) and subject not in code_ids:
                path = ("parts", index) if self.parts else ()
                message = f'"{subject}" is no code part of this exercise. Code parts: {", ".join(code_ids) or "none"}.'
                raise NestedValueError((*path, "written", "of"), message)
        return self

    @property
    def all_parts(self) -> list[PartSpec]:
        """The parts; an exercise without any is one part called "answer"."""
        kinds = {name: getattr(self, field) for field, name in _KINDS_BY_FIELD.items()}
        return self.parts or [PartSpec.model_validate({"id": SINGLE_PART, **kinds})]

    @property
    def text(self) -> ExerciseText:
        nested: dict[str, Any] = {name: getattr(self, name) for name in ("title", "prompt", "hints", "solution")}
        for part in self.all_parts:
            texts = get_kind(part.kind_name).get_texts(part.kind_spec)
            if self.parts:
                nested.setdefault("parts", {})[part.id] = {"prompt": part.prompt, **texts}
            else:
                nested.update(texts)
        return ExerciseText.from_nested(nested)


class LessonSpec(Spec):
    models: dict[Id, ModelSpec] = {}
    tests: dict[Id, HypothesisTestSource] = {}
    scripts: dict[Id, ScriptSpec] = {}
    values: dict[Name, QuantitySpec] = {}
    exercises: list[ExerciseSpec] = []

    @model_validator(mode="after")
    def _validate_ids(self) -> Self:
        _check_unique_ids("exercise", [exercise.id for exercise in self.exercises])
        varied: set[str] = set()
        for index, exercise in enumerate(self.exercises):
            if exercise.variants:
                if (other := exercise.variants.same_as) and other not in varied:
                    message = f'"{exercise.id}" is same_as "{other}", which is no earlier exercise with variants.'
                    raise NestedValueError(("exercises", index, "variants", "same_as"), message)
                if exercise.variants.needs_script and not self.scripts:
                    raise NestedValueError(("exercises", index, "variants"), NOTHING_VARIES)
                if not exercise.variants.listed:
                    varied.add(exercise.id)
        return self

    @model_validator(mode="after")
    def _validate_generated_tables(self) -> Self:
        """A script reads only the tables of earlier scripts, so there are no cycles."""
        later_tables: set[str] = set()
        for name, script in reversed(self.scripts.items()):
            if repeated := later_tables.intersection(script.tables):
                message = f'Another script has a table "{min(repeated)}" too. Rename one.'
                raise NestedValueError(("scripts", name, "tables"), message)
            later_tables.update(script.tables)
            if unavailable := later_tables.intersection(PurePosixPath(file).stem for file in script.data):
                message = f'The table "{min(unavailable)}" comes from this script or a later one. Rename or reorder.'
                raise NestedValueError(("scripts", name, "data"), message)
        return self

    def is_generated_table(self, file: str) -> bool:
        return any(PurePosixPath(file).stem in script.tables for script in self.scripts.values())

    @property
    def summarised_tables(self) -> dict[str, TableSpec]:
        """The `data` source has no section: it is declared by each quantity that names a file."""
        return {quantity.data: TableSpec(data=quantity.data) for _, quantity in find_quantities(self) if quantity.data}

    @property
    def sources(self) -> dict[SourceId, SourceSpec]:
        return {
            SourceId(source_type, name): spec
            for source_type, section in SOURCE_SECTIONS.items()
            for name, spec in getattr(self, section).items()
        }

    def get_draw_leader(self, exercise: ExerciseSpec) -> ExerciseSpec:
        """The exercise whose variants this one shares: itself, unless it is `same_as` another."""
        while exercise.variants and (other := exercise.variants.same_as):
            exercise = next(candidate for candidate in self.exercises if candidate.id == other)
        return exercise


def _check_unique_ids(item_name: str, ids: list[str]) -> None:
    first_indices: dict[str, int] = {}
    for index, item_id in enumerate(ids):
        if first_indices.setdefault(item_id, index) != index:
            raise NestedValueError((f"{item_name}s", index, "id"), f'The {item_name} id "{item_id}" is used twice.')
