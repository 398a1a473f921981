"""Drafts of linear, ordinal, multinomial, two-part and mixed models."""

import pytest

from courses.authoring.drafting import DraftError, draft_course, drafts
from courses.authoring.drafting.validator import DraftValidator
from courses.content.course_reader import read_course
from courses.content.validation import validate_course
from tests.support.oracle import ORACLE_DIRECTORY

SATISFACTION_LEVELS = {"Sat": ["Low", "Medium", "High"]}


def drop_variants(exercise):
    return {key: value for key, value in exercise.items() if key != "variants"}


def draft_lesson(file, formula, family, **options):
    return draft_course((ORACLE_DIRECTORY / "data" / file).read_bytes(), file, formula, family, **options)


@pytest.mark.needs("sandbox", "R")
@pytest.mark.parametrize(
    ("file", "formula", "family", "options", "expected_id"),
    [
        ("housing.csv", "Sat ~ Cont", "ordinal", {"weights": "Freq", "levels": SATISFACTION_LEVELS}, "prediction"),
        ("crab.csv", "spine ~ weight", "multinomial", {}, "prediction"),
        ("crab.csv", "sat ~ weight | 1", "zeroinfl.poisson", {}, "prediction"),
        ("crab.csv", "sat ~ weight", "hurdle.negbin", {}, "prediction"),
        ("sleepstudy.csv", "Reaction ~ Days + (1 | Subject)", "gaussian", {}, "components"),
    ],
)
def test_draft_validates_with_solutions_in_both_languages(
    monkeypatch, sandbox, file, formula, family, options, expected_id
):
    monkeypatch.setattr(drafts, "VARIANT_COUNT", 1)
    # One exercise with variants is enough, and the others would refit the model many times.
    elements = drafts.draft_extended_elements
    monkeypatch.setattr(
        drafts,
        "draft_extended_elements",
        lambda context: [
            element
            for element in elements(context)
            if not isinstance(element, dict) or element["id"] in (expected_id, "fit")
        ],
    )
    files = draft_lesson(file, formula, family, **options)
    report = validate_course(files, sandbox, secret="another site's")
    assert (list(map(str, report.errors + report.warnings)), report.not_run, report.code_runs) == ([], {}, 2)
    assert read_course(files).exercises[f"lesson/{expected_id}"].variant_count > 0


def test_linear_model_draft_has_the_quantities_of_lm(monkeypatch):
    monkeypatch.setattr(DraftValidator, "_iter_candidates", lambda self, exercise: [drop_variants(exercise)])
    source = read_course(draft_lesson("crab.csv", "log(weight) ~ width + sat", "gaussian"))
    expected_ids = {"r-squared", "anova", "new-observation", "original-scale", "collinearity", "outlier"}
    assert {exercise.spec.id for exercise in source.exercises.values()} >= expected_ids


@pytest.mark.parametrize("response", ["Sat", "factor(Sat)"])
def test_ordinal_draft_rejects_text_categories_without_an_order(response):
    with pytest.raises(DraftError, match="needs an order"):
        draft_lesson("housing.csv", f"{response} ~ Cont", "ordinal", weights="Freq")
