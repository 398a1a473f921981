"""Records the manual grades of a free-text answer."""

from collections.abc import Sequence

from django.utils import timezone

from courses.accounts.models import User
from courses.assessment.attempts.models import StoredVerdict, Submission
from courses.assessment.manual_grading.forms import RubricForm
from courses.assessment.scores.calculation import GRADED_STATUSES
from courses.assessment.scores.causes import Cause
from courses.assessment.scores.models import MarkChange, Score
from courses.assessment.scores.queries import HAS_SCORE
from courses.assessment.submissions.grading import record_verdicts
from courses.enrolment.locks import lock_enrolments
from grading.core.verdicts import Verdict


def get_current_verdict(submission: Submission) -> StoredVerdict:
    return submission.verdicts.latest("pk")


def record_manual_grades(
    submission: Submission,
    expected_verdict: StoredVerdict,
    verdict: Verdict,
    forms: Sequence[RubricForm],
    actor: User | None,
) -> bool:
    """Returns False, and stores nothing, if a concurrent grade has superseded `expected_verdict`."""
    previous_verdict = verdict
    for form in forms:
        verdict = form.apply_grades(verdict)
    comment = "\n".join(filter(None, (form.cleaned_data["comment"] for form in forms)))
    with lock_enrolments([submission.enrolment_id]):
        if get_current_verdict(submission) != expected_verdict:
            return False
        submission.refresh_from_db()
        score_key = {
            "enrolment_id": submission.enrolment_id,
            "exercise_id": submission.exercise_id,
            "item_id": submission.item_id,
        }
        audit_rows = MarkChange.objects.filter(**score_key)
        previous_row_count = audit_rows.count()
        record_verdicts([(submission, expected_verdict.question_id, verdict)], Cause.MANUAL_GRADING, actor, comment)
        # Scoring audits only changes of the counted score: not a comment, nor an uncounted attempt's rubric.
        if verdict != previous_verdict and audit_rows.count() == previous_row_count:
            fraction = Score.objects.filter(HAS_SCORE, **score_key).values_list("fraction", flat=True).first()
            is_comment_only = _get_awarded_points(verdict) == _get_awarded_points(previous_verdict)
            MarkChange.objects.create(
                **score_key,
                before=fraction,
                after=fraction,
                answer_before=previous_verdict.score if previous_verdict.status in GRADED_STATUSES else None,
                answer_after=verdict.score,
                cause=Cause.MANUAL_COMMENT if is_comment_only else Cause.MANUAL_GRADING,
                comment=comment,
                actor=actor,
                changed_at=timezone.now(),
            )
    return True


def _get_awarded_points(verdict: Verdict) -> list[dict[str, float] | None]:
    return [part.parameters.get("awarded") for part in verdict.parts]
