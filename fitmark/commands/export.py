from dataclasses import replace
from pathlib import Path

import click
lazy from django.conf import settings

from courses.authoring.exporting.paper.options import MAX_VERSIONS, PAGE_SIZES
lazy from courses.authoring.exporting.banks import Bank, Selection, VariantPool, create_directory_bank
lazy from courses.authoring.exporting.formats import export_bank
lazy from courses.authoring.exporting.limitations import ExportError, ExportReport
lazy from courses.authoring.exporting.paper.documents import PaperSettings, create_versions, write_papers
lazy from courses.content.builder import build_course, read_course_for_build
lazy from courses.content.issues import CourseValidationError
lazy from courses.content.script_sandbox import ensure_sandbox
lazy from fitmark.authoring import exit_with_errors, format_count, read_course_path, show_progress
lazy from fitmark.bootstrap import configure


@click.command()
@click.argument("directory", metavar="DIR", type=click.Path(exists=True, path_type=Path))
@click.option("--format", "format_name", type=click.Choice(["moodle", "qti", "pdf"]), required=True)
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), required=True, help="The file to write.")
@click.option(
    "--variants",
    "pool",
    type=click.Choice(["practice", "assessed", "all"]),
    default="practice",
    show_default=True,
    help="Which variants to export.",
)
@click.option("--only", "names", metavar="NAME", multiple=True, help="A lesson, or lesson/exercise. May be repeated.")
@click.option("--include-hidden", is_flag=True, help="Also export draft lessons and exam-only exercises.")
@click.option("--language", help="By default, the course's own.")
@click.option("--secret", default="", help="Draw other variants, which only its holder can repeat.")
@click.option("--versions", "version_count", type=click.IntRange(1, MAX_VERSIONS), default=1, help="PDF: how many.")
@click.option("--title", help="PDF: the heading. By default, the course's title.")
@click.option("--page-size", type=click.Choice(list(PAGE_SIZES)), default="a4", show_default=True, help="PDF.")
@click.option("--data/--no-data", "prints_data", default=True, help="PDF: whether to print the data sets.")
def command(
    directory: Path,
    format_name: str,
    output: Path,
    pool: str,
    names: tuple[str, ...],
    include_hidden: bool,
    language: str | None,
    secret: str,
    version_count: int,
    title: str | None,
    page_size: str,
    prints_data: bool,
) -> None:
    """Write a course as Moodle XML, a Canvas QTI package, or papers in PDF. Needs no site.

    DIR is a course directory or a zip of one. With --format pdf and --output exam.pdf, the keys are written to
    exam-keys.pdf, and data that is not printed to exam-data.zip. What the format cannot hold is listed.
    """

    configure()

    if not output.parent.is_dir():
        raise click.BadParameter(f"The directory {output.parent} does not exist.", param_hint="--output")
    selection, report = Selection(VariantPool(pool), names, include_hidden), ExportReport()
    try:
        bank = _build_bank(directory, selection, language, secret)
        if format_name == "pdf":
            papers = create_versions(selection.select_exercises(bank, report), selection.pool, version_count)
            contents = write_papers(bank, papers, PaperSettings(title or bank.title, page_size, prints_data), report)
            files = {output.with_name(output.stem + ending): content for ending, content in contents.items()}
            files = {output: files.pop(output.with_suffix(".pdf")), **files}
        else:
            files = {output: export_bank(format_name, bank, selection, report)}
    except ExportError as error:
        raise click.ClickException(str(error)) from error
    for path, content in files.items():
        try:
            path.write_bytes(content)
        except OSError as error:
            raise click.ClickException(f"{path} cannot be written: {error.strerror}.") from error
    for message, slugs in report.list_limitations():
        click.echo("\n  ".join([message, *slugs]))
    click.echo(f"Wrote {format_count(report.question_count, 'question')} to {', '.join(map(str, files))}.")


def _build_bank(directory: Path, selection: Selection, language: str | None, secret: str) -> Bank:
    try:
        source = read_course_for_build(read_course_path(directory))
        languages = sorted({source.spec.language, *dict(settings.LANGUAGES), *source.texts})
        if language and language not in languages:
            raise click.BadParameter(f"{language!r} is not one of {', '.join(languages)}.", param_hint="--language")
        lesson_ids = {name.partition("/")[0] for name in selection.names}
        source = replace(source, lessons=tuple(x for x in source.lessons if not lesson_ids or x.id in lesson_ids))
        with ensure_sandbox(source), show_progress("Building") as progress:
            built = build_course(source, secret, {}, progress)
    except CourseValidationError as error:
        exit_with_errors(directory, error.errors)
    if built.errors:
        exit_with_errors(directory, built.errors)
    return create_directory_bank(source, built, language or source.spec.language)
