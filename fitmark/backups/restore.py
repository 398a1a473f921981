"""Replaces a database with a backup's contents in one transaction, so that a failed restore changes nothing."""

import sqlite3
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.management.color import no_style
from django.db import DatabaseError, OperationalError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from fitmark.backups.format import (
    FORMAT_VERSION,
    MANIFEST_NAME,
    BackupError,
    DamagedBackupError,
    FormatHeader,
    Manifest,
    get_historical_models,
    report_damage,
)
from fitmark.backups.indexes import defer_indexes
from fitmark.backups.table_loader import load_table
from fitmark.bootstrap import get_error_summary
from fitmark.schema import create_tables


@contextmanager
def open_backup(path: Path) -> Iterator[tuple[zipfile.ZipFile, Manifest]]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive, read_manifest(archive, path)
    except (zipfile.BadZipFile, zlib.error, DamagedBackupError) as error:
        cause = get_error_summary(error)
        raise BackupError(f"{path} is damaged, or is not a Fitmark backup ({cause}). Nothing was changed.") from error


def read_manifest(archive: zipfile.ZipFile, path: Path) -> Manifest:
    with report_damage():
        text = archive.read(MANIFEST_NAME)
        if FormatHeader.model_validate_json(text).format > FORMAT_VERSION:
            raise BackupError(f"{path} was made by a newer release of Fitmark. Install that release.")
        return Manifest.model_validate_json(text)


def has_site_data() -> bool:
    """Whether the database contains any user or course."""
    tables = {"courses_user", "courses_course"} & set(connection.introspection.table_names())
    with connection.cursor() as cursor:
        for table in tables:
            cursor.execute(f"SELECT 1 FROM {table} LIMIT 1")
            if cursor.fetchone():
                return True
    return False


def is_database_in_use() -> bool:
    """A running process caches rows by id, and a restore would reassign those ids."""
    if connection.vendor == "sqlite":
        return is_open_elsewhere()
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database()"
            " AND application_name = current_setting('application_name') AND pid <> pg_backend_pid()"
        )
        return cursor.fetchone() is not None


def is_open_elsewhere() -> bool:
    """In WAL mode, SQLite grants an exclusive lock only if no other connection has the file open."""
    try:
        with connection.cursor() as cursor:
            for statement in ("PRAGMA busy_timeout=0", "PRAGMA locking_mode=EXCLUSIVE", "BEGIN EXCLUSIVE"):
                cursor.execute(statement)
    except OperationalError as error:
        if "locked" in str(error):
            return True
        raise
    finally:
        connection.close()
    return False


def is_corruption_error(error: BaseException | None) -> bool:
    """Whether `error` was caused by an SQLite file too corrupt for its tables to be dropped."""
    if isinstance(error, sqlite3.Error):
        return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))
    return error is not None and is_corruption_error(error.__cause__)


def restore_database(archive: zipfile.ZipFile, manifest: Manifest) -> Counter[str]:
    """Restores the schema of the backup's release. Returns the count of sanitized values by column."""
    loader = get_migration_loader(manifest)
    altered_counts: Counter[str] = Counter()
    try:
        # SQLite can alter tables in a transaction only if foreign key checks are disabled beforehand.
        with connection.constraint_checks_disabled(), transaction.atomic():
            drop_tables()
            build_tables(manifest, loader)
            models = get_historical_models(loader, manifest.migrations)
            with defer_indexes(model._meta.db_table for model in models.values()):
                for label, table in manifest.tables.items():
                    with report_damage():
                        load_table(archive, models[label], table, altered_counts)
            connection.check_constraints()
            with connection.cursor() as cursor:
                for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
                    cursor.execute(statement)
    except DatabaseError as error:
        raise BackupError(f"The database refused the backup: {str(error).strip()}. Nothing was changed.") from error
    return altered_counts


def get_migration_loader(manifest: Manifest) -> MigrationLoader:
    # A backup may date from the middle of migrations that have since been squashed into one.
    for replace_migrations in (True, False):
        loader = MigrationLoader(None, replace_migrations=replace_migrations)
        unknown = [".".join(key) for key in manifest.migrations if key not in loader.graph.nodes]
        if not unknown:
            return loader
    raise BackupError(
        f"This backup was made by Fitmark {manifest.release}, with a migration that this release lacks ({unknown[0]}). "
        "Install that release or a later one. Nothing was changed."
    )


def drop_tables() -> None:
    """Drops only Fitmark's tables. Those of another release, as in a downgrade, are recognized by prefix."""
    loader = MigrationLoader(connection)
    is_of_another_release = any(app == "courses" for app, _ in loader.applied_migrations) and (
        loader.applied_migrations.keys() != loader.disk_migrations.keys()
    )
    model_tables = {"django_migrations", *connection.introspection.django_table_names()}
    cascade = " CASCADE" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            if table in model_tables or (is_of_another_release and table.startswith("courses_")):
                cursor.execute(f"DROP TABLE {connection.ops.quote_name(table)}{cascade}")


def build_tables(manifest: Manifest, loader: MigrationLoader) -> None:
    executor = MigrationExecutor(connection)
    executor.loader = loader
    full_plan = executor.migration_plan(loader.graph.leaf_nodes(), clean_start=True)
    plan = [step for step in full_plan if (step[0].app_label, step[0].name) in manifest.migrations]
    if plan == full_plan:
        create_tables()
    else:
        executor.migrate(manifest.migrations, plan=plan)
