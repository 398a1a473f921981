import pytest

from grading.core.answers import Answer
from grading.core.schema import SpecError
from grading.feedback import get_feedback
from grading.grader import grade_answers
from grading.questions import Question
from grading.samples import generate_sample_answers
from grading.widgets import render_part
from tests.support.questions import build_question, build_variants, get_exercise_text, get_outcome, grade_exercise

LINK = """
text:
  accept: [logit, log-odds]
  mistakes: {odds: {match: odds, credit: 0.5, feedback: Take the logarithm.}}
"""


@pytest.mark.parametrize(
    ("spec", "answer", "is_correct"),
    [
        ("accept: [logit, log-odds]", "  Log  Odds. ", True),
        ("accept: [logit, log-odds]", "“LOG–ODDS”", True),
        ("accept: logit", "LOGİT", True),
        ("accept: logit", "not logit", False),
        ("accept: olasılık", "OLASILIK", True),
        ("accept: tõenäosus", "toenaosus", True),
        ("accept: χ²", "Χ2", True),
        ("accept: ไม้", "ไม่", False),
        ("accept: μ ≠ 0", "μ = 0", False),
        ("accept: -1", "1", False),
        ("accept: tõenäosus, accent_sensitive: true", "toenaosus", False),
        ("accept: olasılık, accent_sensitive: true", "OLASILIK", True),
        ("accept: p̂", "p", False),
        ("accept: x", "x̄", False),
        ("accept: ŷ", "y\u0302", True),
        ("accept: rôle", "role", True),
        ("accept: F, case_sensitive: true", "f", False),
        ("accept: a b, space_sensitive: true", "ab", False),
        ("accept: a*b", "axb", False),
        ("accept: '*poisson*', wildcards: true", "the Poisson family", True),
        ("accept: 'x[1]?*', wildcards: true", "x1a", False),
        ("accept: [{model: crab, measure: nobs}]", "173", True),
    ],
)
def test_texts_match_as_configured(spec, answer, is_correct):
    assert get_outcome(f"text: {{{spec}}}", answer) == ("correct" if is_correct else "incorrect wrong-text")


def test_a_mistake_earns_its_credit_and_feedback():
    verdict = grade_exercise(LINK, "Odds")
    assert (verdict.score, verdict.diagnosis) == (0.5, "own:odds")
    assert get_feedback(verdict, build_question(LINK), get_exercise_text(LINK)) == ["Take the logarithm."]


def test_a_stored_key_passes_its_self_test_and_stays_out_of_the_page():
    question = Question.from_json(build_question(LINK).to_json())
    for sample in generate_sample_answers(question):
        assert sample.find_mismatch(grade_answers(question, sample.answers)) is None
    html = render_part(question, question.parts[0], get_exercise_text(LINK), Answer('"><b>'))
    assert "odds" not in html
    assert "<b>" not in html


def test_an_accepted_text_may_be_drawn():
    exercise = "{text: {accept: 'group {{ g }}'}, variants: {count: 1, draw: {g: [a, b, c]}}}"
    for question in build_variants(exercise):
        scores = {g: grade_answers(question, {"answer": Answer(f"Group {g}")}).score for g in "abc"}
        assert [g for g, score in scores.items() if score] == [question.draw["g"]]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("accept: F, mistakes: {case: {match: f}}", "matches an accepted text"),
        ("accept: ' '", "1 to 200 characters"),
        ("accept: '{{ level }}'", 'no value "level"'),
    ],
)
def test_an_unusable_text_is_reported(spec, message):
    with pytest.raises(SpecError, match=message):
        build_question(f"text: {{{spec}}}")
