"""The output of a hypothesis test, as R prints it."""

from typing import Literal

from pydantic import Field

from courses.content.displays.schemas import Output
from courses.content.displays.scope import DisplayScope
from courses.content.displays.specs import DisplayKindSpec
from grading.sources.base import SourceId
lazy from glmkit.hypothesis_tests.results import format_result


class HypothesisTestDisplaySpec(DisplayKindSpec):
    test: str
    blank: list[Literal["statistic", "df", "p_value", "interval", "estimate"]] = Field(
        [], description="The results to replace with a gap."
    )


def build_test_output(spec: HypothesisTestDisplaySpec, scope: DisplayScope) -> Output:
    test = scope.get_result(SourceId("test", spec.test)).resolve(scope.context.resolve_cell)
    return Output(text=format_result(test.result, spec.blank).strip("\n"))
