"""Wraps Django's management commands, initializing only as much of the site as each needs."""

import os

import click
from django.core.management import execute_from_command_line, get_commands
lazy from django.db import connection
lazy from django.utils.autoreload import DJANGO_AUTORELOAD_ENV

from fitmark.bootstrap import configure, create_home, has_database, open_site
from grading.core.spelling import find_closest_name
lazy from courses.jobs.grader import start_grader

SITELESS_COMMANDS = {
    "help",
    "version",
    "check",
    "diffsettings",
    "makemessages",
    "compilemessages",
    "findstatic",
    "test",
}
SCHEMA_COMMANDS = {"migrate", "makemigrations", "showmigrations", "sqlmigrate", "squashmigrations", "dbshell"}


def wrap_django_command(name: str, fitmark_commands: list[str]) -> click.Command:
    configure("fitmark.development" if name == "runserver" else "fitmark.settings")
    supported = [*fitmark_commands, *SITELESS_COMMANDS, *get_commands()]
    if name not in supported:
        hint = f" Did you mean {closest}?" if (closest := find_closest_name(name, supported)) else ""
        raise click.UsageError(f"There is no command called {name}.{hint} `fitmark --help` lists the commands.")

    @click.command(name, add_help_option=False, context_settings={"ignore_unknown_options": True})
    @click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
    def command(arguments: tuple[str, ...]) -> None:
        if name not in SITELESS_COMMANDS and not {"-h", "--help"} & set(arguments):
            (create_home if name in SCHEMA_COMMANDS else open_site)()
            if name == "runserver":
                start_development_grader(arguments)
        elif name == "check" and not has_database():
            # The model checks open the database, which would create its file.
            connection.settings_dict["NAME"] = ":memory:"
        execute_from_command_line(["fitmark", name, *arguments])

    return command


def start_development_grader(arguments: tuple[str, ...]) -> None:
    """Runs the grader in the serving process, so that the autoreloader restarts both."""

    if os.environ.get(DJANGO_AUTORELOAD_ENV) == "true" or "--noreload" in arguments:
        start_grader()
