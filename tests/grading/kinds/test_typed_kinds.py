import json

import pytest
from bs4 import BeautifulSoup
from django.http import QueryDict
from django.utils import translation
from pydantic import ValidationError

from grading.core.answers import Answer
from grading.core.schema import SpecError
from grading.feedback import get_feedback, render_feedback
from grading.grader import grade_answers, preview_answer
from grading.rubrics import grade_by_rubric
from grading.widgets import read_form_answers, render_answer, render_part, render_solution
from tests.support.questions import build_question, create_lesson, get_exercise_text, grade_exercise

CHOICE = """
choice:
  options:
    rises: {text: It rises, right: b1 > 0, feedback: "Look at the sign of ${{ b1 }}$."}
    falls: {text: It falls, right: b1 < 0, feedback: Look at the sign.}
"""
MULTIPLE_CHOICE = """
multiple_choice:
  options:
    a: {text: A, right: true}
    b: {text: B, right: true}
    c: {text: C, feedback: Not C.}
    d: {text: D}
"""
SENTENCE = """
interpretation:
  sentence: The odds are [[size]] percent [[way]] for each degree.
  blanks:
    way: {options: {up: {text: higher, right: b1 > 0}, down: {text: lower, right: b1 < 0}}}
    size: {number: {model: launch, percent_change: temperature, absolute: true}}
"""
WRITTEN = """
parts:
  - {id: ratio, number: {model: crab, ratio: weight}}
  - id: words
    weight: 3
    written: {rubric: {mean: {text: Speaks of the mean, points: 2}, unit: {text: Names the unit}}}
"""
NUMBER = 'solution: "$r = {{ answer }}$"\nnumber: {model: crab, ratio: weight}'


def render_widget(exercise, answer=None):
    question = build_question(exercise)
    return BeautifulSoup(render_part(question, question.parts[0], get_exercise_text(exercise), answer), "html.parser")


def get_feedback_text(exercise, submitted):
    return get_feedback(grade_exercise(exercise, submitted), build_question(exercise), get_exercise_text(exercise))


def serialize_blanks(**blanks):
    return json.dumps(blanks)


def test_the_fit_decides_which_option_is_correct():
    assert [grade_exercise(CHOICE, name).status for name in ("falls", "rises", "neither")] == [
        "correct",
        "incorrect",
        "invalid",
    ]
    assert get_feedback_text(CHOICE, "rises") == ["Look at the sign of $−0.23$."]
    assert get_feedback_text(CHOICE, "falls") == ["That is right."]
    assert (
        "<math>"
        in render_feedback(grade_exercise(CHOICE, "rises"), build_question(CHOICE), get_exercise_text(CHOICE))[0]
    )


def test_a_choice_needs_exactly_one_correct_option():
    with pytest.raises(SpecError, match="but 0 are"):
        build_question(CHOICE.replace("b1 < 0", "b1 > 1"))
    with pytest.raises(SpecError, match="not a condition") as error:
        build_question(CHOICE.replace("b1 < 0", "b1"))
    assert error.value.path == ("exercises", 0, "choice", "options", "falls", "right")


def test_an_option_comes_back_from_the_page_without_its_id_being_shown():
    rendered = render_widget(CHOICE)
    token = next(label.input["value"] for label in rendered("label") if "It falls" in label.text)
    assert "falls" not in token
    answers = read_form_answers(build_question(CHOICE), QueryDict(f"answer={token}"))
    assert answers == {"answer": Answer("falls")}
    assert render_widget(CHOICE, answers["answer"]).select_one("[checked]")["value"] == token


@pytest.mark.parametrize(
    ("exercise", "posted", "diagnosis"),
    [(CHOICE, "falls", "unknown-option"), (MULTIPLE_CHOICE, "a,b", "unknown-option"), (CHOICE, "", "empty")],
)
def test_a_form_cannot_choose_an_option_by_the_authors_id(exercise, posted, diagnosis):
    question = build_question(exercise)
    verdict = grade_answers(question, read_form_answers(question, QueryDict(f"answer={posted}")))
    assert (verdict.status, verdict.diagnosis) == ("invalid", diagnosis)


@pytest.mark.parametrize(
    ("selected", "score", "diagnosis"),
    [
        ('["b", "a"]', 1, None),
        ("a, b, a", 1, None),
        ("a", 0.5, "missed-option"),
        ("a, b, c", 0.5, "extra-option"),
        ("a, b, c, d", 0, "extra-option"),
        ("c", 0, "extra-option"),
        ("[]", 0, "empty"),
        ("a, z", 0, "unknown-option"),
    ],
)
def test_wrong_choices_cancel_correct_ones(selected, score, diagnosis):
    verdict = grade_exercise(MULTIPLE_CHOICE, selected)
    assert (verdict.score, verdict.diagnosis) == (score, diagnosis)


