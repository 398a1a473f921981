"""The result of grading. A verdict holds codes and parameters; `grading.feedback` renders them as messages."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Self

SINGLE_PART = "answer"
NOT_GRADED = "not-marked"
SCORE_RETAINED = "mark-retained"
ANSWER_ACCEPTED = "answer-accepted"
PART_ADDED = "part-added"
# Parameters that a regrade adds to a part whose ids were renamed after the submission.
ORIGINAL_ID = "original_id"
CONVERTED_ANSWER = "converted_answer"


class Status(StrEnum):
    CORRECT = "correct"
    PARTIAL = "partial"
    INCORRECT = "incorrect"
    UNMARKED = "unmarked"  # awaits manual grading
    INVALID = "invalid"  # could not be parsed, or must be restated
    ERROR = "error"  # an internal error

    @property
    def uses_attempt(self) -> bool:
        return self not in (Status.INVALID, Status.ERROR)

    @classmethod
    def from_score(cls, score: float) -> Status:
        return cls.CORRECT if score >= 1 else cls.PARTIAL if score > 0 else cls.INCORRECT


@dataclass(frozen=True, slots=True)
class PartVerdict:
    """The verdict on one part, or on one check or blank in a part. `grade_answers` sets a part's id and weight."""

    status: Status
    score: float = 0.0
    diagnosis: str | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)
    read_as: str = ""
    output: str = ""
    plots: tuple[str, ...] = ()  # PNG, in base64
    checks: tuple[PartVerdict, ...] = ()
    id: str = SINGLE_PART
    weight: float = 1.0

    @classmethod
    def correct(cls, diagnosis: str | None = None, parameters: Mapping[str, Any] | None = None, **fields: Any) -> Self:
        return cls(Status.CORRECT, 1.0, diagnosis, parameters or {}, **fields)

    @classmethod
    def incorrect(
        cls, diagnosis: str | None = None, parameters: Mapping[str, Any] | None = None, **fields: Any
    ) -> Self:
        return cls(Status.INCORRECT, 0.0, diagnosis, parameters or {}, **fields)

    @classmethod
    def invalid(cls, diagnosis: str, parameters: Mapping[str, Any] | None = None, **fields: Any) -> Self:
        return cls(Status.INVALID, 0.0, diagnosis, parameters or {}, **fields)

    @classmethod
    def from_checks(cls, checks: Sequence[PartVerdict], **fields: Any) -> Self:
        """Combine `checks` by weight. The diagnosis is that of the first check that lost points."""
        combined = Verdict.from_parts(checks)
        return cls(combined.status, combined.score, combined.diagnosis, checks=combined.parts, **fields)

    @property
    def original_id(self) -> str:
        """The id under which the submission stores this part's answer."""
        return self.parameters.get(ORIGINAL_ID, self.id)

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "weight": self.weight,
            "status": self.status.value,
            "score": self.score,
            "diagnosis": self.diagnosis,
            "parameters": sanitise_json(self.parameters),
            "read_as": sanitise_json(self.read_as),
            "output": sanitise_json(self.output),
            "plots": list(self.plots),
            "checks": [check.to_json() for check in self.checks],
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        checks = tuple(cls.from_json(check) for check in stored["checks"])
        return cls(**{**stored, "status": Status(stored["status"]), "plots": tuple(stored["plots"]), "checks": checks})


@dataclass(frozen=True, slots=True)
class Verdict:
    status: Status
    score: float = 0.0
    diagnosis: str | None = None
    parts: tuple[PartVerdict, ...] = ()

    @classmethod
    def from_parts(cls, parts: Sequence[PartVerdict]) -> Self:
        for status in (Status.ERROR, Status.INVALID):
            if cause := next((part for part in parts if part.status is status), None):
                # No attempt is used, so the other parts' results must not be disclosed.
                return cls(status, 0.0, cause.diagnosis, tuple(_withhold_part(part) for part in parts))
        # If every part is correct the two sums have the same terms, so the score is exactly 1.
        score = math.fsum(part.score * part.weight for part in parts) / math.fsum(part.weight for part in parts)
        score = max(0.0, score)  # A part with negative credit reduces the other parts' points, but not below zero.
        is_pending = any(part.status is Status.UNMARKED for part in parts)
        relevant_parts = [part for part in parts if part.score < 1] or parts
        diagnosis = next((part.diagnosis for part in relevant_parts if part.diagnosis), None)
        return cls(Status.UNMARKED if is_pending else Status.from_score(score), score, diagnosis, tuple(parts))

    def get_part(self, part_id: str) -> PartVerdict | None:
        return next((part for part in self.parts if part.id == part_id), None)

    def replace_part(self, changed: PartVerdict) -> Verdict:
        """A copy with one part replaced, as after manual grading."""
        return Verdict.from_parts([replace(changed, weight=p.weight) if p.id == changed.id else p for p in self.parts])

    @property
    def read_as(self) -> str:
        if len(self.parts) == 1:
            return self.parts[0].read_as
        return "; ".join(f"{part.id}: {part.read_as}" for part in self.parts if part.read_as)

    @property
    def output(self) -> str:
        return "".join(part.output for part in self.parts)

    def to_json(self) -> dict[str, Any]:
        parts = [part.to_json() for part in self.parts]
        return {"status": self.status.value, "score": self.score, "diagnosis": self.diagnosis, "parts": parts}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        parts = tuple(PartVerdict.from_json(part) for part in stored["parts"])
        return cls(Status(stored["status"]), stored["score"], stored["diagnosis"], parts)


def _withhold_part(part: PartVerdict) -> PartVerdict:
    if not part.status.uses_attempt:
        return part
    return PartVerdict.invalid(NOT_GRADED, read_as=part.read_as, id=part.id, weight=part.weight)


def sanitise_json(value: Any) -> Any:
    """PostgreSQL rejects NUL, lone surrogates and NaN in JSON."""
    match value:
        case str():
            return value.replace("\0", "␀").encode(errors="replace").decode()
        case float() if not math.isfinite(value):
            return str(value)
        case list() | tuple():
            return [sanitise_json(item) for item in value]
        case Mapping():
            return {sanitise_json(name): sanitise_json(item) for name, item in value.items()}
    return value
