"""Creates a new database's tables directly from the models, which is 20 times faster than migrating."""

from django.apps import apps
from django.core.management.sql import emit_post_migrate_signal
from django.db import connection, transaction
from django.db.migrations import Migration, RunPython, RunSQL
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder


def has_tables() -> bool:
    return MigrationRecorder(connection).has_table()


def is_foreign_database() -> bool:
    """Whether another Django project owns the database. Its built-in tables have the same names as ours."""
    if not has_tables() or "courses_storedverdict" in connection.introspection.table_names():
        return False
    # An interrupted first `migrate` has applied only the libraries' migrations.
    libraries = {app.label for app in apps.get_app_configs()} - {"courses"}
    return MigrationRecorder(connection).migration_qs.exclude(app__in=libraries).exists()


def create_tables() -> None:
    """Runs atomically, and records every migration as applied."""
    executor = MigrationExecutor(connection)
    targets = executor.loader.graph.leaf_nodes()
    migrations = [migration for migration, _ in executor.migration_plan(targets, clean_start=True)]
    # SQLite can alter tables in a transaction only if foreign key checks are disabled beforehand.
    with connection.constraint_checks_disabled(), transaction.atomic():
        if any(map(must_run_on_empty_database, migrations)):
            executor.migrate(targets)
        else:
            with connection.schema_editor() as editor:
                editor.create_model(MigrationRecorder.Migration)
                for model in apps.get_models():
                    editor.create_model(model)
            for migration in migrations:
                executor.record_migration(migration.app_label, migration.name)
            executor.check_replacements()
        emit_post_migrate_signal(0, False, connection.alias)


def must_run_on_empty_database(migration: Migration) -> bool:
    """A data migration that only converts existing rows is marked `elidable=True`. The libraries have no others."""
    return migration.app_label == "courses" and any(
        isinstance(operation, RunPython | RunSQL) and not operation.elidable for operation in migration.operations
    )
