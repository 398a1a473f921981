"""The JSON Schema of exercises.yaml, with the annotations from which the browser generates its forms.

A field needs no annotation: it then appears under "More options", labelled by its key.

    x-layout     of an object: the keys and choices that are always shown, in order
    x-label, x-value-labels, x-widget, x-hidden, x-initial (the value of a new object's field)
    x-options    of a field or its items: the list of names to choose from; x-key-options: the same for a map's keys
    x-requires   the field is shown once one of these sibling keys is set
    x-enum-by-source   the values of an enumeration that apply to each section of sources
"""

from collections.abc import Iterable
from typing import Any, get_args

from django.utils.translation import gettext as _

from courses.authoring.builder.labels import FIELD_LABELS, KIND_LABELS, VALUE_LABELS
from courses.content.displays.registry import DISPLAY_KINDS
from courses.content.specs import ExercisesFile, build_json_schema
from grading.kinds import KIND_NAMES
from grading.kinds.code.spec import CHECK_TYPES
from grading.quantities.introductory_specs import TEST_MEASURES
from grading.quantities.spec import ESTIMATES, SUBJECTS, Measure
from grading.sources.registry import SOURCE_SECTIONS

type Schema = dict[str, Any]

# An object with no layout shows all its fields if it has at most this many, and otherwise the required ones.
MAX_UNFOLDED_FIELD_COUNT = 4
_NUMBER_SPECS = ("QuantitySpec", "QuantityMistakeSpec")
_QUANTITY_SPECS = (*_NUMBER_SPECS, "IntervalSpec", "IntervalMistakeSpec")
_SOURCELESS_SUBJECTS = ("value", "arithmetic")


def _assign(value: Any, *keys: str) -> dict[str, Any]:
    return dict.fromkeys(keys, value)


def _assign_in_specs(value: Any, specs: Iterable[str], key: str) -> dict[str, Any]:
    return {f"{spec}.{key}": value for spec in specs}


# Each is by key or by "<spec>.<key>"; the latter takes precedence.
ANNOTATIONS: dict[str, dict[str, Any]] = {
    "x-label": FIELD_LABELS,
    "x-value-labels": VALUE_LABELS,
    "x-hidden": {"ExerciseSpec.id": True},
    "x-widget": {
        **_assign("markdown", "prompt", "solution", "hints"),
        **_assign("sentence", "sentence", "feedback", "OptionSpec.text", "CriterionSpec.text"),
        **_assign("formula", "ModelSpec.formula", "HypothesisTestSource.formula"),
        **_assign("r", "ScriptSpec.r", "SourceSpec.r"),
        **_assign("python", "python"),
        "OptionSpec.right": "switch",
    },
    "x-options": {
        **_assign("models", "model", "models", "against"),
        **_assign("tables", "data", "file"),
        **_assign("coefficients", "coefficient", "ratio", "percent_change", "cumulative_ratio"),
        **_assign("coefficients", "standard_error", "statistic", "p_value"),
        **_assign("terms", "AnovaSpec.term", "TukeySpec.term", "vif"),
        **_assign("columns", "column", "ColumnSpec.name", "with", "weights", "cluster", "x", "y", "by"),
        **_assign("columns", "CrossTableSpec.rows", "CrossTableSpec.columns", "DataSpec.columns"),
        **_assign("columns", "ResidualsSpec.against"),
        **_assign(None, "VariantsSpec.data", "CheckSpec.variable", "CasesSpec.by"),
        **_assign(None, "HypothesisTestSource.x", "HypothesisTestSource.y"),
        "test": "tests",
        "script": "scripts",
        "variable": "variables",
        "equals": "levels",
        "family": "families",
        "link": "links",
        "alternative": "alternatives",
        "same_as": "exercises",
        "taught_at": "anchors",
        "HypothesisTestSource.method": "methods",
    },
    "x-key-options": {
        **_assign("predictors", "prediction", "at", "variance", "count_part", "zero_part"),
        **_assign("columns", "where", "cell"),
        **_assign("coefficients", "contrast", "printed"),
    },
    "x-initial": {
        "VariantsSpec.count": 10,
        "VariantsSpec.data": "resample",
        "ColumnSpec.summary": "mean",
        "InterpretationSpec.sentence": "[[a]]",
        "NumberRuleSpec.value": 0,
        "RangeSpec.from": 1,
        "RangeSpec.to": 10,
        "CheckSpec.variable": "result",
    },
    "x-requires": {
        **_assign_in_specs(("ratio", "percent_change", "cumulative_ratio"), _QUANTITY_SPECS, "step"),
        **_assign_in_specs(("contrast",), _QUANTITY_SPECS, "exponentiate"),
        **_assign_in_specs(("prediction", "count_part", "zero_part"), _QUANTITY_SPECS, "scale"),
        **_assign_in_specs(("prediction",), _QUANTITY_SPECS, "type"),
        **_assign_in_specs(("test",), _NUMBER_SPECS, "cell"),
        **_assign_in_specs((*ESTIMATES, "variable"), _NUMBER_SPECS, "end"),
    },
    "x-enum-by-source": _assign_in_specs(
        {"tests": TEST_MEASURES, "models": get_args(Measure)}, _NUMBER_SPECS, "measure"
    ),
}


