"""A single number."""

from collections.abc import Sequence

from grading.kinds.numeric import NumericKind
from grading.numbers.parser import ParsedNumber, parse_number
from grading.quantities.keys import NumericKey
from grading.quantities.spec import QuantitySpec
lazy from grading.draws.context import BuildContext


class NumberKind(NumericKind[QuantitySpec]):
    spec_type = QuantitySpec

    def build_key(self, spec: QuantitySpec, context: BuildContext) -> NumericKey:
        return context.build_number_key(spec, context.part_id)

    def parse_numbers(self, key: NumericKey, text: str, locale: str) -> Sequence[ParsedNumber]:
        return [parse_number(text, locale, allow_arithmetic=key.allow_arithmetic, in_percent=key.unit == "percent")]


KIND = NumberKind()
