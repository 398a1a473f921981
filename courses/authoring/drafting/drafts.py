"""Assembles a drafted course. Import it lazily: it imports all of glmkit."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from importlib.resources import as_file, files
from pathlib import PurePath

import pandas as pd
from django.utils.text import slugify
from django.utils.translation import gettext as _

import glmkit
from courses.authoring.drafting.assembly import LessonDraft, assemble_course
from courses.authoring.drafting.builders import Yaml, build_quantity
from courses.authoring.drafting.context import AnyContext
from courses.authoring.drafting.extended_contexts import OrdinalContext, create_context
from courses.authoring.drafting.extended_lessons import draft_extended_elements
from courses.authoring.drafting.hypothesis_test_context import HypothesisTestContext
from courses.authoring.drafting.hypothesis_tests import build_test_definitions, draft_test_elements
from courses.authoring.drafting.identifiers import create_identifiers, rename_formula_columns, to_identifier
from courses.authoring.drafting.lesson import draft_lesson_elements
from courses.authoring.drafting.validator import LESSON, DraftValidator
from courses.authoring.yaml_writer import dump_yaml
from courses.common.tables import TableError, read_data, serialize_csv
from courses.common.tables.levels import assign_levels
from courses.content.data_sets import MAX_DATA_CELLS
from courses.content.files import COURSE_FILE, CourseFiles, read_directory
from courses.content.issues import format_suggestion
from courses.content.lesson_reader import uses_column
from glmkit.formula.parser import parse_formula
from glmkit.hypothesis_tests import TESTS, run_test
from grading.core.factors import get_factors
from grading.core.schema import SpecError

VARIANT_COUNT = 12
# Every variant stores its data, so a large table gets fewer of them.
MAX_TOTAL_VARIANT_CELLS = 600_000
SOLUTION_VARIABLE_NAMES = {
    "model",
    "case",
    "complete",
    "start",
    "means",
    "predicted",
    "result",
    "counts",
    "zeros",
    "groups",
}

type Levels = Mapping[str, Sequence[str]]  # the order of each factor's levels, by column
type ColumnSelector = Callable[[Collection[str | None]], list[str]]  # from the used columns to the published ones


class DraftError(ValueError):
    """`field` is the invalid argument: data, formula, family, link, weights, test, levels or keep."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


def create_starter_course(course_id: str) -> CourseFiles:
    with as_file(files("courses.authoring.drafting") / "starter") as directory:
        course = read_directory(directory)
    course_yaml = course.contents[COURSE_FILE].replace(b"id: starter", b'id: "%s"' % _create_slug(course_id).encode())
    return course.with_file(COURSE_FILE, course_yaml)


def draft_course(
    data: bytes,
    name: str,
    formula: str,
    family: str = "gaussian",
    *,
    link: str | None = None,
    weights: str | None = None,
    test: str | None = None,
    title: str = "",
    course_id: str = "",
    language: str = "en",
    keep: Sequence[str] = (),
    levels: Levels | None = None,
    notify: Callable[[str], object] = lambda message: None,
) -> CourseFiles:
    """Drafts a course of one English lesson. `name` is the data file's name, and `language` only its locale.

    With `test`, the R name of a hypothesis test, the lesson is about that test, and `family` and `link` are unused.
    Only the formula's columns and those in `keep` ("*" for all) are published. `notify` reports each omission.
    """
    table = to_identifier(PurePath(name).stem, "table")
    table += "_data" if table in SOLUTION_VARIABLE_NAMES else ""
    frame, formula, weights, labels = _read_table(data, name, language, formula, weights, levels)

    def select_columns(used: Collection[str | None]) -> list[str]:
        return _select_published_columns(list(frame.columns), used, labels, keep, notify)

    if test:
        lesson = _draft_test_lesson(frame, table, formula, test, weights, select_columns)
    else:
        context = _drop_unused_columns(_fit_model(frame, table, formula, family, link, weights), select_columns)
        if incomplete_count := len(frame) - len(context.design.rows):
            message = _("The model omits %(count)d of %(total)d rows, which have missing values.")
            notify(message % {"count": incomplete_count, "total": len(frame)})
        lesson = _draft_model_lesson(context, labels)
    title = " ".join(title.split())[:150] or lesson.default_title
    empty = _create_empty_course(lesson.frame, table, labels, title, course_id)
    validator = DraftValidator(empty, lesson.definitions, count_variants(lesson.frame))
    if error := validator.find_error({}):
        raise DraftError("formula", error)
    return assemble_course(validator, lesson, title, notify)


def _draft_test_lesson(
    frame: pd.DataFrame, table: str, formula: str, test: str, weights: str | None, select_columns: ColumnSelector
) -> LessonDraft:
    try:
        result = run_test(test, formula, frame, **({"weights": weights} if weights else {}))
    except glmkit.GlmError as error:
        raise DraftError("formula" if test in TESTS else "test", str(error)) from error
    context = HypothesisTestContext(result, parse_formula(formula), frame, table, weights)
    published = frame[select_columns(context.used_columns)]
    return LessonDraft(published, context.name, build_test_definitions(context), draft_test_elements(context))


def _draft_model_lesson(context: AnyContext, labels: dict[str, str]) -> LessonDraft:
    model, column = context.model, context.response.names()[0]
    fit = {"data": f"{context.table}.csv", "formula": context.formula, "family": model.family, "link": model.link}
    fit |= {"weights": model.weights} if model.weights else {}
    models = {"fit": fit} | ({"smaller": fit | {"formula": context.smaller_formula}} if context.smaller_formula else {})
    definitions = {"models": models, "values": {"n": build_quantity(measure="nobs")}}
    elements = draft_lesson_elements(context) if isinstance(model, glmkit.Model) else draft_extended_elements(context)
    return LessonDraft(model.data, f"A model of {labels.get(column, column)}", definitions, elements)


