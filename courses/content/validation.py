"""Validates a course directory end to end, without a site and without writing anything."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from django.utils import translation

from courses.content.answer_checks import check_text_answers
from courses.content.builder import BuildResult, ProgressCallback, build_course, read_course_for_build
from courses.content.code_checks import CodeCheck, create_code_checks
from courses.content.files import CourseFiles
from courses.content.issues import CourseValidationError, ValidationIssue
from courses.content.recovery import ErrorRecovery
from courses.content.source import CourseSource, LessonSource
from grading.core.languages import get_language
from grading.sources.scripts.runner import use_sandbox
from grading.specs import SpecError
lazy from grading.building import fit_model
lazy from grading.sandbox import Sandbox

# A fixed fraction of the progress bar, because the number of code runs is unknown until the build ends.
BUILD_PROGRESS_PER_MILLE = 400


@dataclass
class ValidationReport:
    errors: list[ValidationIssue] = field(default_factory=list)
    warnings: list[ValidationIssue] = field(default_factory=list)
    not_run: dict[str, list[str]] = field(default_factory=dict)  # by reason, which includes the remediation
    lessons: int = 0
    exercises: int = 0
    variants: int = 0
    answers: int = 0
    code_runs: int = 0


def validate_course(
    files: CourseFiles, sandbox: Sandbox | None, progress: ProgressCallback = lambda done, total: None, secret: str = ""
) -> ValidationReport:
    """Pass a course's `secret` to test its actual variants. Sandbox failures propagate and are not reported."""
    recovery = ErrorRecovery(files)
    if (source := recovery.run(read_course_for_build)) is None:
        return ValidationReport(errors=recovery.errors)
    try:
        with use_sandbox(sandbox):
            built = build_course(
                source,
                secret,
                {},
                lambda done, total: progress(BUILD_PROGRESS_PER_MILLE * done // total, 1000),
                check_text_answers,
            )
    except CourseValidationError as error:
        return ValidationReport(errors=[*recovery.errors, *error.errors])
    report = ValidationReport(
        errors=[*built.errors, *find_model_errors(source.lessons)],
        warnings=sorted({*source.warnings, *built.warnings}),
        lessons=len(source.lessons),
        exercises=len(source.exercises),
        variants=sum(map(len, built.questions.values())),
        answers=built.tested_answer_count,
    )
    run_code_checks(source, built, sandbox, report, progress)
    if recovery.errors:  # The warnings would be about what the recovery removed.
        report.warnings = []
    recovery.add_errors(report.errors)
    report.errors = recovery.errors
    progress(1000, 1000)
    return report


def find_model_errors(lessons: Iterable[LessonSource]) -> Iterator[ValidationIssue]:
    """Fits every model, because building fits only those that an exercise, a value or a display uses."""
    for lesson in lessons:
        for name, model in lesson.spec.models.items():
            if lesson.spec.is_generated_table(model.data):  # Its script may need an exercise's drawn values.
                continue
            try:
                fit_model(lesson.spec, name, lesson.tables)
            except SpecError as error:
                yield lesson.create_issue(error)


def run_code_checks(
    source: CourseSource,
    built: BuildResult,
    sandbox: Sandbox | None,
    report: ValidationReport,
    progress: ProgressCallback,
) -> None:
    """Adds the errors of samples and solutions to `report`, and lists those that could not be run."""
    checks = _filter_runnable(list(create_code_checks(source, built)), sandbox, report)
    if sandbox:
        _run_checks(checks, sandbox, report, progress)


def _filter_runnable(checks: Sequence[CodeCheck], sandbox: Sandbox | None, report: ValidationReport) -> list[CodeCheck]:
    languages = sorted({check.language for check in checks})
    if sandbox:
        states = sandbox.state(languages).items()
        reasons = {language: f"{state.reason} {state.mend}" for language, state in states if not state.ready}
    else:
        reasons = dict.fromkeys(languages, "Running code was turned off.")
    for subject, language in dict.fromkeys((check.subject, check.language) for check in checks):
        if language in reasons:
            report.not_run.setdefault(reasons[language], []).append(f"{subject} ({language})")
    return [check for check in checks if check.language not in reasons]


def _run_checks(
    checks: Sequence[CodeCheck], sandbox: Sandbox, report: ValidationReport, progress: ProgressCallback
) -> None:
    language = get_language()
    failures: dict[tuple[str, str], ValidationIssue] = {}

    def run_check(check: CodeCheck) -> bool:
        if (check.subject, check.language) in failures:
            return False
        with translation.override(language):
            if issue := check.run(sandbox):
                failures.setdefault((check.subject, check.language), issue)
        return True

    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        for done, was_run in enumerate(pool.map(run_check, checks), 1):
            report.code_runs += was_run
            progress(BUILD_PROGRESS_PER_MILLE + (1000 - BUILD_PROGRESS_PER_MILLE) * done // len(checks), 1000)
    finally:
        pool.shutdown(cancel_futures=True)
    report.errors += failures.values()
