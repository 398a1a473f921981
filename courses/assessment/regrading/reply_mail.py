"""Mails the reply to a regrade request."""

from datetime import timedelta

from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from courses.assessment.regrading.models import RegradeRequest
from courses.assessment.regrading.requests import get_visible_title, is_verdict_disclosed
from courses.content.queries import get_localized_title
from courses.jobs.models import Job
from courses.jobs.queue import lock_job
from courses.mail.addresses import get_confirmed_address
from courses.mail.delivery import build_mail_url, enqueue_mail, mail_job, send_mail

# Many kinds of change release a verdict, so a withheld reply polls for its release.
RELEASE_POLL_INTERVAL = timedelta(hours=1)


@mail_job
def send_reply_mail(job: Job) -> None:
    """The policy is checked now, since it may have changed while the job waited."""
    # A reply that has been edited since matches no row: the edit has its own job.
    request = RegradeRequest.objects.filter(pk=job.payload["request"], replied_at=job.payload["replied_at"]).first()
    if request is None:
        return
    submission, learner = request.submission, request.submission.enrolment
    if not (learner.is_active and learner.user and learner.user.is_active):
        return
    confirmed_address = get_confirmed_address(learner.user)
    if not (address := confirmed_address or learner.email):
        return
    if not is_verdict_disclosed(submission, timezone.now()):
        with lock_job(job):
            enqueue_mail(job.kind, job.payload, timezone.now() + RELEASE_POLL_INTERVAL)
        return
    language = learner.user.language or submission.locale
    with translation.override(language):
        titles = {
            "course": get_localized_title(learner.course, language).title,
            "exercise": get_visible_title(submission, language),
        }
        paragraphs = [_("Your teachers have replied to your request about “%(exercise)s”.") % titles]
        # A roster's address may be mistyped, so it gets only the link.
        if confirmed_address and request.reply:
            paragraphs.append(request.reply)
        paragraphs.append(build_mail_url(reverse("courses:request_regrade", args=[learner.course.slug, submission.pk])))
        send_mail(address, _("%(course)s: a reply to your regrade request") % titles, paragraphs)
