"""Builds everything that needs a fitted model: questions, lesson values and displays."""

import hashlib
import importlib
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial

from courses.content.corrections import Questions, correct_keys
from courses.content.course_reader import read_course
from courses.content.displays.registry import compute_displays
from courses.content.displays.schemas import serialize_display
from courses.content.displays.scope import DisplayScope
from courses.content.files import COURSE_FILE, MIB, CourseFiles
from courses.content.issues import CourseValidationError, ValidationIssue
from courses.content.process_pool import count_usable_processes, run_in_forks
from courses.content.question_bodies import ParsedVariants, StoredQuestions, VariantBodies, parse_question
from courses.content.source import CourseSource, ExerciseSource, LessonSource
from grading.core.exercise_text import find_placeholder_names
from grading.kinds import get_kind
from grading.questions import Question
from grading.specs import SpecError
lazy from grading.building import compute_lesson_values
lazy from grading.building.lessons import create_lesson_context

MAX_QUESTIONS = 20_000
MAX_BUILT_BYTES = 500 * MIB
# Below this, the overhead of a worker process exceeds the speed-up.
MIN_QUESTIONS_PER_PROCESS = 100
MAX_PROCESSES = 4
FITTING_LIBRARIES = [
    "grading.building",
    "scipy.optimize",
    "statsmodels.genmod.generalized_linear_model",
]

QuestionBodies = Mapping[str, Mapping[int, str]]  # serialized questions, by exercise slug and then variant
ProgressCallback = Callable[[int, int], object]  # (completed steps, total steps)
type InspectionHook = Callable[[LessonSource, BuildResult], None]  # appends errors and warnings to the result


@dataclass
class BuildResult:
    questions: dict[str, MutableMapping[int, str]] = field(default_factory=dict)
    pages: dict[str, str] = field(default_factory=dict)  # by lesson
    displays: dict[str, dict[str, str]] = field(default_factory=dict)  # by lesson, then name
    errors: list[ValidationIssue] = field(default_factory=list)
    warnings: list[ValidationIssue] = field(default_factory=list)
    correction_warnings: list[ValidationIssue] = field(default_factory=list)  # warnings from `correct_keys`
    tested_answer_count: int = 0

    def add(self, other: BuildResult) -> None:
        self.questions |= other.questions
        self.pages |= other.pages
        self.displays |= other.displays
        self.errors += other.errors
        self.warnings += other.warnings
        self.correction_warnings += other.correction_warnings
        self.tested_answer_count += other.tested_answer_count

    def parse_questions(self, slug: str) -> Sequence[Question]:
        return ParsedVariants(self.questions.get(slug, {}))


BuildStep = Callable[[], BuildResult]


def read_course_for_build(files: CourseFiles) -> CourseSource:
    """Parses the course in a child process while importing the fitting libraries, which takes about as long."""
    if count_usable_processes() < 2 or sys.modules.keys() >= {*FITTING_LIBRARIES}:
        return read_course(files)
    with run_in_forks([partial(read_course, files)], 1) as results:
        _import_fitting_libraries()
        return next(results)


