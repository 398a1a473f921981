"""One variant of an exercise as the learner sees it, and the verdict on an answer to it."""

import json
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from django.http import QueryDict
from django.template.loader import render_to_string

from courses.assessment.submissions.presentation import STATUS_LABELS
from courses.authoring.builder.cache import CACHE
from courses.authoring.builder.inputs import TaskInput
from courses.authoring.builder.key_tables import build_key_tables
from courses.content.answer_checks import check_text_answers
from courses.content.builder import BuildResult, compute_digest
from courses.content.displays.schemas import serialize_display
from courses.content.source import ExerciseSource, LessonSource
from grading import widgets
from grading.core.embeds import get_image_key
from grading.core.exercise_text import find_placeholder_names
from grading.core.schema import WITHOUT_TEXT
from grading.core.verdicts import Status, Verdict
from grading.feedback import get_active_locale, render_feedback
from grading.grader import grade_answers
from grading.kinds.code import run_code
from grading.kinds.code.editor import read_posted_code, render_output, render_run
from grading.kinds.code.programs import LANGUAGE_LABELS
from grading.questions import ASSESSED_BASE, Question
from grading.samples import generate_sample_answers
from grading.sandbox import Sandbox

# Python's objects take several times the bytes of their JSON.
BYTES_PER_JSON_CHARACTER = 4


@dataclass(frozen=True)
class Preview:
    lesson: LessonSource
    exercise: ExerciseSource
    question: Question
    body: str  # the question as JSON


def render_preview(task_input: TaskInput, sandbox: Sandbox | None) -> dict[str, Any]:
    preview = _build_preview(task_input)
    question, exercise, text = preview.question, preview.exercise, preview.exercise.spec.text
    checks = BuildResult(questions={exercise.slug: {question.variant: preview.body}})
    check_text_answers(preview.lesson, checks)
    context = {
        "question": question,
        "title": text.title,
        "prompt": widgets.render_prompt(question, text),
        "inputs": [widgets.render_part(question, part, text, id_prefix="preview") for part in question.parts],
        "hints": [widgets.render_hint(question, text, index) for index in range(len(text.hints))],
        "solution": widgets.render_solution(question, text),
        "key_tables": build_key_tables(question, text),
    }
    return {
        "html": render_to_string("courses/builder/preview.html", context),
        "variant_count": task_input.arguments.get("listed_variant_count", exercise.variant_count),
        "errors": task_input.locate_issues(checks.errors) if checks.errors else [],
        "warnings": task_input.locate_issues(checks.warnings) if checks.warnings else [],
    }


def grade_trial_answer(task_input: TaskInput, sandbox: Sandbox | None) -> dict[str, Any]:
    preview = _build_preview(task_input)
    answers = widgets.read_form_answers(preview.question, QueryDict(task_input.arguments["answer"]))
    verdict = grade_answers(preview.question, answers, locale=get_active_locale(), sandbox=sandbox)
    return {"html": _render_verdict(preview, verdict)}


def grade_solutions(task_input: TaskInput, sandbox: Sandbox | None) -> dict[str, Any]:
    """Grades the author's own code, in each language that it is written in."""
    preview = _build_preview(task_input)
    html = ""
    for sample in generate_sample_answers(preview.question):
        if sample.status is Status.CORRECT and (language := sample.answers[sample.part].language):
            verdict = grade_answers(preview.question, sample.answers, sandbox=sandbox)
            html += _render_verdict(preview, verdict, LANGUAGE_LABELS[language])
    return {"html": html}


def run_trial_code(task_input: TaskInput, sandbox: Sandbox | None) -> dict[str, Any]:
    assert sandbox
    question, form = _build_preview(task_input).question, QueryDict(task_input.arguments["answer"])
    sources = [read_posted_code(part.id, form) for part in question.parts if part.kind.runs_code]
    runs = [run_code(sandbox, question.tables, language, code, factors=question.factors) for language, code in sources]
    return {"html": "".join(map(render_run, runs))}


def _build_preview(task_input: TaskInput) -> Preview:
    lesson = task_input.read_lesson()
    exercise = max(lesson.exercises, key=lambda candidate: candidate.index)
    variant = task_input.arguments["variant"]
    if not 0 < (variant - ASSESSED_BASE if variant > ASSESSED_BASE else variant) <= exercise.variant_count:
        variant = 0
    key = _hash_logic(task_input, lesson, variant)
    build = partial(_build_question, lesson, exercise, task_input.secret, variant)
    question, body = CACHE.get_or_compute(key, build, lambda built: BYTES_PER_JSON_CHARACTER * len(built[1]))
    # A question refers to an image in the database, where a draft's images are not yet stored.
    images = {get_image_key(source): serialize_display(image) for source, image in exercise.images.items()}
    return Preview(lesson, exercise, replace(question, displays={**question.displays, **images}), body)


def _build_question(lesson: LessonSource, exercise: ExerciseSource, secret: str, variant: int) -> tuple[Question, str]:
    [question] = lesson.iter_questions(secret, [exercise.spec.id], {}, variant=variant)
    return question, json.dumps(question.to_json())


def _hash_logic(task_input: TaskInput, lesson: LessonSource, variant: int) -> str:
    """Omits the author's words, so that typing a prompt rebuilds nothing, but not the names that they print."""
    references = [
        (
            {path: find_placeholder_names(text) for path, text in exercise.spec.text.items()},
            exercise.display_names,
            list(exercise.images),
        )
        for exercise in lesson.exercises
    ]
    spec = lesson.spec.model_dump(context=WITHOUT_TEXT, exclude_unset=True)
    return compute_digest(task_input.files.digest, task_input.secret, repr([lesson.id, variant, spec, references]))


def _render_verdict(preview: Preview, verdict: Verdict, label: str = "") -> str:
    context = {
        "verdict": verdict,
        "label": label,
        "status_label": STATUS_LABELS[verdict.status],
        "messages": render_feedback(verdict, preview.question, preview.exercise.spec.text),
        "outputs": [render_output(part.output, part.plots) for part in verdict.parts if part.output or part.plots],
    }
    return render_to_string("courses/builder/verdict.html", context)
