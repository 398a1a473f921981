"""The protocol of a source. Web processes import its subclasses, so they import NumPy, pandas and glmkit lazily."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

lazy import pandas as pd

from grading.core.schema import Cell, Spec
from grading.sources.resampling import Resampler, resample_rows


class ConclusionChange(str):
    """A reason to reject a draw that does not apply under `conclusions: vary`."""


class SourceId(NamedTuple):
    type: str  # a key of `SOURCE_SECTIONS`
    name: str


@dataclass(frozen=True, slots=True)
class VariantInputs:
    """What a script depends on besides its tables. The defaults are those of variant 0."""

    number: int = 0
    seed: str = ""
    draw: Mapping[str, Cell] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class SourceInput:
    """The inputs of one source in one variant."""

    name: str
    tables: Mapping[str, pd.DataFrame]  # by file; those of `SourceSpec.list_files`
    variant: VariantInputs
    get_csv: Callable[[str], str]  # by file
    get_original_result: Callable[[], Any]  # the source's result in variant 0, or None if that is being computed


class SourceSpec(Spec, ABC):
    """One entry of a lesson's section of sources, such as `models`."""

    @abstractmethod
    def list_files(self) -> tuple[str, ...]:
        """The data files that it reads. Each is stored with the question, and learners can download it."""

    @abstractmethod
    def compute_result(self, source_input: SourceInput) -> Any:
        """Called at most once for each data set. The class of the result selects the derivers of its quantities."""

    @abstractmethod
    def find_draw_error(self, drawn: Any, original: Any) -> str | None:
        """The reason to reject newly drawn data, given the results on them and on the author's data."""

    def list_generated_tables(self) -> tuple[str, ...]:
        """The tables that its result returns from `get_table`. Learners get these instead of its files."""
        return ()

    def get_resampler(self) -> Resampler:
        """Resamples its tables by their independent unit."""
        return resample_rows

    def dump_logic(self) -> dict[str, Any]:
        """Its part of a fingerprint. Defaults are omitted, so adding a field changes no stored fingerprint."""
        return self.model_dump(exclude_defaults=True)
