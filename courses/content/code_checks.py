"""Runs model solutions and lesson samples in the sandbox, under the same conditions as a learner's code."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from courses.content.answer_checks import create_part_issue
from courses.content.builder import BuildResult
from courses.content.issues import ValidationIssue
from courses.content.outline import SampleCode
from courses.content.source import CourseSource, ExerciseSource, LessonSource
from grading.feedback import get_feedback
from grading.grader import grade_answers
from grading.kinds import get_kind
from grading.kinds.code import run_code
from grading.questions import Question
from grading.samples import Sample, generate_sample_answers
lazy from grading.sandbox import Sandbox


@dataclass(frozen=True)
class CodeCheck:
    subject: str  # shared by all variants of a solution, so that its error is reported once
    language: str
    run: Callable[[Sandbox], ValidationIssue | None]


def create_code_checks(source: CourseSource, built: BuildResult) -> Iterator[CodeCheck]:
    for lesson in source.lessons:
        for code in lesson.original.samples:
            yield CodeCheck(f"the sample {lesson.id}/{code.name}", code.language, partial(_run_sample, lesson, code))
        for exercise in lesson.exercises:
            questions = built.parse_questions(exercise.slug) if _may_run_code(exercise) else ()
            for index in range(len(questions)):
                yield from _create_solution_checks(lesson, exercise, partial(questions.__getitem__, index))


def _create_solution_checks(
    lesson: LessonSource, exercise: ExerciseSource, load_question: Callable[[], Question]
) -> Iterator[CodeCheck]:
    """All checks are listed before any is run, so they must not retain their questions."""
    for sample in generate_sample_answers(load_question()):
        if language := sample.answers[sample.part].language:
            check = partial(_grade_solution, lesson, exercise, load_question, sample)
            yield CodeCheck(f"the solution of {exercise.slug}", language, check)


def _may_run_code(exercise: ExerciseSource) -> bool:
    return any(get_kind(part.kind_name).runs_code for part in exercise.spec.all_parts)


def _run_sample(lesson: LessonSource, sample: SampleCode, sandbox: Sandbox) -> ValidationIssue | None:
    tables = {data.name: data.csv for data in lesson.public_data}
    factors = {data.name: data.factors for data in lesson.public_data}
    result = run_code(sandbox, tables, sample.language, sample.code, factors=factors)
    if not result.notice:
        return None
    cause = _extract_error_message(result.output) if result.notice == "code-error" else result.message
    line = sample.line + (result.parameters or {}).get("line", 0)
    hint = "Fix it; a sample stands alone, with only the lesson's tables loaded."
    return ValidationIssue(lesson.original.file, line, f'the sample "{sample.name}" fails: {cause} {hint}')


def _grade_solution(
    lesson: LessonSource,
    exercise: ExerciseSource,
    load_question: Callable[[], Question],
    sample: Sample,
    sandbox: Sandbox,
) -> ValidationIssue | None:
    question, answer = load_question(), sample.answers[sample.part]
    verdict = grade_answers(question, {sample.part: answer}, sandbox=sandbox)
    if not sample.find_mismatch(verdict):
        return None
    part_verdict = verdict.get_part(sample.part) or verdict
    causes = get_feedback(part_verdict, question, exercise.spec.text)[:1]
    cause = _extract_error_message(part_verdict.output) if part_verdict.diagnosis == "code-error" else " ".join(causes)
    message = (
        f"variant {question.variant}: this solution is marked {part_verdict.status}: {cause} Fix it, or the checks."
    )
    return create_part_issue(lesson, exercise, sample.part, message, "solution", answer.language or "")


def _extract_error_message(output: str) -> str:
    """Python's error is the last line; R's starts at "Error" and may span several lines."""
    lines = output.strip().splitlines() or [""]
    start = max((index for index, line in enumerate(lines) if line.startswith("Error")), default=len(lines) - 1)
    return " ".join(" ".join(lines[start:]).split())[:300].rstrip(".") + "."
