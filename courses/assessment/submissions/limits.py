"""Size and rate limits. Rates are per enrolment, so learners behind one IP address do not share a limit."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db import connection
from django.utils.translation import gettext as _

from courses.assessment.attempts.models import Submission
from courses.assessment.submissions.services import SubmissionRejectedError
from courses.common.sql import select_where
from courses.enrolment.models import Enrolment
from courses.jobs.models import Job

MAX_SUBMISSIONS_PER_MINUTE = 60
MAX_RUNS_PER_MINUTE = 60
MAX_CHARACTERS = 100_000
MINUTE = timedelta(minutes=1)


class RateLimitError(SubmissionRejectedError):
    pass


def check_size(texts: Iterable[str]) -> None:
    if sum(map(len, texts)) > MAX_CHARACTERS:
        raise SubmissionRejectedError(
            _("This is longer than the limit of %(limit)s characters.") % {"limit": MAX_CHARACTERS}
        )


def check_submission_rate(enrolment: Enrolment, now: datetime) -> None:
    since = connection.ops.adapt_datetimefield_value(now - MINUTE)
    recent = select_where(Submission, ["id"], "enrolment_id = %s AND received_at > %s", [enrolment.pk, since])
    if len(recent) >= MAX_SUBMISSIONS_PER_MINUTE:
        raise RateLimitError(_("You are submitting very quickly. Wait a minute, then submit again."))


def check_run_rate(enrolment: Enrolment, now: datetime) -> None:
    if (
        Job.objects.filter(owner=enrolment.pk, submission=None, created_at__gt=now - MINUTE).count()
        >= MAX_RUNS_PER_MINUTE
    ):
        raise RateLimitError(_("You are running code very quickly. Wait a minute, then run it again."))
