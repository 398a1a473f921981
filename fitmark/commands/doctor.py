import click

lazy from fitmark.bootstrap import configure
lazy from fitmark.diagnostics import run_checks

COLOURS = {"ok": "green", "note": "yellow", "error": "red"}


@click.command()
def command() -> None:
    """Check the settings, database, broker and sandbox.

    Each finding says what to do about it. The exit status is 1 if there is an error.
    """

    configure()

    levels = set()
    for finding in run_checks():
        levels.add(finding.level)
        click.echo(
            f"{click.style(finding.level.ljust(5), fg=COLOURS[finding.level])}  {finding.subject:9} {finding.text}"
        )
    if "error" in levels:
        raise click.exceptions.Exit(1)
