from pathlib import Path

import click
lazy from django.conf import settings

from fixtures import BUNDLED_COURSE
lazy from courses.content.validation import validate_course
lazy from fitmark.authoring import echo_warnings, exit_with_errors, format_count, read_course_path, show_progress
lazy from fitmark.bootstrap import configure
lazy from grading.sandbox import Sandbox, SandboxFailure


@click.command()
@click.argument("folder", metavar="[DIR]", default=BUNDLED_COURSE, type=click.Path(exists=True, path_type=Path))
@click.option("--code/--no-code", default=True, help="Whether to run the solutions and samples. By default they are.")
@click.option("--strict", is_flag=True, help="Also fail on a warning, or on code that could not be run.")
def command(folder: Path, code: bool, strict: bool) -> None:
    """Validate a course directory. Needs no site.

    DIR is a course directory or a zip of one, by default the bundled course. The key, every derived mistake and an
    unreadable answer are submitted to every variant, and every model solution and sample is run.
    """

    configure()

    files = read_course_path(folder)
    try:
        with Sandbox(hidden_paths=[folder, settings.HOME]) as sandbox, show_progress("Validating") as progress:
            report = validate_course(files, sandbox if code else None, progress)
    except SandboxFailure as error:
        raise click.ClickException(f"The sandbox failed: {error} Try again, or see `fitmark doctor`.") from error
    echo_warnings(folder, report.warnings)
    for reason, subjects in report.not_run.items():
        click.echo("\n  ".join([f"Not run: {reason}", *subjects]))
    if report.errors:
        exit_with_errors(folder, report.errors)
    click.echo(
        f"No errors in {format_count(report.lessons, 'lesson')} with {format_count(report.exercises, 'exercise')}: "
        f"{format_count(report.variants, 'variant')} built, {format_count(report.answers, 'answer')} marked, "
        f"{format_count(report.code_runs, 'program')} run."
    )
    if strict and (report.warnings or report.not_run):
        raise click.ClickException("With --strict, there may be no warning and nothing left unrun.")
