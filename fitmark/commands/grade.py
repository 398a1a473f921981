import sys
from pathlib import Path

import click
lazy from django.conf import settings

from fixtures import BUNDLED_COURSE
lazy from courses.content.course_reader import read_course
lazy from courses.content.files import read_directory
lazy from courses.content.issues import CourseValidationError
lazy from fitmark.batch import BatchGrader
lazy from fitmark.bootstrap import configure


@click.command()
@click.argument(
    "folder", metavar="[DIR]", default=BUNDLED_COURSE, type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option("--secret", default="", help="Draw other variants and hidden data, which only its holder can repeat.")
def command(folder: Path, secret: str) -> None:
    """Mark JSON Lines from standard input. Needs no site.

    DIR is a course directory, by default the bundled course. One line is written for each line read:

    \b
    {"exercise": "challenger/p-29f", "answer": "0,9998", "locale": "et"}
    {"status": "correct", "score": 1.0, "read_as": "0.9998", "diagnosis": null, "feedback": "…", "output": ""}

    Code adds "language": "python" (the default) or "r". "variant" picks a variant. An exercise with several parts
    takes an object keyed by part id.
    """

    configure()

    try:
        course = read_course(read_directory(folder))
    except CourseValidationError as error:
        raise click.ClickException(f"The course in {folder} has errors:\n{error}") from error
    with BatchGrader(course, secret, hidden_paths=[folder, settings.HOME]) as grader:
        grader.grade_lines(sys.stdin.buffer, sys.stdout.buffer)
