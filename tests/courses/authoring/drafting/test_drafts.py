import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import glmkit
from courses.authoring.drafting import DraftError, create_starter_course, draft_course, drafts
from courses.authoring.drafting.context import DraftContext
from courses.authoring.drafting.identifiers import create_identifiers, rename_formula_columns
from courses.authoring.drafting.solutions import draft_code_exercises
from courses.common.tables import read_data
from courses.content.course_reader import read_course
from courses.content.validation import validate_course
from fixtures import BUNDLED_COURSE
from grading.kinds import KIND_NAMES
from tests.support.oracle import load_oracle_table


@pytest.fixture(autouse=True)
def few_variants(monkeypatch):
    monkeypatch.setattr(drafts, "VARIANT_COUNT", 1)


def read_data_file(name):
    return (BUNDLED_COURSE / "data" / f"{name}.csv").read_bytes()


def assert_valid(files, sandbox):
    report = validate_course(files, sandbox, secret="another site's")
    assert (list(map(str, report.errors + report.warnings)), report.not_run) == ([], {})


@pytest.mark.needs("sandbox", "R")
def test_the_starter_course_passes(sandbox):
    files = create_starter_course("İlk Ders 1")
    assert read_course(files).id == "ilk-ders-1"
    assert_valid(files, sandbox)


@pytest.mark.needs("sandbox", "R")
def test_a_draft_from_a_spreadsheet_with_non_identifier_names_has_every_kind_and_passes(sandbox):
    rows = read_data_file("crab").decode().replace(",", ";").replace(".", ",").partition("\n")[2]
    content = f"Uydu sayısı;class;Ağırlık (kg);น้ำหนัก;C;spine\n{rows}".encode()
    files = draft_course(
        content, "2024 yengeç.csv", "`Uydu sayısı` ~ Ağırlık (kg) + factor(C)", "poisson", title="A *$5* fit"
    )
    source = read_course(files)
    exercises = source.exercises.values()
    assert {part.kind_name for exercise in exercises for part in exercise.spec.all_parts} == set(KIND_NAMES) - {
        "text",
        "number_rules",
        "text_rules",
    }
    assert sum(exercise.variant_count > 0 for exercise in exercises) >= 8
    assert source.lessons[0].original.title == "A *$5* fit"
    assert source.data["table_2024_yengec"].labels["en"].columns["Agirlik_kg"] == "Ağırlık (kg)"
    assert_valid(files, sandbox)


@pytest.mark.needs("sandbox", "R")
@pytest.mark.parametrize(
    ("name", "formula", "family", "options"),
    [
        ("insurance", "Claims ~ Age + offset(log(Holders))", "quasipoisson", {}),
        ("menarche", "cbind(Menarche, Total - Menarche) ~ Age", "binomial", {"link": "probit"}),
    ],
)
def test_a_draft_passes_with_solutions_in_both_languages(sandbox, name, formula, family, options):
    files = draft_course(read_data_file(name), f"{name}.csv", formula, family, **options)
    solution = read_course(files).exercises["lesson/fit"].spec.code.solution
    assert solution.python
    assert solution.r
    assert_valid(files, sandbox)


def test_a_reference_level_is_named_where_python_would_take_another():
    breaks = load_oracle_table("warpbreaks.csv").replace({"tension": {"L": "a", "M": "B", "H": "c"}})
    description = DraftContext(glmkit.fit("breaks ~ wool + tension", breaks), "breaks").model_description
    assert description.endswith("link, reference `a` for `tension`)")


def test_the_python_solution_takes_a_logical_response_with_missing_values():
    air = load_oracle_table("airquality.csv")
    air["high"] = (air.Ozone > 50).astype(object).where(air.Ozone.notna())
    model = glmkit.fit("high ~ Temp", air, "binomial")
    *_, exercise = draft_code_exercises(DraftContext(model, "air"))
    namespace = {"air": air, "sm": sm, "smf": smf}
    exec(exercise["code"]["solution"]["python"], namespace)
    assert namespace["means"] == pytest.approx(model.fitted, abs=1e-6)


