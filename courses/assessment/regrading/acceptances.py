"""Accepts an answer for everybody, or withdraws it. Both go through a regrade's preview."""

from collections.abc import Iterator, Sequence
from itertools import batched

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Max
from django.utils.translation import gettext as _

from courses.accounts.models import User
from courses.assessment.attempts.models import StoredVerdict, Submission
from courses.assessment.regrading.models import RegradeRequest, Remarking
from courses.assessment.regrading.scope import get_submissions_in_scope
from courses.assessment.regrading.services import start_regrade
from courses.assessment.submissions.acceptances import AcceptanceSet, get_active_acceptances
from courses.assessment.submissions.answers import deserialize_answers
from courses.assessment.submissions.grading import GradedSubmission
from courses.assessment.submissions.models import Acceptance
from courses.assessment.submissions.presentation import deserialize_verdict
from courses.content.queries import get_exercise_text, load_question
from grading.acceptances import AcceptanceRule, propose_rules
from grading.core.verdicts import Verdict

VERDICTS_PER_QUERY = 500


def propose_acceptances(submission: Submission) -> list[Acceptance]:
    """The unsaved acceptances that would raise the score of `submission`."""
    exercise = submission.exercise
    text = get_exercise_text(exercise, exercise.language)
    return [
        Acceptance(exercise=exercise, question_id=submission.question_id, text=text, rule_json=rule.serialize())
        for _submission, verdict in iterate_current_verdicts([submission])
        for rule in _propose_unique_rules(submission, verdict)
    ]


def _propose_unique_rules(submission: Submission, verdict: Verdict) -> list[AcceptanceRule]:
    rules = propose_rules(load_question(submission.question_id), verdict, deserialize_answers(submission.answers))
    return list({rule.serialize(): rule for rule in rules}.values())


def find_matching_submissions(submission: Submission, proposals: Sequence[Acceptance]) -> list[list[Submission]]:
    """For each of `proposals`, the submissions to the same exercise whose score it would raise."""
    if not proposals:
        return []
    exercise = submission.exercise
    active = get_active_acceptances(exercise.pk)
    acceptance_sets = [AcceptanceSet(exercise, [*active, proposal]) for proposal in proposals]
    candidates = get_submissions_in_scope(exercise.course, exercise).filter(score__lt=1).exclude(status="invalid")
    matches: list[list[Submission]] = [[] for _proposal in proposals]
    for candidate, verdict in iterate_current_verdicts(list(candidates.select_related("enrolment").order_by("pk"))):
        for acceptance_set, matching in zip(acceptance_sets, matches, strict=True):
            if acceptance_set.update_verdict(candidate, candidate.question_id, verdict).score > verdict.score:
                matching.append(candidate)
    return matches


def iterate_current_verdicts(submissions: Sequence[Submission]) -> Iterator[tuple[Submission, Verdict]]:
    """Skips submissions that have no verdict yet."""
    for batch in batched(submissions, VERDICTS_PER_QUERY, strict=False):
        last_ids = StoredVerdict.objects.filter(submission__in=batch).values("submission").annotate(last=Max("pk"))
        bodies = dict(StoredVerdict.objects.filter(pk__in=last_ids.values("last")).values_list("submission", "body"))
        yield from ((row, deserialize_verdict(bodies[row.pk])) for row in batch if row.pk in bodies)


def preview_acceptance(request: RegradeRequest, proposal: Acceptance, comment: str, actor: User | None) -> Remarking:
    with transaction.atomic():
        proposal.comment, proposal.actor = comment, actor
        proposal.save()
        RegradeRequest.objects.filter(pk=request.pk).update(acceptance=proposal)
        return _start_exclusive_regrade(proposal, actor, is_withdrawal=False)


def preview_withdrawal(acceptance: Acceptance, actor: User | None) -> Remarking:
    return _start_exclusive_regrade(acceptance, actor, is_withdrawal=True)


def _start_exclusive_regrade(acceptance: Acceptance, actor: User | None, *, is_withdrawal: bool) -> Remarking:
    exercise = acceptance.exercise
    regrade = start_regrade(exercise.course, actor, exercise, acceptance=acceptance, is_withdrawal=is_withdrawal)
    if (regrade.acceptance_id, regrade.is_withdrawal) != (acceptance.pk, is_withdrawal):
        raise ValidationError(_("A regrade is in progress. Finish or discard it before you start another."))
    return regrade


def get_changed_verdicts(regrade: Remarking, submissions: Sequence[Submission]) -> list[GradedSubmission]:
    """The verdicts that differ once the acceptance of `regrade` is activated or withdrawn. Nothing is graded again."""
    acceptance = Acceptance.objects.select_related("exercise").get(regrades=regrade)
    others = [other for other in get_active_acceptances(acceptance.exercise_id) if other != acceptance]
    acceptance_set = AcceptanceSet(acceptance.exercise, others if regrade.is_withdrawal else [*others, acceptance])
    return [
        (submission, submission.question_id, updated)
        for submission, verdict in iterate_current_verdicts(submissions)
        if (updated := acceptance_set.update_verdict(submission, submission.question_id, verdict)) != verdict
    ]
