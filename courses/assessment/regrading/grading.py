"""Regrades one submission. A part retains its score if the question, and not only its key, has changed."""

import copy
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from courses.assessment.attempts.models import Submission
from courses.assessment.policy.attempts import EXEMPT_STATUSES
from courses.assessment.regrading.history import SubmissionHistory
from courses.assessment.regrading.models import Reason
from courses.assessment.submissions.acceptances import apply_active_acceptances
from courses.assessment.submissions.answers import deserialize_answers, serialize_answers
from courses.assessment.submissions.grading import grade_submission
from grading.core.answers import Answer
from grading.core.verdicts import (
    CONVERTED_ANSWER,
    NOT_GRADED,
    ORIGINAL_ID,
    PART_ADDED,
    SCORE_RETAINED,
    PartVerdict,
    Status,
    Verdict,
)
from grading.kinds.code.runner import ENVIRONMENT_DIAGNOSES
from grading.questions import Part
from grading.revisions import QuestionRevision, convert_answer, have_data_changed, have_givens_changed, match_parts
lazy from grading.sandbox import Sandbox


class RegradeResult(NamedTuple):
    verdict: Verdict
    reason: Reason  # applies only if the score is lower
    is_retained: bool = False


class PartMatch(NamedTuple):
    """A current part's counterpart in the question that was answered."""

    original_id: str
    submitted_answer: Answer | None
    answer: Answer | None  # with current ids; None if blank or unconvertible
    change: Reason | None  # how the question itself differs
    is_reworded: bool


def regrade_submission(
    submission: Submission, question_id: int, history: SubmissionHistory, sandbox: Sandbox | None, retains_scores: bool
) -> RegradeResult:
    if history.get_original_question_id(submission) == question_id:
        return RegradeResult(_grade_with_acceptances(submission, question_id, sandbox), Reason.GRADER_CHANGED)
    old, new = history.get_revisions(submission, question_id)
    submitted_answers = deserialize_answers(submission.answers)
    matches = {
        part.id: _compare_part(old, old.question.get_part(original_id), new, part, submitted_answers.get(original_id))
        for original_id, part in match_parts(old, new).items()
    }
    previous = history.get_current_verdict(submission)
    previous_by_original_id = {part.original_id: part for part in previous.parts}
    previous_parts = {
        part_id: previous_by_original_id[match.original_id]
        for part_id, match in matches.items()
        if match.original_id in previous_by_original_id
    }
    can_retain = retains_scores and previous.status not in EXEMPT_STATUSES
    retainable_parts = {
        part_id: part for part_id, part in previous_parts.items() if can_retain and matches[part_id].change
    }

    answers = {part_id: match.answer for part_id, match in matches.items() if match.answer}
    if previous.status in EXEMPT_STATUSES:
        # An invalid part must keep the whole submission ungraded; a blank one would let the other parts score.
        answers |= {
            part_id: match.submitted_answer
            for part_id, match in matches.items()
            if match.submitted_answer and not match.answer
        }
    verdict = _grade_answers(submission, question_id, answers, sandbox)
    # One invalid part suppresses the other verdicts, so parts that retain their scores are graded as blank.
    unreadable_ids = {
        part.id for part in verdict.parts if part.status is Status.INVALID and part.diagnosis != NOT_GRADED
    }
    excluded_ids = unreadable_ids & retainable_parts.keys() & answers.keys()
    if excluded_ids and verdict.diagnosis not in ENVIRONMENT_DIAGNOSES:
        answers = {part_id: answer for part_id, answer in answers.items() if part_id not in excluded_ids}
        verdict = _grade_answers(submission, question_id, answers, sandbox)
    if verdict.status is Status.ERROR:
        return RegradeResult(verdict, Reason.GRADER_CHANGED)

    if can_retain and (verdict.status is not Status.INVALID or verdict.diagnosis == "empty"):
        verdict = Verdict.from_parts(
            [_get_retained_part(part, matches, retainable_parts, previous) for part in verdict.parts]
        )
    is_retained = any(part.score > 0 and part.diagnosis in (SCORE_RETAINED, PART_ADDED) for part in verdict.parts)
    verdict = replace(verdict, parts=tuple(_record_conversion(part, matches.get(part.id)) for part in verdict.parts))
    return RegradeResult(verdict, _get_reason(verdict, matches, previous_parts), is_retained)


