"""The errors and the report of an import."""

from collections.abc import Iterator
from dataclasses import dataclass, field


class BankError(Exception):
    """The file cannot be imported at all."""


class QuestionError(Exception):
    """One question cannot be imported. The message is the reason that the report gives."""


@dataclass
class ImportReport:
    question_count: int = 0  # imported ones; each replica counts
    exercise_count: int = 0
    lesson_count: int = 0
    skipped: list[tuple[str, str]] = field(default_factory=list)  # question name and reason
    changes: dict[str, list[str]] = field(default_factory=dict)  # question or category names by message

    def add_change(self, message: str, name: str) -> None:
        self.changes.setdefault(message, []).append(name)

    def format_lines(self, max_name_count: int | None = None) -> Iterator[str]:
        """`max_name_count` shortens the list of each change. Skipped questions are always listed in full."""
        for name, reason in self.skipped:
            yield f"Not imported: {name}: {reason}"
        for message, names in self.changes.items():
            yield f"Changed: {message}"
            yield from (f"  {name}" for name in names[:max_name_count])
            if max_name_count and len(names) > max_name_count:
                yield f"  and {len(names) - max_name_count} more"
