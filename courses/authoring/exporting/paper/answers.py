"""The HTML of a question on paper, with room to answer, and of its key."""

from collections.abc import Iterator, Sequence
from itertools import count

from django.utils.html import escape
from django.utils.translation import gettext

from courses.authoring.exporting.fields import (
    AnswerLayout,
    ChoiceField,
    EssayField,
    ExportedPart,
    ExportedQuestion,
    NumberAnswer,
    NumberField,
    Slot,
    TextField,
)
from courses.authoring.exporting.items import join_paragraphs
from courses.common.formatting import percent
from grading.feedback import get_active_locale
from grading.numbers.notation import Value, get_last_digit_exponent

WORKING_LINE_COUNT = 3
# Below this relative tolerance, a key is exact and has no range to print.
_MIN_PRINTED_TOLERANCE = 1e-8


def render_paper_question(question: ExportedQuestion) -> str:
    parts = [
        part.prompt + _render_answer_space(part.layout)
        for part in question.parts
        if part.layout.slots or part.layout.paper_line_count
    ]
    return question.prompt + _join_parts(parts)


def render_paper_key(question: ExportedQuestion) -> str:
    """The worked solution is added only where a part has no short key, as with code."""
    parts = [
        join_paragraphs([*_generate_key_lines(part, is_only_part=len(question.parts) == 1)]) for part in question.parts
    ]
    return _join_parts(parts) + ("" if all(part.key for part in question.parts) else question.solution)


def _join_parts(parts: Sequence[str]) -> str:
    return "".join(parts) if len(parts) < 2 else f"<ol>{''.join(f'<li>{part}</li>' for part in parts)}</ol>"


def _render_answer_space(layout: AnswerLayout) -> str:
    instructions = f"<p><small>{layout.instructions}</small></p>" if layout.instructions else ""
    if layout.paper_line_count:
        return layout.paper_preamble + instructions + _render_blank_space(layout.paper_line_count)
    fields = [slot.field for slot in layout.slots]
    if len(layout.segments) == 1 and isinstance(fields[0], ChoiceField):
        return instructions + _render_options(fields[0])
    # The options of a blank in a sentence are listed below it, under the blank's number.
    has_options, numbers = any(isinstance(field, ChoiceField) for field in fields), count(1)
    sentence = layout.fill_slots(lambda _slot: f"<answer-box>{next(numbers) if has_options else ''}</answer-box>")
    options = "".join(
        f"<p>{escape(gettext('Blank %(number)s:') % {'number': number})}</p>{_render_options(field)}"
        for number, field in enumerate(fields, start=1)
        if isinstance(field, ChoiceField)
    )
    needs_working = any(isinstance(field, NumberField) for field in fields)
    working = _render_blank_space(WORKING_LINE_COUNT, is_for_working=True) if needs_working else ""
    return f"{instructions}{working}<div>{sentence}</div>{options}"


def _render_blank_space(line_count: int, *, is_for_working: bool = False) -> str:
    """A space for working stays on the page of the box that follows it."""
    return f'<answer-space lines="{line_count}"{" working" * is_for_working}></answer-space>'


def _render_options(field: ChoiceField) -> str:
    items = "".join(f"<li>{answer.label}</li>" for answer in field.answers)
    return f"<answer-options{' multiple' if field.is_multiple else ''}>{items}</answer-options>"


def _generate_key_lines(part: ExportedPart, *, is_only_part: bool) -> Iterator[str]:
    slots = [] if part.layout.is_grid else part.layout.slots
    weight = "" if is_only_part else f" <small>({percent(part.fraction)})</small>"
    if slots and isinstance(slots[0].field, EssayField):
        yield weight + slots[0].field.rubric
        return
    yield (f"<strong>{part.key}</strong>" if len(part.layout.segments) <= 1 else part.key) + weight
    for number, slot in enumerate(slots, start=1):
        if description := _describe_slot(slot):
            yield f"<small>{f'({number}) ' if len(slots) > 1 else ''}{description}</small>"


def _describe_slot(slot: Slot) -> str:
    """Every answer that earns or costs points."""
    match field := slot.field:
        case ChoiceField():
            entries = [(_get_letter(index), answer.credit) for index, answer in enumerate(field.answers)]
        case NumberField():
            entries = [(_format_range(answer), answer.credit) for answer in _remove_contained(field.answers)]
        case TextField():
            entries = [(answer.pattern.replace(r"\*", "*"), answer.credit) for answer in field.answers]
        case _:
            return ""
    texts = [text + ("" if credit == 1 else f" ({percent(credit)})") for text, credit in entries if credit]
    return escape(gettext("Marks for: %(answers)s") % {"answers": "; ".join(texts)})


def _get_letter(index: int) -> str:
    """A to Z, then AA, as Typst numbers the options."""
    return (_get_letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def _remove_contained(answers: Sequence[NumberAnswer]) -> list[NumberAnswer]:
    def contains(outer: NumberAnswer, inner: NumberAnswer) -> bool:
        if outer.value is None or inner.value is None or outer.credit != inner.credit:
            return False
        return outer.tolerance > inner.tolerance and abs(outer.value - inner.value) + inner.tolerance <= (
            outer.tolerance * 1.0001
        )

    return [answer for answer in answers if not any(contains(other, answer) for other in answers)]


def _format_range(answer: NumberAnswer) -> str:
    if answer.value is None:
        return "*"
    locale = get_active_locale()
    if answer.tolerance <= _MIN_PRINTED_TOLERANCE * abs(answer.value) or not answer.tolerance:
        return Value(answer.value).text(locale)
    decimal_count = -get_last_digit_exponent(answer.tolerance, 2, None)
    lower, upper = (Value(round(answer.value + sign * answer.tolerance, decimal_count)) for sign in (-1, 1))
    return gettext("%(lower)s to %(upper)s") % {"lower": lower.text(locale), "upper": upper.text(locale)}
