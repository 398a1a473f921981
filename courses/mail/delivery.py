"""Sends mail from the job queue.

A mail job's payload holds only row ids. Its message and any token are created when it runs, so no job row holds a
secret or an address.
"""

import logging
import smtplib
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timedelta
from email.utils import make_msgid
from functools import wraps
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.mail import EmailMessage
from django.utils import timezone
from django.utils.crypto import salted_hmac

from courses.common.models import AddressCount
from courses.jobs.models import Job, Priority
from courses.jobs.queue import enqueue_job, lock_job

logger = logging.getLogger(__name__)

# The queue's own retries end within a minute, which outlasts neither greylisting nor a restart of the server.
RETRY_DELAYS = [timedelta(minutes=minutes) for minutes in (1, 5, 15, 60)]
QUOTA_WINDOW = timedelta(hours=1)
MAX_LINKS_PER_ADDRESS = 3


class MailDeliveryError(Exception):
    """The message omits the server's reply, which can quote the address or a link."""


def is_mail_enabled() -> bool:
    return bool(settings.MAIL_FROM)


def build_mail_url(path: str) -> str:
    return settings.SITE_URL + path


def enqueue_mail(kind: str, payload: Mapping[str, Any], not_before: datetime | None = None) -> None:
    """Does nothing when mail is off. The priority is low, so a slow mail server delays no grading."""
    if is_mail_enabled():
        enqueue_job(kind, payload, priority=Priority.BACKGROUND, not_before=not_before)


def mail_job(send: Callable[[Job], None]) -> Callable[[Job, object], None]:
    """Decorator: make `send` a job function that is enqueued again after each of RETRY_DELAYS."""

    @wraps(send)
    def run_job(job: Job, sandbox: object) -> None:
        if not is_mail_enabled():
            return
        try:
            send(job)
        except MailDeliveryError as error:
            retry_count = job.payload.get("retry_count", 0)
            if retry_count >= len(RETRY_DELAYS):
                raise
            logger.warning("%s will be retried in %s: %s", job, RETRY_DELAYS[retry_count], error)
            with lock_job(job):
                payload = job.payload | {"retry_count": retry_count + 1}
                enqueue_mail(job.kind, payload, timezone.now() + RETRY_DELAYS[retry_count])

    return run_job


def send_mail(address: str, subject: str, paragraphs: Sequence[str]) -> bool:
    """Returns False if `address` is rejected permanently. Raises MailDeliveryError for any other failure."""
    headers = {
        "Auto-Submitted": "auto-generated",
        "Message-ID": make_msgid(domain=urlsplit(settings.SITE_URL).hostname),
    }
    # A title in `subject` may contain line breaks.
    message = EmailMessage(
        " ".join(subject.split()), "\n\n".join(paragraphs) + "\n", settings.MAIL_FROM, [address], headers=headers
    )
    try:
        message.send()
    except smtplib.SMTPRecipientsRefused as error:
        [(code, _reply)] = error.recipients.values()
        if code < 500:
            raise MailDeliveryError(f"The mail server deferred the recipient with code {code}.") from None
        logger.warning("The mail server rejected a recipient with code %d", code)
        return False
    except smtplib.SMTPResponseException as error:
        raise MailDeliveryError(f"{type(error).__name__} with code {error.smtp_code}.") from None
    except OSError as error:
        raise MailDeliveryError(f"{type(error).__name__}: {error}") from None
    except ValueError:
        logger.warning("A recipient's address cannot be encoded for SMTP")
        return False
    return True


def has_link_quota(address: str, action: str) -> bool:
    """Each `action` has its own quota, so that strangers cannot use up an address's password resets by another."""
    sent = AddressCount.objects.filter(**_get_quota_key(address, action), expires_at__gt=timezone.now())
    return sent.count() < MAX_LINKS_PER_ADDRESS


def send_link_mail(address: str, action: str, subject: str, paragraphs: Sequence[str]) -> bool:
    """As `send_mail`, within the quota of `address` for `action`."""
    if not has_link_quota(address, action) or not send_mail(address, subject, paragraphs):
        return False
    AddressCount.objects.create(**_get_quota_key(address, action), expires_at=timezone.now() + QUOTA_WINDOW)
    return True


def _get_quota_key(address: str, action: str) -> dict[str, str]:
    return {"address": salted_hmac("mail quota", address.lower(), algorithm="sha256").hexdigest(), "action": action}
