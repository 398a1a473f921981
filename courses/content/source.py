"""A parsed and validated course directory, before any model is fitted."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

lazy import pandas as pd

from courses.common.tables import serialize_csv
from courses.content.displays.exercise_displays import ExerciseDisplays
from courses.content.displays.labels import ColumnLabels
from courses.content.displays.schemas import Picture
from courses.content.documents import Document
from courses.content.files import CourseFiles
from courses.content.issues import CourseValidationError, ValidationIssue
from courses.content.outline import Outline
from courses.content.specs import CourseFile, DataLabels, ExercisesFile
from grading.core.exercise_text import ExerciseText
from grading.core.factors import Factors, get_factors
from grading.markup import find_displays
from grading.questions import Question
from grading.specs import ExerciseSpec, SpecError
lazy from grading.building import build_questions

StoredDraws = Mapping[tuple[str, int], Question]


@dataclass(frozen=True)
class DataSource:
    name: str  # the file's stem
    file: str
    frame: pd.DataFrame
    credit: str
    labels: Mapping[str, DataLabels]  # by language
    warnings: Mapping[str, ValidationIssue]  # by column; reported only if a model uses the column

    @cached_property
    def csv(self) -> str:
        return serialize_csv(self.frame)

    @cached_property
    def factors(self) -> Factors:
        return get_factors(self.frame)


@dataclass(frozen=True)
class ExerciseSource:
    slug: str  # lesson/id
    lesson: str
    index: int  # in exercises.yaml
    spec: ExerciseSpec
    leader: ExerciseSpec  # the exercise whose draws it shares, or itself
    texts: Mapping[str, ExerciseText]  # by language, each complete
    images: Mapping[str, Picture]  # by source, in any language
    taught_at: str
    listed: tuple[ExerciseSource, ...] = ()  # one for each of `variants.listed`

    @property
    def group(self) -> str:
        return f"{self.lesson}/{self.leader.id}"

    @property
    def display_names(self) -> list[str]:
        return sorted({name for markdown in self.spec.text.values() for name, _caption in find_displays(markdown)})

    @property
    def variant_count(self) -> int:
        return self.leader.variants.count if self.leader.variants else 0


@dataclass(frozen=True)
class LessonSource:
    id: str
    is_draft: bool
    spec: ExercisesFile
    document: Document
    original: Outline
    outlines: Mapping[str, Outline]  # by language, the original included
    data: Mapping[str, DataSource]  # by the name that the lesson gives the file
    public_data: tuple[DataSource, ...]  # excludes the files that only serve scripts to generate tables
    images: Mapping[str, Picture]
    exercises: tuple[ExerciseSource, ...]  # in page order

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {file: source.frame for file, source in self.data.items()}

    @property
    def column_labels(self) -> dict[str, ColumnLabels]:
        return {
            file: {language: labels.columns for language, labels in source.labels.items()}
            for file, source in self.data.items()
        }

    def plan_displays(self, exercise: ExerciseSource) -> ExerciseDisplays:
        specs = {name: self.spec.displays[name] for name in exercise.display_names}
        images = {source: image.reference for source, image in exercise.images.items()}
        listed_plans = [self.plan_displays(variant) for variant in exercise.listed]
        return ExerciseDisplays(specs, images, self.column_labels, 2 * exercise.variant_count + 1, listed_plans)

    def create_issue(self, error: SpecError) -> ValidationIssue:
        return self.document.create_issue(error.path, error.message)

    def iter_questions(
        self, secret: str, ids: Collection[str], stored: StoredDraws, **options: Any
    ) -> Iterator[Question]:
        groups = {exercise.group for exercise in self.exercises if exercise.spec.id in ids or exercise.slug in ids}
        displays = {source.spec.id: self.plan_displays(source) for source in self.exercises if source.group in groups}
        try:
            yield from build_questions(
                self.id, self.spec, self.tables, secret, stored, ids, displays=displays, **options
            )
        except SpecError as error:
            raise CourseValidationError([self.create_issue(error)]) from error


@dataclass(frozen=True)
class CourseSource:
    files: CourseFiles
    spec: CourseFile
    texts: Mapping[str, Mapping[str, str]]  # title and summary, by language
    lessons: tuple[LessonSource, ...]
    data: Mapping[str, DataSource]  # by stem
    warnings: tuple[ValidationIssue, ...]  # ignored content, such as the translation of a removed exercise

    @property
    def id(self) -> str:
        return self.spec.id

    @cached_property
    def exercises(self) -> dict[str, ExerciseSource]:
        return {exercise.slug: exercise for lesson in self.lessons for exercise in lesson.exercises}

    def get_exercise_text(self, slug: str, language: str) -> ExerciseText:
        texts = self.exercises[slug].texts
        return texts.get(language) or texts[self.spec.language]

    def iter_questions(self, secret: str, only: Collection[str] | None = None) -> Iterator[Question]:
        """Lazily builds every variant of the exercises whose slugs are in `only`."""
        for lesson in self.lessons:
            if ids := [exercise.spec.id for exercise in lesson.exercises if only is None or exercise.slug in only]:
                yield from lesson.iter_questions(secret, ids, {})
