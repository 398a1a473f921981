"""Computes the changes that loading a course directory would make."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from courses.assessment.attempts.models import Submission
from courses.assessment.loading.renames import Renames, plan_renames
from courses.assessment.loading.variant_groups import plan_regrouping
from courses.content.builder import (
    BuildResult,
    ProgressCallback,
    QuestionBodies,
    build_course,
    compute_digest,
    read_course_for_build,
)
from courses.content.files import CourseFiles
from courses.content.issues import CourseValidationError, ValidationIssue
from courses.content.models import Course, Exercise, StoredQuestion, new_secret
from courses.content.question_bodies import VariantBodies, parse_question
from courses.content.script_sandbox import ensure_sandbox
from courses.content.source import CourseSource, LessonSource
from grading.corrections import have_same_keys


@dataclass(frozen=True)
class Changes:
    added: list[str]
    edited: list[str]
    retired: list[str]
    renamed: dict[str, str] = field(default_factory=dict)  # new names by old name

    def __bool__(self) -> bool:
        return bool(self.added or self.edited or self.retired or self.renamed)


@dataclass(frozen=True)
class KeyChange:
    exercise: str
    variants: list[int]
    data_changed: bool  # learners who have seen these variants will now see different data
    submissions: int  # graded against the old key; they keep their scores until a regrade


@dataclass(frozen=True)
class LoadPlan:
    lessons: Changes
    exercises: Changes
    data_sets: Changes
    keys: list[KeyChange]
    source: CourseSource = field(repr=False)
    built: BuildResult = field(repr=False)
    course: Course | None = field(repr=False)
    version: int  # the content version that the plan is based on
    secret: str = field(repr=False)
    renames: Renames = field(default_factory=Renames)

    @property
    def warnings(self) -> tuple[ValidationIssue, ...]:
        return (*self.source.warnings, *self.built.correction_warnings)

    @property
    def affected_submission_count(self) -> int:
        return sum(key.submissions for key in self.keys)


def plan_load(
    files: CourseFiles,
    course: Course | None = None,
    progress: ProgressCallback | None = None,
    secret: str | None = None,
    redrawn_slugs: Collection[str] = (),
) -> LoadPlan:
    """Builds all content without writing it. Without `course`, plans a new course, using `secret` if given."""
    source = read_course_for_build(files)
    course = course and Course.objects.get(pk=course.pk)
    secret = course.secret if course else secret or new_secret()
    renames = plan_renames(course, source) if course else Renames()
    stored: dict[str, VariantBodies] = {}
    if course:
        rows = StoredQuestion.objects.filter(exercise__course=course, is_current=True)
        for slug, variant, body in rows.values_list("exercise__slug", "variant", "body").iterator(chunk_size=10):
            stored.setdefault(renames.get_new_slug(slug), VariantBodies())[variant] = body
    reusable = {slug: bodies for slug, bodies in stored.items() if slug not in redrawn_slugs}
    with ensure_sandbox(source):
        built = build_course(
            source, secret, reusable, progress, corrects_keys=bool(course and course.has_outdated_keys)
        )
    if built.errors:
        raise CourseValidationError(built.errors)
    lessons = {lesson.id: (compute_lesson_digest(lesson, built), lesson.is_draft) for lesson in source.lessons}
    exercises = {slug: (exercise.texts, exercise.variant_count) for slug, exercise in source.exercises.items()}
    rebuilt = {slug for slug, bodies in built.questions.items() if not bodies.items() <= stored.get(slug, {}).items()}
    old_lessons, old_exercises, old_data = _get_current_content(course)
    return LoadPlan(
        lessons=_diff_content(old_lessons, lessons, set(), renames.lessons),
        exercises=_diff_content(old_exercises, exercises, rebuilt, renames.exercises),
        data_sets=_diff_content(
            old_data, {name: (data.csv, data.factors) for name, data in source.data.items()}, set(), {}
        ),
        keys=_find_key_changes(course, source, stored, built, renames) if course else [],
        source=source,
        built=built,
        course=course,
        version=course.version if course else 0,
        secret=secret,
        renames=renames,
    )


def compute_lesson_digest(lesson: LessonSource, built: BuildResult) -> str:
    return compute_digest(built.pages[lesson.id], json.dumps(built.displays[lesson.id]))


def _get_current_content(course: Course | None) -> tuple[dict[str, object], dict[str, object], dict[str, object]]:
    if course is None:
        return {}, {}, {}
    return (
        {row.slug: (row.digest, row.is_draft) for row in course.lessons.filter(is_retired=False)},
        {row.slug: (row.texts, row.variant_count) for row in Exercise.objects.filter(course=course, is_retired=False)},
        {row.name: (row.csv, row.factors) for row in course.data_sets.all()},
    )


def _diff_content(
    old: Mapping[str, object], new: Mapping[str, object], rebuilt: set[str], renames: Mapping[str, str]
) -> Changes:
    renamed = {name: renames[name] for name in old if renames.get(name) in new}
    old = {renames.get(name, name): content for name, content in old.items()}
    return Changes(
        added=[name for name in new if name not in old],
        edited=[name for name in new if name in old and (new[name] != old[name] or name in rebuilt)],
        retired=[name for name in old if name not in new],
        renamed=renamed,
    )


def _find_key_changes(
    course: Course, source: CourseSource, stored: QuestionBodies, built: BuildResult, renames: Renames
) -> list[KeyChange]:
    changes, lost_variants = [], plan_regrouping(course, source, renames).lost_variants
    for slug, bodies in built.questions.items():
        redrawn, rekeyed = set(lost_variants.get(slug, ())), set()
        for variant, old_body in stored.get(slug, {}).items():
            if (new_body := bodies.get(variant, old_body)) != old_body:
                old, new = parse_question(old_body), parse_question(new_body)
                if not old.has_same_inputs(new):
                    redrawn.add(variant)
                elif not have_same_keys(old, new):
                    rekeyed.add(variant)
        if variants := sorted(redrawn | rekeyed):
            affected = Submission.objects.filter(
                exercise__course=course, exercise__slug=renames.get_stored_slug(slug), variant__in=variants
            )
            changes.append(KeyChange(slug, variants, bool(redrawn), affected.count()))
    return changes
