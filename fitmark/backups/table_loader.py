"""Loads a backup's rows into one table."""

import io
import json
import zipfile
from collections import Counter
from collections.abc import Sequence
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.backends.utils import CursorWrapper
from django.db.models import Field, Model

from fitmark.backups.format import Table, get_codec, get_entry_name, get_storage_type

# By size, because one row can hold an uploaded file.
BATCH_BYTES = 2**17
# Types that Django passes to the database unchanged. Preparing each value would cost more than inserting it.
PASSTHROUGH_TYPES: dict[str, type] = {
    **dict.fromkeys(["AutoField", "BigAutoField", "PositiveIntegerField", "PositiveSmallIntegerField"], int),
    **dict.fromkeys(["CharField", "TextField"], str),
    "BooleanField": bool,
    "FloatField": float,
}


def load_table(archive: zipfile.ZipFile, model: type[Model], table: Table, altered_counts: Counter[str]) -> None:
    """Uses raw SQL, because saving a model would reset its auto_now fields."""
    quote = connection.ops.quote_name
    by_name = {field.attname: field for field in model._meta.local_concrete_fields}
    columns = [ColumnAdapter(by_name[name], altered_counts) for name in table.columns]
    target = f"{quote(model._meta.db_table)} ({', '.join(quote(str(column.field.column)) for column in columns)})"
    row_count = 0
    # ZipExtFile.readline is implemented in Python, and is slow.
    entry = io.BufferedReader(archive.open(get_entry_name(model._meta.label_lower)), 2**18)  # type: ignore[type-var]
    with entry, connection.cursor() as cursor:
        # A migration may have put rows there, and the backup has them too.
        cursor.execute(f"DELETE FROM {quote(model._meta.db_table)}")
        while lines := entry.readlines(BATCH_BYTES):
            rows = json.loads(b"[%b]" % b",".join(lines))
            by_column = zip(columns, zip(*rows, strict=True), strict=True)
            prepared = [column.prepare_values(values) for column, values in by_column]
            _insert_rows(cursor, target, list(zip(*prepared, strict=True)))
            row_count += len(rows)
    if row_count != table.rows:
        raise ValueError(f"{model._meta.label_lower} has {row_count} rows of {table.rows}")


def _insert_rows(cursor: CursorWrapper, target: str, rows: Sequence[tuple[Any, ...]]) -> None:
    if connection.vendor == "sqlite":
        cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(rows[0]))})", rows)
        return
    with connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)


class ColumnAdapter:
    def __init__(self, field: Field, altered_counts: Counter[str]) -> None:
        self.field = field
        self._codec = get_codec(field)
        self._altered_counts = altered_counts
        self._database = connections[DEFAULT_DB_ALIAS]
        self._is_strict = self._database.vendor == "postgresql"
        self._passthrough_types = {type(None)} if field.null else set[type]()
        if python_type := PASSTHROUGH_TYPES.get(get_storage_type(field)):
            self._passthrough_types.add(python_type)

    def prepare_values(self, values: Sequence[Any]) -> Sequence[Any]:
        if self._is_strict and not self._codec:
            values = [self._sanitize_text(value) if isinstance(value, str) else value for value in values]
        if set(map(type, values)) <= self._passthrough_types:
            return values
        return [self.prepare_value(value) for value in values]

    def prepare_value(self, value: Any) -> Any:
        if value is None:
            # JSON null and SQL NULL serialize identically, and only the former is valid in a NOT NULL column.
            return None if self.field.null else self.field.get_db_prep_value(None, self._database)
        if self._codec:
            # The decoded value already has the field's type, so skip Django's slow conversion.
            return self.field.get_db_prep_value(self._codec.decode(value), self._database, prepared=True)
        return self.field.get_db_prep_save(value, self._database)

    def _sanitize_text(self, text: str) -> str:
        """SQLite accepts NUL and ignores max_length; PostgreSQL does neither."""
        sanitized = text.replace("\0", "\ufffd")[: self.field.max_length]
        if sanitized != text:
            self._altered_counts[str(self.field)] += 1
        return sanitized
