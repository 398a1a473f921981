import inspect
import re
from functools import cache

import numpy as np
import pandas as pd
import pytest

import glmkit
from glmkit.errors import MESSAGES
from grading.core.answers import Answer
from grading.core.exercise_text import ExerciseText
from grading.feedback import get_feedback
from grading.grader import grade_answers, preview_answer
from grading.kinds.formula.errors import ERROR_MESSAGES, format_error
from grading.samples import generate_sample_answers
from grading.widgets import render_part
from tests.support.design_questions import build_formula_question, build_table_question, grade_text

build_question = cache(build_formula_question)
CORRECT = ("correct", None)


def build_intercepts_question():
    return build_question("y ~ factor(color) + width - 1", family="binomial")


@pytest.mark.parametrize(
    "answer",
    [
        "y~0+width+as.factor(color)",
        "y ~ C(color) + width − 1",
        "y ∼ –1 + factor(color) + I(width)",
        "formula = 'y ~ C(color) + Q(\"width\") + 0'",
        'f <- y ~ relevel(factor(color), ref = "3") +\n  width - 1',
        "“y ~ factor(color) + width - 1”",
        "`y ~ factor(color) + width - 1`",
        "`y` ~ factor(color) - 1 + `width`",
        "I(sat > 0) ~ factor(color) + width - 1",
        "factor(y) ~ as.character(color) + width - 1",
        "cbind(y, 1 - y) ~ factor(color) + width - 1",
    ],
)
def test_any_spelling_of_the_same_design_is_correct(answer):
    assert grade_text(build_intercepts_question(), answer) == CORRECT


@pytest.mark.parametrize(
    ("answer", "diagnosis"),
    [
        ("y ~ factor(color) + width", "other-coding"),
        ("y ~ C(color, Sum) + width", "other-coding"),
        ("y ~ factor(color) + scale(width) - 1", "other-coding"),
        ("y ~ color + width - 1", "factor-as-number"),
        ("y ~ color + width", "factor-as-number"),
        ("y ~ factor(color) - 1", "missing-term"),
        ("y ~ factor(color) + weight - 1", "missing-term"),
        ("y ~ 0", "missing-term"),
        ("y ~ factor(color) * width - 1", "extra-term"),
        ("y ~ factor(color) + factor(width) - 1", "extra-term"),
        ("y ~ factor(color) + width + color - 1", "extra-term"),
        ("y ~ factor(color) + width + offset(weight) - 1", "extra-term"),
        ("sat ~ factor(color) + width - 1", "wrong-response"),
        ("I(1 - y) ~ factor(color) + width - 1", "wrong-response"),
        ("y ~ factor(color) + I(sqrt(width - 25)^2 + 25) - 1", "drops-rows"),
    ],
)
def test_a_wrong_formula_is_diagnosed(answer, diagnosis):
    assert grade_text(build_intercepts_question(), answer) == ("incorrect", diagnosis)


@pytest.mark.parametrize(
    ("answer", "any_coding", "same_coding"),
    [
        ("sat ~ factor(spine) + weight + factor(spine):weight", None, None),
        ("sat ~ (weight + C(spine))**2", None, None),
        ("sat ~ factor(spine)/weight", None, "other-coding"),
        ("sat ~ 0 + factor(spine) + factor(spine):weight", None, "other-coding"),
        ("sat ~ weight * C(spine, Treatment(reference=3))", None, "wrong-reference"),
        ("sat ~ weight * spine", "factor-as-number", "factor-as-number"),
        ("sat ~ weight + factor(spine) + weight:spine", "factor-as-number", "factor-as-number"),
        ("sat ~ weight:factor(spine)", "missing-term", "missing-term"),
        ("sat ~ weight * factor(spine) + width", "extra-term", "extra-term"),
    ],
)
def test_another_coding_is_correct_only_where_the_author_allows_it(answer, any_coding, same_coding):
    for coding, diagnosis in (("any", any_coding), ("same", same_coding)):
        expected = ("incorrect", diagnosis) if diagnosis else CORRECT
        assert grade_text(build_question("sat ~ weight * factor(spine)", coding=coding), answer) == expected


