"""View models of a submission and its verdict. Withheld feedback never reaches a template."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

from courses.assessment.attempts.models import PENDING, StoredVerdict, Submission
from courses.assessment.policy.attempts import EXEMPT_STATUSES
from courses.assessment.policy.rules import PRACTICE_POLICY, AssignmentPolicy
from courses.assessment.scores.calculation import GRADED_STATUSES
from courses.assessment.submissions.answers import deserialize_answers
from courses.common.sql import select_values
from courses.content.queries import load_question
from grading.core.answers import Answer
from grading.core.exercise_text import ExerciseText
from grading.core.verdicts import CONVERTED_ANSWER, PartVerdict, Verdict
from grading.feedback import render_feedback
from grading.kinds.code.editor import render_output
from grading.questions import Part, Question
from grading.widgets import render_answer, render_part_prompt

WITHHELD = "withheld"
STATUS_LABELS = {
    "correct": _("Correct"),
    "partial": _("Partly correct"),
    "incorrect": _("Incorrect"),
    "invalid": _("Not marked"),
    "error": _("Not marked yet"),
    "unmarked": _("Waiting for a teacher"),
    PENDING: _("Received, and being marked"),
    WITHHELD: _("Received"),
}


@dataclass(frozen=True)
class PartViewModel:
    question: Question
    part: Part
    text: ExerciseText
    submitted_answer: Answer | None
    status: str = ""
    read_as: str = ""
    feedback: Sequence[SafeString] = ()
    output: str = ""

    @property
    def label(self) -> str:
        return str(STATUS_LABELS.get(self.status, ""))

    @property
    def subject_part_id(self) -> str | None:
        return self.part.kind.get_subject_part_id(self.part.key)

    @cached_property
    def prompt(self) -> str:
        return render_part_prompt(self.question, self.part, self.text)

    @property
    def answer(self) -> str:
        return (
            render_answer(self.question, self.part, self.text, self.submitted_answer) if self.submitted_answer else ""
        )


@dataclass(frozen=True)
class SubmissionViewModel:
    id: int
    received_at: datetime
    variant: int
    status: str
    score: float | None
    late_penalty: float | None  # fraction of the score lost; None when on time
    is_excluded: bool
    parts: Sequence[PartViewModel]

    @property
    def label(self) -> str:
        return str(STATUS_LABELS[self.status])


def get_latest_verdict_bodies(submission_ids: Iterable[int]) -> dict[int, str]:
    """The serialized current verdicts, by submission id."""
    rows = select_values(StoredVerdict, ["id", "submission_id", "body"], submission_id=submission_ids)
    return {submission_id: body for _, submission_id, body in sorted(rows)}


def deserialize_verdict(body: str) -> Verdict:
    return Verdict.from_json(json.loads(body))


def get_latest_verdicts(submissions: Sequence[Submission]) -> dict[int, Verdict]:
    graded_ids = [submission.pk for submission in submissions if submission.status != PENDING]
    return {pk: deserialize_verdict(body) for pk, body in get_latest_verdict_bodies(graded_ids).items()}


def build_submission_view_model(
    submission: Submission,
    verdict: Verdict | None,
    text: ExerciseText,
    *,
    policy: AssignmentPolicy = PRACTICE_POLICY,
    is_excluded: bool = False,
    withheld: bool = False,
    with_plots: bool = True,
    question_id: int | None = None,
) -> SubmissionViewModel:
    question = load_question(question_id or submission.question_id)
    answers = deserialize_answers(submission.answers)
    status = verdict.status.value if verdict else PENDING
    # An invalid answer is always reported, so that the learner can resubmit.
    if withheld and status not in (PENDING, *EXEMPT_STATUSES):
        status = WITHHELD

    def build_part_view_model(part: Part, part_verdict: PartVerdict | None) -> PartViewModel:
        submitted_answer = answers.get(part.id)
        if part_verdict is None:
            return PartViewModel(question, part, text, submitted_answer)
        if converted_answer := part_verdict.parameters.get(CONVERTED_ANSWER):
            submitted_answer = Answer.from_json(converted_answer)
        plots = part_verdict.plots if with_plots else ()
        output = render_output(part_verdict.output, plots) if part_verdict.output or plots else ""
        read_as = part.kind.get_visible_read_as(part.key, part_verdict)
        if status == WITHHELD:
            return PartViewModel(question, part, text, submitted_answer, read_as=read_as, output=output)
        feedback = render_feedback(part_verdict, question, text)
        return PartViewModel(
            question, part, text, submitted_answer, part_verdict.status.value, read_as, feedback, output
        )

    is_late = status not in EXEMPT_STATUSES and policy.count_days_late(submission.received_at) > 0
    return SubmissionViewModel(
        id=submission.pk,
        received_at=submission.received_at,
        variant=submission.variant,
        status=status,
        score=verdict.score if verdict and status in GRADED_STATUSES else None,
        late_penalty=1 - policy.get_late_multiplier(submission.received_at) if is_late else None,
        is_excluded=is_excluded and status not in EXEMPT_STATUSES,
        parts=[build_part_view_model(part, verdict.get_part(part.id) if verdict else None) for part in question.parts],
    )
