"""Rebuilds the reused questions of a course that was loaded at an earlier `KEY_REVISION`."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from courses.content.question_bodies import QuestionId
from grading.corrections import is_corrected
from grading.questions import Question

Questions = Mapping[QuestionId, Question]


def correct_keys(
    questions: Questions, stored: Questions, build: Callable[[Questions], Iterable[Question]]
) -> tuple[Questions, list[int]]:
    """The corrected `questions` of one variant group, and the variants whose stored data no longer give a key.

    Those variants keep their old keys, since a correction must never change a learner's data.
    """
    reused_ids = {question_id for question_id, question in questions.items() if question is stored.get(question_id)}
    if not reused_ids:
        return questions, []
    # A question whose fingerprint does not match is rebuilt on its stored tables and draw.
    invalidated = {question_id: replace(questions[question_id], fingerprint="") for question_id in reused_ids}
    rebuilt = {(question.exercise, question.variant): question for question in build({**questions, **invalidated})}
    failed_variants = {
        old.variant
        for question_id, old in questions.items()
        if (new := rebuilt.get(question_id)) is None or not new.has_same_inputs(old)
    }
    corrected = {
        question_id: rebuilt[question_id]
        for question_id, old in invalidated.items()
        if old.variant not in failed_variants and is_corrected(old, rebuilt[question_id])
    }
    return {**questions, **corrected}, sorted(failed_variants)
