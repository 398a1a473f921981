"""The types and limits of uploaded files, and the form field that refers to them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from pydantic import TypeAdapter, ValidationError

from grading.core.answers import Attachment

MAX_FILE_BYTES = 20 * 2**20
MAX_HAND_IN_COUNT = 10
CODE_SUFFIXES = (".ipynb", ".Rmd", ".qmd", ".R", ".py")
HAND_IN_SUFFIXES = {"pdf": (".pdf",), "image": (".png", ".jpg", ".jpeg", ".webp")}

_MAX_FIELD_LENGTH = 10_000
_FIELD_ADAPTER = TypeAdapter(tuple[Attachment, ...])


@dataclass(frozen=True, slots=True)
class FileRule:
    """The files that one part accepts."""

    suffixes: tuple[str, ...]
    max_count: int

    def accepts_filename(self, filename: str) -> bool:
        return get_suffix(filename) in map(str.lower, self.suffixes)


CODE_FILE_RULE = FileRule(CODE_SUFFIXES, 1)


def get_suffix(filename: str) -> str:
    return PurePosixPath(filename).suffix.lower()


def serialize_attachments(attachments: Sequence[Attachment]) -> str:
    return _FIELD_ADAPTER.dump_json(tuple(attachments)).decode() if attachments else ""


def read_posted_attachments(name: str, form: Mapping[str, Any]) -> tuple[Attachment, ...]:
    """A malformed field becomes a reference to no file, so that the submission is rejected rather than left blank."""
    with suppress(ValidationError):
        attachments = _FIELD_ADAPTER.validate_json(form.get(f"{name}.files", "")[:_MAX_FIELD_LENGTH] or "[]")
        if all(0 < attachment.id < 2**31 for attachment in attachments):
            return attachments
    return (Attachment(0, ""),)


def build_file_input_context(rule: FileRule, attachments: Sequence[Attachment]) -> dict[str, Any]:
    """Variables for grading/file_input.html."""
    return {
        "file_rule": rule,
        "files_value": serialize_attachments(attachments),
        "max_file_bytes": MAX_FILE_BYTES,
        "max_file_mib": MAX_FILE_BYTES // 2**20,
    }
