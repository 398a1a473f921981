"""A script's own plot or printed output."""

import base64

from pydantic import Field

from courses.content.displays.schemas import Output, Picture
from courses.content.displays.scope import DisplayScope
from courses.content.displays.specs import DisplayKindSpec
from grading.core.schema import SpecError
from grading.sources.base import SourceId


class PlotSpec(DisplayKindSpec):
    script: str
    number: int = Field(1, ge=1, description="Counted from 1, in the order that the script draws them.")


class OutputSpec(DisplayKindSpec):
    script: str
    variable: str | None = Field(None, description="A variable that holds text; by default all that is printed.")


def build_plot(spec: PlotSpec, scope: DisplayScope) -> Picture:
    png = scope.get_result(SourceId("script", spec.script)).get_plot(spec.number)
    return Picture(media_type="image/png", base64=base64.b64encode(png).decode())


def build_output(spec: OutputSpec, scope: DisplayScope) -> Output:
    result = scope.get_result(SourceId("script", spec.script))
    text = result.get_text(spec.variable) if spec.variable else result.get_output()
    if not text.strip():
        raise SpecError((), f'The output of the script "{spec.script}" is empty.')
    return Output(text=text.strip("\n"))
