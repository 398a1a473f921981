import shlex
from pathlib import Path

import click

from fitmark.languages import LANGUAGE_NAMES
lazy from courses.authoring.importing.bank import import_bank
lazy from courses.authoring.importing.moodle_xml import MAX_BANK_BYTES
lazy from courses.authoring.importing.report import BankError
lazy from fitmark.authoring import format_count, show_progress
lazy from fitmark.bootstrap import configure

REPORT_FILE = "import-report.txt"
MAX_PRINTED_NAMES = 10


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("directory", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--title", help="Of the course. By default the name of DIR.")
@click.option("--language", type=click.Choice(list(LANGUAGE_NAMES)), default="en", help="Of the questions.")
def command(file: Path, directory: Path, title: str | None, language: str) -> None:
    """Write a course directory from a Moodle XML question bank. Needs no site.

    It lists each question that it cannot import, and each change that it makes.
    """
    if directory.exists() and any(not entry.name.startswith(".") and entry != file for entry in directory.iterdir()):
        raise click.ClickException(f"{directory} is not empty. Give a new directory.")
    configure()
    try:
        with file.open("rb") as stream, show_progress("Importing") as progress:
            bank = import_bank(stream.read(MAX_BANK_BYTES + 1), language, progress=progress)
        report = bank.report
        for line in report.format_lines(MAX_PRINTED_NAMES):
            click.echo(line)
        if not report.exercise_count:
            raise click.ClickException(f"{file}: no question could be imported, so nothing was written.")
        bank.create_course_files(title or directory.resolve().name, language).write(directory)
        if lines := list(report.format_lines()):
            (directory / REPORT_FILE).write_text("\n".join(lines) + "\n", encoding="utf-8")
            click.echo(f"The full report is in {directory / REPORT_FILE}.")
    except BankError as error:
        raise click.ClickException(f"{file}: {error}") from error
    except OSError as error:
        raise click.ClickException(f"{error.filename}: {error.strerror}.") from error
    questions, exercises = (
        format_count(report.question_count, "question"),
        format_count(report.exercise_count, "exercise"),
    )
    lessons = format_count(report.lesson_count, "lesson")
    click.echo(f"Imported {questions} as {exercises} in {lessons}; {len(report.skipped):,} left out. Next:")
    path = shlex.quote(str(directory))
    click.echo(f"  fitmark validate {path}\n  fitmark load {path}")
