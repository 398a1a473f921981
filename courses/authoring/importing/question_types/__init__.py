"""The registry of Moodle's question types. A converter returns the prompt and the parts of one variant."""

from collections.abc import Callable

from courses.authoring.importing.question_types import choices, cloze, numbers, texts
from courses.authoring.importing.reader import QuestionReader, Variant

CONVERTERS: dict[str, Callable[[QuestionReader], Variant]] = {
    "numerical": numbers.convert_numerical,
    "calculated": numbers.convert_numerical,
    "calculatedsimple": numbers.convert_numerical,
    "calculatedmulti": choices.convert_multiple_choice,
    "multichoice": choices.convert_multiple_choice,
    "truefalse": choices.convert_true_false,
    "matching": choices.convert_matching,
    "match": choices.convert_matching,
    "shortanswer": texts.convert_short_answer,
    "essay": texts.convert_essay,
    "cloze": cloze.convert_cloze,
    "multianswer": cloze.convert_cloze,
}
