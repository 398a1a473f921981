"""Rejects an answer from a page that was rendered before a correction changed the question's numbers."""

from django.http import QueryDict
from django.utils.translation import gettext as _

from courses.assessment.attempts.models import Submission
from courses.assessment.submissions.services import SubmissionRejectedError
from courses.common.parameters import get_int_parameter
from courses.learning.exercises.view_models import ExerciseViewModel


def check_form_is_current(view_model: ExerciseViewModel, query: QueryDict, token: str) -> None:
    """`query` is from `ExerciseViewModel.submit_url`. A correction of the key alone rejects nothing."""
    if get_int_parameter(query, "question") in (None, view_model.question_id):
        return
    if query.get("givens") == view_model.givens_fingerprint:
        return
    # A retry of an accepted request must still receive its verdict.
    if not Submission.objects.filter(enrolment=view_model.context.enrolment, token=token).exists():
        raise SubmissionRejectedError(
            _(
                "This exercise has changed since you opened it, so your answer was not submitted and used no attempt. "
                "Reload the page, check your answer against the new version, and submit it again."
            )
        )
