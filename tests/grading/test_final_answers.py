"""An exam's answers cannot be restated, so an error in one field must not cost the others."""

from grading.core.answers import Answer
from grading.core.exercise_text import ExerciseText
from grading.feedback import get_feedback
from grading.grader import grade_answers
from grading.kinds.interpretation.spec import Blank, InterpretationKey
from grading.kinds.options import Option, OptionsKey
from grading.kinds.written import MAX_LENGTH, WrittenKey
from grading.quantities.keys import NumericKey
from grading.questions import Part, Question


def create_question(kind, key):
    return Question("lesson/exercise", 0, (Part("answer", kind, 1, key),))


def test_an_empty_blank_costs_only_its_own_weight():
    options = OptionsKey(tuple(Option(name, name, name == "a", conditional=False) for name in "ab"))
    number = NumericKey((1.5,), ((1.5, 1.5),), (), decimals=3)
    question = create_question(
        "interpretation", InterpretationKey((Blank("size", 1, number), Blank("sign", 3, options)))
    )
    text = ExerciseText({"sentence": "It is [[size]] and [[sign]]."})
    for submitted, expected_score in [('{"size": "", "sign": "a"}', 0.75), ('{"size": "1.500", "sign": ""}', 0.25)]:
        answers = {"answer": Answer(submitted)}
        assert grade_answers(question, answers).diagnosis == "empty-blank"
        verdict = grade_answers(question, answers, is_final=True)
        assert verdict.score == expected_score
        assert "Look again at blank" in " ".join(get_feedback(verdict, question, text))


def test_an_overlong_written_answer_is_graded_by_staff():
    question = create_question("written", WrittenKey((("clear", 1),)))
    assert grade_answers(question, {"answer": Answer("a" * (MAX_LENGTH + 1))}, is_final=True).status == "unmarked"
