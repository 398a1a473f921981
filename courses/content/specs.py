"""Specs of a course's YAML files, used both for validation and to generate JSON Schema for editors."""

from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints
from pydantic.json_schema import GenerateJsonSchema

from courses.content.displays.registry import DisplaySpec
from grading.core.schema import Cell, Id, Spec
from grading.specs import LessonSpec

LANGUAGE_CODE = r"[a-z]{2,3}(?:-[a-z]{2,4})?"
Slug = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$", max_length=50)]
ContentSlug = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*(/\w[\w-]*)?$", max_length=111)]
Title = Annotated[str, StringConstraints(max_length=200)]


class DataLabels(Spec):
    title: Title = ""
    columns: dict[str, Title] = Field({}, description="What the figures' axes call each column.")


class DataDescription(DataLabels):
    credit: str = ""
    factors: dict[str, Annotated[list[Cell], Field(min_length=1, max_length=2000)]] = Field(
        {}, description="The levels of each factor, in order. The first is the reference."
    )


class CourseFile(Spec):
    """course.yaml"""

    format: Literal[1] = 1
    id: Slug
    title: Title = Field(min_length=1)
    summary: str = ""
    language: str = Field("en", pattern=f"^{LANGUAGE_CODE}$")
    public: bool = Field(False, description="Whether the lessons can be read without an account.")
    lessons: list[Slug] = Field(max_length=200, description="The lesson directories, in order.")
    drafts: list[Slug] = Field([], max_length=200, description="Lessons that only staff can see.")
    exam_only: list[Slug] = Field(
        [], max_length=200, description="Lessons that only staff can see, whose exercises appear only during an exam."
    )
    data: dict[str, DataDescription] = {}
    renamed: dict[ContentSlug, ContentSlug] = Field(
        {}, max_length=5000, description="New ids by old id, as `lesson` or `lesson/exercise`. Submissions follow."
    )

    @property
    def hidden_lessons(self) -> list[str]:
        return [*self.drafts, *self.exam_only]


class CourseTranslation(Spec):
    """course.<language>.yaml"""

    title: Title = ""
    summary: str = ""
    data: dict[str, DataLabels] = {}


class ExercisesFile(LessonSpec):
    """<lesson>/exercises.yaml"""

    displays: dict[Id, DisplaySpec] = {}


class ItemTextSpec(Spec):
    text: str = ""
    feedback: str = ""


class MistakesTextSpec(Spec):
    mistakes: dict[str, ItemTextSpec] = {}


class BlankTextSpec(MistakesTextSpec):
    options: dict[str, ItemTextSpec] = {}


class PartTextSpec(MistakesTextSpec):
    prompt: str = ""
    sentence: str = ""
    options: dict[str, ItemTextSpec] = {}
    blanks: dict[str, BlankTextSpec] = {}
    rubric: dict[str, ItemTextSpec] = {}
    answers: dict[str, ItemTextSpec] = {}
    checks: dict[str, dict[str, MistakesTextSpec]] = {}  # by index, then by check type


class ExerciseTextSpec(PartTextSpec):
    title: Title = ""
    hints: list[str] = []
    solution: str = ""
    parts: dict[str, PartTextSpec] = {}


class ExercisesTranslation(Spec):
    """<lesson>/exercises.<language>.yaml, which holds text only."""

    exercises: dict[str, ExerciseTextSpec] = {}


def build_json_schema(spec: type[Spec]) -> dict[str, Any]:
    return {"$schema": GenerateJsonSchema.schema_dialect, **spec.model_json_schema()}
