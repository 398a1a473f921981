"""Raw SQL helpers for the submission hot path. Building a QuerySet takes ten times as long as executing it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.utils import CursorWrapper
from django.db.models import DateTimeField, DurationField, Field, JSONField, Model
lazy from psycopg import Cursor

MAX_PREPARED_PARAMETER_COUNT = 8


def select_values(model: type[Model], columns: Sequence[str], **filters: Iterable[Any]) -> list[tuple[Any, ...]]:
    """Equivalent to `model.objects.filter(column__in=values, ...).values_list(*columns)`, unordered."""
    condition, parameters = build_in_condition(**filters)
    return select_where(model, columns, condition, parameters) if parameters else []


def select_instances[ModelT: Model](model: type[ModelT], **filters: Iterable[Any]) -> list[ModelT]:
    """Equivalent to `model.objects.filter(column__in=values, ...)`, unordered."""
    condition, parameters = build_in_condition(**filters)
    return select_instances_where(model, condition, parameters) if parameters else []


def build_in_condition(**filters: Iterable[Any]) -> tuple[str, list[Any]]:
    """An IN condition for each column, and the parameters, which are empty if no row can match."""
    values = [list(column_values) for column_values in filters.values()]
    conditions = (
        f'"{name}" IN ({", ".join(["%s"] * len(column_values))})'
        for name, column_values in zip(filters, values, strict=True)
    )
    return " AND ".join(conditions), [value for column_values in values for value in column_values] if all(
        values
    ) else []


def select_instances_where[ModelT: Model](
    model: type[ModelT], condition: str, parameters: Sequence[Any]
) -> list[ModelT]:
    columns = [field.attname for field in model._meta.concrete_fields]
    return [
        model.from_db(DEFAULT_DB_ALIAS, columns, row) for row in select_where(model, columns, condition, parameters)
    ]


def refresh_instance(instance: Model) -> None:
    """Like `refresh_from_db`, but retains cached relations and ignores a deleted row."""
    columns = [field.attname for field in instance._meta.concrete_fields]
    for row in select_values(type(instance), columns, id=[instance.pk]):
        vars(instance).update(zip(columns, row, strict=True))


def select_where(
    model: type[Model], columns: Sequence[str], condition: str, parameters: Sequence[Any]
) -> list[tuple[Any, ...]]:
    """`condition` is SQL, with %s for each parameter."""
    select_sql, converters = _build_select(model, tuple(columns))
    # `django.db.connection` would look the connection up again for every value.
    connection = connections[DEFAULT_DB_ALIAS]
    with _open_cursor(connection, should_prepare=len(parameters) <= MAX_PREPARED_PARAMETER_COUNT) as cursor:
        cursor.execute(f"{select_sql} WHERE {condition}", parameters)
        rows = [list(row) for row in cursor.fetchall()]
    for index, convert, column in converters:
        for row in rows:
            row[index] = convert(row[index], column, connection)
    return [tuple(row) for row in rows]


def insert_rows(model: type[Model], rows: Sequence[Mapping[str, Any]]) -> None:
    """The same as `bulk_create`, with no ids returned. Each row names the same columns; others get their defaults."""
    if not rows:
        return
    defaults = {
        field.attname: field.get_default()
        for field in model._meta.concrete_fields
        if field.attname not in rows[0] and not field.primary_key
    }
    columns = [*rows[0], *defaults]
    values = ([*(row[name] for name in rows[0]), *defaults.values()] for row in rows)
    _execute_write(model, _build_insert_sql(model, columns), columns, values)


def insert_instance(instance: Model) -> None:
    """The same as `save` of a new row, with no signals."""
    model, connection = type(instance), connections[DEFAULT_DB_ALIAS]
    columns = [field.attname for field in model._meta.concrete_fields if not field.primary_key]
    sql = _build_insert_sql(model, columns) + (" RETURNING id" if connection.vendor == "postgresql" else "")
    [values] = _adapt_values(model, columns, [[getattr(instance, name) for name in columns]])
    with _open_cursor(connection, should_prepare=True) as cursor:
        cursor.execute(sql, values)
        instance.pk = cursor.fetchone()[0] if cursor.description else cursor.lastrowid
    instance._state.adding, instance._state.db = False, DEFAULT_DB_ALIAS


def update_rows(model: type[Model], rows: Sequence[Mapping[str, Any]]) -> None:
    """The same as `bulk_update`. Each row has an id, and names the same columns."""
    if rows:
        changed_columns = [name for name in rows[0] if name != "id"]
        sql = f"UPDATE {model._meta.db_table} SET {_join_assignments(changed_columns, ', ')} WHERE id = %s"
        columns = [*changed_columns, "id"]
        _execute_write(model, sql, columns, ([row[name] for name in columns] for row in rows))


def update_where(model: type[Model], values: Mapping[str, Any], **filters: Any) -> int:
    """Equivalent to `model.objects.filter(column=value, ...).update(**values)`."""
    sql = (
        f"UPDATE {model._meta.db_table} SET {_join_assignments(values, ', ')} WHERE "
        f"{_join_assignments(filters, ' AND ')}"
    )
    return _execute_write(model, sql, [*values, *filters], [[*values.values(), *filters.values()]])


def _join_assignments(columns: Iterable[str], separator: str) -> str:
    return separator.join(f'"{name}" = %s' for name in columns)


def _build_insert_sql(model: type[Model], columns: Sequence[str]) -> str:
    quoted = ", ".join(f'"{name}"' for name in columns)
    return f"INSERT INTO {model._meta.db_table} ({quoted}) VALUES ({', '.join(['%s'] * len(columns))})"


def _adapt_values(model: type[Model], columns: Sequence[str], rows: Iterable[list[Any]]) -> list[list[Any]]:
    connection = connections[DEFAULT_DB_ALIAS]
    fields = {field.attname: field for field in model._meta.concrete_fields}
    parameters = list(rows)
    for index, name in enumerate(columns):
        # The driver takes the other types as they are.
        if isinstance(field := fields[name], DateTimeField | DurationField | JSONField):
            for row in parameters:
                row[index] = field.get_db_prep_save(row[index], connection)
    return parameters


def _execute_write(model: type[Model], sql: str, columns: Sequence[str], rows: Iterable[list[Any]]) -> int:
    parameters = _adapt_values(model, columns, rows)
    with _open_cursor(connections[DEFAULT_DB_ALIAS], should_prepare=True) as cursor:
        if len(parameters) == 1:
            cursor.execute(sql, parameters[0])
        else:
            cursor.executemany(sql, parameters)
        return cursor.rowcount


@contextmanager
def _open_cursor(connection: BaseDatabaseWrapper, should_prepare: bool) -> Iterator[CursorWrapper]:
    """PostgreSQL takes longer to plan a simple statement than to execute it, so repeated ones are prepared."""
    with connection.cursor() as cursor:
        if not should_prepare or connection.vendor != "postgresql":
            yield cursor
            return

        # Django's cursor interpolates values client-side, and psycopg would cache each resulting statement.
        session = connection.connection
        cursor.cursor, session.prepare_threshold = Cursor(session), 2
        try:
            yield cursor
        finally:
            session.prepare_threshold = None


@cache
def _build_select(
    model: type[Model], columns: tuple[str, ...]
) -> tuple[str, list[tuple[int, Callable[..., Any], Any]]]:
    fields: dict[str, Field] = {field.attname: field for field in model._meta.concrete_fields}
    expressions = [fields[name].get_col(model._meta.db_table) for name in columns]
    connection = connections[DEFAULT_DB_ALIAS]
    converters = [
        (index, convert, column)
        for index, column in enumerate(expressions)
        for convert in connection.ops.get_db_converters(column) + column.get_db_converters(connection)
    ]
    quoted = ", ".join(f'"{name}"' for name in columns)
    return f"SELECT {quoted} FROM {model._meta.db_table}", converters
