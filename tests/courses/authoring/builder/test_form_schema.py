import pytest

from courses.authoring.builder.form_schema import ANNOTATIONS, build_form_schema
from grading.kinds import KIND_NAMES

DEFINITIONS = {definition.get("title"): definition for definition in build_form_schema()["$defs"].values()}


def test_exercise_form_offers_every_registered_kind():
    [choice] = [entry for entry in DEFINITIONS["ExerciseSpec"]["x-layout"] if isinstance(entry, dict)]
    assert sorted(choice["keys"]) == sorted([*KIND_NAMES, "parts"])


@pytest.mark.parametrize("annotation", ANNOTATIONS)
def test_annotation_names_only_fields_that_exist(annotation):
    names = {
        name
        for definition in build_form_schema()["$defs"].values()
        for key in definition.get("properties", ())
        for name in (key, f"{definition['title']}.{key}")
    }
    assert ANNOTATIONS[annotation].keys() <= names
