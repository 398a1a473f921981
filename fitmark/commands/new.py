import csv
import shlex
from pathlib import Path

import click

from fitmark.languages import LANGUAGE_NAMES
lazy from courses.authoring.drafting import DraftError, create_starter_course, draft_course
lazy from courses.common.tables import MAX_BYTES
lazy from courses.content.course_reader import read_course
lazy from fitmark.authoring import format_count
lazy from fitmark.bootstrap import configure


def _parse_levels(option: str) -> tuple[str, list[str]]:
    column, separator, levels = option.partition("=")
    if not separator:
        raise click.UsageError(f'--levels "{option}" has no "=". Write it as in --levels tension=L,M,H.')
    return column.strip(), [level.strip() for level in next(csv.reader([levels], skipinitialspace=True))]


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--data",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A CSV file, a workbook, or a data file of R, SPSS or Stata.",
)
@click.option("--formula", help='In R\'s notation, as in "count ~ dose + factor(site)" or "y ~ x + (1 | school)".')
@click.option(
    "--family",
    help="gaussian (the default), binomial, poisson, quasibinomial, quasipoisson, negative.binomial, Gamma, "
    "inverse.gaussian, ordinal, multinomial, zeroinfl.poisson, zeroinfl.negbin, hurdle.poisson or hurdle.negbin.",
)
@click.option("--test", metavar="NAME", help="Draft a lesson on this test of R, such as t.test, in place of a model.")
@click.option("--link", help="By default the family's usual link.")
@click.option("--weights", metavar="COLUMN", help="The column of prior weights, or of binomial trials.")
@click.option(
    "--keep",
    metavar="COLUMN",
    multiple=True,
    help="Also publish this column, which the model does not use. Repeat for more, or give '*' for all.",
)
@click.option(
    "--levels",
    metavar="COLUMN=A,B,C",
    multiple=True,
    help="Make this column a factor whose reference is the first level. Repeat for more.",
)
@click.option("--title", help="Of the course and its lesson.")
@click.option(
    "--locale",
    metavar="CODE",
    help=f"{', '.join(LANGUAGE_NAMES)}: the language of the spreadsheet that saved the data.",
)
def command(
    folder: Path, data: Path | None, keep: tuple[str, ...], levels: tuple[str, ...], **model: str | None
) -> None:
    """Create a course directory. Needs no site.

    On its own, it writes a small working course to edit. With --data and --formula, it drafts a lesson with varied
    exercises of every kind for that model.
    """
    options = {name: value for name, value in model.items() if value}
    if data and "formula" not in options:
        raise click.UsageError('--data needs --formula, as in --formula "y ~ x".')
    if (options or keep or levels) and not data:
        raise click.UsageError(f"--{min(options, default='keep' if keep else 'levels')} goes with --data FILE.")
    if "test" in options and (conflicts := options.keys() - {"test", "formula", "weights", "title", "locale"}):
        raise click.UsageError(f"--{min(conflicts)} describes a model, so it does not go with --test.")
    if folder.exists() and any((folder / name).exists() for name in ("course.yaml", "lesson", "breaks", "data")):
        raise click.ClickException(f"{folder} already contains course files. Give a new directory.")

    configure()

    name = folder.resolve().name
    try:
        if data:
            with data.open("rb") as file:
                content = file.read(MAX_BYTES + 1)
            language = options.pop("locale", "en")
            files = draft_course(
                content,
                data.name,
                course_id=name,
                language=language,
                keep=keep,
                levels=dict(map(_parse_levels, levels)),
                notify=click.echo,
                **options,
            )
        else:
            files = create_starter_course(name)
        files.write(folder)
    except DraftError as error:
        raise click.ClickException(f"--{error.field}: {error}") from error
    except OSError as error:
        raise click.ClickException(f"{error.filename}: {error.strerror}.") from error
    source = read_course(files)
    for table in source.data.values() if data else ():
        for column, label in table.labels["en"].columns.items():
            click.echo(f'The column "{label}" is now called {column}, which R and Python both take.')
    path = shlex.quote(str(folder))
    click.echo(f"Wrote a course with {format_count(len(source.exercises), 'exercise')} to {folder}. Edit it, and then:")
    click.echo(f"  fitmark validate {path}\n  fitmark load {path}")