@pytest.mark.parametrize(("coding", "expected"), [("any", CORRECT), ("same", ("incorrect", "wrong-offset"))])
def test_an_exposure_in_another_unit_is_another_coding(coding, expected):
    claims = build_question("Claims ~ Age + offset(log(Holders))", "insurance.csv", coding=coding)
    assert grade_text(claims, "Claims ~ Age + offset(log(Holders / 1000))") == expected


def test_an_offset_is_part_of_the_model():
    claims = build_question("Claims ~ Age + offset(log(Holders))", "insurance.csv")
    assert grade_text(claims, "Claims ~ offset(np.log(Holders)) + C(Age)") == CORRECT
    for answer in ("Claims ~ Age", "Claims ~ Age + log(Holders)"):
        assert grade_text(claims, answer) == ("incorrect", "missing-term")
    assert grade_text(claims, "Claims ~ Age + offset(Holders)") == ("incorrect", "offset-not-logged")
    assert grade_text(claims, "Claims ~ Age + offset(-log(Holders))") == ("incorrect", "wrong-offset")


def test_counts_of_successes_and_failures_stand_for_weighted_proportions_but_not_the_reverse():
    counts = "cbind(Menarche, Total - Menarche) ~ Age"
    assert grade_text(build_question("Prop ~ Age", "menarche.csv", "binomial", weights="Total"), counts) == CORRECT
    for answer in ("Prop ~ Age", "cbind(Total, Total) ~ Age"):
        assert grade_text(build_question(counts, "menarche.csv", "binomial"), answer) == ("incorrect", "wrong-response")


def test_patsys_two_responses_stand_for_cbind():
    counts = build_question("cbind(Menarche, Total - Menarche) ~ Age", "menarche.csv", "binomial")
    assert grade_text(counts, "Menarche + I(Total - Menarche) ~ Age") == CORRECT
    assert grade_text(counts, "I(Total - Menarche) + Menarche ~ Age") == ("incorrect", "counts-swapped")


@pytest.mark.parametrize(
    ("key", "weights"), [("cbind(Menarche, Total - Menarche) ~ Age", None), ("Prop ~ Age", "Total")]
)
@pytest.mark.parametrize(
    ("answer", "diagnosis", "message"),
    [
        ("cbind(Total - Menarche, Menarche) ~ Age", "counts-swapped", "wrong way round"),
        ("cbind(Menarche, Total) ~ Age", "totals-for-failures", "counts each success twice"),
    ],
)
def test_a_mistake_inside_cbind_is_diagnosed(key, weights, answer, diagnosis, message):
    asked = build_question(key, "menarche.csv", "binomial", weights=weights)
    assert grade_text(asked, answer) == ("incorrect", diagnosis)
    assert message in " ".join(get_feedback(grade_answers(asked, {"answer": Answer(answer)}), asked, ExerciseText()))


def test_rows_with_missing_values_do_not_hide_a_missing_term():
    ozone = build_question("Ozone ~ Solar.R + Wind", "airquality.csv", "gaussian")
    assert grade_text(ozone, "Ozone ~ Wind + Solar.R") == CORRECT
    assert grade_text(ozone, "Ozone ~ Wind") == ("incorrect", "missing-term")


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ("y ~ factor(colour) + width - 1", "Did you mean “color”?"),
        ("y ~ I(__import__('os').getpid())", "“.getpid” is not expected at character 23"),
        ("y ~ eval(width)", "cannot use the function “eval”"),
        ("y ~ width *", "stops after “*”"),
        ("y = factor(color) + width", "needs a ~"),
        ("~ factor(color) + width - 1", "Put the response"),
        ("fit <- glm(y ~ width, family = binomial)", "without the call to glm"),
        ("y ~ factor(width) * factor(weight)", "at most 200 columns"),
        ("y ~ " + "width + " * 1000, "within 2000 characters"),
    ],
)
def test_an_unparsable_formula_is_invalid_and_says_why_before_it_is_submitted(answer, message):
    verdict = grade_answers(build_intercepts_question(), {"answer": Answer(answer)})
    assert verdict.status == "invalid"
    assert message in " ".join(get_feedback(verdict, build_intercepts_question(), ExerciseText()))
    assert message in preview_answer(build_intercepts_question(), "answer", answer).problem


