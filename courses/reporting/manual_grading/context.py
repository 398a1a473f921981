"""Template context for manual grading: each part with its rubric form."""

from collections.abc import Sequence
from typing import Any

from courses.assessment.attempts.models import StoredVerdict, Submission
from courses.assessment.manual_grading.forms import RubricForm
from courses.assessment.scores.sheets import Column
from courses.assessment.submissions.presentation import build_submission_view_model, deserialize_verdict
from courses.content.queries import load_question
from grading.core.exercise_text import ExerciseText
from grading.widgets import render_prompt, render_solution


def build_answer_context(
    submission: Submission, stored_verdict: StoredVerdict, text: ExerciseText, forms: Sequence[RubricForm]
) -> dict[str, Any]:
    question = load_question(stored_verdict.question_id)
    view_model = build_submission_view_model(
        submission, deserialize_verdict(stored_verdict.body), text, question_id=stored_verdict.question_id
    )
    forms_by_part = {form.part.id: form for form in forms}

    return {
        "submission": submission,
        "learner": submission.enrolment,
        "column": Column(submission.exercise, submission.item),
        "stored": stored_verdict,
        "submission_model": view_model,
        "prompt": render_prompt(question, text),
        "solution": render_solution(question, text),
        # Each answer, with every part that grades it: its own, and any rubric "of" it.
        "answers": [
            (
                subject,
                [
                    (part_model, forms_by_part.get(part_model.part.id))
                    for part_model in view_model.parts
                    if subject.part.id in (part_model.part.id, part_model.subject_part_id)
                ],
            )
            for subject in view_model.parts
            if not subject.subject_part_id
        ],
    }
