"""Signed tokens for mailed links. None is stored: each hashes the state that its use changes, so it works once.

Load `user.mail_address` in the query that loads the user, so that a token covers the address that it is sent to.
"""

from django.contrib.auth.tokens import PasswordResetTokenGenerator

from courses.accounts.models import User


class ResetTokenGenerator(PasswordResetTokenGenerator):
    """Revoked by a sign-in, a new password, or a change of the confirmed address."""

    key_salt = "fitmark password reset"

    def _make_hash_value(self, user: User, timestamp: int) -> str:
        return f"{super()._make_hash_value(user, timestamp)} {user.mail_address.confirmed}"


class ConfirmationTokenGenerator(PasswordResetTokenGenerator):
    """Revoked by a new password or any change of address, but not by the sign-in that following it may need."""

    key_salt = "fitmark address confirmation"

    def _make_hash_value(self, user: User, timestamp: int) -> str:
        return f"{user.pk} {user.password} {timestamp} {user.mail_address.pending} {user.mail_address.changed_at}"


RESET_TOKENS = ResetTokenGenerator()
CONFIRMATION_TOKENS = ConfirmationTokenGenerator()