def _fit_model(
    frame: pd.DataFrame, table: str, formula: str, family: str, link: str | None, weights: str | None
) -> AnyContext:
    try:
        context = create_context(glmkit.fit(formula, frame, family, link or None, weights or None), table)
    except glmkit.GlmError as error:
        raise DraftError(_get_error_field(error, weights), str(error)) from error
    if isinstance(context, OrdinalContext) and context.has_unordered_response:
        message = _(
            'An ordinal response needs an order. Write it in the formula, as in ordered(%(name)s, c("low", "middle", '
            '"high")). Its categories are: %(levels)s.'
        )
        names = {"name": context.response.names()[0], "levels": ", ".join(context.model.categories)}
        raise DraftError("formula", message % names)
    return context


def _read_table(
    data: bytes, name: str, language: str, formula: str, weights: str | None, levels: Levels | None = None
) -> tuple[pd.DataFrame, str, str | None, dict[str, str]]:
    """The frame, `formula` and `weights` with identifiers for column names, and the original of each renamed column."""
    try:
        parsed_table = read_data(data, name, language)
        # This makes an ordered factor unordered: drafted exercises compare a level with the reference.
        stored = {column: factor["levels"] for column, factor in get_factors(parsed_table.frame).items()}
        parsed_table = assign_levels(parsed_table, {**stored, **(levels or {})})
    except TableError as error:
        raise DraftError("data", str(error)) from error
    except SpecError as error:
        raise DraftError("levels", error.message) from error
    names = create_identifiers(parsed_table.frame.columns)
    formula, weights = rename_formula_columns(formula, names), weights and names.get(weights, weights)
    for column, warning in parsed_table.column_errors.items():
        if uses_column(f"{formula} {weights or ''}", names[column]):
            raise DraftError("data", str(warning))
    labels = {identifier: original for original, identifier in names.items() if identifier != original}
    return parsed_table.frame.rename(columns=names), formula, weights, labels


def _select_published_columns(
    identifiers: Iterable[str],
    used: Collection[str | None],
    labels: dict[str, str],
    keep: Sequence[str],
    notify: Callable[[str], object],
) -> list[str]:
    """Learners can download the table, so unused columns, such as names and IDs, are published only on request."""
    columns = {labels.get(column, column): column for column in identifiers}
    if unknown := [name for name in keep if name != "*" and name not in columns]:
        message = _('The data have no column "%(name)s".') % {"name": unknown[0]}
        raise DraftError("keep", f"{message} {format_suggestion(unknown[0], columns)}")
    retained = [column for name, column in columns.items() if column in used or name in keep or "*" in keep]
    if dropped := [name for name, column in columns.items() if column not in retained]:
        notify(_("Columns left out, because the model does not use them: %(names)s.") % {"names": ", ".join(dropped)})
    return retained


def _drop_unused_columns(context: AnyContext, select_columns: ColumnSelector) -> AnyContext:
    model, formula = context.model, context.formula
    retained = select_columns(context.used_columns)
    if not (dropped := [column for column in model.data.columns if column not in retained]):
        return context
    if any(uses_column(parse_formula(formula).right.text, column) for column in dropped):
        # `y ~ . - id` cannot be evaluated without the column `id`.
        formula = context.format_formula(context.design.term_labels)
    return _fit_model(model.data[retained], context.table, formula, model.family, model.link, model.weights)


def _get_error_field(error: glmkit.GlmError, weights: str | None) -> str:
    if error.code == "unknown-option":
        return "link" if "link" in str(error.parameters["option"]) else "family"
    if weights and error.parameters.get("name") == weights:
        return "weights"
    return "family" if error.code in ("invalid-response", "infinite-theta") else "formula"


def _create_empty_course(
    frame: pd.DataFrame, table: str, labels: dict[str, str], title: str, course_id: str
) -> CourseFiles:
    """A course of one lesson without exercises, with `frame` as its data."""
    if frame.size > MAX_DATA_CELLS:
        message = _("A data set has at most %(cells)d cells. Keep the columns that you need, or a sample of the rows.")
        raise DraftError("data", message % {"cells": MAX_DATA_CELLS})
    file, labels = f"{table}.csv", {column: label for column, label in labels.items() if column in frame}
    course = {"format": 1, "id": _create_slug(course_id or title), "title": title, "language": "en", "public": False}
    description: Yaml = {"title": table, "credit": ""} | ({"columns": labels} if labels else {})
    if factors := get_factors(frame):
        description |= {"factors": {column: factor["levels"] for column, factor in factors.items()}}
    return CourseFiles(
        {
            COURSE_FILE: dump_yaml(course | {"lessons": [LESSON], "data": {file: description}}),
            # Without "NA", an all-missing row would be skipped or parsed as a note when the file is read again.
            f"data/{file}": serialize_csv(frame, missing="NA").encode(),
            f"{LESSON}/lesson.md": b"# Trial\n",
        }
    )


def count_variants(frame: pd.DataFrame) -> int:
    return max(2, min(VARIANT_COUNT, MAX_TOTAL_VARIANT_CELLS // (2 * frame.size)))


def _create_slug(text: str) -> str:
    return slugify(text.replace("ı", "i"))[:50].strip("-_") or "course"
