"""The view model of a rendered lesson."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from django.utils.safestring import SafeString


@dataclass(frozen=True)
class ProseBlock:
    """Rendered text, including its figures, tables and explorers."""

    kind: ClassVar[str] = "prose"
    html: SafeString


@dataclass(frozen=True)
class ExerciseBlock:
    kind: ClassVar[str] = "exercise"
    slug: str  # lesson/id


@dataclass(frozen=True)
class SampleBlock:
    """Editable, runnable code. It runs in isolation, with the lesson's tables loaded."""

    kind: ClassVar[str] = "sample"
    name: str
    code: Mapping[str, str]  # by language: python, r or both


Block = ProseBlock | ExerciseBlock | SampleBlock


@dataclass(frozen=True)
class Heading:
    anchor: str
    html: SafeString
    level: int


@dataclass(frozen=True)
class RenderedLesson:
    language: str  # the course's language if the lesson has no translation into the requested one
    title: str
    contents: tuple[Heading, ...]
    blocks: tuple[Block, ...]  # everything below the title
    samples: Mapping[str, SampleBlock]
    tables: tuple[str, ...]  # the names of the data sets that the lesson uses
    has_explorers: bool
