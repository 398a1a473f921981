"""What an author's script returns besides its output and plots."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from grading.sandbox.values import SerializedValue, Text, Value, replace_nul


class ScriptText(SerializedValue):
    """A character vector. Its items may be longer than a learner's, since one can hold printed output."""

    kind: Literal["text"] = "text"
    values: tuple[Annotated[str, AfterValidator(replace_nul)] | None, ...]


class ScriptVariable(SerializedValue):
    """The fields after `is_logical` restore the column types that a `Frame` does not hold."""

    value: Annotated[ScriptText | Value, Field(union_mode="left_to_right")]
    is_logical: bool = False
    logical_columns: tuple[Text, ...] | None = None
    levels: dict[Text, tuple[Text, ...]] | None = None
    ordered_columns: tuple[Text, ...] | None = None


class ScriptReport(SerializedValue):
    variables: dict[Text, ScriptVariable]
    is_random: bool  # whether the script used a random number generator
    rejection: Text | None = None  # the argument of `reject_draw()`, if the script called it
