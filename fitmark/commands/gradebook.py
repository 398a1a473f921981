import sys

import click

lazy from courses.reporting.gradebook.exports import read_gradebook
lazy from courses.reporting.gradebook.formats import FORMATS
lazy from fitmark.bootstrap import open_site
lazy from fitmark.lookups import get_course


@click.command("gradebook")
@click.argument("course")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["csv", "xlsx", "moodle", "moodle-email", "canvas"]),
    default="csv",
    show_default=True,
    help="Moodle matches learners by student ID, or with moodle-email by address.",
)
@click.option("--section", default="", help="Only the learners of this section.")
@click.option("--include-withheld", is_flag=True, help="Give Moodle or Canvas the marks that learners cannot see yet.")
def command(course: str, format_name: str, section: str, include_withheld: bool) -> None:
    """Write a course's gradebook to standard output, as UTF-8 CSV."""

    open_site()

    course_row = get_course(course)
    export_format = FORMATS[format_name]
    if export_format.is_workbook and sys.stdout.isatty():
        raise click.ClickException("A workbook cannot be shown in a terminal. Add: > gradebook.xlsx")
    gradebook = read_gradebook(course_row, section, include_withheld=include_withheld)
    if section and not gradebook.learners:
        raise click.ClickException(f'No learner of "{course}" is in the section "{section}".')
    click.echo(export_format.serialize(gradebook), nl=False)
    if export_format.is_for_lms and gradebook.hidden_from_lms:
        titles = "; ".join(assignment.title for assignment in gradebook.hidden_from_lms)
        click.echo(f"Withheld from learners, so omitted without --include-withheld: {titles}", err=True)
    if omitted_names := [learner.name for learner, _ in gradebook.learners if not export_format.includes(learner)]:
        click.echo(f"Left out, because the roster gives nothing to match them by: {', '.join(omitted_names)}", err=True)
