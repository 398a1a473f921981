"""One learner's score and submissions for one exercise, with one submission expanded."""

from functools import partial
from typing import Any

from django.utils import timezone

from courses.assessment.attempts.models import Submission
from courses.assessment.manual_grading.queue import GRADABLE_STATUSES
from courses.assessment.policy.attempts import Attempt, get_excluded_ids
from courses.assessment.policy.contexts import build_exercise_context
from courses.assessment.regrading.scope import get_corrected_questions
from courses.assessment.scores.models import MarkChange, Override, Score
from courses.assessment.scores.sheets import Column
from courses.assessment.scores.totals import compute_points
from courses.assessment.submissions.presentation import build_submission_view_model, deserialize_verdict
from courses.content.queries import get_exercise_text, load_question
from courses.enrolment.models import Enrolment
from courses.reporting.overrides.audit import get_labelled_changes
from courses.reporting.overrides.forms import OverrideForm
from grading.core.languages import get_language
from grading.widgets import render_prompt, render_solution

MAX_DISPLAYED_CHANGES = 20


def build_detail_context(
    enrolment: Enrolment, learner: Enrolment, column: Column, selected: Submission | None = None
) -> dict[str, Any]:
    """`selected` defaults to the counted submission, or else the latest."""
    key_fields = {"enrolment": learner, "exercise": column.exercise, "item": column.item}
    score = Score.objects.filter(**key_fields).first()
    override = Override.objects.filter(**key_fields).first()
    submissions = list(Submission.objects.filter(**key_fields).defer("answers").order_by("received_at", "pk"))
    counted = next((submission for submission in submissions if score and submission.pk == score.counted_id), None)
    selected = selected or counted or next(reversed(submissions), None)
    context = {
        "enrolment": enrolment,
        "learner": learner,
        "column": column,
        "is_dropped": not column.item.is_counted if column.item else column.exercise.is_dropped,
        "score": score,
        "earned": compute_points(score.fraction, column.points) if score and (counted or override) else None,
        "override": override,
        "form": OverrideForm(column.points, override),
        "submissions": submissions,
        "counted": counted,
        "changes": get_labelled_changes(
            enrolment.course, MarkChange.objects.filter(**key_fields), MAX_DISPLAYED_CHANGES
        ),
    }
    return context | _build_submission_context(learner, column, selected, submissions) if selected else context


def _build_submission_context(
    learner: Enrolment, column: Column, submission: Submission, submissions: list[Submission]
) -> dict[str, Any]:
    text = get_exercise_text(column.exercise, get_language())
    policy = build_exercise_context(learner, column.exercise, column.item, timezone.now()).policy
    excluded_ids = get_excluded_ids([Attempt.from_submission(row) for row in submissions], policy)
    build_view_model = partial(
        build_submission_view_model, submission, text=text, policy=policy, is_excluded=submission.pk in excluded_ids
    )
    history = [
        (row, build_view_model(deserialize_verdict(row.body), question_id=row.question_id))
        for row in submission.verdicts.select_related("marked_by", "question").defer("question__body").order_by("-pk")
    ]
    question = load_question(submission.question_id)
    return {
        "selected_submission": submission,
        "submission_model": history[0][1] if history else build_view_model(None),
        "history": history,
        "prompt": render_prompt(question, text),
        "solution": render_solution(question, text),
        "is_gradable": question.needs_manual_grading and submission.status in GRADABLE_STATUSES,
        "is_stale": get_corrected_questions(learner.course).filter(pk=submission.question_id).exists(),
    }
