"""Validates a YAML document against its spec, and converts pydantic's errors into messages for authors."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from courses.content.documents import Document, YamlPath
from courses.content.issues import CourseValidationError, ValidationIssue, format_suggestion
from grading.core.spelling import find_closest_name
from grading.specs import NestedValueError

Schema = dict[str, Any]
# The key that a bare value most likely stands for, as in `number: 4` for `number: {value: 4}`.
PRINCIPAL_KEYS = ("value", "accept", "formula", "count", "name", "text")
TYPO_SIMILARITY = 0.85
TYPE_DESCRIPTIONS = {
    "string": "a text",
    "int": "a whole number",
    "float": "a number",
    "finite": "a finite number",
    "bool": "true or false",
    "list": "a list, as in [a, b]",
    "tuple": "a list, as in [a, b]",
    "dict": "a mapping, as in {key: value}",
    "model": "a mapping, as in {key: value}",
}


def validate_document[SpecT: BaseModel](document: Document, spec: type[SpecT]) -> SpecT:
    try:
        return spec.model_validate(document.value)
    except ValidationError as error:
        raise CourseValidationError(_convert_errors(document, spec, error.errors())) from error


def _convert_errors(document: Document, spec: type[BaseModel], errors: list[ErrorDetails]) -> Iterator[ValidationIssue]:
    errors_by_path: dict[YamlPath, list[ErrorDetails]] = defaultdict(list)
    for error in errors:
        errors_by_path[_get_error_path(document.value, error)].append(error)
    parents = {yaml_path[:depth] for yaml_path in errors_by_path for depth in range(len(yaml_path))}
    messages = {
        yaml_path: _format_message(yaml_path, path_errors, spec)
        for yaml_path, path_errors in errors_by_path.items()
        # For a union, report only the deepest error: that member is the one that the author intended.
        if yaml_path not in parents
    }
    suggestions = {(yaml_path[:-1], message.partition("Did you mean ")[2]) for yaml_path, message in messages.items()}
    for yaml_path, message in messages.items():
        if not (
            errors_by_path[yaml_path][0]["type"] == "missing" and (yaml_path[:-1], f'"{yaml_path[-1]}"?') in suggestions
        ):
            yield document.create_issue(yaml_path, message)


def _get_error_path(value: Any, error: ErrorDetails) -> YamlPath:
    """Returns the error's `loc` without the labels that pydantic inserts for union members."""
    yaml_path: YamlPath = ()
    for step in error["loc"]:
        if (isinstance(value, dict) and step in value) or (isinstance(value, list) and step in range(len(value))):
            yaml_path, value = (*yaml_path, step), value[step]  # type: ignore[index]
    if isinstance(cause := error.get("ctx", {}).get("error"), NestedValueError):
        return (*yaml_path, *cause.path)
    return (*yaml_path, error["loc"][-1]) if error["type"] == "missing" else yaml_path


def _format_message(yaml_path: YamlPath, errors: list[ErrorDetails], spec: type[BaseModel]) -> str:
    error = next((error for error in errors if not _describe_expected_type(error)), errors[0])
    name = next((f'"{step}"' for step in reversed(yaml_path) if isinstance(step, str)), "the file")
    if yaml_path and isinstance(yaml_path[-1], int):
        name = f"item {yaml_path[-1] + 1} of {name}"
    actual = error["input"]
    match error["type"]:
        case "extra_forbidden":
            return f"unknown key {name}. {_get_key_hint(spec, yaml_path, actual)}"
        case "model_type" if len(errors) == 1 and yaml_path:
            hint = _get_mapping_hint(spec, yaml_path, actual)
            return f"{name} must be a mapping, and is {_format_value(actual)}. {hint}"
        case "missing":
            return f"{name} is missing. Add it."
        case "literal_error":
            schemas = _find_schemas(spec, yaml_path)
            allowed = [
                str(option) for schema in schemas for option in schema.get("enum", [schema.get("const")]) if option
            ]
            hint = "Remove the quotes." if actual in allowed else format_suggestion(str(actual), allowed)
            return f"{name} cannot be {_format_value(actual)}. {hint}"
        case "value_error":
            return str(error["ctx"]["error"])
        case "string_pattern_mismatch" if len(errors) == 1:
            return f"{_format_value(actual)} cannot be used here. {_get_pattern_hint(error['ctx']['pattern'])}"
    if expected := list(dict.fromkeys(filter(None, map(_describe_expected_type, errors)))):
        quotes = " Put the text in quotes." if expected == ["a text"] and actual is not None else ""
        return f"{name} must be {' or '.join(expected)}, and is {_format_value(actual)}.{quotes}"
    return f"{name} is {_format_value(actual)}. It {error['msg'].partition(' ')[2].replace(' after validation', '')}."


