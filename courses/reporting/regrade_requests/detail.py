"""One request with its answer, the learner's key, and the learners who answered likewise."""

from dataclasses import dataclass, replace
from typing import Any

from django.utils import timezone

from courses.assessment.attempts.models import Submission
from courses.assessment.policy.contexts import build_exercise_context
from courses.assessment.regrading.acceptances import find_matching_submissions, propose_acceptances
from courses.assessment.regrading.models import RegradeRequest
from courses.assessment.regrading.requests import is_verdict_disclosed
from courses.assessment.regrading.scope import get_submissions_in_scope
from courses.assessment.scores.sheets import Column
from courses.assessment.submissions.models import Acceptance
from courses.common.fingerprints import compute_fingerprint
from courses.content.queries import get_exercise_text, load_question
from courses.enrolment.learners import fold_text
from courses.enrolment.models import Enrolment
from courses.reporting.overrides.score_detail import build_detail_context
from courses.reporting.regrade_requests.descriptions import AcceptanceDescription, describe_acceptance
from courses.reporting.regrade_requests.forms import AcceptanceForm, ReplyForm, get_proposal_id
from grading.acceptances import AcceptanceRule
from grading.core.exercise_text import ExerciseText
from grading.core.languages import get_language
from grading.widgets import render_solution


@dataclass(frozen=True)
class ProposalViewModel:
    id: str
    description: AcceptanceDescription
    submissions: list[Submission]  # each matching learner's latest
    near_misses: list[Submission]


def get_reply_state(request: RegradeRequest) -> list[str]:
    return [str(request.outcome), request.reply]


def build_request_context(enrolment: Enrolment, request: RegradeRequest) -> dict[str, Any]:
    submission, now = request.submission, timezone.now()
    learner, exercise = submission.enrolment, submission.exercise
    proposals = propose_acceptances(submission)
    # Without the author's solution, which may not state it, the key itself is rendered.
    question = load_question(submission.question_id)
    text = ExerciseText(question.get_text(get_exercise_text(exercise, get_language())) | {"solution": ""})
    disclosure = build_exercise_context(learner, exercise, submission.item, now).disclosure
    return build_detail_context(enrolment, learner, Column(exercise, submission.item), submission) | {
        "regrade_request": request,
        "key": render_solution(replace(question, text={}), text),
        "proposals": [
            ProposalViewModel(
                get_proposal_id(proposal),
                describe_acceptance(proposal),
                _select_latest(matching),
                _find_near_misses(proposal, matching),
            )
            for proposal, matching in zip(proposals, find_matching_submissions(submission, proposals), strict=True)
        ],
        "is_withheld": not is_verdict_disclosed(submission, now),
        "is_solution_withheld": not disclosure.solution,
        "reply_form": ReplyForm(initial={"reply": request.reply}),
        "reply_fingerprint": compute_fingerprint(get_reply_state(request)),
        "acceptance_form": AcceptanceForm(proposals),
    }


def _find_near_misses(proposal: Acceptance, matching: list[Submission]) -> list[Submission]:
    """Other learners with the same diagnosis, whom `proposal` does not match, as for too few digits."""
    diagnosis = AcceptanceRule.deserialize(proposal.rule_json).diagnosis
    if not diagnosis:
        return []
    diagnosed = get_submissions_in_scope(proposal.exercise.course, proposal.exercise).filter(diagnosis=diagnosis)
    others = diagnosed.exclude(enrolment__in={submission.enrolment_id for submission in matching})
    return _select_latest(list(others.select_related("enrolment").order_by("pk")))


def _select_latest(submissions: list[Submission]) -> list[Submission]:
    by_learner = {submission.enrolment_id: submission for submission in submissions}
    return sorted(by_learner.values(), key=lambda submission: fold_text(submission.enrolment.name))
