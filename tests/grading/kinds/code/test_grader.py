import base64
import csv
import json

import pytest
from django.http import QueryDict
from pydantic import ValidationError

from grading import widgets
from grading.acceptances import apply_rules, propose_rules
from grading.core.answers import Answer
from grading.core.exercise_text import ExerciseText
from grading.feedback import get_feedback
from grading.grader import grade_answers
from grading.kinds.code import RunResult, editor, run_code
from grading.kinds.code.checks.frames import grade_frame
from grading.kinds.code.checks.numbers import grade_vector
from grading.kinds.code.spec import CodeSpec
from grading.kinds.code.tolerances import VISIBLE_TOLERANCE
from grading.samples import generate_sample_answers
from grading.sandbox import Frame, Sandbox, SandboxFailure
from tests.support.questions import build_variants, load_table

FIT = "import numpy as np, statsmodels.formula.api as smf\nmodel = smf.poisson('sat ~ weight', crab).fit(disp=0)\n"


@pytest.mark.needs("sandbox")
def test_each_check_has_its_own_credit_and_message(grade_submission, code_question):
    verdict = grade_submission("poisson", "python", FIT + "rate_ratio = model.params['weight']")
    first, second = get_feedback(verdict, code_question("poisson"), ExerciseText())
    assert (verdict.status, verdict.score) == ("partial", 0.75)
    assert first.startswith("rate_ratio: ") and "exp" in first and "1.8" not in first
    assert second == "model: That is right."


@pytest.mark.needs("sandbox")
@pytest.mark.parametrize(
    "reveal", ["print(secret)", "raise ValueError(secret)", "__import__(secret)", "model = secret"]
)
def test_nothing_of_the_hidden_run_is_in_the_verdict(grade_submission, reveal):
    code = f"{FIT}secret = 'hid' + 'den'\nif crab.sat.tolist()[:4] != [8, 0, 9, 0]:\n    {reveal}\nrate_ratio = 1.803"
    verdict = grade_submission("poisson", "python", code)
    assert verdict.diagnosis == "pasted-value"
    assert "hidden" not in json.dumps(verdict.to_json())


@pytest.mark.needs("sandbox", "R")
def test_code_that_fails_only_where_no_image_is_drawn_is_not_diagnosed_as_pasted(grade_submission):
    # With draw_plots=False, R warns about characters outside Latin-1.
    code = """options(warn = 2)
    plot(sat ~ weight, crab, xlab = "น้ำหนัก")
    model <- glm(sat ~ weight, poisson, crab)
    rate_ratio <- exp(coef(model)[2])"""
    assert grade_submission("poisson", "r", code).status == "correct"


@pytest.mark.needs("sandbox")
def test_a_final_answer_with_too_few_digits_retains_its_other_checks(grade_submission):
    code = FIT + "rate_ratio = round(np.exp(model.params['weight']))"
    assert grade_submission("poisson", "python", code).status == "invalid"
    assert grade_submission("poisson", "python", code, is_final=True).score == 0.75


@pytest.mark.needs("sandbox", "R")
def test_an_accepted_family_still_requires_the_terms_and_the_learners_table(grade_submission, code_question):
    question = code_question("poisson")
    columns = list(zip(*csv.reader(question.tables["crab"].splitlines()), strict=True))
    retyped = ", ".join(f"{name} = c({', '.join(cells)})" for name, *cells in columns if name in ("sat", "weight"))
    arguments = ["sat ~ weight, crab", "sat ~ 1, crab", "weight ~ sat, crab", f"sat ~ weight, data.frame({retyped})"]
    verdicts = [grade_submission("poisson", "r", f"model <- glm(family = quasipoisson, {text})") for text in arguments]
    assert {verdict.diagnosis for verdict in verdicts} == {"wrong-family"}
    rule = next(propose_rules(question, verdicts[0], {}))
    assert [apply_rules(question, verdict, {}, [rule]).score for verdict in verdicts] == [0.75, 0, 0, 0]


@pytest.mark.needs("sandbox")
def test_a_short_rounding_confirms_nothing_while_feedback_is_withheld(grade_submission):
    verdict = grade_submission("poisson", "python", FIT + "rate_ratio = 2", withheld=True)
    assert verdict.status == "partial"


@pytest.mark.needs("sandbox", "R")
@pytest.mark.parametrize("variant", [0, 1001])
def test_model_solutions_pass_with_the_variants_own_values(code_question, sandbox, variant):
    question = code_question("drawn", variant)
    samples = generate_sample_answers(question)
    assert [sample.answers["answer"].language for sample in samples if sample.status == "correct"] == ["python", "r"]
    assert [sample.find_mismatch(grade_answers(question, sample.answers, sandbox=sandbox)) for sample in samples] == [
        None
    ] * 3


