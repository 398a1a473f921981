"""Writes a course to the database atomically. Models are fitted before the transaction opens."""

import json
from itertools import batched
from pathlib import PurePosixPath

from django.db import IntegrityError, transaction

from courses.accounts.models import User
from courses.assessment.loading.load_plan import LoadPlan, compute_lesson_digest, plan_load
from courses.assessment.loading.variant_groups import plan_regrouping
from courses.content import queries
from courses.content.builder import ProgressCallback, compute_digest
from courses.content.course_reader import read_course_file
from courses.content.files import COURSE_FILE, CourseFiles
from courses.content.issues import CourseValidationError, ValidationIssue
from courses.content.models import (
    ContentVersion,
    Course,
    DataSet,
    Exercise,
    Lesson,
    StoredDisplay,
    StoredLesson,
    StoredQuestion,
)
from courses.content.source import LessonSource
from grading.corrections import KEY_REVISION
from grading.markup import render_inline
from grading.numbers.notation import Value

QUESTION_BATCH_SIZE = 10  # a body can be several MiB

__all__ = ["LoadPlan", "StalePlanError", "apply_plan", "is_loaded", "load_course", "plan_load"]


class StalePlanError(Exception):
    """Another load was committed after the plan was created."""


def load_course(
    files: CourseFiles,
    course: Course | None = None,
    slug: str | None = None,
    author: User | None = None,
    progress: ProgressCallback | None = None,
) -> Course:
    """Loads into `course`, else into a new course at `slug`, else into the course with course.yaml's id."""
    if course is None and slug is None:
        course = Course.objects.filter(slug=read_course_file(files)[0].id).first()
    if course and is_loaded(files, course):
        course.refresh_from_db()
        return course
    try:
        loaded = apply_plan(plan_load(files, course, progress), slug, author)
    except StalePlanError:
        return load_course(files, course, slug, author, progress)
    if course:
        course.refresh_from_db()
    return course or loaded


def is_loaded(files: CourseFiles, course: Course) -> bool:
    latest_digest = course.versions.order_by("-number").values_list("digest", flat=True).first()
    return latest_digest == files.digest and not course.has_outdated_keys


def apply_plan(plan: LoadPlan, slug: str | None = None, author: User | None = None) -> Course:
    files = plan.source.files
    archive = files.to_zip()
    with transaction.atomic():
        course = _write_course(plan, slug or plan.source.id)
        ContentVersion.objects.create(
            course=course, number=course.version, archive=archive, digest=files.digest, author=author
        )
        plan.renames.save(course)
        _write_data(plan, course)
        lessons = {lesson.id: _write_lesson(plan, course, lesson) for lesson in plan.source.lessons}
        course.lessons.exclude(slug__in=lessons).update(is_retired=True)
        plan_regrouping(course, plan.source).save()
        _write_questions(plan, course, _write_exercises(plan, course, lessons))
    queries.load_question.cache_clear()  # SQLite reuses the ids of a rolled-back load
    return course


def _write_course(plan: LoadPlan, slug: str) -> Course:
    spec = plan.source.spec
    if plan.course:
        course = Course.objects.select_for_update().get(pk=plan.course.pk)
        if course.version != plan.version:
            raise StalePlanError
    else:
        course = Course(slug=slug, secret=plan.secret)
    # Staff can edit these two on the site; their values persist until course.yaml itself changes them.
    if course.texts.get(course.language, {}).get("title") != spec.title:
        course.title = spec.title
    if course.folder_is_public != spec.public:
        course.is_public = course.folder_is_public = spec.public
    course.language = spec.language
    course.texts = {
        language: {"title": text["title"], "summary": render_inline(text["summary"], {}, language)}
        for language, text in plan.source.texts.items()
    }
    course.version += 1
    course.key_revision = KEY_REVISION
    try:
        course.save()
    except IntegrityError as error:
        raise CourseValidationError(
            [ValidationIssue(COURSE_FILE, 0, f'there is a course "{slug}" already. Choose another id.')]
        ) from error
    return course


