"""One-time links for a first sign-in or a password reset. Only a digest is stored, so each is shown once.

A password link grants control of the account, so it is authorised both on creation and on use: the account may have
joined another course in between.
"""

import hashlib
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from allauth.socialaccount.models import SocialAccount
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from courses.accounts.models import User
from courses.enrolment.locks import lock_roster
from courses.enrolment.models import Enrolment, Role
from courses.integrations.roster.matching import match_enrolments
from courses.integrations.roster.models import SignInLink
from courses.integrations.roster.services import get_active_instructors, get_self_enrolled

SIGN_IN_LINK_LIFETIME = timedelta(days=14)
PASSWORD_LINK_LIFETIME = timedelta(days=1)


def get_link_rejection_reason(enrolment: Enrolment, issuer: Enrolment) -> str | None:
    account = enrolment.user
    if not enrolment.is_active or enrolment.is_simulated:
        return _("A deactivated or simulated enrolment gets no link.")
    if account is None:
        return None
    has_external_identity = account.lms_identities.exists() or SocialAccount.objects.filter(user=account).exists()
    if has_external_identity or not account.has_usable_password():
        return _("This person signs in through their university, and needs no password here.")
    taught_courses = Enrolment.objects.filter(user=issuer.user_id, role=Role.INSTRUCTOR, is_active=True).values(
        "course"
    )
    is_privileged = account.is_superuser or account.is_staff or account.can_create_courses
    enrolments = account.enrolments
    if (
        is_privileged
        or enrolments.exclude(course__in=taught_courses).exists()
        or enrolments.filter(role=Role.INSTRUCTOR).exists()
    ):
        return _(
            "This account teaches, or reaches beyond your own courses, so only the site's administrator can give it a "
            "new password."
        )
    return None if account.is_active else _("The site's administrator has closed this account.")


def create_links(enrolments: Sequence[Enrolment], issuer: Enrolment) -> list[tuple[SignInLink, str]]:
    """Returns (link, token) pairs. Earlier links for `enrolments` are revoked."""
    links_and_tokens = []
    for enrolment in enrolments:
        if reason := get_link_rejection_reason(enrolment, issuer):
            raise ValidationError(reason)
        token = secrets.token_urlsafe(24)
        expires_at = timezone.now() + (PASSWORD_LINK_LIFETIME if enrolment.user_id else SIGN_IN_LINK_LIFETIME)
        fields = {"account_id": enrolment.user_id, "role": enrolment.role, "made_by": issuer, "expires_at": expires_at}
        links_and_tokens.append((SignInLink(enrolment=enrolment, token_digest=_hash_token(token), **fields), token))
    with lock_roster(issuer.course):
        SignInLink.objects.filter(enrolment__in=enrolments).delete()
        SignInLink.objects.bulk_create(link for link, _token in links_and_tokens)
    return links_and_tokens


def find_valid_link(token: str) -> SignInLink | None:
    unexpired = SignInLink.objects.filter(token_digest=_hash_token(token), expires_at__gt=timezone.now())
    link = unexpired.select_related("enrolment__course", "enrolment__user", "made_by").first()
    if link is None or link.made_by is None:
        return None
    enrolment = link.enrolment
    is_unchanged = (enrolment.user_id, enrolment.role) == (link.account_id, link.role)
    # Correcting a mistyped address revokes the link that was mailed to it.
    is_unchanged &= link.sent_to.lower() in ("", enrolment.email.lower())
    is_issuer_authorised = get_active_instructors(enrolment.course).filter(pk=link.made_by.pk).exists()
    return (
        link
        if is_unchanged and is_issuer_authorised and not get_link_rejection_reason(enrolment, link.made_by)
        else None
    )


@contextmanager
def redeem_link(link: SignInLink, token: str) -> Iterator[Enrolment]:
    """Yields the link's enrolment to exactly one caller. If the block raises, the link stays valid."""
    with lock_roster(link.enrolment.course):
        current = find_valid_link(token)
        if current is None:
            raise ValidationError(_("This link has just been used or withdrawn. Ask your instructor for a new one."))
        current.delete()
        yield current.enrolment


def get_attach_rejection_reason(enrolment: Enrolment, account: User) -> str | None:
    account_enrolments = enrolment.course.enrolments.filter(user=account)
    if account_enrolments.exists() and not get_self_enrolled(enrolment.course).filter(user=account).exists():
        return _("Your account has another enrolment in this course. Sign out if this link is for somebody else.")
    return None


def attach_account(enrolment: Enrolment, account: User) -> None:
    """If `account` has self-enrolled meanwhile, the enrolments are merged and its submissions retained."""
    if reason := get_attach_rejection_reason(enrolment, account):
        raise ValidationError(reason)
    if existing := enrolment.course.enrolments.filter(user=account).first():
        match_enrolments(enrolment, existing, account)
    else:
        enrolment.user = account
        enrolment.save(update_fields=["user"])


def _hash_token(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