@pytest.mark.parametrize(
    ("language", "code", "diagnosis"),
    [
        (None, "x = 1", "unknown-language"),
        ("julia", "x = 1", "unknown-language"),
        ("python", "kg = 2\n\n", "only-starter"),
        pytest.param("python", "x = 1\n" * 4000, "code-too-long", id="long"),
    ],
)
def test_code_that_cannot_be_run_uses_no_attempt(grade_submission, language, code, diagnosis):
    verdict = grade_submission("drawn", language, code)
    assert (verdict.status, verdict.diagnosis) == ("invalid", diagnosis)


@pytest.mark.needs("sandbox")
def test_without_r_the_feedback_says_what_to_install(grade_submission, code_question, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with Sandbox() as without_r:
        verdict = grade_submission("poisson", "r", "x <- 1", sandbox=without_r)
    assert verdict.status == "invalid"
    assert "apt install r-base-core" in get_feedback(verdict, code_question("poisson"), ExerciseText())[0]


@pytest.mark.needs("sandbox")
def test_a_failure_of_the_sandbox_is_never_a_score(grade_submission):
    closed = Sandbox()
    closed.close()
    with pytest.raises(SandboxFailure):
        grade_submission("poisson", "python", FIT, sandbox=closed)


@pytest.mark.needs("sandbox")
def test_run_shows_output_as_text_and_plots_as_images(sandbox):
    code = "print('<b>', t.x.sum())\nt.plot()\nimport nonesuch"
    result = RunResult.from_json(
        json.loads(json.dumps(run_code(sandbox, {"t": "x\n1\n2\n"}, "python", code).to_json()))
    )
    html = editor.render_run(result)
    assert "&lt;b&gt; 3" in html and "nonesuch is not installed" in html and "statsmodels" in html
    assert base64.b64decode(result.plots[0]).startswith(b"\x89PNG")


def test_the_widget_keeps_an_answer_and_holds_no_solution(code_question):
    question = code_question("drawn")
    html = widgets.render_part(question, question.parts[0], ExerciseText(), Answer("a <- '</textarea>'", "r"))
    assert "&lt;/textarea&gt;" in html and "kg = 2" in html and 'value="r" data-code-language checked' in html
    assert "predict" not in html
    assert "predict" in widgets.render_solution(question, ExerciseText())


def test_only_the_selected_language_is_submitted(code_question):
    form = QueryDict("answer.language=r&answer.python=unused&answer.r=a%0D%0Ab")
    assert widgets.read_form_answers(code_question("drawn"), form) == {"answer": Answer("a\nb", "r")}


@pytest.mark.parametrize(
    ("check", "message"),
    [
        ({"model": "m"}, 'names its "variable"'),
        ({"variable": "x", "model": "m", "design": {"model": "m"}}, "exactly one"),
        ({"variable": "x", "vector": {"model": "m", "of": "predictions"}}, 'needs "rows"'),
        (
            {"variable": "x", "vector": {"model": "m", "of": "predictions", "rows": {"a": [1, 2], "b": [1] * 3}}},
            "length",
        ),
        ({"plot": {"model": "m", "x": "x", "points": False, "curve": False}}, "the points, the curve or both"),
    ],
)
def test_an_invalid_check_is_rejected_with_its_cause(check, message):
    with pytest.raises(ValidationError, match=message):
        CodeSpec.model_validate({"solution": {"r": "1"}, "checks": [check]})


@pytest.mark.needs("sandbox")
@pytest.mark.parametrize("secret", "abcd")
@pytest.mark.parametrize(
    ("slope", "diagnosis"), [("round(model.params['weight'], 3)", None), ("0.589304", "pasted-value")]
)
def test_on_any_hidden_data_a_rounded_slope_passes_and_a_pasted_one_fails(
    code_question, sandbox, secret, slope, diagnosis
):
    answers = {"answer": Answer(f"{FIT}rate_ratio = np.exp({slope})", "python")}
    assert grade_answers(code_question("poisson", secret=secret), answers, sandbox=sandbox).diagnosis == diagnosis


def test_the_rows_that_r_pads_with_no_leverage_are_not_counted():
    [question] = build_variants(
        "code: {solution: {r: '1'}, checks: [{variable: v, vector: {model: ozone, of: leverage}}]}"
    )
    key = question.parts[0].key.checks[0].visible
    assert grade_vector(key, (*key.numeric.values, *[0.0] * 37), VISIBLE_TOLERANCE).score == 1


@pytest.mark.parametrize(("supp", "score"), [((0.0, 1.0), 1), ((1.0, 0.0), 0)])
def test_the_rows_of_a_frame_are_identified_by_their_truth_values(supp, score):
    teeth = load_table("toothgrowth.csv")
    check = "{variable: v, frame: {model: teeth, rows: {supp: [true, false], dose: [1]}, columns: {p: response}}}"
    tables = {"toothgrowth.csv": teeth.assign(supp=teeth.supp == "VC")}
    [question] = build_variants(f"code: {{solution: {{r: '1'}}, checks: [{check}]}}", tables=tables)
    # From R, for orange juice and then for vitamin C.
    actual = Frame(columns={"supp": supp, "p": (19.036071, 15.336071)}, names=["1", "2"])
    assert grade_frame(question.parts[0].key.checks[0].visible, actual, VISIBLE_TOLERANCE).score == score
