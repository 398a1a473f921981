from pathlib import Path

import click

from fitmark.languages import LANGUAGE_NAMES
lazy from courses.common.tables import MAX_BYTES, TableError
lazy from courses.integrations.roster.import_plan import plan_import
lazy from courses.integrations.roster.importer import import_class_list
lazy from courses.integrations.roster.parser import read_class_list
lazy from fitmark.authoring import format_count
lazy from fitmark.bootstrap import open_site
lazy from fitmark.lookups import get_course


@click.command("roster")
@click.argument("course")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@click.option(
    "--locale",
    type=click.Choice(list(LANGUAGE_NAMES)),
    help="The language of the spreadsheet that saved the file; by default that of the course.",
)
def command(course: str, file: Path, dry_run: bool, locale: str | None) -> None:
    """Import a class list from CSV or xlsx.

    Importing twice changes nothing. Bad rows are named and left out, and the exit status is then 1.
    """

    open_site()

    course_row = get_course(course)
    with file.open("rb") as stream:
        data = stream.read(MAX_BYTES + 1)
    try:
        class_list = read_class_list(data, str(file), locale or course_row.language)
    except TableError as error:
        raise click.ClickException(str(error)) from error
    plan = (plan_import if dry_run else import_class_list)(course_row, class_list)
    for enrolment in plan.added:
        details = [
            enrolment.name,
            enrolment.student_id,
            enrolment.email,
            enrolment.section,
            enrolment.get_role_display(),
        ]
        click.echo(f"New: {', '.join(filter(None, details))}")
    for update in plan.updated:
        click.echo(f"Changed: {update.enrolment.name} ({', '.join(update.values)})")
    for enrolment in plan.deactivated:
        click.echo(f"Stays deactivated: {enrolment.name}")
    click.echo(f"{len(plan.added)} new, {len(plan.updated)} changed, {len(plan.unchanged)} unchanged.")
    if dry_run:
        click.echo("Nothing was changed.")
    for row in plan.bad_rows:
        click.echo(f"{file}:{row.line}: {row.message}", err=True)
    if plan.bad_rows:
        raise click.ClickException(
            f"Left out: {format_count(len(plan.bad_rows), 'bad row')}. Fix the file and run this again."
        )
