"""Validation errors and warnings of a course directory, with their locations."""

from collections.abc import Iterable
from dataclasses import dataclass

from grading.core.spelling import find_closest_name


@dataclass(frozen=True, order=True)
class ValidationIssue:
    file: str
    line: int  # 0 if the issue concerns the whole file
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}" if self.line else f"{self.file}: {self.message}"


class CourseValidationError(Exception):
    def __init__(self, errors: Iterable[ValidationIssue]) -> None:
        self.errors = sorted(set(errors))
        super().__init__(self.errors)

    def __str__(self) -> str:
        return "\n".join(map(str, self.errors))


def format_suggestion(name: str, candidates: Iterable[str]) -> str:
    """Returns the hint for a `name` that is not among `candidates`."""
    names = list(candidates)
    if closest := find_closest_name(name, names):
        return f'Did you mean "{closest}"?'
    return f"Choose from {', '.join(names)}." if names else "There is none to choose from."
