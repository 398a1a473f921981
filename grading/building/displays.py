"""The interface to an exercise's displays, which `courses` defines and renders."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from grading.draws.context import BuildContext
from grading.questions import Part


@dataclass(frozen=True)
class VariantDisplays:
    bodies: Mapping[str, str] = field(default_factory=dict)  # `Question.displays`
    files: Collection[str] = ()  # the tables that they read directly, and not through a source


class DisplayPlan(Protocol):
    @property
    def listed_plans(self) -> Sequence[DisplayPlan]:
        """One for each of the exercise's listed variants."""

    def compute_displays(self, context: BuildContext, parts: Sequence[Part]) -> VariantDisplays: ...

    def dump_logic(self, table_names: Collection[str]) -> Any:
        """Its part of the fingerprint of a question with these tables."""
