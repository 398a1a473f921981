"""Render a question as HTML in the active language, and read the answers from its form."""

import inspect
from functools import cache
from pathlib import Path
from typing import Any

from django.http import QueryDict
from django.template import engines
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext

from grading import markup
from grading.core.answers import Answer
from grading.core.exercise_text import ExerciseText
from grading.core.verdicts import SINGLE_PART
from grading.feedback import get_active_locale, render_message
from grading.kinds import get_kind
from grading.kinds.base import WidgetContext
from grading.questions import Part, Question

_PART = (
    '<div class="answer-part answer-{kind}" data-part="{part}"{preview_attribute}>'
    '<div id="{id}-label" class="{label_class}">{label}</div>{inputs}{preview}</div>'
)


def render_prompt(question: Question, text: ExerciseText) -> SafeString:
    return markup.render(question.get_text(text).prompt, question.values, get_active_locale(), question.displays)


def render_hint(question: Question, text: ExerciseText, index: int) -> SafeString:
    return markup.render(question.get_text(text).hints[index], question.values, get_active_locale(), question.displays)


def render_solution(question: Question, text: ExerciseText) -> SafeString:
    """The only rendering that holds the key."""
    locale, text = get_active_locale(), question.get_text(text)
    keys = {part.id: part.kind.format_key(part.key, text.get_part(part.id), locale) for part in question.parts}
    fallback = "\n".join(f"{number}. {{{{ {part_id} }}}}" for number, part_id in enumerate(keys, start=1))
    if len(keys) == 1:
        fallback = fallback.removeprefix("1. ")
    solution = markup.render(text.solution or fallback, {**question.values, **keys}, locale, question.displays)
    return solution + format_html_join("", "{}", ((part.kind.render_solution(part.key),) for part in question.parts))


def render_part_prompt(question: Question, part: Part, text: ExerciseText) -> SafeString:
    """Empty in an exercise without parts."""
    prompt = question.get_text(text).get_part(part.id).prompt if part.id != SINGLE_PART else ""
    return markup.render(prompt, question.values, get_active_locale(), question.displays)


def render_part(
    question: Question, part: Part, text: ExerciseText, answer: Answer | None = None, id_prefix: str = "exercise"
) -> SafeString:
    """A part's own prompt and its inputs. The form field is named by the part's id."""
    text = question.get_text(text)
    context = WidgetContext(
        question, text.get_part(part.id), answer, part.id, f"{id_prefix}-{part.id}", get_active_locale()
    )
    variables = {"name": context.name, "id": context.id, "value": answer.text if answer else ""}
    prompt = render_part_prompt(question, part, text)
    has_preview = part.kind.supports_preview
    return format_html(
        _PART,
        kind=part.kind_name,
        part=part.id,
        id=context.id,
        label_class="answer-prompt" if prompt else "visually-hidden",
        label=prompt or gettext("Your answer"),
        inputs=_load_template(part.kind_name).render(
            {**variables, **part.kind.get_widget_variables(part.key, context)}
        ),
        preview_attribute=format_html(' data-preview="{}"', part.id) if has_preview else "",
        preview=format_html('<output id="{}-preview" class="answer-preview"></output>', context.id)
        if has_preview
        else "",
    )


def render_answer(question: Question, part: Part, text: ExerciseText, answer: Answer) -> SafeString:
    """A read-only rendering of a stored answer."""
    if html := part.kind.render_answer(part.key, answer):
        return html
    paragraphs = part.kind.format_answer(part.key, answer, question.get_text(text).get_part(part.id))
    return format_html_join("", '<p class="user-text">{}</p>', ((render_message(p, question),) for p in paragraphs))


def read_form_answers(question: Question, form: QueryDict) -> dict[str, Answer]:
    return {part.id: part.kind.read_form_answer(part.key, form, part.id) for part in question.parts}


@cache
def _load_template(kind_name: str) -> Any:
    directory = Path(inspect.getfile(type(get_kind(kind_name)))).parent
    return engines["django"].from_string((directory / "widget.html").read_text(encoding="utf-8"))
