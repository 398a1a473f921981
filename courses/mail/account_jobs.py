"""Mails the links that confirm an address and reset a password."""

from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _

from courses.accounts.models import User
from courses.jobs.models import Job
from courses.mail.addresses import CONFIRMATION_JOB, get_pending_users
from courses.mail.delivery import build_mail_url, enqueue_mail, mail_job, send_link_mail
from courses.mail.tokens import CONFIRMATION_TOKENS, RESET_TOKENS

RESET_JOB = "mail_password_reset"
MAX_ACCOUNTS_PER_RESET = 3


def get_resettable_users() -> QuerySet[User]:
    """An account with no password signs in through its university, whose access control a reset would bypass."""
    users = User.objects.filter(is_active=True, mail_address__confirmed__gt="").select_related("mail_address")
    return users.exclude(password__startswith="!").exclude(password="")


def request_password_reset(identifier: str, language: str) -> None:
    """`identifier` is a username or an address. The queries are the same whether or not it matches an account."""
    users = get_resettable_users().filter(
        Q(username__iexact=identifier) | Q(mail_address__confirmed__iexact=identifier)
    )
    user_ids = list(users.order_by("-pk").values_list("pk", flat=True)[:MAX_ACCOUNTS_PER_RESET])
    enqueue_mail(RESET_JOB, {"users": user_ids, "language": language})


@mail_job
def send_reset_mail(job: Job) -> None:
    for user in get_resettable_users().filter(pk__in=job.payload["users"]):
        with translation.override(user.language or job.payload["language"]):
            paragraphs = [
                _("To choose a new password for the account %(username)s, open this link within an hour.")
                % {"username": user.username},
                build_mail_url(reverse("follow_reset_link", args=[user.pk, RESET_TOKENS.make_token(user)])),
                _("If you did not ask for this, ignore this message. Nothing has changed."),
            ]
            send_link_mail(user.mail_address.confirmed, RESET_JOB, _("Fitmark: choose a new password"), paragraphs)


@mail_job
def send_confirmation_mail(job: Job) -> None:
    user = get_pending_users().filter(pk=job.payload["user"]).first()
    if user is None:
        return
    address, token = user.mail_address.pending, CONFIRMATION_TOKENS.make_token(user)
    with translation.override(job.payload["language"]):
        paragraphs = [
            _("To use this address for the account %(username)s, open this link within an hour.")
            % {"username": user.username},
            build_mail_url(reverse("courses:confirm_address", args=[token])),
            _("If you did not ask for this, ignore this message. Nothing has changed."),
        ]
        send_link_mail(address, CONFIRMATION_JOB, _("Fitmark: confirm your e-mail address"), paragraphs)
