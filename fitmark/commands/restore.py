from pathlib import Path

import click
lazy from django.db import DatabaseError, connection

lazy from fitmark import bootstrap
lazy from fitmark.backups.format import BackupError
lazy from fitmark.backups.restore import (
    has_site_data,
    is_corruption_error,
    is_database_in_use,
    open_backup,
    restore_database,
)
lazy from fitmark.environment import read_environment


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--overwrite", is_flag=True, help="Replace the site that is there. All that it holds is lost.")
def command(file: Path, overwrite: bool) -> None:
    """Make this site the one that was backed up in FILE.

    A backup from SQLite restores into PostgreSQL, and one from an older release is upgraded.
    """

    bootstrap.configure()

    try:
        with open_backup(file) as (archive, manifest):
            bootstrap.create_home()
            bootstrap.connect_database()
            with bootstrap.migration_lock():
                bootstrap.check_database_compatibility()
                if has_site_data() and not overwrite:
                    raise BackupError(
                        f"The database {connection.settings_dict['NAME']} already holds a site. "
                        "Back it up, and then replace it with --overwrite."
                    )
                if is_database_in_use():
                    raise BackupError(
                        "The site is running, or its database is open. Stop `fitmark serve` and every `fitmark worker`."
                    )
                altered_counts = restore_database(archive, manifest)
    except (BackupError, bootstrap.SiteError, DatabaseError) as error:
        if is_corruption_error(error):
            file_name = connection.settings_dict["NAME"]
            raise click.ClickException(
                f"The database {file_name} is damaged. Move {file_name}* to another directory, and restore again."
            ) from error
        raise click.ClickException(str(error)) from error

    secret_in_environment = read_environment().secret_key
    if not secret_in_environment:
        bootstrap.write_secret(manifest.secret_key)
    bootstrap.open_site()
    click.echo(f"Restored {manifest.format_summary()}, as of {manifest.made_at:%Y-%m-%d %H:%M} UTC")
    for column, count in altered_counts.items():
        click.echo(f"{column}: {count} values held NUL or were too long for PostgreSQL, and were altered to fit.")
    if secret_in_environment not in ("", manifest.secret_key):
        click.echo("FITMARK_SECRET_KEY differs from the backup's secret, so everybody must sign in again.")
