"""Grade a learner's answers to a question."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from grading.core.answers import Answer
from grading.core.diagnoses import InvalidAnswerError
from grading.core.exercise_text import ExerciseText
from grading.core.verdicts import PartVerdict, Status, Verdict
from grading.feedback import get_feedback
from grading.kinds.base import GradingContext
from grading.questions import Question
lazy from grading.sandbox import Sandbox


@dataclass(frozen=True, slots=True)
class Preview:
    """The parsed form of an answer, or else its parse error, in the active language."""

    read_as: str = ""
    problem: str = ""


def grade_answers(
    question: Question,
    answers: Mapping[str, Answer],
    *,
    locale: str = "en",
    sandbox: Sandbox | None = None,
    seed: int = 0,
    withheld: bool = False,
    is_final: bool = False,
) -> Verdict:
    """A blank part scores zero and the others are graded. If all are blank, the verdict is `invalid`.

    With `is_final` the learner cannot restate an answer, so what would be `invalid` scores zero instead.
    """
    submitted = {
        part.id: answer
        for part in question.parts
        for part_id in (part.id, part.kind.get_subject_part_id(part.key))
        if part_id and (answer := answers.get(part_id)) and not answer.is_blank
    }
    blank = PartVerdict.incorrect("unanswered") if submitted or is_final else PartVerdict.invalid("empty")
    context = GradingContext(question, locale, sandbox, seed, withheld and not is_final, is_final=is_final)
    verdicts = [
        p.kind.get_verdict(p.key, submitted[p.id], context) if p.id in submitted else blank for p in question.parts
    ]
    return Verdict.from_parts(
        [replace(v, id=p.id, weight=p.weight) for p, v in zip(question.parts, verdicts, strict=True)]
    )


def preview_answer(question: Question, part_id: str, text: str, locale: str = "en") -> Preview:
    if not text.strip():
        return Preview()
    part = question.get_part(part_id)
    try:
        return Preview(read_as=part.kind.preview_answer(part.key, text, locale))
    except InvalidAnswerError as error:
        verdict = PartVerdict.invalid(error.code, error.parameters, id=part_id)
        return Preview(problem=" ".join(get_feedback(verdict, question, ExerciseText())))


def check_answer(question: Question, part_id: str, text: str, locale: str = "en") -> Preview:
    """As `preview_answer`, but also reports too few digits and the like. The result does not depend on the key."""
    preview = preview_answer(question, part_id, text, locale)
    if preview.problem or not text.strip():
        return preview
    part = question.get_part(part_id)
    verdict = part.kind.get_verdict(part.key, Answer(text), GradingContext(question, locale, withheld=True))
    if verdict.status is not Status.INVALID:
        return preview
    return Preview(problem=" ".join(get_feedback(replace(verdict, id=part_id), question, ExerciseText())))
