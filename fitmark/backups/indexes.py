"""Defers indexes and constraints during a bulk load, which is much faster than maintaining them per row."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.db import connection

# Each query returns (table name, DROP statement, CREATE statement).
INDEX_DDL_QUERIES = {
    "sqlite": """
        SELECT tbl_name, printf('DROP INDEX "%w"', name), sql
        FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL
    """,
    "postgresql": """
        SELECT indrelid::regclass::text, format('DROP INDEX %s', indexrelid::regclass), pg_get_indexdef(indexrelid)
        FROM pg_index WHERE indexrelid NOT IN (SELECT conindid FROM pg_constraint)
        UNION ALL
        SELECT
            conrelid::regclass::text,
            format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname),
            format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid))
        FROM pg_constraint WHERE contype = 'f'
    """,
}


@contextmanager
def defer_indexes(tables: Iterable[str]) -> Iterator[None]:
    """On PostgreSQL, also defers foreign keys. Must be called in a transaction."""
    table_names = set(tables)
    # PostgreSQL cannot alter a table that has pending deferred constraint checks.
    connection.check_constraints()
    with connection.cursor() as cursor:
        cursor.execute(INDEX_DDL_QUERIES[connection.vendor])
        statements = [(drop, create) for table, drop, create in cursor.fetchall() if table in table_names]
        for drop, _ in statements:
            cursor.execute(drop)
        yield
        for _, create in statements:
            cursor.execute(create)
