"""The displays and images that an exercise's text embeds, computed for each variant and stored in its question."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from courses.content.displays.labels import ColumnLabels
from courses.content.displays.registry import DisplaySpec, compute_display
from courses.content.displays.schemas import ImageReference, serialize_display
from courses.content.displays.scope import DisplayScope
from courses.content.files import MIB
from grading.core.embeds import get_image_key
from grading.core.schema import FatalSpecError
from grading.numbers.notation import get_last_digit_exponent
from grading.questions import Part
lazy from grading.building.displays import VariantDisplays
lazy from grading.draws.context import BuildContext
lazy from grading.sources.datasets import get_stem

MAX_EXERCISE_BYTES = 200 * MIB


@dataclass(frozen=True)
class ExerciseDisplays:
    """Implements `grading.building.displays.DisplayPlan`."""

    specs: Mapping[str, DisplaySpec]  # by name
    images: Mapping[str, ImageReference]  # by source
    labels: Mapping[str, ColumnLabels]  # by file
    question_count: int
    listed_plans: Sequence[ExerciseDisplays] = ()

    def compute_displays(self, context: BuildContext, parts: Sequence[Part]) -> VariantDisplays:
        scope = DisplayScope(context, self.labels, _count_answer_digits(parts) if self.specs else 0)
        bodies = {name: compute_display(name, spec, scope) for name, spec in self.specs.items()}
        bodies |= {get_image_key(source): serialize_display(image) for source, image in self.images.items()}
        sizes = {name: len(body) for name, body in bodies.items()}
        if (size := sum(sizes.values()) * self.question_count) > MAX_EXERCISE_BYTES:
            message = (
                f"The displays of this exercise take about {size // MIB} MiB in {self.question_count} variants; the "
                f'maximum is {MAX_EXERCISE_BYTES // MIB} MiB. Lower "count", or simplify this display.'
            )
            raise FatalSpecError(("displays", max(sizes, key=sizes.__getitem__)), message)
        return VariantDisplays(bodies, sorted(scope.files_read))

    def dump_logic(self, table_names: Collection[str]) -> Any:
        if not (self.specs or self.images):
            return None
        return [
            {name: spec.model_dump(exclude_defaults=True) for name, spec in self.specs.items()},
            {source: image.digest for source, image in self.images.items()},
            {file: self.labels[file] for file in sorted(self.labels) if self.specs and get_stem(file) in table_names},
        ]


def _count_answer_digits(parts: Sequence[Part]) -> int:
    """The most significant digits that any key requires; 0 if all are exact."""
    keys = [key for part in parts for key in part.kind.get_numeric_keys(part.key) if not key.exact]
    counts = (
        get_last_digit_exponent(value, 1, None) - get_last_digit_exponent(value, key.digits, key.decimals) + 1
        for key in keys
        for value in key.values
    )
    return max([*counts, 1]) if keys else 0
