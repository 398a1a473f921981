"""Self-tests an exercise: grades every sample answer, and searches the prompt for a leaked key."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from courses.content.builder import BuildResult
from courses.content.issues import ValidationIssue
from courses.content.lesson_reader import get_text_yaml_path, list_written_variants
from courses.content.script_checks import find_unrounded_values
from courses.content.source import ExerciseSource, LessonSource
from grading.core.exercise_text import find_placeholder_names
from grading.grader import grade_answers
from grading.markup import fill_placeholders, find_markup_errors
from grading.quantities.keys import NumericKey
from grading.questions import Part, Question
from grading.samples import Sample, generate_sample_answers

PRINTED_NUMBER = re.compile(r"(?:[-−] ?)?(?<![\w.])\d+(?:\.\d+)?")
# Short keys such as 2 or 0.5 often occur in a prompt by coincidence.
MIN_LEAK_DIGITS = 3


def check_text_answers(lesson: LessonSource, built: BuildResult) -> None:
    for exercise in lesson.exercises:
        if not (questions := built.parse_questions(exercise.slug)):
            continue
        built.errors += _find_undefined_names(lesson, exercise, questions)
        built.warnings += find_unrounded_values(lesson, exercise, questions[0])
        built.errors += _find_sample_errors(lesson, exercise, questions, built)
        for path, issue, is_in_all_variants in _find_leaked_keys(lesson, exercise, questions):
            (built.errors if is_in_all_variants and not path.startswith("hints") else built.warnings).append(issue)


def _find_sample_errors(
    lesson: LessonSource, exercise: ExerciseSource, questions: Sequence[Question], built: BuildResult
) -> list[ValidationIssue]:
    """The first sample answer that gets another verdict than it should."""
    for question in questions:
        for sample in get_text_samples(question):
            built.tested_answer_count += 1
            if problem := sample.find_mismatch(grade_answers(question, sample.answers)):
                message = f"variant {question.variant}: {problem} {get_sample_hint(sample)}"
                return [create_part_issue(lesson, exercise, sample.part, message)]
    return []


def get_text_samples(question: Question) -> list[Sample]:
    """Excludes the answers to code parts, which need the sandbox."""
    text_part_ids = {part.id for part in question.parts if not part.kind.runs_code}
    return [
        Sample(
            {id: answer for id, answer in sample.answers.items() if id in text_part_ids},
            sample.status,
            sample.diagnosis,
            sample.part,
        )
        for sample in (generate_sample_answers(question) if text_part_ids else ())
        if sample.part in text_part_ids
    ]


def get_sample_hint(sample: Sample) -> str:
    return "Ask for more digits, or for another quantity." if sample.diagnosis else "Check what the part asks for."


def create_part_issue(
    lesson: LessonSource, exercise: ExerciseSource, part_id: str, message: str, *subpath: str
) -> ValidationIssue:
    index, part = next(entry for entry in enumerate(exercise.spec.all_parts) if entry[1].id == part_id)
    part_path = ("parts", index) if exercise.spec.parts else ()
    return lesson.document.create_issue(("exercises", exercise.index, *part_path, part.kind_name, *subpath), message)


def _find_undefined_names(
    lesson: LessonSource, exercise: ExerciseSource, questions: Sequence[Question]
) -> Iterator[ValidationIssue]:
    """An undefined `{{ name }}` would be rendered literally. Only the solution can print the key of a part."""
    variants = exercise.spec.variants
    listed = {variants.get_listed_index(question.variant): question for question in questions} if variants else {}
    for position, (prefix, spec) in enumerate(list_written_variants(exercise.spec, exercise.index)):
        question = listed[position - 1] if position else questions[0]
        part_ids = [part.id for part in question.parts]
        for path, text in spec.text.items():
            names = {*question.values, *(part_ids if path == "solution" else ())}
            if not names.issuperset(find_placeholder_names(text)):
                for _line, message in find_markup_errors(text, names):
                    yield lesson.document.create_issue((*prefix, *get_text_yaml_path(spec, path)), message)


def _find_leaked_keys(
    lesson: LessonSource, exercise: ExerciseSource, questions: Sequence[Question]
) -> Iterator[tuple[str, ValidationIssue, bool]]:
    """Yields each text that reveals the key before grading, and whether it does so in every variant."""
    for path, text in exercise.spec.text.items():
        if path == "solution":
            continue
        leaks = [
            (q.variant, number)
            for q in questions
            if (number := _find_key_in_text(fill_placeholders(q.text.get(path, text), q.values, "en"), q.parts))
        ]
        if 2 * len(leaks) > len(questions) or (leaks and leaks[0][0] == 0):
            message = f"this prints the answer, {leaks[0][1]}, in variant {leaks[0][0]}. Keep it for the solution."
            yaml_path = ("exercises", exercise.index, *get_text_yaml_path(exercise.spec, path))
            yield path, lesson.document.create_issue(yaml_path, message), len(leaks) == len(questions)


def _find_key_in_text(text: str, parts: Sequence[Part]) -> str | None:
    numbers = [match.replace("−", "-").replace(" ", "") for match in PRINTED_NUMBER.findall(text)]
    for key in (key for part in parts for key in part.kind.get_numeric_keys(part.key)):
        matches_by_bound = [
            [number for number in numbers if _is_key_match(key, number, bound_index)]
            for bound_index in range(len(key.values))
        ]
        if all(matches_by_bound):
            return " to ".join(match[0] for match in matches_by_bound)
    return None


def _is_key_match(key: NumericKey, number: str, bound_index: int) -> bool:
    return len(Decimal(number).as_tuple().digits) >= MIN_LEAK_DIGITS and key.is_within(
        float(number), key.bands[bound_index]
    )
