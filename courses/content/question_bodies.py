"""Serialized questions during a build. Large ones are kept on disk, so memory does not grow with their number."""

import json
import os
import tempfile
import weakref
from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from grading.questions import Question

MAX_IN_MEMORY_LENGTH = 100_000

type QuestionId = tuple[str, int]  # the exercise's slug and the variant


def parse_question(body: str) -> Question:
    return Question.from_json(json.loads(body))


class _BodyFile:
    """Deletes its file when it is collected. Pickling passes that duty to the receiving process."""

    def __init__(self, path: Path) -> None:
        self.path, self._finalizer = path, weakref.finalize(self, path.unlink, missing_ok=True)

    def __reduce__(self) -> tuple[Any, ...]:
        self._finalizer.detach()
        return _BodyFile, (self.path,)


class VariantBodies(MutableMapping[int, str]):
    """The bodies of one exercise, by variant."""

    def __init__(self) -> None:
        self._entries: dict[int, str | _BodyFile] = {}

    def __getitem__(self, variant: int) -> str:
        entry = self._entries[variant]
        return entry if isinstance(entry, str) else entry.path.read_text("utf-8")

    def __setitem__(self, variant: int, body: str) -> None:
        if len(body) <= MAX_IN_MEMORY_LENGTH:
            self._entries[variant] = body
            return
        descriptor, name = tempfile.mkstemp(prefix="fitmark-question-")
        self._entries[variant] = _BodyFile(Path(name))
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(body)

    def __delitem__(self, variant: int) -> None:
        del self._entries[variant]

    def __iter__(self) -> Iterator[int]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)


class ParsedVariants(Sequence[Question]):
    """Parses each body when it is first read, and a large one every time."""

    def __init__(self, bodies: Mapping[int, str]) -> None:
        self._bodies, self._variants = bodies, list(bodies)
        self._parsed: dict[int, Question] = {}

    def __getitem__(self, index: int) -> Question:  # type: ignore[override]
        if (variant := self._variants[index]) in self._parsed:
            return self._parsed[variant]
        question = parse_question(body := self._bodies[variant])
        if len(body) <= MAX_IN_MEMORY_LENGTH:
            self._parsed[variant] = question
        return question

    def __len__(self) -> int:
        return len(self._variants)


class StoredQuestions(Mapping[QuestionId, Question]):
    """The stored questions of a variant group, under its current slugs. It retains those of one variant at a time."""

    def __init__(self, bodies_by_slug: Mapping[str, Mapping[int, str]]) -> None:
        self._bodies = bodies_by_slug
        self._latest: dict[str, Question] = {}

    def __getitem__(self, question_id: QuestionId) -> Question:
        slug, variant = question_id
        if slug not in self._latest or self._latest[slug].variant != variant:
            self._latest[slug] = replace(parse_question(self._bodies[slug][variant]), exercise=slug)
        return self._latest[slug]

    def __iter__(self) -> Iterator[QuestionId]:
        return ((slug, variant) for slug, bodies in self._bodies.items() for variant in bodies)

    def __len__(self) -> int:
        return sum(map(len, self._bodies.values()))