def _write_data(plan: LoadPlan, course: Course) -> None:
    course.data_sets.exclude(name__in=plan.source.data).delete()
    used_names = {data.name for lesson in plan.source.lessons for data in lesson.data.values()}
    public_names = {data.name for lesson in plan.source.lessons if not lesson.is_draft for data in lesson.public_data}
    for name, data in plan.source.data.items():
        # Setting a table's factor levels does not publish it.
        description = plan.source.spec.data.get(PurePosixPath(data.file).name)
        has_only_factors = description is not None and description.model_fields_set == {"factors"}
        is_draft = (name in used_names or has_only_factors) and name not in public_names  # Only staff can read it.
        texts = {language: {"title": labels.title} for language, labels in data.labels.items()}
        fields = {
            "csv": data.csv,
            "factors": data.factors,
            "credit": data.credit,
            "texts": texts,
            "language": course.language,
        }
        DataSet.objects.update_or_create(course=course, name=name, defaults=fields | {"is_draft": is_draft})


def _write_lesson(plan: LoadPlan, course: Course, source: LessonSource) -> Lesson:
    page = plan.built.pages[source.id]
    values = {name: Value(**value) for name, value in json.loads(page)["values"].items()}
    fields = {
        "position": plan.source.lessons.index(source),
        "title": source.original.title,
        "texts": {
            language: {"title": outline.title, "summary": render_inline(outline.summary, values, language)}
            for language, outline in source.outlines.items()
        },
        "language": course.language,
        "digest": compute_lesson_digest(source, plan.built),
        "is_draft": source.is_draft,
        "is_retired": False,
    }
    lesson, _ = Lesson.objects.update_or_create(course=course, slug=source.id, defaults=fields)
    StoredLesson.objects.update_or_create(lesson=lesson, defaults={"body": page})
    displays = {compute_digest(name, body): (name, body) for name, body in plan.built.displays[source.id].items()}
    lesson.displays.exclude(digest__in=displays).delete()
    existing_digests = set(lesson.displays.values_list("digest", flat=True))
    StoredDisplay.objects.bulk_create(
        StoredDisplay(lesson=lesson, name=name, digest=digest, body=body)
        for digest, (name, body) in displays.items()
        if digest not in existing_digests
    )
    return lesson


def _write_exercises(plan: LoadPlan, course: Course, lessons: dict[str, Lesson]) -> dict[str, int]:
    fields = ["lesson", "position", "title", "texts", "language", "taught_at", "variant_count", "variant_group"]
    Exercise.objects.bulk_create(
        [
            Exercise(
                course=course,
                lesson=lessons[source.lesson],
                slug=slug,
                position=position,
                title=source.spec.title or source.spec.id,
                texts=source.texts,
                language=course.language,
                taught_at=source.taught_at,
                variant_count=source.variant_count,
                variant_group=source.group,
                is_exam_only=source.lesson in plan.source.spec.exam_only,
                varies_in_lesson=bool(source.leader.variants and source.leader.variants.in_lesson),
            )
            for position, (slug, source) in enumerate(plan.source.exercises.items())
        ],
        update_conflicts=True,
        unique_fields=["course", "slug"],
        update_fields=[*fields, "varies_in_lesson", "is_exam_only", "is_retired"],
    )
    course.exercises.filter(slug__in=plan.exercises.retired).update(is_retired=True)
    return dict(course.exercises.values_list("slug", "pk"))


def _write_questions(plan: LoadPlan, course: Course, exercise_ids: dict[str, int]) -> None:
    """A variant that was removed from the course stays current, because submissions refer to it."""
    rows = StoredQuestion.objects.filter(exercise__course=course, is_current=True)
    current = {row[:2]: row[2:] for row in rows.values_list("exercise_id", "variant", "pk", "digest")}
    for slug, bodies in plan.built.questions.items():
        exercise = exercise_ids[slug]
        common = {"exercise_id": exercise, "version": course.version}
        for batch in batched(bodies.items(), QUESTION_BATCH_SIZE, strict=False):
            replaced, new = [], []
            for variant, body in batch:
                old_id, old_digest = current.get((exercise, variant), (None, None))
                if (digest := compute_digest(body)) != old_digest:
                    replaced += [old_id] if old_id else []
                    new.append(common | {"variant": variant, "digest": digest, "body": body})
            if replaced:
                StoredQuestion.objects.filter(pk__in=replaced).update(is_current=False)
            StoredQuestion.objects.bulk_create(StoredQuestion(**fields) for fields in new)
