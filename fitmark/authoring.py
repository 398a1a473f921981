"""Helpers for the authoring commands: a progress bar, and errors in file:line format."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

import click
lazy from tqdm import tqdm

from courses.content.files import MAX_ZIP_BYTES, CourseFiles, read_directory, read_zip
from courses.content.issues import CourseValidationError, ValidationIssue


@contextmanager
def show_progress(description: str) -> Iterator[Callable[[int, int], object]]:
    """Writes to standard error, and only if it is a terminal."""

    tqdm.monitor_interval = 0  # the monitor thread would prevent the build from forking
    with tqdm(desc=description, total=1, disable=None, leave=False, bar_format="{l_bar}{bar}| {elapsed}") as bar:
        yield lambda done, total: bar.update(done / total - bar.n)


def read_course_path(path: Path) -> CourseFiles:
    """`path` is a course directory or a zip of one."""
    try:
        if not path.is_file():
            return read_directory(path)
        with path.open("rb") as file:
            return read_zip(file.read(MAX_ZIP_BYTES + 1), str(path))
    except CourseValidationError as error:
        raise click.ClickException(str(error)) from error


def echo_warnings(directory: Path, warnings: Iterable[ValidationIssue]) -> None:
    for warning in warnings:
        click.echo(replace(warning, file=str(directory / warning.file), message=f"warning: {warning.message}"))


def exit_with_errors(directory: Path, errors: list[ValidationIssue], suffix: str = "") -> NoReturn:
    for error in errors:
        click.echo(replace(error, file=str(directory / error.file)))
    raise click.ClickException(f"The course has {format_count(len(errors), 'error')}.{suffix}")


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
