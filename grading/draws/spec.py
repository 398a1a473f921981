"""The YAML schema of drawn values. A string in place of a number is arithmetic on the values drawn before it."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from grading.core.schema import Cell, Name, Spec

MAX_CHOICES = 10_000


def count_steps(start: float, to: float, step: float) -> int:
    if step <= 0 or not 0 <= (to - start) / step <= MAX_CHOICES:
        raise ValueError(f'A range runs upwards from "from" to "to", in at most {MAX_CHOICES} steps.')
    return int((to - start) / step + 1e-9)


class RangeSpec(Spec):
    start: int | float | str = Field(alias="from")
    to: int | float | str
    step: int | float | str = 1
    default: int | float | None = Field(None, description="The value in variant 0; by default the first.")

    @model_validator(mode="after")
    def _validate_step_count(self) -> Self:
        if not (isinstance(self.start, str) or isinstance(self.to, str) or isinstance(self.step, str)):
            count_steps(self.start, self.to, self.step)
        return self


class ComputedSpec(Spec):
    value: str
    decimals: int = Field(10, ge=0, le=12, description="The drawn value itself is rounded, not only its display.")


class CasesSpec(Spec):
    by: Name
    cases: dict[Cell, Cell] = Field(min_length=1, description="The value for each value of `by`.")


DrawSpec = RangeSpec | ComputedSpec | CasesSpec | Annotated[list[Cell], Field(min_length=1)]
