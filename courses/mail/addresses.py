"""A user's mail address: pending until its link is followed, and then confirmed."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from courses.accounts.models import MailAddress, User
from courses.common.models import AddressCount
from courses.mail.delivery import QUOTA_WINDOW, enqueue_mail

CONFIRMATION_JOB = "mail_confirmation"
MAX_CONFIRMATIONS_PER_USER = 5


def get_confirmed_address(user: User) -> str:
    return MailAddress.objects.filter(user=user).values_list("confirmed", flat=True).first() or ""


def get_pending_users() -> QuerySet[User]:
    return User.objects.filter(is_active=True, mail_address__pending__gt="").select_related("mail_address")


def request_confirmation(user: User, address: str, language: str) -> None:
    """Revokes earlier confirmation links. The confirmed address stays in use meanwhile."""
    now, quota_key = timezone.now(), {"address": f"user {user.pk}", "action": CONFIRMATION_JOB}
    with transaction.atomic():
        if AddressCount.objects.filter(**quota_key, expires_at__gt=now).count() >= MAX_CONFIRMATIONS_PER_USER:
            raise ValidationError(_("You have asked for too many confirmation links. Try again in an hour."))
        AddressCount.objects.create(**quota_key, expires_at=now + QUOTA_WINDOW)
        MailAddress.objects.update_or_create(user=user, defaults={"pending": address})
        enqueue_mail(CONFIRMATION_JOB, {"user": user.pk, "language": language})


def confirm_address(user: User, address: str) -> None:
    MailAddress.objects.update_or_create(user=user, defaults={"confirmed": address, "pending": ""})


def remove_address(user: User) -> None:
    MailAddress.objects.filter(user=user).delete()
