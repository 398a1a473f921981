"""The exercises to export, read from a course directory or from the database."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

from django.db.models import TextChoices
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from courses.assessment.assignments.variants import get_question_ids
from courses.authoring.exporting.limitations import ExportError, ExportReport, Limitation
from courses.content.builder import BuildResult
from courses.content.displays.schemas import EXERCISE_IMAGE_PREFIX, Picture, deserialize_display
from courses.content.models import Course, Exercise, StoredDisplay
from courses.content.queries import get_exercise_text, get_localized_title
from courses.content.question_bodies import parse_question
from courses.content.source import CourseSource
from grading.core.exercise_text import ExerciseText
from grading.questions import ASSESSED_BASE, Question

type ImageLoader = Callable[[str], Picture | None]  # by `ImageReference.stored_name`


class VariantPool(TextChoices):
    PRACTICE = "practice", _("Practice variants")
    ASSESSED = "assessed", _("Assessed variants")
    ALL = "all", _("Practice and assessed variants")


@dataclass(frozen=True)
class BankExercise:
    slug: str
    lesson_title: str
    text: ExerciseText
    variant_count: int
    is_staff_only: bool
    load_bodies: Callable[[Sequence[int]], Iterable[str]]  # the serialized questions of some variants, in order

    @property
    def lesson_id(self) -> str:
        return self.slug.partition("/")[0]

    @property
    def title(self) -> str:
        return self.text.title or self.slug.partition("/")[2]

    def list_variants(self, pool: VariantPool) -> list[int]:
        practice = list(range(self.variant_count + 1))
        assessed = [ASSESSED_BASE + variant for variant in practice[1:]]
        if pool == VariantPool.ALL:
            return practice + assessed
        return assessed if pool == VariantPool.ASSESSED and assessed else practice

    def load_questions(self, variants: Sequence[int]) -> Iterator[Question]:
        return (parse_question(body) for body in self.load_bodies(variants))


@dataclass(frozen=True)
class Bank:
    id: str
    title: str
    language: str
    exercises: Sequence[BankExercise]
    load_image: ImageLoader


@dataclass(frozen=True)
class Selection:
    pool: VariantPool = VariantPool.PRACTICE
    names: Collection[str] = ()  # lesson ids and exercise slugs; empty selects all
    includes_staff_only: bool = False

    def select_exercises(self, bank: Bank, report: ExportReport) -> list[BankExercise]:
        """The named exercises. Those that are withheld because only staff may see them are added to `report`."""
        known_names = {name for exercise in bank.exercises for name in (exercise.slug, exercise.lesson_id)}
        if unknown_names := set(self.names) - known_names:
            message = gettext("The course has no exercise, or lesson with exercises, named “%(name)s”.")
            raise ExportError(message % {"name": min(unknown_names)})
        named = [e for e in bank.exercises if not self.names or e.slug in self.names or e.lesson_id in self.names]
        selected = [exercise for exercise in named if self.includes_staff_only or not exercise.is_staff_only]
        if not selected:
            raise ExportError(gettext("There is no exercise to export, apart from any drafts and exam-only exercises."))
        for exercise in named:
            if exercise.is_staff_only and not self.includes_staff_only:
                report.add_limitations(exercise.slug, [Limitation.STAFF_ONLY])
        return selected


def create_directory_bank(source: CourseSource, built: BuildResult, language: str) -> Bank:
    exercises = [
        BankExercise(
            exercise.slug,
            lesson.outlines.get(language, lesson.original).title,
            source.get_exercise_text(exercise.slug, language),
            exercise.variant_count,
            lesson.is_draft,
            partial(_get_built_bodies, built.questions[exercise.slug]),
        )
        for lesson in source.lessons
        for exercise in lesson.exercises
    ]
    images = {name: image for lesson in source.lessons for name, image in lesson.images.items()}
    title = source.texts.get(language, {}).get("title") or source.spec.title
    return Bank(source.id, title, language, exercises, images.get)


def load_course_bank(course: Course, language: str) -> Bank:
    rows = course.exercises.filter(is_retired=False).select_related("lesson")
    exercises = [create_bank_exercise(exercise, language) for exercise in rows]
    return Bank(
        course.slug, get_localized_title(course, language).title, language, exercises, create_image_loader(course)
    )


def create_bank_exercise(exercise: Exercise, language: str) -> BankExercise:
    return BankExercise(
        exercise.slug,
        get_localized_title(exercise.lesson, language).title,
        get_exercise_text(exercise, language),
        exercise.variant_count,
        exercise.lesson.is_draft or exercise.is_exam_only,
        partial(_load_stored_bodies, exercise),
    )


def create_image_loader(course: Course) -> ImageLoader:
    rows = StoredDisplay.objects.filter(lesson__course=course, name__startswith=EXERCISE_IMAGE_PREFIX)

    @cache
    def load_image(name: str) -> Picture | None:
        body = rows.filter(name=name).values_list("body", flat=True).first()
        return image if body and isinstance(image := deserialize_display(body), Picture) else None

    return load_image


def _get_built_bodies(bodies: Mapping[int, str], variants: Sequence[int]) -> list[str]:
    return [bodies[variant] for variant in variants]


def _load_stored_bodies(exercise: Exercise, variants: Sequence[int]) -> list[str]:
    """A variant that the author has removed keeps its last question, as it does for the learners who have it."""
    ids = get_question_ids([(exercise.pk, variant) for variant in variants])
    bodies = dict(exercise.questions.filter(pk__in=ids.values()).values_list("variant", "body"))
    return _get_built_bodies(bodies, variants)
