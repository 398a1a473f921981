"""Selects the tests that run again on PostgreSQL, and distributes tests between xdist workers."""

import pytest

from tests.support.servers import is_postgresql

SHARED_FIXTURES = ["demo", "sandbox"]
# Scheduled first to balance the workers.
SLOWEST = ["test_faults", "test_term", "test_lti_and_oidc", "test_staff_pages", "test_grade", *SHARED_FIXTURES]
SLOWEST += ["test_safety", "test_serving", "test_demo", "test_backups", "test_permissions"]
DATABASE_FIXTURES = {"db", "transactional_db"}


def is_database_dependent(item):
    """Excludes browser tests, whose views are also tested without a browser."""
    uses_database = item.get_closest_marker("django_db") or DATABASE_FIXTURES & {*item.fixturenames}
    return uses_database and "browser" not in item.fixturenames and not item.get_closest_marker("any_database")


def get_xdist_group(item):
    """Tests that share a slow fixture go to one worker."""
    module = str(item.path.relative_to(item.config.rootpath).with_suffix(""))
    return next((name for name in SHARED_FIXTURES if name in item.fixturenames), module)


def get_sort_key(item):
    name = get_xdist_group(item).rpartition("/")[2]
    return SLOWEST.index(name) if name in SLOWEST else len(SLOWEST)


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(config, items):
    if is_postgresql():
        config.hook.pytest_deselected(items=[item for item in items if not is_database_dependent(item)])
        items[:] = filter(is_database_dependent, items)
    for item in items:
        item.add_marker(pytest.mark.xdist_group(get_xdist_group(item)))
    results = yield
    items.sort(key=get_sort_key)
    return results
