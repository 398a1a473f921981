"""Summary tables of models beyond GLMs, and the manual's example of them. Expected values are from R."""

from courses.content.validation import validate_course
from tests.courses.content.test_manual import build_tutorial_course, extract_examples
from tests.support import displays
from tests.support.oracle import ORACLE_DIRECTORY, load_oracle_table


def build_summary(monkeypatch, **model):
    monkeypatch.setattr(displays, "MODELS", {"fit": model})
    return displays.build_display({model["data"]: load_oracle_table(model["data"])}, summary={"model": "fit"})


def test_linear_mixed_summary_has_components_and_no_p_values(monkeypatch):
    grid = build_summary(monkeypatch, data="sleepstudy.csv", formula="Reaction ~ Days + (Days | Subject)")
    facts = dict(displays.format_rows(grid.facts_below))

    assert displays.format_rows(grid.rows)[1] == ["Days", "10.4673", "1.5458", "6.771"]
    assert facts["Standard deviation of random effect: Subject Days"] == "5.922"
    assert (facts["Levels of Subject"], facts["Residual standard error"]) == ("18", "25.59")


def test_two_part_summary_has_both_parts_and_theta(monkeypatch):
    grid = build_summary(monkeypatch, data="biochemists.csv", formula="art ~ fem + ment", family="hurdle.negbin")
    facts = dict(displays.format_rows(grid.facts_below))

    assert [row[0] for row in displays.format_rows(grid.rows)][2::3] == ["count_ment", "zero_ment"]
    assert (facts["θ"], facts["AIC"]) == ("1.757", "3130.98")


def test_manual_example_is_valid():
    files = build_tutorial_course().with_file("counts/lesson.md", b"# Models")
    files = files.with_file("counts/exercises.yaml", extract_examples("extended-models.md")["extended-models"])
    for name in ("housing", "crab", "biochemists", "sleepstudy"):
        files = files.with_file(f"data/{name}.csv", (ORACLE_DIRECTORY / "data" / f"{name}.csv").read_bytes())
    assert validate_course(files, None).errors == []
