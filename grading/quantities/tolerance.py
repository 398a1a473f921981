"""The YAML schema of an author's tolerance."""

import math
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from grading.core.schema import Spec

_MAX_DIGITS = 12


class ToleranceSpec(Spec):
    """Written as `0.05`, `1%` or a mapping. If both fields are set, the larger tolerance applies."""

    absolute: float | None = Field(None, ge=0)
    relative: float | None = Field(None, ge=0, lt=1, description="A fraction of the key.")

    @model_validator(mode="after")
    def _validate_not_empty(self) -> Self:
        if self.absolute is None and self.relative is None:
            raise ValueError("Give absolute, relative or both.")
        return self

    def get_precision(self) -> tuple[int | None, int | None]:
        """The fewest (digits, decimals) at which rounding stays within the tolerance. Both are None if it is zero."""
        if self.relative:
            return 1 + _count_decimals(self.relative), None
        return None, _count_decimals(self.absolute) if self.absolute else None


def _count_decimals(tolerance: float) -> int:
    return min(max(0, math.ceil(math.log10(0.5 / tolerance) - 1e-9)), _MAX_DIGITS)


def _expand_shorthand(raw: Any) -> Any:
    if isinstance(raw, dict | ToleranceSpec):
        return raw
    text = str(raw).strip()
    try:
        return {"relative": float(text[:-1]) / 100} if text.endswith("%") else {"absolute": float(text)}
    except ValueError:
        raise ValueError(f'The tolerance "{text}" is neither a number nor a percentage such as 1%.') from None


Tolerance = Annotated[
    ToleranceSpec, BeforeValidator(_expand_shorthand, json_schema_input_type=float | str | ToleranceSpec)
]
