"""Two numbers: a confidence interval, or the range between two quantities."""

from collections.abc import Sequence

from grading.kinds.numeric import NumericKind
from grading.numbers.intervals import parse_interval
from grading.numbers.parser import ParsedNumber
from grading.quantities.keys import NumericKey
from grading.quantities.spec import IntervalSpec
lazy from grading.draws.context import BuildContext


class IntervalKind(NumericKind[IntervalSpec]):
    spec_type = IntervalSpec

    def build_key(self, spec: IntervalSpec, context: BuildContext) -> NumericKey:
        return context.build_interval_key(spec, context.part_id)

    def parse_numbers(self, key: NumericKey, text: str, locale: str) -> Sequence[ParsedNumber]:
        return parse_interval(text, locale, allow_arithmetic=key.allow_arithmetic, in_percent=key.unit == "percent")


KIND = IntervalKind()
