import click
lazy from django.conf import settings
lazy from django.db import connection

lazy from fitmark.bootstrap import open_site
lazy from fitmark.serving.grader import run_grader
lazy from fitmark.serving.supervisor import supervise_processes


@click.command()
def command() -> None:
    """Grade code for a site that is served elsewhere.

    With CELERY_BROKER_URL this is a Celery worker. It needs the site's DATABASE_URL, and none of its files.
    """

    open_site()

    click.echo(f"Fitmark is grading for {connection.settings_dict['NAME']}, with {settings.GRADER_SLOTS} slots")
    connection.close()
    supervise_processes({"grader": run_grader})
