"""The `fitmark` command. Each module of `fitmark.commands` is a lazily imported subcommand."""

import errno
import importlib
import pkgutil
from typing import Any

import click
lazy from django.core.exceptions import ImproperlyConfigured
lazy from django.db import OperationalError

from fitmark import commands
lazy from fitmark.bootstrap import get_error_summary
lazy from fitmark.management import wrap_django_command


class LazyCommandGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name.replace("_", "-") for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.list_commands(ctx):
            return importlib.import_module(f"{commands.__name__}.{cmd_name.replace('-', '_')}").command

        return wrap_django_command(cmd_name, fitmark_commands=self.list_commands(ctx))

    def invoke(self, ctx: click.Context) -> Any:

        try:
            return super().invoke(ctx)
        except ImproperlyConfigured as error:
            raise click.ClickException(str(error)) from error
        except click.ClickException, click.exceptions.Exit, click.Abort:
            # A normal exit, which should not pay for importing Django's database layer.
            raise
        except Exception as error:
            if cause := describe_system_error(error):
                raise click.ClickException(cause) from error
            raise


def describe_system_error(error: Exception) -> str | None:
    """A full disk or unreachable database is not a bug, so it gets a message instead of a traceback."""

    if isinstance(error, OperationalError):
        return f"The database failed: {get_error_summary(error)}."
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS):
        return f"{error.filename or 'A file'} cannot be written: {error.strerror}."
    return None


@click.group(
    "fitmark",
    cls=LazyCommandGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Django's own commands work too: migrate, runserver, check, shell. `fitmark help` lists them.",
)
@click.version_option(package_name="fitmark")
def main() -> None:
    """A course site that marks statistics exercises the way a statistician would. Start with `fitmark demo`."""