def _get_key_hint(spec: type[BaseModel], yaml_path: YamlPath, actual: Any) -> str:
    """A key that is valid one level further down is more likely misplaced than misspelt."""
    key, allowed = str(yaml_path[-1]), _list_keys(spec, yaml_path[:-1])
    parents = [parent for parent in allowed if key in _list_keys(spec, (*yaml_path[:-1], parent))]
    if not parents or find_closest_name(key, allowed, TYPO_SIMILARITY):
        return format_suggestion(key, allowed)
    required = [
        f"{required_key}: ..."
        for schema in _find_schemas(spec, (*yaml_path[:-1], parents[0]))
        for required_key in schema.get("required", ())
        if required_key != key
    ]
    example = ", ".join([*required, f"{key}: {_format_example(actual)}"])
    return f"It belongs under {' or '.join(parents)}, as in {parents[0]}: {{{example}}}."


def _get_mapping_hint(spec: type[BaseModel], yaml_path: YamlPath, actual: Any) -> str:
    keys = _list_keys(spec, yaml_path)
    key = next((key for key in PRINCIPAL_KEYS if key in keys), None)
    if key is None or actual is None or isinstance(actual, list):
        return f"Its keys are {', '.join(keys)}."
    is_list = any(schema.get("type") == "array" for schema in _find_schemas(spec, (*yaml_path, key)))
    example = f"[{_format_example(actual)}]" if is_list else _format_example(actual)
    others = [
        f"{other}: ..."
        for schema in _find_schemas(spec, yaml_path)
        for other in schema.get("required", ())
        if other != key
    ]
    prefix = f"{yaml_path[-1]}: " if isinstance(yaml_path[-1], str) else ""
    return f"Write {prefix}{{{', '.join([f'{key}: {example}', *others])}}}."


def _format_example(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, str | int | float) and len(str(value)) <= 60 else "..."


def _list_keys(spec: type[BaseModel], yaml_path: YamlPath) -> list[str]:
    return list(dict.fromkeys(key for schema in _find_schemas(spec, yaml_path) for key in schema.get("properties", ())))


def _describe_expected_type(error: ErrorDetails) -> str | None:
    is_type_error = error["type"].endswith(("_type", "_parsing", "_from_float", "finite_number"))
    return TYPE_DESCRIPTIONS.get(error["type"].partition("_")[0]) if is_type_error else None


def _get_pattern_hint(pattern: str) -> str:
    if pattern.startswith("^[a-z]{2"):
        return "Give a language's code, such as en or tr."
    if "-]" in pattern:
        return "Write an id with plain letters, digits and hyphens."
    return "Write a name with plain letters, digits and underscores."


def _format_value(value: Any) -> str:
    if isinstance(value, dict | list):
        return "a mapping" if isinstance(value, dict) else "a list"
    return "empty" if value is None else f'"{str(value)[:60]}"'


def _find_schemas(spec: type[BaseModel], yaml_path: YamlPath) -> list[Schema]:
    """Returns the alternative schemas that `spec` allows at `yaml_path`."""
    root = _get_root_schema(spec)

    def expand_alternatives(schema: Any) -> list[Schema]:
        if not isinstance(schema, dict):
            return []
        if "$ref" in schema:
            return expand_alternatives(root["$defs"][schema["$ref"].rpartition("/")[2]])
        members = schema.get("anyOf") or schema.get("oneOf")
        return (
            [alternative for member in members for alternative in expand_alternatives(member)] if members else [schema]
        )

    def get_children(schema: Schema, step: str | int) -> list[Any]:
        if isinstance(step, int):
            return [schema.get("items"), *schema.get("prefixItems", ())]
        keyed = [schema.get("additionalProperties"), *schema.get("patternProperties", {}).values()]
        return [schema.get("properties", {}).get(step), *keyed]

    schemas = expand_alternatives(root)
    for step in yaml_path:
        schemas = [
            alternative
            for schema in schemas
            for child in get_children(schema, step)
            for alternative in expand_alternatives(child)
        ]
    return schemas


@cache
def _get_root_schema(spec: type[BaseModel]) -> Schema:
    return spec.model_json_schema()