def _compare_part(
    old: QuestionRevision, old_part: Part, new: QuestionRevision, new_part: Part, submitted_answer: Answer | None
) -> PartMatch:
    if submitted_answer and submitted_answer.is_blank:
        submitted_answer = None
    answer = submitted_answer and convert_answer(submitted_answer, old, old_part, new, new_part)
    is_reworded = old.get_prompts(old_part) != new.get_prompts(new_part)
    change = None
    if submitted_answer and not answer:
        change = Reason.ANSWER_UNMATCHED
    elif have_givens_changed(old, old_part, new, new_part):
        change = Reason.NUMBERS_CHANGED
    elif have_data_changed(old.question, new.question):
        change = Reason.DATA_CHANGED
    elif is_reworded and old_part.id != new_part.id:
        change = Reason.ANSWER_UNMATCHED  # matched by position alone
    return PartMatch(old_part.id, submitted_answer, answer, change, is_reworded)


def _grade_answers(
    submission: Submission, question_id: int, answers: Mapping[str, Answer], sandbox: Sandbox | None
) -> Verdict:
    converted_submission = copy.copy(submission)
    converted_submission.answers = serialize_answers(answers)
    return _grade_with_acceptances(converted_submission, question_id, sandbox)


def _grade_with_acceptances(submission: Submission, question_id: int, sandbox: Sandbox | None) -> Verdict:
    return apply_active_acceptances(submission, question_id, grade_submission(submission, sandbox, question_id)[1])


def _get_retained_part(
    part: PartVerdict, matches: Mapping[str, PartMatch], retainable_parts: Mapping[str, PartVerdict], previous: Verdict
) -> PartVerdict:
    """`part`, or its replacement if a change of the question would lower its score."""
    if part.id not in matches:
        # The learner was never asked this, so it has no weight. If every part is new, the score stays.
        score, weight = (1.0, 0.0) if matches else (previous.score, part.weight)
        return replace(part, status=Status.from_score(score), score=score, diagnosis=PART_ADDED, weight=weight)
    previous_part = retainable_parts.get(part.id)
    # An UNMARKED part gets its manual grade from `restore_manual_grades`.
    if previous_part and Status.UNMARKED not in (previous_part.status, part.status):
        is_excluded = matches[part.id].submitted_answer and part.diagnosis in ("empty", "unanswered")
        if previous_part.score > part.score or is_excluded:
            retained_part = replace(previous_part, diagnosis=SCORE_RETAINED, parameters={}, checks=())
            return replace(retained_part, id=part.id, weight=part.weight)
    if part.diagnosis == "empty":
        return replace(part, status=Status.INCORRECT, diagnosis="unanswered")
    return part


def _record_conversion(part: PartVerdict, match: PartMatch | None) -> PartVerdict:
    """The submission is never edited, so the verdict carries its answer under the current ids."""
    if match is None or (match.original_id == part.id and match.answer in (None, match.submitted_answer)):
        return part
    answer = match.answer or match.submitted_answer
    conversion = {ORIGINAL_ID: match.original_id, CONVERTED_ANSWER: answer and answer.to_json()}
    return replace(part, parameters={**part.parameters, **conversion})


def _get_reason(
    verdict: Verdict, matches: Mapping[str, PartMatch], previous_parts: Mapping[str, PartVerdict]
) -> Reason:
    """The reason for the first part whose score decreased."""
    for part in verdict.parts:
        previous_part = previous_parts.get(part.id)
        if (
            previous_part
            and part.score < previous_part.score
            and part.status is not Status.UNMARKED
            and part.diagnosis != NOT_GRADED
        ):
            match = matches[part.id]
            return match.change or (Reason.PROMPT_REWORDED if match.is_reworded else Reason.KEY_CHANGED)
    return Reason.KEY_CHANGED if verdict.status is Status.INVALID and matches else Reason.PARTS_CHANGED
