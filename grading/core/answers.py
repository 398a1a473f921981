from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self


@dataclass(frozen=True, slots=True)
class Attachment:
    """A reference to an uploaded file. `grading` never reads the file."""

    id: int
    filename: str


@dataclass(frozen=True, slots=True)
class Answer:
    text: str
    language: str | None = None
    filename: str | None = None  # if set, `text` is the content of this notebook or script
    attachments: tuple[Attachment, ...] = ()

    @property
    def is_blank(self) -> bool:
        return not (self.text.strip() or self.attachments)

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value or name in ("text", "language")}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        attachments = tuple(Attachment(**attachment) for attachment in stored.get("attachments", ()))
        return cls(**{**stored, "attachments": attachments})
