import json
from functools import cache
from pathlib import Path

import pytest

from courses.content.course_reader import read_course
from courses.content.files import read_directory
from fixtures import BUNDLED_COURSE
from grading.core.answers import Answer
from grading.core.verdicts import PartVerdict, Verdict
from grading.feedback import get_feedback
from grading.grader import grade_answers, preview_answer
from grading.questions import Question
from tests.support.questions import build_question, get_exercise_text, grade_exercise

CASES = [json.loads(line) for line in Path(__file__).with_name("typed.jsonl").read_text(encoding="utf-8").splitlines()]
CHAIN = """
parts:
  - {id: beta, weight: 0.1, number: {model: crab, coefficient: weight}}
  - {id: ratio, weight: 0.2, number: {model: crab, ratio: weight}}
  - {id: percent, weight: 0.7, number: {model: crab, percent_change: weight, step: 2}}
"""
SCALES = """
parts:
  - {id: eta, number: {model: launch, prediction: {temperature: 60}, scale: link}}
  - {id: odds, number: {model: launch, prediction: {temperature: 60}, scale: odds}}
  - {id: p, number: {model: launch, prediction: {temperature: 60}}}
"""
LIMITS = """
parts:
  - {id: se, number: {model: crab, standard_error: weight}}
  - {id: slope, interval: {model: crab, coefficient: weight}}
  - {id: ratio, interval: {model: crab, ratio: weight}}
"""
# By the coefficients from R these are 2.8365 and 2.3105: the second is the first times exp(-0.20511).
GROUPS = """
parts:
  - {id: light, number: {model: colour, prediction: {color: 1, weight: 2}}}
  - {id: darker, number: {model: colour, prediction: {color: 2, weight: 2}, digits: 4}}
"""
ARITHMETIC = """
parts:
  - {id: spread, number: {model: crab, measure: pearson_dispersion}}
  - {id: factor, number: {arithmetic: sqrt(spread)}}
"""


@cache
def load_bundled_course():
    return read_course(read_directory(BUNDLED_COURSE))


@cache
def get_bundled_question(slug):
    built = next(load_bundled_course().iter_questions("secret", only=[slug]))
    return Question.from_json(json.loads(json.dumps(built.to_json())))


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['exercise']} {case['answer']!a}")
def test_typed_answers_to_the_bundled_course_get_their_verdicts(case):
    question = get_bundled_question(case["exercise"])
    verdict = grade_answers(question, {"answer": Answer(case["answer"])}, locale=case.get("locale", "en"))
    for field, accepted in case["expect"].items():
        assert getattr(verdict, field) in accepted
    assert all(get_feedback(verdict, question, load_bundled_course().get_exercise_text(case["exercise"], "en")))


def test_all_parts_correct_is_exactly_one():
    verdict = grade_exercise(CHAIN, {"beta": "0.589", "ratio": "1.80", "percent": "225"})
    assert (verdict.status, verdict.score, verdict.diagnosis) == ("correct", 1.0, None)


def test_a_blank_part_scores_nothing_and_the_others_count():
    verdict = grade_exercise(CHAIN, {"beta": "0.589", "ratio": "1.80", "percent": " "})
    assert (verdict.status, verdict.score, verdict.diagnosis) == ("partial", pytest.approx(0.3), "unanswered")
    assert grade_exercise(CHAIN, {}).status == "invalid"


def test_an_invalid_part_uses_no_attempt_and_discloses_nothing_of_the_others():
    correct, incorrect = (
        grade_exercise(CHAIN, {"beta": beta, "ratio": "?", "percent": "225"}) for beta in ("0.589", "0.7")
    )
    assert not correct.status.uses_attempt
    assert [(p.status, p.score, p.diagnosis) for p in correct.parts] == [
        (p.status, 0, p.diagnosis) for p in incorrect.parts
    ]


