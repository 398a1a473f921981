"""Django setup, and creation and migration of a site."""

import gc
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import django
from django.apps import apps
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.files import locks
lazy from django.core.management import call_command
lazy from django.db import DatabaseError, connection
lazy from django.db.migrations.loader import MigrationLoader

from fitmark.environment import read_environment
lazy from fitmark.schema import create_tables, has_tables, is_foreign_database

logger = logging.getLogger(__name__)

MIGRATION_LOCK_ID = 0xF17_3A2C


class SiteError(ImproperlyConfigured):
    """The site cannot be opened. The message gives the cause and the fix."""


def configure(settings_module: str = "fitmark.settings") -> None:
    """Sets up Django without creating a directory or database."""
    if apps.ready:
        return
    os.environ["DJANGO_SETTINGS_MODULE"] = settings_module
    tune_process()
    django.setup()


def tune_process() -> None:
    # Fits are small, so BLAS threads would only compete with the web and grader processes for cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # At the default threshold, much of the startup time is garbage collection during imports.
    gc.set_threshold(20_000)


def create_home() -> None:
    """Creates the site directory and the secret key, accessible only to their owner."""
    configure()
    environment = read_environment()
    try:
        create_private_directory(environment.home)
        if not has_database():
            environment.sqlite_file.touch(mode=0o600)
        if not environment.secret_key:
            with _home_lock():
                if not environment.secret_file.exists():
                    write_secret(settings.SECRET_KEY)
                settings.SECRET_KEY = environment.secret_file.read_text().strip()
    except OSError as error:
        raise SiteError(
            f"The site directory cannot be used: {error.filename or environment.home}: {error.strerror}. "
            "Set FITMARK_HOME to a writable directory with free space."
        ) from error


def create_private_directory(directory: Path) -> None:
    if not directory.parent.exists():
        create_private_directory(directory.parent)
    directory.mkdir(mode=0o700, exist_ok=True)
    # Do not change the mode of a directory that has other contents; our own files are private anyway.
    if not any(directory.iterdir()):
        directory.chmod(0o700)


def has_database() -> bool:
    environment = read_environment()
    return environment.postgresql is not None or os.access(environment.sqlite_file, os.F_OK)


def write_secret(secret: str) -> None:
    target = read_environment().secret_file
    temp_file = target.with_suffix(".new")
    temp_file.touch(mode=0o600)
    with temp_file.open("w") as file:
        file.write(secret)
        file.flush()
        # Otherwise a power failure could leave the file empty.
        os.fsync(file.fileno())
    temp_file.replace(target)


def connect_database() -> None:

    try:
        connection.ensure_connection()
    except DatabaseError as error:
        location = "at DATABASE_URL" if connection.vendor == "postgresql" else connection.settings_dict["NAME"]
        raise SiteError(f"The database {location} cannot be opened: {str(error).strip()}") from error


def check_database_compatibility() -> None:
    """Call before any write. Backups skip this check, so that the data can still be exported."""

    name = connection.settings_dict["NAME"]
    if connection.vendor == "postgresql":
        encoding = connection.connection.info.parameter_status("server_encoding")
        if encoding != "UTF8":
            raise SiteError(
                f"The database {name} is in {encoding}, and cannot hold every name and answer. "
                "Make one with: createdb --encoding UTF8 --template template0"
            )
    if is_foreign_database():
        raise SiteError(f"The database {name} holds another Django site. Give Fitmark a database of its own.")


def open_site() -> None:
    """Creates the site if it does not exist, and applies pending migrations."""
    create_home()
    connect_database()
    check_database_compatibility()

    if not get_pending_migrations():
        return
    name = connection.settings_dict["NAME"]
    try:
        with migration_lock():
            if has_tables():
                call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
            else:
                create_tables()
                # A wrong FITMARK_HOME would otherwise go unnoticed.
                logger.info("Made a new site in the database %s", name)
    except DatabaseError as error:
        raise SiteError(f"The tables of the database {name} cannot be set up: {get_error_summary(error)}.") from error


def get_error_summary(error: Exception) -> str:
    """Returns the first line; PostgreSQL's later lines quote the statement or row."""
    return str(error).strip().partition("\n")[0].removesuffix(".")


def get_pending_migrations() -> list[str]:

    loader = MigrationLoader(connection)
    known = {*loader.disk_migrations, *(key for known in loader.disk_migrations.values() for key in known.replaces)}
    if newer := [name for app, name in loader.applied_migrations if app == "courses" and (app, name) not in known]:
        raise SiteError(f"A newer release of Fitmark has changed this database ({max(newer)}). Install that release.")
    return [f"{app}.{name}" for app, name in loader.graph.nodes if (app, name) not in loader.applied_migrations]


@contextmanager
def migration_lock() -> Iterator[None]:
    """Serializes migrations between servers and workers that start concurrently, possibly on different hosts."""

    if connection.vendor == "sqlite":
        with _home_lock():
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK_ID])
    try:
        yield
    finally:
        connection.close()


@contextmanager
def _home_lock() -> Iterator[None]:
    with (read_environment().home / "lock").open("a") as file:
        locks.lock(file, locks.LOCK_EX)
        yield