def build_form_schema() -> Schema:
    """In the active language."""
    schema, layouts = build_json_schema(ExercisesFile), _build_layouts()
    for definition in schema["$defs"].values():
        name, properties = definition.get("title", ""), definition.get("properties", {})
        for key, field in properties.items():
            for annotation, values in ANNOTATIONS.items():
                if (value := values.get(f"{name}.{key}", values.get(key))) is not None:
                    field[annotation] = value
        is_small = len(properties) <= MAX_UNFOLDED_FIELD_COUNT
        layout = layouts.get(name, list(properties) if is_small else definition.get("required", []))
        definition["x-layout"] = [entry for entry in layout if isinstance(entry, dict) or entry in properties]
    return schema


def _create_choice(label: str, keys: Iterable[str], **fields: Any) -> Schema:
    """A selection of exactly one of `keys`, or of at most one if `none` labels that."""
    return {"label": label, "keys": list(keys), **fields}


def _build_layouts() -> dict[str, list[Any]]:
    kind_names = [*dict.fromkeys([*(name for name in KIND_LABELS if name in KIND_NAMES), *KIND_NAMES])]
    kind = _create_choice(_("The learner answers with"), kind_names, labels=KIND_LABELS)
    kind_or_parts = kind | {"keys": [*kind_names, "parts"]}
    source = _create_choice(_("The key comes from"), SOURCE_SECTIONS, none=_("A value or calculation"))
    common_subjects = ("coefficient", "standard_error", "statistic", "p_value", "ratio", "prediction", "measure")
    subjects = list(dict.fromkeys([*common_subjects, *SUBJECTS]))
    number_subject = _create_choice(
        _("Quantity"),
        subjects,
        by_source={
            "models": [name for name in subjects if name not in (*_SOURCELESS_SUBJECTS, "variable")],
            "tests": ["measure"],
            "data": ["column"],
            "scripts": ["variable"],
            "": _SOURCELESS_SUBJECTS,
        },
    )
    interval_subject = _create_choice(
        _("Quantity"),
        [*ESTIMATES, "variable", "between", "value"],
        by_source={
            "models": [*ESTIMATES, "between"],
            "tests": [],
            "data": ["between"],
            "scripts": ["variable"],
            "": ["value", "between"],
        },
    )
    modifiers = ["step", "exponentiate", "scale", "type"]
    number, interval = [source, number_subject, *modifiers], [source, interval_subject, *modifiers, "level"]
    common_displays = ("histogram", "scatter_plot", "box_plot", "bar_chart", "cross_table", "data", "summary")
    return {
        "ExerciseSpec": ["title", "prompt", kind_or_parts, "hints", "solution", "variants"],
        "ListedVariantSpec": ["prompt", kind_or_parts, "hints", "solution"],
        "PartSpec": ["prompt", kind],
        "BlankSpec": [_create_choice(_("The learner answers with"), ["options", "number"], labels=KIND_LABELS)],
        "QuantitySpec": number,
        "IntervalSpec": interval,
        "QuantityMistakeSpec": [*number, "feedback", "credit"],
        "IntervalMistakeSpec": [*interval, "feedback", "credit"],
        "ColumnSpec": ["name", "summary"],
        "OptionSpec": ["text", "right", "feedback"],
        "OptionsSpec": ["options"],
        "NumberRuleSpec": ["value", "tolerance", "credit", "feedback"],
        "VariantsSpec": ["count", "data", "draw"],
        "CodeSpec": ["checks", "solution"],
        "CheckSpec": ["variable", _create_choice(_("It must hold"), dict.fromkeys(["number", *CHECK_TYPES]))],
        "DisplaySpec": [_create_choice(_("Figure or table"), dict.fromkeys([*common_displays, *DISPLAY_KINDS]))],
        "CurveSpec": ["model", "x", "band"],
        "QqPlotSpec": ["data", "column"],
        "BoxPlotSpec": ["data", "column", "by"],
        "CrossTableSpec": ["data", "rows", "columns"],
        "ModelSpec": ["data", "formula", "family"],
        "HypothesisTestSource": ["method", "data", "formula", "mu", "p", "alternative", "n", "mean", "sd", "x", "r"],
        "ScriptSpec": [_create_choice(_("Programming language"), ["r", "python"]), "data"],
    }
