"""A test as a source of quantities."""

from typing import Any

from grading.sources.base import SourceInput, SourceSpec
from grading.sources.hypothesis_tests.spec import HypothesisTestSpec
from grading.sources.resampling import Resampler, resample_rows
lazy from grading.sources.hypothesis_tests.resampling import create_test_resampler
lazy from grading.sources.hypothesis_tests.results import UnresolvedTest


class HypothesisTestSource(HypothesisTestSpec, SourceSpec):
    def list_files(self) -> tuple[str, ...]:
        return (self.data,) if self.data else ()

    def compute_result(self, source_input: SourceInput) -> Any:
        return UnresolvedTest(source_input.name, self, source_input.tables[self.data] if self.data else None)

    def find_draw_error(self, drawn: Any, original: Any) -> str | None:
        return None if drawn.get_layout() == original.get_layout() else "a level has no rows, or a pair is split"

    def get_resampler(self) -> Resampler:
        return create_test_resampler(self) or resample_rows