@pytest.mark.parametrize(
    ("answer", "status", "score", "diagnosis"),
    [
        (serialize_blanks(size="20,7%", way="down"), "correct", 1, None),
        (serialize_blanks(size=20.7, way="up"), "partial", 0.5, "wrong-option"),
        (serialize_blanks(size="79.3", way="down"), "partial", 0.5, "ratio-not-percent"),
        (serialize_blanks(size="21", way="down"), "invalid", 0, "too-few-digits"),
        (serialize_blanks(size="20.7"), "invalid", 0, "empty-blank"),
        ("[" * 5000, "invalid", 0, "empty-blank"),
    ],
)
def test_each_blank_of_a_sentence_earns_its_weight(answer, status, score, diagnosis):
    verdict = grade_exercise(SENTENCE, answer)
    assert (verdict.status, verdict.score, verdict.diagnosis) == (status, score, diagnosis)


def test_a_sentence_is_filled_in_on_the_page_and_its_blanks_are_numbered_as_read():
    question, rendered = build_question(SENTENCE), render_widget(SENTENCE)
    form = QueryDict(mutable=True)
    form.update(
        {
            rendered.input["name"]: "20.7",
            rendered.select_one("select")["name"]: rendered.find("option", string="higher")["value"],
        }
    )
    verdict = grade_answers(question, read_form_answers(question, form))
    assert get_feedback(verdict, question, get_exercise_text(SENTENCE)) == ["Look again at blank 2."]
    assert preview_answer(question, "answer", serialize_blanks(size="1/0")).problem == "This divides by zero."
    assert "<strong>20.7</strong> percent <strong>lower</strong>" in render_solution(
        question, get_exercise_text(SENTENCE)
    )


def test_a_sentence_must_contain_each_blank():
    with pytest.raises(ValidationError, match="exactly once"):
        create_lesson(SENTENCE.replace("[[way]]", "lower"))


@pytest.mark.parametrize("exercise", [NUMBER, CHOICE, MULTIPLE_CHOICE, SENTENCE])
def test_what_a_learner_typed_stays_text(exercise):
    question, submitted = build_question(exercise), '"><img src=x> ![a](b) $x$ {{ b1 }}'
    answer = Answer(serialize_blanks(size=submitted, way=submitted) if exercise == SENTENCE else submitted)
    rendered = BeautifulSoup(
        render_answer(question, question.parts[0], get_exercise_text(exercise), answer), "html.parser"
    )
    assert submitted in rendered.text
    assert not rendered.select("img, math") and not render_widget(exercise, answer).select("img")


def test_only_the_solution_holds_the_key():
    question = build_question(NUMBER)
    assert "1.80" not in str(render_widget(NUMBER)) + " ".join(
        get_feedback_text(NUMBER, "0.589") + get_feedback_text(NUMBER, "2")
    )
    assert "3 significant digits" in render_widget(NUMBER).text
    with translation.override("tr"):
        assert "<mn>1,80</mn>" in render_solution(question, get_exercise_text(NUMBER))


def test_a_written_answer_waits_for_staff_and_is_graded_by_its_rubric():
    question, pending = build_question(WRITTEN), grade_exercise(WRITTEN, {"ratio": "1.80", "words": "It rises."})
    assert (pending.status, pending.score, pending.status.uses_attempt) == ("unmarked", 0.25, True)
    verdict = grade_by_rubric(question, pending, "words", {"mean": 2}, "Per what?")
    assert (verdict.status, verdict.score) == ("partial", 0.75)
    messages = get_feedback(verdict.get_part("words"), question, get_exercise_text(WRITTEN))
    assert messages[1:] == ["Speaks of the mean", "Your teacher's comment: Per what?"]
    assert grade_by_rubric(question, verdict, "words", {"mean": 2, "unit": 1}).score == 1
    with pytest.raises(ValueError, match="does not allow"):
        grade_by_rubric(question, pending, "words", {"unit": 2})


@pytest.mark.parametrize(
    ("exercise", "submitted", "rendered"),
    [(NUMBER, "1,80", "1.80"), (CHOICE, "rises", ""), (SENTENCE, serialize_blanks(way="down", size="20.7"), "20.7")],
)
def test_the_parsed_answer_that_a_learner_sees_holds_no_options_id(exercise, submitted, rendered):
    [part], [verdict] = build_question(exercise).parts, grade_exercise(exercise, submitted).parts
    assert part.kind.get_visible_read_as(part.key, verdict) == rendered
