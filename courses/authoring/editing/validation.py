"""Validates only what differs between the proposed and current files, so that fixing a typo runs no code."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import asdict, replace
from typing import Any

from courses.assessment.loading.load_plan import LoadPlan, plan_load
from courses.authoring.editing.file_text import diff_file
from courses.authoring.editing.outdated_draws import find_outdated_draws
from courses.content.answer_checks import check_text_answers
from courses.content.builder import ProgressCallback
from courses.content.course_reader import read_course
from courses.content.files import COURSE_FILE, CourseFiles
from courses.content.issues import CourseValidationError
from courses.content.models import Course
from courses.content.recovery import ErrorRecovery
from courses.content.source import CourseSource, LessonSource
from courses.content.validation import BUILD_PROGRESS_PER_MILLE, ValidationReport, find_model_errors, run_code_checks
lazy from grading.sandbox import Sandbox

LESSON_FILE = re.compile(r"([^/]+)/(?:lesson|exercises)\.[^/]+")


def check_files(
    files: CourseFiles,
    course: Course | None,
    current_files: CourseFiles | None,
    sandbox: Sandbox | None,
    progress: ProgressCallback,
    redrawn_slugs: Collection[str] = (),
) -> tuple[LoadPlan, dict[str, Any]]:
    """Returns the plan and a JSON report of its changes. Raises CourseValidationError."""
    recovery = ErrorRecovery(files)
    result = recovery.run(lambda rest: _validate_files(rest, course, current_files, sandbox, progress, redrawn_slugs))
    if result is None or recovery.errors:
        raise CourseValidationError(recovery.errors)
    plan, report = result
    unlisted_lessons = _find_unlisted_lessons(plan.source, current_files)
    unlisted_errors = []
    if unlisted_lessons:
        # These errors do not block publishing: a lesson is written one file at a time, so it starts incomplete.
        try:
            _validate_files(_list_as_drafts(plan.source, unlisted_lessons), course, current_files, sandbox, progress)
        except CourseValidationError as error:
            unlisted_errors = [asdict(issue) for issue in error.errors]
    return plan, {
        "warnings": [asdict(warning) for warning in sorted({*plan.warnings, *plan.built.warnings})],
        "not_run": list(report.not_run.items()),
        "code_runs": report.code_runs,
        # A new course must be published with the variants that were checked.
        "new_secret": None if course else plan.secret,
        **{name: asdict(getattr(plan, name)) for name in ("lessons", "exercises", "data_sets")},
        "keys": [asdict(key) for key in plan.keys],
        "outdated_draws": find_outdated_draws(plan),
        "is_redrawn": bool(redrawn_slugs),
        "unlisted_lessons": unlisted_lessons,
        "unlisted_faults": unlisted_errors,
        "retired_but_set": _find_assigned_retired(course, plan) if course else [],
        "becomes_public": plan.source.spec.public and not (course and (course.is_public or course.folder_is_public)),
        "files": list(_diff_files(current_files, files, plan.source.spec.language)) if current_files else [],
    }


def _validate_files(
    files: CourseFiles,
    course: Course | None,
    current_files: CourseFiles | None,
    sandbox: Sandbox | None,
    progress: ProgressCallback,
    redrawn_slugs: Collection[str] = (),
) -> tuple[LoadPlan, ValidationReport]:
    plan = plan_load(
        files,
        course,
        lambda done, total: progress(BUILD_PROGRESS_PER_MILLE * done // total, 1000),
        redrawn_slugs=redrawn_slugs,
    )
    old_source = _try_read_course(current_files)
    changed = replace(plan.source, lessons=tuple(_filter_changed_content(plan, old_source)))
    for lesson in changed.lessons:
        check_text_answers(lesson, plan.built)
    old_models = {lesson.id: lesson.spec.models for lesson in old_source.lessons} if old_source else {}
    model_errors = find_model_errors(item for item in changed.lessons if item.spec.models != old_models.get(item.id))
    report = ValidationReport(errors=[*plan.built.errors, *model_errors])
    run_code_checks(changed, plan.built, sandbox, report, progress)
    if report.errors:
        raise CourseValidationError(report.errors)
    return plan, report


def _find_unlisted_lessons(source: CourseSource, current_files: CourseFiles | None) -> list[str]:
    """The directories with a new or edited lesson file that course.yaml does not list."""
    old_contents = current_files.contents if current_files else {}
    changed_paths = (path for path, content in source.files.contents.items() if content != old_contents.get(path))
    directories = {match[1] for path in changed_paths if (match := LESSON_FILE.fullmatch(path))}
    return sorted(directories - {*source.spec.lessons, *source.spec.hidden_lessons})


def _list_as_drafts(source: CourseSource, lessons: list[str]) -> CourseFiles:
    fields = source.spec.model_dump(mode="json", exclude_unset=True) | {"drafts": [*source.spec.drafts, *lessons]}
    # JSON is valid YAML.
    return source.files.with_file(COURSE_FILE, json.dumps(fields, ensure_ascii=False).encode())


def _try_read_course(files: CourseFiles | None) -> CourseSource | None:
    """Returns None if files that an earlier release accepted are now invalid; all new content is then validated."""
    try:
        return read_course(files) if files else None
    except CourseValidationError:
        return None


def _filter_changed_content(plan: LoadPlan, old: CourseSource | None) -> Iterator[LessonSource]:
    """Each lesson, with only the exercises and the samples that are new or edited."""
    old_lessons = {lesson.id: lesson for lesson in old.lessons} if old else {}
    edited = {*plan.exercises.added, *plan.exercises.edited}
    for lesson in plan.source.lessons:
        old_lesson = old_lessons.get(lesson.id)
        if old_lesson is None or _get_tables(old_lesson) != _get_tables(lesson):
            yield lesson
            continue
        specs = {exercise.slug: exercise.spec for exercise in old_lesson.exercises}
        exercises = [item for item in lesson.exercises if item.slug in edited or item.spec != specs.get(item.slug)]
        old_samples = {(sample.language, sample.code) for sample in old_lesson.original.samples}
        samples = [sample for sample in lesson.original.samples if (sample.language, sample.code) not in old_samples]
        yield replace(lesson, exercises=tuple(exercises), original=replace(lesson.original, samples=samples))


def _get_tables(lesson: LessonSource) -> dict[str, str]:
    return {data.name: data.csv for data in lesson.data.values()}


def _find_assigned_retired(course: Course, plan: LoadPlan) -> list[tuple[str, str]]:
    retired = course.exercises.filter(
        slug__in=[*map(plan.renames.get_stored_slug, plan.exercises.retired)], items__isnull=False
    )
    return list(retired.values_list("slug", "items__assignment__title"))


def _diff_files(old: CourseFiles, new: CourseFiles, language: str) -> Iterator[dict[str, Any]]:
    for path in sorted({*old.contents, *new.contents}):
        if old.contents.get(path) != new.contents.get(path):
            yield {"path": path, "is_removed": path not in new.contents, "lines": diff_file(old, new, path, language)}
