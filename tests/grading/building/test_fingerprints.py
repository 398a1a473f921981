from pydantic import create_model

from grading.building.plans import Plan
from grading.sources.base import SourceId
from grading.sources.models import ModelSpec
from tests.support.questions import create_lesson

ExtendedModelSpec = create_model("ExtendedModelSpec", __base__=ModelSpec, cluster=(str | None, None))


def compute_fingerprint(spec_type, **fields):
    lesson = create_lesson("number: {model: crab, ratio: weight}")
    model = spec_type(data="crab.csv", formula="sat ~ weight", **fields)
    plan = Plan.for_lesson(lesson.model_copy(update={"models": {"crab": model}}))
    return plan.compute_fingerprint(lesson.exercises[0], [SourceId("model", "crab")], [])


def test_new_model_field_changes_the_fingerprint_only_when_set():
    assert compute_fingerprint(ExtendedModelSpec) == compute_fingerprint(ModelSpec)
    assert compute_fingerprint(ExtendedModelSpec, cluster="color") != compute_fingerprint(ModelSpec)
