"""How an author declares a script."""

from typing import Any, Self

from pydantic import Field, model_validator

from grading.core.schema import Name
from grading.sources.base import SourceInput, SourceSpec
lazy from grading.sources.scripts.execution import compute_script_result

MAX_SCRIPT_LENGTH = 100_000


class ScriptSpec(SourceSpec):
    data: list[str] = Field([], description="Tables to load, as for a learner's code.")
    tables: list[Name] = Field([], description="Data frames of the script that learners and other sources can use.")
    r: str | None = Field(None, max_length=MAX_SCRIPT_LENGTH)
    python: str | None = Field(None, max_length=MAX_SCRIPT_LENGTH)

    @property
    def language(self) -> str:
        return self.require_one_of("r", "python")

    @property
    def code(self) -> str:
        return str(getattr(self, self.language))

    @model_validator(mode="after")
    def _require_one_language(self) -> Self:
        self.require_one_of("r", "python")
        return self

    def list_files(self) -> tuple[str, ...]:
        return tuple(self.data)

    def list_generated_tables(self) -> tuple[str, ...]:
        return tuple(self.tables)

    def compute_result(self, source_input: SourceInput) -> Any:
        return compute_script_result(self.language, self.code, self.list_generated_tables(), source_input)

    def find_draw_error(self, drawn: Any, original: Any) -> str | None:
        """A script rejects a draw itself, with `reject_draw()`."""
        return None
