from pathlib import Path

import click
lazy from django.conf import settings
lazy from django.db import DatabaseError, connection

lazy from fitmark.backups.writer import write_backup
lazy from fitmark.bootstrap import configure, connect_database, get_pending_migrations, has_database


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--overwrite", is_flag=True, help="Replace FILE if it exists.")
def command(file: Path, overwrite: bool) -> None:
    """Write the whole site to FILE. It may be in use meanwhile.

    The file holds every mark, answer key and password hash, and the site's secret. Keep it private.
    """

    if file.exists() and not (overwrite and file.is_file()):
        raise click.ClickException(f"{file} exists. Choose another name, or replace it with --overwrite.")
    configure()

    # An empty backup of the wrong directory would go unnoticed until it was needed.
    no_site_message = f"There is no site in {settings.HOME} to back up. Check FITMARK_HOME and DATABASE_URL."
    if not has_database():
        raise click.ClickException(no_site_message)
    connect_database()
    if "courses.0001_initial" in get_pending_migrations():
        raise click.ClickException(f"There is no site in the database {connection.settings_dict['NAME']} to back up.")
    try:
        manifest = write_backup(file)
    except OSError as error:
        raise click.ClickException(f"{file} cannot be written: {error.strerror}.") from error
    except DatabaseError as error:
        raise click.ClickException(f"No backup was made, because the database failed: {error}") from error
    click.echo(f"Backed up {manifest.format_summary()} to {file}")
