"""The text of a diagnosis, and the error for an answer that cannot be parsed."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django_stubs_ext import StrOrPromise

# With an id of 60 characters, the code just fits the column that stores it.
_AUTHORED_PREFIX = "own:"


class InvalidAnswerError(Exception):
    """Raised by `grade_answer` or `preview_answer` for an answer to be restated. It becomes an `invalid` verdict."""

    def __init__(self, code: str, **parameters: Any) -> None:
        super().__init__(code)
        self.code = code
        self.parameters = parameters


class AuthoredMarkdown(str):
    """Feedback in the author's Markdown. Any other feedback is plain text."""


@dataclass(frozen=True, slots=True)
class Diagnosis:
    """The messages of a code: a short label for dashboards, and feedback with %(name)s placeholders."""

    label: StrOrPromise
    feedback: StrOrPromise


def get_authored_code(mistake_id: str) -> str:
    """The diagnosis code of an author's own mistake."""
    return _AUTHORED_PREFIX + mistake_id


def get_authored_id(code: str | None) -> str | None:
    """The id of the author's mistake that `code` stands for, if any."""
    return code.removeprefix(_AUTHORED_PREFIX) if code and code.startswith(_AUTHORED_PREFIX) else None


def merge_diagnoses(*groups: Mapping[str, Diagnosis]) -> dict[str, Diagnosis]:
    """Verdicts store only the code, so a repeated code would reword another mistake's feedback."""
    merged: dict[str, Diagnosis] = {}
    for group in groups:
        if duplicates := merged.keys() & group.keys():
            raise ValueError(f"Duplicate diagnosis codes: {', '.join(sorted(duplicates))}")
        merged |= group
    return merged