def build_course(
    source: CourseSource,
    secret: str,
    stored: QuestionBodies,
    progress: ProgressCallback | None = None,
    inspect: InspectionHook | None = None,
    *,
    corrects_keys: bool = False,
) -> BuildResult:
    """Returns the errors of all exercises, and the questions of the exercises without errors."""
    _check_size(source)
    groups = [(lesson, group) for lesson in source.lessons for group in _get_variant_groups(lesson)]
    # Schedule the largest groups first to balance the load between processes.
    groups.sort(key=lambda entry: -len(entry[1]) * entry[1][0].variant_count)
    steps: list[tuple[LessonSource, BuildStep]] = [
        (lesson, partial(_build_group, lesson, group, secret, stored, inspect, corrects_keys))
        for lesson, group in groups
    ]
    steps += [(lesson, partial(build_page, lesson)) for lesson in source.lessons]
    built = BuildResult()
    process_count = min(MAX_PROCESSES, count_usable_processes(), _count_questions(source) // MIN_QUESTIONS_PER_PROCESS)
    for completed_count, result in enumerate(_run_steps(steps, process_count), 1):
        built.add(result)
        if progress:
            progress(completed_count, len(steps))
    return built


def _get_variant_groups(lesson: LessonSource) -> list[list[ExerciseSource]]:
    groups: dict[str, list[ExerciseSource]] = {}
    for exercise in lesson.exercises:
        groups.setdefault(exercise.group, []).append(exercise)
    return list(groups.values())


def _build_group(
    lesson: LessonSource,
    group: Sequence[ExerciseSource],
    secret: str,
    stored: QuestionBodies,
    inspect: InspectionHook | None,
    corrects_keys: bool,
) -> BuildResult:
    bodies = {exercise.slug: stored[exercise.slug] for exercise in group if stored.get(exercise.slug)}
    # A stored question retains the slug that its exercise had before any rename.
    original_slugs = {
        slug.partition("/")[2]: parse_question(next(iter(variants.values()))).exercise
        for slug, variants in bodies.items()
    }
    stored_questions: Questions = dict(StoredQuestions(bodies)) if corrects_keys else StoredQuestions(bodies)
    build = partial(
        lesson.iter_questions, secret, [exercise.spec.id for exercise in group], original_slugs=original_slugs
    )
    built = BuildResult(questions={exercise.slug: VariantBodies() for exercise in group})
    failed_variants: list[int] = []
    try:
        questions: Iterable[Question] = _limit_script_size(build(stored_questions), lesson, group[0])
        if corrects_keys:
            by_id = {(question.exercise, question.variant): question for question in questions}
            corrected, failed_variants = correct_keys(by_id, stored_questions, build)
            questions = corrected.values()
        for question in questions:
            slug, variant = question.exercise, question.variant
            original = replace(question, exercise=original_slugs.get(slug.partition("/")[2], slug))
            is_reused = question is stored_questions.get((slug, variant))
            built.questions[slug][variant] = stored[slug][variant] if is_reused else json.dumps(original.to_json())
    except CourseValidationError as error:
        return BuildResult(errors=error.errors)
    if failed_variants:
        message = f"variants {failed_variants} keep their old keys: no corrected key can be built on their data."
        built.correction_warnings.append(lesson.document.create_issue(("exercises", group[0].index), message))
    if inspect:
        inspect(lesson, built)
    return built


def build_page(lesson: LessonSource) -> BuildResult:

    try:
        values = compute_lesson_values(lesson.spec, lesson.tables)
    except SpecError as error:
        return BuildResult(errors=[lesson.create_issue(error)])
    displays, errors = _compute_lesson_displays(lesson)
    displays |= {name: serialize_display(image) for name, image in lesson.images.items()}
    referenced_names = {
        name for outline in lesson.outlines.values() for name in find_placeholder_names(outline.markdown)
    }
    samples: dict[str, dict[str, str]] = {}
    for sample in lesson.original.samples:
        samples.setdefault(sample.name, {})[sample.language] = sample.code
    page = {
        "markdown": {language: outline.markdown for language, outline in lesson.outlines.items()},
        "values": {name: asdict(value) for name, value in values.items() if name in referenced_names},
        "samples": samples,
        "exercises": [exercise.spec.id for exercise in lesson.exercises],
        "tables": sorted(data.name for data in lesson.public_data),
    }
    issues = [lesson.create_issue(error) for error in errors]
    return BuildResult(pages={lesson.id: json.dumps(page)}, displays={lesson.id: displays}, errors=issues)


def _compute_lesson_displays(lesson: LessonSource) -> tuple[dict[str, str], list[SpecError]]:
    """Only those that the lesson's text places are returned, because every reader can request them by name."""
    # These may need an exercise's drawn values, and building its variants validates them.
    variants = [variant for exercise in lesson.exercises for variant in (exercise, *exercise.listed)]
    exercise_only = {name for variant in variants for name in variant.display_names}
    exercise_only -= lesson.original.displays.keys()
    specs = {name: spec for name, spec in lesson.spec.displays.items() if name not in exercise_only}
    scope = DisplayScope(create_lesson_context(lesson.spec, lesson.tables), lesson.column_labels)
    bodies, errors = compute_displays(specs, scope)
    placed_names = {name for outline in lesson.outlines.values() for name in outline.displays}
    return {name: body for name, body in bodies.items() if name in placed_names}, errors


def compute_digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()


def _check_size(source: CourseSource) -> None:
    size = sum(
        (2 * exercise.variant_count + 1)
        * _count_table_copies(exercise)
        * max((len(data.csv) for data in lesson.data.values()), default=0)
        for lesson in source.lessons
        for exercise in lesson.exercises
    )
    if _count_questions(source) > MAX_QUESTIONS or size > MAX_BUILT_BYTES:
        limits = f"{MAX_QUESTIONS} variants or {MAX_BUILT_BYTES // MIB} MiB of their data"
        raise CourseValidationError(
            [ValidationIssue(COURSE_FILE, 0, f"the course has over {limits}. Lower the counts of variants.")]
        )


def _count_table_copies(exercise: ExerciseSource) -> int:
    return 1 + sum(get_kind(part.kind_name).table_copy_count for part in exercise.spec.all_parts)


def _limit_script_size(
    questions: Iterable[Question], lesson: LessonSource, leader: ExerciseSource
) -> Iterator[Question]:
    """The size of what scripts generate is known only once variant 0 is built."""
    for question in questions:
        if question.variant == 0 and question.script_digest:
            size = (2 * leader.variant_count + 1) * len(json.dumps(question.to_json()))
            if size > MAX_BUILT_BYTES:
                message = f"its variants would take {size // MIB} MiB, over {MAX_BUILT_BYTES // MIB}. Lower the count."
                raise CourseValidationError([lesson.document.create_issue(("exercises", leader.index), message)])
        yield question


def _count_questions(source: CourseSource) -> int:
    return sum(2 * exercise.variant_count + 1 for exercise in source.exercises.values())


def _run_steps(steps: Sequence[tuple[LessonSource, BuildStep]], process_count: int) -> Iterator[BuildResult]:
    """Lessons with scripts are built in this process, because a sandbox does not survive a fork."""
    forked_steps = [step for lesson, step in steps if not lesson.spec.scripts]
    if process_count < 2 or not forked_steps:
        yield from (step() for _, step in steps)
        return
    _import_fitting_libraries()  # before the fork, so that the children inherit them
    with run_in_forks(forked_steps, process_count) as results:
        yield from (step() for lesson, step in steps if lesson.spec.scripts)
        yield from results


def _import_fitting_libraries() -> None:
    for name in FITTING_LIBRARIES:
        importlib.import_module(name)
