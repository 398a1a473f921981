"""The output of a model, test, script or table, and the names in it that a form can offer as choices."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from itertools import count
from typing import Any

from courses.authoring.builder.columns import describe_columns
from courses.authoring.builder.inputs import TaskInput
from courses.authoring.builder.outputs.hypothesis_tests import generate_test_blocks
from courses.authoring.builder.outputs.models import generate_model_blocks
from courses.authoring.builder.outputs.scripts import generate_script_blocks
from courses.authoring.builder.outputs.tables import generate_table_blocks
from courses.content.issues import CourseValidationError
from glmkit.hypothesis_tests import TESTS
from glmkit.models.registry import MODEL_TYPES
from grading.building.lessons import create_lesson_context
from grading.core.schema import SpecError, add_error_path
from grading.draws.context import BuildContext
from grading.sandbox import Sandbox

BLOCK_GENERATORS = {
    "models": generate_model_blocks,
    "tests": generate_test_blocks,
    "scripts": generate_script_blocks,
    "data": generate_table_blocks,
}


def render_output(task_input: TaskInput, sandbox: Sandbox | None) -> dict[str, Any]:
    section, name = task_input.arguments["section"], task_input.arguments["name"]
    with _open_context(task_input) as context:
        blocks = [block.to_json() for block in BLOCK_GENERATORS[section](context, name)]
        plots = []
        if section == "scripts":
            with suppress(SpecError):  # raised after the last plot
                for number in count(1):
                    plots.append(base64.b64encode(context.get_script(name).get_plot(number)).decode())
    return {"blocks": blocks, "plots": plots}


def list_names(task_input: TaskInput, sandbox: Sandbox | None) -> dict[str, Any]:
    section, name = task_input.arguments["section"], task_input.arguments["name"]
    with _open_context(task_input) as context:
        if section == "data":
            return {"columns": list(map(asdict, describe_columns(context.dataset.get_table(name))))}
        if section == "scripts":
            return {"variables": context.get_script(name).variable_names}
        model = context.get_fit(name).model
        designs = list(filter(None, (getattr(model, field, None) for field in ("design", "zero_design"))))
        return {
            "coefficients": list(model.params.index),
            "terms": list(dict.fromkeys(term for design in designs for term in design.term_labels)),
            "predictors": list(dict.fromkeys(column for design in designs for column in design.predictors)),
        }


def describe_library(task_input: TaskInput, sandbox: Sandbox | None) -> dict[str, Any]:
    """The links of each family, and the arguments of each test with and without a formula."""
    links: dict[str, list[str]] = {}
    for model_type in MODEL_TYPES:
        for family, family_links in model_type.links.items():
            links[family] = list(dict.fromkeys([*links.get(family, ()), *family_links]))
    arguments = {
        method: {"formula": test.get_argument_names(True), "summary_statistics": test.get_argument_names(False)}
        for method, test in TESTS.items()
    }
    return {"links": links, "arguments": arguments}


@contextmanager
def _open_context(task_input: TaskInput) -> Iterator[BuildContext]:
    lesson = task_input.read_lesson()
    try:
        with add_error_path(task_input.arguments["section"], task_input.arguments["name"]):
            yield create_lesson_context(lesson.spec, lesson.tables)
    except SpecError as error:
        raise CourseValidationError([lesson.create_issue(error)]) from error
