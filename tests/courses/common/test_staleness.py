import pytest
from django.db.transaction import TransactionManagementError

from courses.common.fingerprints import compute_fingerprint
from courses.common.staleness import StaleFormError, check_not_stale


@pytest.mark.any_database
def test_check_not_stale_rejects_only_an_overwrite_of_an_unseen_change(db):
    check_not_stale(compute_fingerprint("original"), "original", "submitted")
    check_not_stale(compute_fingerprint("original"), "submitted", "submitted")
    with pytest.raises(StaleFormError) as raised:
        check_not_stale(compute_fingerprint("original"), "concurrent", "submitted")
    check_not_stale(raised.value.stored_fingerprint, "concurrent", "submitted")


def test_check_not_stale_requires_a_transaction():
    with pytest.raises(TransactionManagementError):
        check_not_stale(compute_fingerprint("original"), "original", "submitted")
