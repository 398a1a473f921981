"""A sentence with blanks, as the author writes it and as it is stored."""

import re
from dataclasses import dataclass
from typing import Any, Self

from pydantic import Field, model_validator

from grading.core.schema import Id, Spec, Text
from grading.kinds import get_kind
from grading.kinds.base import Kind
from grading.kinds.options import OptionsKey, OptionSpec
from grading.quantities.keys import NumericKey
from grading.quantities.spec import QuantitySpec

BLANK = re.compile(r"\[\[ *([\w-]+) *\]\]")


class BlankSpec(Spec):
    options: dict[Id, OptionSpec] | None = Field(None, min_length=2, max_length=30)
    number: QuantitySpec | None = None
    shuffle: bool = True
    weight: float = Field(1, gt=0)

    @model_validator(mode="after")
    def _validate_kind(self) -> Self:
        self.require_one_of("options", "number")
        return self


class InterpretationSpec(Spec):
    sentence: Text = Field(description="Each [[name]] in it is a blank.")
    blanks: dict[Id, BlankSpec] = Field(min_length=1, max_length=10)

    @model_validator(mode="after")
    def _validate_blanks(self) -> Self:
        if sorted(BLANK.findall(self.sentence)) != sorted(self.blanks):
            raise ValueError(
                f"The sentence must hold each of {', '.join(f'[[{b}]]' for b in self.blanks)} exactly once."
            )
        return self


@dataclass(frozen=True, slots=True)
class Blank:
    id: str
    weight: float
    key: NumericKey | OptionsKey

    @property
    def is_number(self) -> bool:
        return isinstance(self.key, NumericKey)

    @property
    def kind(self) -> Kind[Any, Any]:
        return get_kind("number" if self.is_number else "choice")


@dataclass(frozen=True, slots=True)
class InterpretationKey:
    blanks: tuple[Blank, ...]
