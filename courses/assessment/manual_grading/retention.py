"""Preserves the manual grades of free-text parts across regrades."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from courses.assessment.attempts.models import StoredVerdict
from courses.assessment.submissions.grading import GradedSubmission
from courses.assessment.submissions.presentation import deserialize_verdict
from grading.core.verdicts import PartVerdict, Status, Verdict


def restore_manual_grades(graded: Sequence[GradedSubmission]) -> list[GradedSubmission]:
    """Replace each UNMARKED part with its most recent manual grade."""
    waiting_ids = [submission.pk for submission, _, verdict in graded if verdict.status is Status.UNMARKED]
    manual_grades: defaultdict[int, dict[str, PartVerdict]] = defaultdict(dict)
    # Reads the whole history, because an earlier, incorrect correction may have dropped the manual grade.
    history = StoredVerdict.objects.filter(submission__in=waiting_ids).order_by("pk")
    for submission_id, body in history.values_list("submission", "body"):
        parts = deserialize_verdict(body).parts
        manual_grades[submission_id].update({part.original_id: part for part in parts if is_manually_graded(part)})
    return [
        (submission, question_id, _merge_manual_grades(verdict, manual_grades[submission.pk]))
        for submission, question_id, verdict in graded
    ]


def is_manually_graded(part: PartVerdict) -> bool:
    return "awarded" in part.parameters


def _merge_manual_grades(verdict: Verdict, manual_grades: dict[str, PartVerdict]) -> Verdict:
    for part in verdict.parts:
        if part.status is Status.UNMARKED and (graded_part := manual_grades.get(part.original_id)):
            manual_parameters = {name: graded_part.parameters.get(name, "") for name in ("awarded", "comment")}
            parameters = {**part.parameters, **manual_parameters}
            verdict = verdict.replace_part(replace(graded_part, id=part.id, parameters=parameters))
    return verdict