@pytest.mark.parametrize(
    ("content", "formula", "options", "field", "expected_message"),
    [
        (b"", "y ~ x", {}, "data", "empty"),
        (b"y,x\n1,10%\n2,30%\n", "y ~ x", {}, "data", "not a plain number"),
        (read_data_file("crab"), "sat ~ wieght", {}, "formula", "weight"),
        (read_data_file("crab"), "sat ~ weight", {"family": "poison"}, "family", "poisson"),
        (read_data_file("crab"), "sat ~ weight", {"family": "binomial"}, "family", "binomial"),
        (read_data_file("crab"), "sat ~ weight", {"link": "logg"}, "link", "log"),
        (read_data_file("crab"), "sat ~ weight", {"weights": "n"}, "weights", "no column"),
    ],
    ids=range(7),
)
def test_a_model_that_cannot_be_fitted_names_the_invalid_field(content, formula, options, field, expected_message):
    with pytest.raises(DraftError, match=expected_message) as error:
        draft_course(content, "d.csv", formula, **options)
    assert error.value.field == field


def test_a_drafts_table_keeps_the_rows_that_lack_every_value(monkeypatch):
    monkeypatch.setattr(drafts, "draft_lesson_elements", lambda context: [])
    content = b"land,x,y\nChad,1,2\nFiji,2,5\nNA,NA,NA\nMali,3,6\nPeru,NA,NA\n"
    assert len(read_course(draft_course(content, "lands.csv", "y ~ x")).data["lands"].frame) == 5


def test_non_identifier_names_are_replaced_in_a_formula_but_not_in_its_strings_or_functions():
    names = create_identifiers(["a b", "a_b", "Solar.R", "I", "if", "น้ำ"])
    assert list(names.values()) == ["a_b_1", "a_b", "Solar_R", "I_", "if_", "x6"]
    formula = "น้ำ ~ `a b` + I(I^2) + Q('Solar.R') + relevel(a_b, 'a b')"
    assert rename_formula_columns(formula, names) == "x6 ~ a_b_1 + I(I_^2) + Solar_R + relevel(a_b, 'a b')"


@pytest.mark.parametrize(
    ("formula", "keep", "expected_columns"),
    [
        ("y ~ x", [], ["x", "y"]),
        ("y ~ . - Full_name - id", [], ["x", "y"]),
        ("y ~ x", ["Full name"], ["Full_name", "x", "y"]),
        ("y ~ x", ["*"], ["id", "Full_name", "x", "y"]),
    ],
)
def test_draft_course_publishes_only_requested_columns_and_reports_omissions(
    monkeypatch, formula, keep, expected_columns
):
    broken_exercise = {"id": "broken", "prompt": "?", "number": {"model": "fit", "coefficient": "z"}}
    monkeypatch.setattr(drafts, "draft_lesson_elements", lambda context: [broken_exercise])
    content, messages = b"id,Full name,x,y\n1,Ada,1,2\n2,Bo,2,5\n3,Cy,NA,4\n4,Di,3,6\n5,Ed,4,7\n", []
    files = draft_course(content, "people.csv", formula, keep=keep, notify=messages.append)
    assert list(read_course(files).data["people"].frame) == expected_columns
    report = "\n".join(messages)
    assert "omits 1 of 5 rows" in report
    assert 'The exercise "broken" is left out' in report
    assert ("does not use them: id" in report) == ("id" not in expected_columns)


def run_python_solution(model):
    *_, exercise = draft_code_exercises(DraftContext(model, "table"))
    namespace = {"table": model.data, "sm": sm, "smf": smf}
    exec(exercise["code"]["solution"]["python"], namespace)
    return namespace["model"]


def test_python_solution_has_the_quasibinomial_dispersion_of_r():
    frame = read_data(read_data_file("menarche"), "menarche.csv").frame
    model = glmkit.fit("cbind(Menarche, Total - Menarche) ~ Age", frame, "quasibinomial")
    # summary(glm(cbind(Menarche, Total - Menarche) ~ Age, quasibinomial, MASS::menarche))
    fit = run_python_solution(model)
    assert (fit.scale, fit.bse["Age"]) == pytest.approx((0.9508657, 0.05748653), rel=1e-4)


def test_python_solution_of_a_linear_model_has_t_intervals():
    model = glmkit.fit("breaks ~ wool", load_oracle_table("warpbreaks.csv"))
    # confint(lm(breaks ~ wool, warpbreaks))
    assert run_python_solution(model).conf_int().iloc[1].tolist() == pytest.approx([-12.87523, 1.319679], rel=1e-6)
