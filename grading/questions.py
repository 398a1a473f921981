"""A question is one variant of an exercise, ready to grade: data, keys and mistakes, without the author's text."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from grading.core.exercise_text import ExerciseText
from grading.core.factors import FactorsByTable
from grading.kinds import get_kind
from grading.numbers.notation import Value
lazy from grading.kinds.base import Kind

FORMAT = 1
# Variant 0 uses the data as they are, 1..N are for practice, and 1001..1000+N are assessed.
ASSESSED_BASE = 1000


@dataclass(frozen=True, slots=True)
class Part:
    id: str
    kind_name: str
    weight: float
    key: Any  # of the kind's `key_type`

    @property
    def kind(self) -> Kind[Any, Any]:
        return get_kind(self.kind_name)


@dataclass(frozen=True, slots=True)
class Question:
    exercise: str  # "<lesson id>/<exercise id>"
    variant: int
    parts: tuple[Part, ...]
    values: Mapping[str, Value] = field(default_factory=dict)  # the values of `{{ name }}`; some reveal the key
    tables: Mapping[str, str] = field(default_factory=dict)  # CSV text, by the file's stem
    draw: Mapping[str, Any] = field(default_factory=dict)
    own_data: bool = False  # whether `tables` were resampled or simulated
    fingerprint: str = ""  # of the logic and data it was built from
    script_seed: str = ""  # rebuilds a drawn variant of an exercise with scripts after an edit
    script_digest: str = ""  # of the scripts' results, to tell such variants apart
    displays: Mapping[str, str] = field(default_factory=dict)  # by name, as `courses` serializes them
    factors: FactorsByTable = field(default_factory=dict)  # of `tables`, and of the hidden tables of its code checks
    text: Mapping[str, str] = field(default_factory=dict)  # of a listed variant, whose keys fit no other text

    def get_text(self, exercise_text: ExerciseText) -> ExerciseText:
        """The text that learners read with this variant."""
        return ExerciseText({**self.text, "title": exercise_text.title}) if self.text else exercise_text

    @property
    def runs_code(self) -> bool:
        return any(part.kind.runs_code for part in self.parts)

    @property
    def needs_manual_grading(self) -> bool:
        return any(part.kind.needs_manual_grading for part in self.parts)

    @property
    def assessed(self) -> bool:
        return self.variant > ASSESSED_BASE

    def get_part(self, part_id: str) -> Part:
        return {part.id: part for part in self.parts}[part_id]

    def has_same_inputs(self, other: Question) -> bool:
        """Whether a learner works from the same data and numbers in both."""
        if self.script_digest != other.script_digest and (
            any(self.values[name].value != other.values[name].value for name in self.values.keys() & other.values)
            or any(self.displays[name] != other.displays[name] for name in self.displays.keys() & other.displays)
        ):
            return False
        return (self.tables, self.draw) == (other.tables, other.draw)

    def to_json(self) -> dict[str, Any]:
        stored: dict[str, Any] = {
            "format": FORMAT,
            "exercise": self.exercise,
            "variant": self.variant,
            "parts": [
                {"id": part.id, "kind": part.kind_name, "weight": part.weight, "key": part.kind.dump_key(part.key)}
                for part in self.parts
            ],
            "values": {name: asdict(value) for name, value in self.values.items()},
            "tables": dict(self.tables),
            "draw": dict(self.draw),
            "own_data": self.own_data,
            "fingerprint": self.fingerprint,
            **({"factors": dict(self.factors)} if self.factors else {}),
        }
        if self.script_digest:
            stored |= {"script_seed": self.script_seed, "script_digest": self.script_digest}
        if self.displays:
            stored["displays"] = dict(self.displays)
        if self.text:
            stored["text"] = dict(self.text)
        return stored

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        fields = dict(stored)
        if (stored_format := fields.pop("format")) != FORMAT:
            raise ValueError(f"This question is stored in format {stored_format}; this Fitmark reads format {FORMAT}.")
        fields["parts"] = tuple(
            Part(part["id"], part["kind"], part["weight"], get_kind(part["kind"]).load_key(part["key"]))
            for part in stored["parts"]
        )
        fields["values"] = {name: Value(**value) for name, value in stored["values"].items()}
        return cls(**fields)
