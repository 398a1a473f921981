import pytest
from django.db import connection

from courses.common.models import CacheEntry


@pytest.mark.django_db(transaction=True)
def test_health_fails_while_the_database_is_read_only(client):
    statement = "PRAGMA query_only = {}" if connection.vendor == "sqlite" else "SET default_transaction_read_only = {}"
    assert client.get("/health").status_code == 200
    with connection.cursor() as cursor:
        cursor.execute(statement.format("on"))
        try:
            response = client.get("/health")
        finally:
            cursor.execute(statement.format("off"))
    assert (response.status_code, response.json()["database"], response.json()["writable"]) == (503, True, False)
    assert client.get("/health").status_code == 200
    assert not CacheEntry.objects.exists()


@pytest.mark.any_database
@pytest.mark.django_db(transaction=True)
def test_health_fails_while_sqlite_cannot_grow(client):
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        [original_limit] = cursor.execute("PRAGMA max_page_count").fetchone()
        cursor.execute("PRAGMA max_page_count = 1")  # SQLite raises it to the current size
        try:
            assert client.get("/health").status_code == 503
        finally:
            cursor.execute(f"PRAGMA max_page_count = {original_limit}")
    assert client.get("/health").status_code == 200
