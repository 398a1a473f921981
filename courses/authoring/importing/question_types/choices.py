"""Multiple-choice, true/false and matching questions."""

import re
from dataclasses import replace

from django.utils.translation import gettext as _

from courses.authoring.importing.moodle_xml import get_flag, get_text
from courses.authoring.importing.parts import WeightedAnswer, create_choice_part, create_multiple_choice_part
from courses.authoring.importing.reader import QuestionReader, Variant, get_credit
from courses.authoring.importing.report import QuestionError

_OUTCOME_TAGS = ("correctfeedback", "partiallycorrectfeedback", "incorrectfeedback")
# Moodle's defaults say only what the verdict says.
_DEFAULT_FEEDBACK = re.compile(r"Your answer is (?:correct|partially correct|incorrect)\.")


def convert_multiple_choice(reader: QuestionReader) -> Variant:
    answers = [
        WeightedAnswer(
            {"text": reader.read_markdown(answer, is_inline=True, answer=answer)},
            get_credit(answer),
            reader.read_feedback(answer),
        )
        for answer in reader.list_answers()
    ]
    shuffle = get_flag(reader.element, "shuffleanswers")
    if get_text(reader.element, "answernumbering") not in ("", "none"):
        reader.resources.add_change(_("Its options have no letters or numbers. Check any text that refers to them."))
    if not get_flag(reader.element, "single", default=True):
        part = create_multiple_choice_part(answers, reader.resources, shuffle=shuffle)
        return Variant(reader.read_prompt(), [part], solution=_list_outcome_feedback(reader))
    correct, partial, incorrect = _read_outcome_feedback(reader)
    for index, answer in enumerate(answers):
        outcome = correct if answer.credit >= 1 else partial if answer.credit > 0 else incorrect
        answers[index] = answer._replace(feedback="\\\n".join(filter(None, (answer.feedback, outcome))))
    return Variant(reader.read_prompt(), [create_choice_part(answers, shuffle=shuffle)])


def convert_true_false(reader: QuestionReader) -> Variant:
    """Moodle takes an answer that is neither "true" nor "false" by its position, and the last answer sets the key."""
    feedback, is_true = {True: "", False: ""}, None
    for index, answer in enumerate(reader.element.iterfind("answer")):
        statement = {"true": True, "false": False}.get(get_text(answer).lower(), index == 0)
        feedback[statement], is_true = reader.read_feedback(answer), statement == (get_credit(answer) == 1)
    answers = [
        WeightedAnswer({"text": label}, float(statement == is_true), feedback[statement])
        for statement, label in ((True, reader.labels.true), (False, reader.labels.false))
    ]
    return Variant(reader.read_prompt(), [create_choice_part(answers, shuffle=False)])


def convert_matching(reader: QuestionReader) -> Variant:
    """Each stem is a choice among all the answers. An answer without a stem is a distractor."""
    pairs = [
        (reader.read_markdown(pair), reader.convert_source(answer, None, is_inline=True))
        for pair in reader.element.iterfind("subquestion")
        if (answer := get_text(pair, "answer/text"))
    ]
    choices = list(dict.fromkeys(choice for _stem, choice in pairs))
    is_plain_text = not any("$" in choice or "](" in choice for choice in choices)
    parts = []
    for number, (stem, expected) in enumerate((pair for pair in pairs if pair[0]), 1):
        answers = [WeightedAnswer({"text": choice}, float(choice == expected)) for choice in choices]
        part = create_choice_part(answers, shuffle=True, dropdown=is_plain_text)
        parts.append(replace(part, id=f"match-{number}", prompt=stem))
    if get_flag(reader.element, "shuffleanswers", default=True):
        reader.resources.add_change(_("The items to match keep their order; only the options are shuffled."))
    if not parts:
        raise QuestionError(_("No answer earns full marks."))
    return Variant(reader.read_prompt(), parts, solution=_list_outcome_feedback(reader))


def _read_outcome_feedback(reader: QuestionReader) -> list[str]:
    texts = (reader.read_markdown(reader.element.find(tag), is_inline=True) for tag in _OUTCOME_TAGS)
    return ["" if _DEFAULT_FEEDBACK.fullmatch(text) else text for text in texts]


def _list_outcome_feedback(reader: QuestionReader) -> str:
    labelled = zip(reader.labels.outcomes, _read_outcome_feedback(reader), strict=True)
    if paragraphs := [f"{label} {text}" for label, text in labelled if text]:
        reader.resources.add_change(_("The feedback for a right, partly right or wrong answer moved to the solution."))
    return "\n\n".join(paragraphs)
