"""Feedback messages for a verdict, in the active language."""

from collections.abc import Mapping
from functools import cache

from django.utils.html import escape
from django.utils.safestring import SafeString
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from grading import markup
from grading.core.diagnoses import AuthoredMarkdown, Diagnosis, get_authored_id
from grading.core.embeds import replace_displays_by_captions
from grading.core.exercise_text import ExerciseText
from grading.core.languages import get_language
from grading.core.verdicts import ANSWER_ACCEPTED, NOT_GRADED, PART_ADDED, SCORE_RETAINED, PartVerdict, Status, Verdict
from grading.kinds import KIND_NAMES, get_kind
from grading.questions import Question

DIAGNOSES = {
    "empty": Diagnosis(_("No answer"), _("There is no answer here yet. Give one, then submit.")),
    "unanswered": Diagnosis(_("Left blank"), _("You left this blank.")),
    NOT_GRADED: Diagnosis(_("Not marked"), _("This will be marked when the rest of the answer can be read.")),
    SCORE_RETAINED: Diagnosis(
        _("Mark kept"), _("The question was changed after you answered it. Your answer keeps the mark that it earned.")
    ),
    ANSWER_ACCEPTED: Diagnosis(_("Accepted"), _("Your teachers have accepted this answer.")),
    PART_ADDED: Diagnosis(_("Added later"), _("This was added after you answered, so it costs you no marks.")),
}
# These codes report lost points without identifying a misconception.
GENERIC_DIAGNOSES = frozenset(
    {"wrong-option", "extra-option", "missed-option", "wrong-entries", "wrong-value", "unanswered", "code-error"}
    | {"wrong-text", SCORE_RETAINED, PART_ADDED, ANSWER_ACCEPTED}
)
_STATUS_MESSAGES = {
    Status.CORRECT: _("That is right."),
    Status.PARTIAL: _("Some of this is right. Go over the rest again."),
    Status.INCORRECT: _("That is not right. Go through your working again, one step at a time."),
    Status.UNMARKED: _("Your answer is saved, and waits for a teacher to mark it."),
    Status.INVALID: _("This answer could not be read. Write it another way."),
    Status.ERROR: _("Something went wrong on our side. Your answer is saved and will be marked again."),
}


def get_active_locale() -> str:
    return get_language() or "en"


def get_feedback(verdict: Verdict | PartVerdict, question: Question, text: ExerciseText) -> list[str]:
    """Plain-text messages. `text` is that of the whole exercise."""
    return [
        markup.fill_placeholders(replace_displays_by_captions(message), question.values, get_active_locale())
        if isinstance(message, AuthoredMarkdown)
        else message
        for message in _get_messages(verdict, question, text)
    ]


def render_feedback(verdict: Verdict | PartVerdict, question: Question, text: ExerciseText) -> list[SafeString]:
    """Inline HTML, one item per paragraph."""
    return [render_message(message, question) for message in _get_messages(verdict, question, text)]


def render_message(message: str, question: Question) -> SafeString:
    if isinstance(message, AuthoredMarkdown):
        return markup.render_inline(message, question.values, get_active_locale(), question.displays)
    return escape(message)


def get_diagnosis_label(code: str | None) -> str:
    """A short name for dashboards."""
    diagnosis = get_all_diagnoses().get(code or "")
    return str(diagnosis.label) if diagnosis else get_authored_id(code) or code or gettext("No known mistake")


@cache
def get_all_diagnoses() -> Mapping[str, Diagnosis]:
    """If kinds share a code, the first in the registry takes precedence."""
    return {code: d for name in reversed(KIND_NAMES) for code, d in get_kind(name).diagnoses.items()} | DIAGNOSES


def _get_messages(verdict: Verdict | PartVerdict, question: Question, text: ExerciseText) -> list[str]:
    if isinstance(verdict, PartVerdict):
        return _get_part_messages(verdict, question, text)
    if len(verdict.parts) == 1:
        return _get_part_messages(verdict.parts[0], question, text)
    numbered = []
    for number, part in enumerate(verdict.parts, start=1):
        numbered += [gettext("Part %(number)s:") % {"number": number}, *_get_part_messages(part, question, text)]
    return numbered or [str(_STATUS_MESSAGES[verdict.status])]


def _get_part_messages(verdict: PartVerdict, question: Question, text: ExerciseText) -> list[str]:
    if verdict.diagnosis in DIAGNOSES and (not verdict.checks or verdict.diagnosis == ANSWER_ACCEPTED):
        return [str(DIAGNOSES[verdict.diagnosis].feedback)]
    part = next((part for part in question.parts if part.id == verdict.id), None)
    messages = part.kind.get_feedback(part.key, verdict, question.get_text(text).get_part(part.id)) if part else []
    return messages or [str(_STATUS_MESSAGES[verdict.status])]
