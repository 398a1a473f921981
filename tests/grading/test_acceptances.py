from dataclasses import replace

import pytest

from grading.acceptances import apply_rules, propose_rules
from grading.core.answers import Answer
from grading.grader import grade_answers
from grading.kinds.interpretation.spec import Blank, InterpretationKey
from grading.kinds.options import Option, OptionsKey
from grading.quantities.keys import Mistake, NumericKey
from grading.questions import Part, Question


def create_options(correct_id):
    return OptionsKey(tuple(Option(name, name, name == correct_id, conditional=False) for name in "abc"))


def create_number_key(value, **values_by_method):
    mistakes = tuple(
        Mistake("other-method", (other,), ((other, other),), {"method": method, "expected": "profile"})
        for method, other in values_by_method.items()
    )
    return NumericKey((value,), ((value, value),), mistakes, decimals=3)


def create_question(variant, kind, key, **fields):
    return Question("lesson/exercise", variant, (Part("answer", kind, 1, key),), **fields)


def propose_first_rule(question, text):
    answers = {"answer": Answer(text)}
    return next(propose_rules(question, grade_answers(question, answers), answers))


def grade_with_rule(question, text, rule):
    answers = {"answer": Answer(text)}
    verdict = grade_answers(question, answers)
    accepted = apply_rules(question, verdict, answers, [rule])
    assert apply_rules(question, accepted, answers, [rule]) == accepted
    assert apply_rules(question, accepted, answers, []) == verdict
    return accepted.score


@pytest.mark.parametrize(("text", "expected"), [("2.613", 1), ("2.61", 0), ("2.724", 0), ("1.613", 0)])
def test_a_method_rule_accepts_only_that_method_to_the_required_digits(text, expected):
    rule = propose_first_rule(create_question(1, "number", create_number_key(1.5, wald=1.613, score=1.724)), "1.613")
    other_variant = create_question(2, "number", create_number_key(2.5, wald=2.613, score=2.724))
    assert grade_with_rule(other_variant, text, rule) == expected


@pytest.mark.parametrize(("correct_id", "is_listed", "expected"), [("a", False, 1), ("c", False, 0), ("a", True, 0)])
def test_an_option_rule_holds_only_for_the_same_question_and_key(correct_id, is_listed, expected):
    source, other = (
        create_question(variant, "choice", create_options(name), text={"prompt": str(variant)} if is_listed else {})
        for variant, name in [(1, "a"), (2, correct_id)]
    )
    rule = propose_first_rule(source, "b")
    assert (grade_with_rule(source, "b", rule), grade_with_rule(other, "b", rule)) == (1, expected)


def test_a_blanks_rule_leaves_the_other_blanks():
    key = InterpretationKey((Blank("size", 1, create_number_key(1.5)), Blank("direction", 3, create_options("a"))))
    question = create_question(0, "interpretation", key)
    rule = propose_first_rule(question, '{"size": "-7.777", "direction": "b"}')
    assert grade_with_rule(question, '{"size": "−7.777", "direction": "c"}', rule) == 0.25
    assert grade_with_rule(replace(question, variant=1), '{"size": "-7.777", "direction": "a"}', rule) == 1
