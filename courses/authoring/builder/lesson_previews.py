"""A draft's lesson as a page, with its errors and the names that the source view completes."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

from django.template.loader import render_to_string

from courses.authoring.builder.cache import CACHE
from courses.authoring.builder.fits import enable_fit_cache
from courses.authoring.builder.inputs import TaskInput
from courses.authoring.builder.previews import BYTES_PER_JSON_CHARACTER
from courses.content.answer_checks import check_text_answers
from courses.content.builder import BuildResult, build_page, compute_digest
from courses.content.course_reader import read_course, read_single_lesson
from courses.content.displays.schemas import serialize_display
from courses.content.file_reader import FileReader
from courses.content.files import CourseFiles
from courses.content.images import read_images
from courses.content.issues import CourseValidationError
from courses.content.models import StoredDisplay
from courses.content.outline import Outline, read_outline
from courses.content.pages import ExerciseBlock, SampleBlock
from courses.content.recovery import ErrorRecovery
from courses.content.renderer import render_lesson
from courses.content.source import ExerciseSource, LessonSource
from courses.content.validation import find_model_errors
from grading import widgets
from grading.building.lessons import fit_model
from grading.core.embeds import get_image_key
from grading.core.schema import SpecError
from grading.kinds.code.programs import LANGUAGE_LABELS
from grading.questions import Question
from grading.sandbox import Sandbox

MAX_PREVIEWED_EXERCISES = 100


@dataclass(frozen=True)
class BuiltExercises:
    """Variant 0 of each exercise. It does not depend on the lesson's text, so typing there rebuilds nothing."""

    result: BuildResult
    html: dict[str, str]  # by slug
    coefficients: list[str]


def check_course(task_input: TaskInput, sandbox: Sandbox | None) -> dict[str, Any]:
    """Reads every file, and fits nothing."""
    recovery = ErrorRecovery(task_input.files)
    recovery.run(read_course)
    return {"issues": list(map(asdict, recovery.errors))}


def render_lesson_preview(task_input: TaskInput, sandbox: Sandbox | None) -> dict[str, Any]:
    """Shows whatever is valid. `arguments["markdown_path"]` names the text, which may be a translation."""
    recovery = ErrorRecovery(task_input.files)
    lesson = recovery.run(partial(read_single_lesson, lesson_id=task_input.lesson_id))
    if lesson is None:
        return {"issues": list(map(asdict, recovery.errors))}
    lesson = _restore_markdown(enable_fit_cache(lesson), task_input)
    logic_files = {path: data for path, data in recovery.files.contents.items() if not path.endswith(".md")}
    key = compute_digest(CourseFiles(logic_files).digest, task_input.secret, lesson.id, task_input.language)
    exercises = CACHE.get_or_compute(key, partial(_build_exercises, lesson, task_input.secret), _estimate_size)
    page = build_page(lesson)
    recovery.add_errors([*exercises.result.errors, *page.errors])
    return {
        "issues": list(map(asdict, recovery.errors)),
        "html": _render_page(lesson, page, exercises, task_input.language) if page.pages else "",
        "names": _list_names(lesson) | {"coefficients": exercises.coefficients},
    }


def _restore_markdown(lesson: LessonSource, task_input: TaskInput) -> LessonSource:
    """Recovery replaces a text that has an error, but most of it can be rendered."""
    reader, path = FileReader(task_input.files, next(iter(lesson.outlines))), task_input.arguments["markdown_path"]
    outline: Outline = lesson.original
    with suppress(CourseValidationError):
        outline = read_outline(path, markdown := reader.read_text(path))
        if not outline.title:
            outline = read_outline(path, f"# {lesson.id}\n\n{markdown}")
    images = {**lesson.images, **read_images(reader, lesson.id, [outline])}
    original = replace(outline, samples=outline.samples or lesson.original.samples)
    return replace(lesson, original=original, outlines={"": original}, images=images)


def _build_exercises(lesson: LessonSource, secret: str) -> BuiltExercises:
    result, html = BuildResult(errors=list(find_model_errors([lesson]))), {}
    for exercise in sorted(lesson.exercises, key=lambda item: item.index)[:MAX_PREVIEWED_EXERCISES]:
        try:
            question = next(lesson.iter_questions(secret, [exercise.spec.id], {}, variant=0))
        except CourseValidationError as error:
            result.errors += error.errors
        else:
            result.questions[exercise.slug] = {0: json.dumps(question.to_json())}
            html[exercise.slug] = _render_exercise(exercise, question)
    check_text_answers(lesson, result)
    coefficients: list[str] = []
    for name in lesson.spec.models:
        with suppress(SpecError):
            coefficients.extend(fit_model(lesson.spec, name, lesson.tables).params.index)
    return BuiltExercises(BuildResult(errors=result.errors), html, list(dict.fromkeys(coefficients)))


def _estimate_size(exercises: BuiltExercises) -> int:
    return BYTES_PER_JSON_CHARACTER * sum(map(len, exercises.html.values()))


def _render_exercise(exercise: ExerciseSource, question: Question) -> str:
    # A question refers to an image in the database, where a draft's images are not yet stored.
    images = {get_image_key(source): serialize_display(image) for source, image in exercise.images.items()}
    question, text = replace(question, displays={**question.displays, **images}), exercise.spec.text
    context = {
        "prompt": widgets.render_prompt(question, text),
        "inputs": [widgets.render_part(question, part, text, id_prefix=exercise.spec.id) for part in question.parts],
        "solution": widgets.render_solution(question, text),
    }
    return render_to_string("courses/writing/exercise.html", context)


def _render_page(lesson: LessonSource, page: BuildResult, exercises: BuiltExercises, language: str) -> str:
    displays = {name: StoredDisplay(name=name, body=body) for name, body in page.displays[lesson.id].items()}
    rendered = render_lesson(None, lesson.id, json.loads(page.pages[lesson.id]), displays, "", language)
    by_slug = {exercise.slug: exercise.spec for exercise in lesson.exercises}

    def describe_blocks() -> Iterator[dict[str, Any]]:
        number = 0
        for block in rendered.blocks:
            if isinstance(block, ExerciseBlock):
                number += 1
                spec = by_slug[block.slug]
                yield {"number": number, "id": spec.id, "title": spec.title, "html": exercises.html.get(block.slug)}
            elif isinstance(block, SampleBlock):
                yield {"listings": [(LANGUAGE_LABELS[name], code) for name, code in block.code.items()]}
            else:
                yield {"html": block.html}

    return render_to_string("courses/writing/page.html", {"title": rendered.title, "blocks": list(describe_blocks())})


def _list_names(lesson: LessonSource) -> dict[str, list[str]]:
    names = {
        section: list(getattr(lesson.spec, section)) for section in ("models", "tests", "scripts", "values", "displays")
    }
    columns = dict.fromkeys(str(column) for table in lesson.tables.values() for column in table.columns)
    return names | {"columns": list(columns), "exercises": [exercise.id for exercise in lesson.spec.exercises]}
