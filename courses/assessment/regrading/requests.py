"""Creates and resolves learners' regrade requests."""

from collections.abc import Sequence
from datetime import datetime

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from courses.accounts.models import User
from courses.assessment.attempts.models import Submission
from courses.assessment.policy.contexts import build_exercise_context, is_visible
from courses.assessment.regrading.models import Outcome, RegradeRequest
from courses.assessment.submissions.models import Acceptance
from courses.content.models import Course
from courses.content.queries import get_localized_title
from courses.enrolment.locks import lock_enrolments
from courses.mail.delivery import enqueue_mail
from grading.core.verdicts import Status

REPLY_MAIL_JOB = "mail_regrade_reply"
MAX_OPEN_REQUESTS = 10
DISPUTABLE_STATUSES = (Status.INCORRECT, Status.PARTIAL, Status.INVALID)


def get_course_requests(course: Course) -> QuerySet[RegradeRequest]:
    return RegradeRequest.objects.filter(submission__exercise__course=course)


def is_verdict_disclosed(submission: Submission, now: datetime) -> bool:
    """Whether the learner may see the verdict. A request, its outcome and its reply all follow this rule."""
    learner, item = submission.enrolment, submission.item
    if item and not is_visible(learner, item.assignment, now):
        return False
    context = build_exercise_context(learner, submission.exercise, item, now)
    # An exam-only exercise stays hidden after the exam, but its score is released, and so can be disputed.
    if context.is_hidden and not context.disclosure.has_closed:
        return False
    return context.disclosure.feedback and not context.is_locked(submission.variant)


def get_visible_title(submission: Submission, language: str) -> str:
    """The title of the exercise, or of the assignment if the exercise is shown only during an exam."""
    if submission.item and submission.exercise.is_exam_only:
        return submission.item.assignment.title
    return get_localized_title(submission.exercise, language).title


def create_request(submission: Submission, message: str, now: datetime) -> RegradeRequest:
    """A submission has at most one request. If it exists, it is returned unchanged."""
    # Checked before the status, so that the error does not depend on a withheld verdict.
    if not is_verdict_disclosed(submission, now):
        raise ValidationError(_("You can ask for a regrade once the mark is shown."))
    with transaction.atomic(), lock_enrolments([submission.enrolment_id]):
        learner_requests = RegradeRequest.objects.filter(submission__enrolment=submission.enrolment_id)
        if existing := learner_requests.filter(submission=submission).first():
            return existing
        if submission.enrolment.is_staff or submission.status not in DISPUTABLE_STATUSES:
            raise ValidationError(_("This submission has no mark to dispute."))
        if learner_requests.filter(outcome=Outcome.OPEN).count() >= MAX_OPEN_REQUESTS:
            message = _("You have %(limit)s requests waiting for a reply. Send this one when one has been answered.")
            raise ValidationError(message % {"limit": MAX_OPEN_REQUESTS})
        return RegradeRequest.objects.create(submission=submission, message=message)


def resolve_request(request: RegradeRequest, outcome: Outcome, reply: str, actor: User | None) -> None:
    if (request.outcome, request.reply) == (outcome, reply):
        return
    request.outcome, request.reply, request.replied_by, request.replied_at = outcome, reply, actor, timezone.now()
    with transaction.atomic():
        request.save(update_fields=["outcome", "reply", "replied_by", "replied_at"])
        enqueue_mail(REPLY_MAIL_JOB, {"request": request.pk, "replied_at": request.replied_at.isoformat()})


def resolve_accepted_requests(acceptance: Acceptance, submissions: Sequence[Submission], actor: User | None) -> None:
    """`submissions` have just been raised. A request stays open if it may dispute another part."""
    is_settled = Q(acceptance=acceptance) | Q(outcome=Outcome.OPEN, submission__status=Status.CORRECT)
    for request in RegradeRequest.objects.filter(is_settled, submission__in=submissions):
        resolve_request(request, Outcome.ACCEPTED, acceptance.comment, actor)
