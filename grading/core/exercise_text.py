"""An exercise's text, kept apart from its logic so that rewording or translating changes no question.

Paths follow the YAML, without the kind's own key: "title", "hints.0", "options.a.text", "parts.slope.prompt".
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from grading.core.verdicts import SINGLE_PART

PLACEHOLDER = re.compile(r"\{\{ *([A-Za-z_][\w-]*) *\}\}")


class ExerciseText(dict[str, str]):
    """{path: Markdown}, stored as a JSON object."""

    @classmethod
    def from_nested(cls, nested: Mapping[str, Any]) -> ExerciseText:
        """From text nested as in exercises.<language>.yaml."""
        return cls(_flatten_text(nested, ""))

    def apply_translation(self, translation: Mapping[str, str]) -> ExerciseText:
        return ExerciseText({**self, **translation})

    def get_subtree(self, path: str) -> ExerciseText:
        prefix = f"{path}."
        return ExerciseText({p.removeprefix(prefix): text for p, text in self.items() if p.startswith(prefix)})

    def get_part(self, part_id: str) -> ExerciseText:
        return self if part_id == SINGLE_PART else self.get_subtree(f"parts.{part_id}")

    @property
    def title(self) -> str:
        return self.get("title", "")

    @property
    def prompt(self) -> str:
        return self.get("prompt", "")

    @property
    def solution(self) -> str:
        return self.get("solution", "")

    @property
    def hints(self) -> list[str]:
        hints = self.get_subtree("hints")
        return [hints[index] for index in sorted(hints, key=int)]


def find_placeholder_names(markdown: str) -> list[str]:
    """The names that a text prints with `{{ name }}`."""
    return PLACEHOLDER.findall(markdown)


def _flatten_text(node: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(node, Mapping | list | tuple):
        for step, child in node.items() if isinstance(node, Mapping) else enumerate(node):
            yield from _flatten_text(child, f"{path}.{step}" if path else str(step))
    elif node not in (None, ""):
        yield path, str(node)