def test_the_preview_is_in_the_spelling_of_r():
    assert (
        preview_answer(build_intercepts_question(), "answer", "y~C(color)+np.log(width)**2").read_as
        == "y ~ factor(color) + log(width)^2"
    )


def test_the_widget_lists_the_columns_and_keeps_typed_text_as_text():
    html = render_part(
        build_intercepts_question(), build_intercepts_question().parts[0], ExerciseText(), Answer('"><b>')
    )
    assert "sat, y, weight, width, color, spine" in html
    assert "<b>" not in html
    assert "factor" not in html


@pytest.mark.parametrize(
    ("arguments", "diagnoses"),
    [
        (("y ~ factor(color) + width - 1", "crab.csv", "binomial"), {"other-coding", "factor-as-number"}),
        (("breaks ~ wool * tension", "warpbreaks.csv"), {"wrong-reference", "other-coding", "missing-term"}),
        (("sat ~ weight * factor(spine)", "crab.csv", "poisson", "any"), {"extra-term", "wrong-response"}),
        (("Claims ~ factor(District) + Age + offset(log(Holders))", "insurance.csv"), {"wrong-reference"}),
        (("cbind(ncases, ncontrols) ~ agegp + alcgp", "esoph.csv", "binomial"), {"missing-term"}),
        (("Ozone ~ poly(Temp, 2) + factor(Month)", "airquality.csv", "Gamma"), {"factor-as-number"}),
    ],
)
def test_every_derived_mistake_gets_its_diagnosis(arguments, diagnoses):
    built = build_question(*arguments)
    samples = generate_sample_answers(built)
    assert diagnoses <= {sample.diagnosis for sample in samples}
    assert [sample.find_mismatch(grade_answers(built, sample.answers)) for sample in samples] == [None] * len(samples)


def test_every_error_of_a_design_can_be_formatted_for_a_learner():
    sources = [
        glmkit.designs.matrix,
        glmkit.designs.coding,
        glmkit.designs.contrasts,
        *vars(glmkit.formula).values(),
        *vars(glmkit.variables).values(),
    ]
    text = "".join(inspect.getsource(module) for module in sources if inspect.ismodule(module))
    raised = set(re.findall(r'"([a-z-]+)"', text)) & MESSAGES.keys()
    assert len(raised) > 20
    assert raised <= ERROR_MESSAGES.keys()
    with pytest.raises(glmkit.GlmError) as error:
        glmkit.model_matrix("~ Log(x)", {"x": [1, 2]})
    assert format_error(error.value) == "A formula cannot use the function “Log”. Did you mean “log”?"


@cache
def build_large_question(formula):
    rng, row_count = np.random.default_rng(1), 20_000
    table = pd.DataFrame({"x": rng.uniform(1, 9, row_count).round(3), "y": rng.normal(size=row_count), "z": 1.0})
    table["group"] = rng.choice(["a", "b"], row_count)
    table.loc[table.x == 5, "x"] = 5.001
    table.loc[[12_345, 13_456, 14_567], ["x", "group", "z"]] = [[5, "a", 1], [3, "rare", 1], [3, "a", np.nan]]
    return build_table_question(formula, table)


@pytest.mark.parametrize(
    ("key", "answer", "diagnosis"),
    [
        ("y ~ I(x > 5) + group", "y ~ group + I(5 < x)", None),
        ("y ~ I(x > 5) + group", "y ~ I(x >= 5) + group", "missing-term"),
        ("y ~ I(x > 5) + group", 'y ~ I(x > 5) + I(group == "b")', "missing-term"),
        ("y ~ I(x > 5) + group", "y ~ I(x * z > 5) + group", "drops-rows"),
        ("y ~ I(x > 5) + group", "y ~ poly(x, 9) * group + I(x > 5)", "extra-term"),
        ("y ~ I(x > median(x))", "y ~ I(x > quantile(x, 0.5))", None),
        ("y ~ I(x > median(x))", "y ~ I(x > mean(x))", "missing-term"),
    ],
)
def test_a_sample_of_a_large_table_has_the_single_rows_in_which_formulas_differ(key, answer, diagnosis):
    question = build_large_question(key)

    assert question.parts[0].key.sample.count("\n") < 2000
    assert grade_text(question, answer) == ("incorrect" if diagnosis else "correct", diagnosis)
