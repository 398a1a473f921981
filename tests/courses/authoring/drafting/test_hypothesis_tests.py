import pytest

from courses.authoring.drafting import DraftError, draft_course, drafts
from courses.content.course_reader import read_course
from courses.content.validation import validate_course
from tests.support.oracle import ORACLE_DIRECTORY


def draft_lesson(monkeypatch, file, formula, test):
    monkeypatch.setattr(drafts, "VARIANT_COUNT", 2)
    return draft_course((ORACLE_DIRECTORY / "data" / file).read_bytes(), file, formula, test=test)


@pytest.mark.needs("sandbox", "R")
@pytest.mark.parametrize(
    ("file", "formula", "test", "header", "exercise_ids"),
    [
        ("toothgrowth.csv", "len ~ supp", "t.test", b"len,supp", ["reading", "test", "interval"]),
        ("birthwt.csv", "~ low + race", "chisq.test", b"low,race", ["reading", "test", "cell"]),
    ],
)
def test_draft_has_varied_exercises_and_only_the_used_columns(
    monkeypatch, sandbox, file, formula, test, header, exercise_ids
):
    files = draft_lesson(monkeypatch, file, formula, test)
    report = validate_course(files, sandbox, secret="another site's")
    assert list(map(str, report.errors + report.warnings)) == []
    assert report.code_runs == 2
    assert [
        exercise.spec.id for exercise in read_course(files).exercises.values() if exercise.spec.variants
    ] == exercise_ids
    assert files.contents[f"data/{file}"].splitlines()[0] == header


@pytest.mark.parametrize(
    ("formula", "test", "field"), [("len ~ supp", "ttest", "test"), ("len ~ dose", "t.test", "formula")]
)
def test_draft_names_the_invalid_argument(monkeypatch, formula, test, field):
    with pytest.raises(DraftError) as raised:
        draft_lesson(monkeypatch, "toothgrowth.csv", formula, test)
    assert raised.value.field == field
