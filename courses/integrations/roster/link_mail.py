"""Mails first sign-in links to the addresses on the roster. A password link is never sent there: it is unconfirmed."""

import json
from datetime import timedelta

from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from courses.content.queries import get_localized_title
from courses.enrolment.locks import lock_roster
from courses.enrolment.models import Enrolment
from courses.integrations.roster.links import SIGN_IN_LINK_LIFETIME, create_links
from courses.integrations.roster.models import SignInLink
from courses.integrations.roster.services import get_active_instructors, get_unclaimed_enrolments
from courses.jobs.models import UNFINISHED_STATES, Job
from courses.jobs.queue import lock_job
from courses.mail.delivery import (
    build_mail_url,
    enqueue_mail,
    has_link_quota,
    is_mail_enabled,
    mail_job,
    send_link_mail,
)

LINK_MAIL_JOB = "mail_sign_in_link"
# A whole class at once would delay password resets, and exceed a provider's sending rate.
SEND_INTERVAL = timedelta(seconds=1)


def get_queued_enrolment_ids() -> set[int]:
    jobs = Job.objects.filter(kind=LINK_MAIL_JOB, state__in=UNFINISHED_STATES)
    return {json.loads(payload)["enrolment"] for payload in jobs.values_list("payload_json", flat=True)}


def enqueue_link_mails(enrolments: QuerySet[Enrolment], issuer: Enrolment) -> int:
    """Returns the number queued. Skips those with an account, no address, no quota left, or a mail in the queue."""
    if not is_mail_enabled():
        return 0
    now, candidates = timezone.now(), _get_recipients(issuer).filter(pk__in=enrolments).order_by("pk")
    within_quota = [pk for pk, email in candidates.values_list("pk", "email") if has_link_quota(email, LINK_MAIL_JOB)]
    with lock_roster(issuer.course):
        enrolment_ids = sorted(set(within_quota) - get_queued_enrolment_ids())
        for index, enrolment_id in enumerate(enrolment_ids):
            enqueue_mail(LINK_MAIL_JOB, {"enrolment": enrolment_id, "issuer": issuer.pk}, now + index * SEND_INTERVAL)
    return len(enrolment_ids)


@mail_job
def send_sign_in_link(job: Job) -> None:
    issuer = Enrolment.objects.filter(pk=job.payload["issuer"]).select_related("course").first()
    if issuer is None or not get_active_instructors(issuer.course).filter(pk=issuer.pk).exists():
        return
    course = issuer.course
    with lock_job(job), lock_roster(course):
        enrolment = _get_recipients(issuer).filter(pk=job.payload["enrolment"]).first()
        if enrolment is None or not has_link_quota(enrolment.email, LINK_MAIL_JOB):
            return
        [(link, token)] = create_links([enrolment], issuer)
        stored_link = SignInLink.objects.filter(token_digest=link.token_digest)
        stored_link.update(sent_to=enrolment.email)
    is_sent = False
    try:
        with translation.override(course.language):
            names = {"name": enrolment.name, "course": get_localized_title(course, course.language).title}
            paragraphs = [
                _("Welcome, %(name)s") % names,
                _("To join “%(course)s”, open this link. It works once, within %(days)s days.")
                % (names | {"days": SIGN_IN_LINK_LIFETIME.days}),
                build_mail_url(reverse("courses:follow_link", args=[token])),
                _("Do not forward this message: whoever opens the link gets your enrolment and marks."),
            ]
            subject = _("%(course)s: your sign-in link") % names
            is_sent = send_link_mail(enrolment.email, LINK_MAIL_JOB, subject, paragraphs)
    finally:
        # The roster then shows the learner as without a link.
        if not is_sent:
            stored_link.delete()


def _get_recipients(issuer: Enrolment) -> QuerySet[Enrolment]:
    return get_unclaimed_enrolments(issuer.course).exclude(email="")
