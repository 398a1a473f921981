"""Optimistic concurrency control for forms that overwrite stored values.

The page carries `compute_fingerprint(values)` in a hidden `seen` field, and the save compares it with the values it
reads under its lock.
"""

from django.core.exceptions import ValidationError
from django.db import connection
from django.db.transaction import TransactionManagementError
from django.utils.translation import gettext as _

from courses.common.fingerprints import compute_fingerprint


class StaleFormError(ValidationError):
    """Saving would overwrite a change that was made after the form was rendered."""

    def __init__(self, stored_fingerprint: str) -> None:
        message = _(
            "Somebody else has changed this since you opened it, so nothing was saved. Open it in another tab to see "
            "their change, or save again to replace it."
        )
        super().__init__(message, code="stale")
        # Rendering the bound form again with this `seen` keeps the input, and makes a second save deliberate.
        self.stored_fingerprint = stored_fingerprint


def check_not_stale(rendered_fingerprint: str | None, stored_values: object, submitted_values: object) -> None:
    """Raises StaleFormError unless `stored_values` match `rendered_fingerprint` or equal `submitted_values`.

    Read `stored_values` after taking the lock that guards the write. An empty `rendered_fingerprint` skips the check.
    """
    if not connection.in_atomic_block:
        raise TransactionManagementError("check_not_stale() must be called in the transaction that saves the form.")
    stored_fingerprint = compute_fingerprint(stored_values)
    if rendered_fingerprint and stored_fingerprint not in (rendered_fingerprint, compute_fingerprint(submitted_values)):
        raise StaleFormError(stored_fingerprint)