@pytest.mark.parametrize(
    ("exercise", "answers", "expected"),
    [
        (CHAIN, {"beta": "0.7", "ratio": "2.01", "percent": "306"}, "wrong carried carried"),
        (CHAIN, {"beta": "0.589", "ratio": "2.5", "percent": "525"}, "right wrong carried"),
        (CHAIN, {"beta": "0.7", "ratio": "1.80", "percent": "225"}, "wrong right right"),
        (CHAIN, {"beta": "0.7", "ratio": "2.2", "percent": "306"}, "wrong wrong carried"),
        (CHAIN, {"beta": "0.589", "ratio": "1.80", "percent": "224"}, "right right right"),
        (CHAIN, {"beta": "0", "ratio": "1", "percent": "0"}, "wrong wrong wrong"),
        (SCALES, {"eta": "-0.5", "odds": "0.607", "p": "0.378"}, "wrong carried carried"),
        (SCALES, {"eta": "1.11", "odds": "4", "p": "0.8"}, "right wrong carried"),
        (SCALES, {"eta": "50", "odds": "7", "p": "1"}, "wrong wrong wrong"),
        (LIMITS, {"se": "0.179", "slope": "0.238; 0.940", "ratio": "1.27; 2.56"}, "wrong carried carried"),
        (LIMITS, {"se": "0.0650", "slope": "0.5; 0.8", "ratio": "1.65; 2.23"}, "right wrong carried"),
        (LIMITS, {"se": "0.0650", "slope": "0.5; 0.8", "ratio": "1.62; 2.15"}, "right wrong wrong"),
        (GROUPS, {"light": "3.50", "darker": "2.851"}, "wrong carried"),
        (GROUPS, {"light": "2.84", "darker": "2.313"}, "right right"),
        (GROUPS, {"light": "2.84", "darker": "2.315"}, "right wrong"),
        (ARITHMETIC, {"spread": "9", "factor": "3"}, "wrong carried"),
    ],
)
def test_an_error_costs_points_once(exercise, answers, expected):
    parts = grade_exercise(exercise, answers).parts
    actual = ["carried" if p.diagnosis == "carried-forward" else "right" if p.score else "wrong" for p in parts]
    assert " ".join(actual) == expected
    assert all(part.score == 1 for part in parts if part.diagnosis == "carried-forward")


def test_the_learner_is_told_of_an_error_carried_forward():
    verdict = grade_exercise(CHAIN, {"beta": "0.7", "ratio": "2.01", "percent": "306"})
    assert (
        "earlier answer" in get_feedback(verdict.get_part("ratio"), build_question(CHAIN), get_exercise_text(CHAIN))[0]
    )


def test_a_stored_question_equals_the_one_built():
    question = build_question(LIMITS)
    assert Question.from_json(json.loads(json.dumps(question.to_json(), allow_nan=False))) == question
    with pytest.raises(ValueError, match="format 99"):
        Question.from_json({**question.to_json(), "format": 99})


def test_a_verdict_is_stored_without_nul_nan_or_lone_surrogates():
    part = PartVerdict.incorrect("code-error", {"value": [float("nan")]}, output="a\0b\ud800")
    stored = json.dumps(
        Verdict.from_parts([PartVerdict.from_checks([part])]).to_json(), allow_nan=False, ensure_ascii=False
    ).encode()
    [check] = Verdict.from_json(json.loads(stored)).parts[0].checks
    assert (check.output, check.parameters, check.diagnosis) == ("a␀b?", {"value": ["nan"]}, "code-error")


def test_the_preview_shows_the_parsed_answer_in_the_readers_notation():
    question = build_question(LIMITS)
    assert preview_answer(question, "se", "2.5e-9", "tr").read_as == "2,5 × 10⁻⁹"
    assert preview_answer(question, "se", "-1/4", "en").read_as == "−0.25"
    assert preview_answer(question, "slope", "[0.5 0.8]", "en").read_as == "0.5 to 0.8"
    assert preview_answer(question, "se", "1,803", "en").problem.startswith("“1,803” could mean 1.803 or 1803.")
