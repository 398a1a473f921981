"""Convert the key of each answer kind to an `AnswerLayout`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.utils.html import escape, format_html, format_html_join
from django.utils.translation import gettext, ngettext

from courses.authoring.exporting.fields import (
    AnswerLayout,
    ChoiceAnswer,
    ChoiceField,
    EssayField,
    NumberAnswer,
    NumberField,
    Slot,
    TextAnswer,
    TextField,
    Units,
)
from courses.authoring.exporting.limitations import Limitation
from courses.authoring.exporting.number_answers import list_number_answers
from grading.core.diagnoses import AuthoredMarkdown
from grading.core.exercise_text import ExerciseText
from grading.core.verdicts import PartVerdict
from grading.feedback import get_active_locale, render_message
from grading.kinds import get_kind
from grading.kinds.base import WidgetContext
from grading.kinds.code.keys import CodeKey
from grading.kinds.code.programs import LANGUAGE_LABELS
from grading.kinds.comparison import MIN_PRINTED_P_VALUE
from grading.kinds.formula.key import FormulaKey
from grading.kinds.interpretation.spec import BLANK, InterpretationKey
from grading.kinds.matrix.key import MatrixKey
from grading.kinds.number_rules import NumberRulesKey
from grading.kinds.numeric import get_precision_message
from grading.kinds.options import OptionsKey
from grading.kinds.text import TextKey
from grading.kinds.text_rules import TextRulesKey
from grading.kinds.written import WrittenKey
from grading.numbers.notation import Value
from grading.quantities.keys import Mistake, NumericKey
from grading.questions import Question

CODE_LINE_COUNT = 10
ESSAY_LINE_COUNT = 8


@dataclass(frozen=True)
class PartContext:
    question: Question
    text: ExerciseText  # of the part or blank

    def render_text(self, path: str) -> str:
        return render_message(AuthoredMarkdown(self.text.get(path, "")), self.question)

    def render_feedback(self, kind_name: str, key: Any, verdict: PartVerdict) -> str:
        messages = get_kind(kind_name).get_feedback(key, verdict, self.text)
        return " ".join(render_message(message, self.question) for message in messages)


def create_layout(kind_name: str, key: Any, context: PartContext) -> AnswerLayout:
    return LAYOUT_BUILDERS[kind_name](key, context)


def _build_numeric_layout(key: NumericKey, context: PartContext) -> AnswerLayout:
    def render_feedback(mistake: Mistake) -> str:
        return context.render_feedback("number", key, PartVerdict.incorrect(mistake.code, mistake.parameters))

    slots = [Slot(NumberField(list_number_answers(key, index, render_feedback))) for index in range(len(key.values))]
    limitations = [Limitation.CARRY_FORWARD] if key.carried else []
    if key.unit == "p-value" and any(ranges[0][0] <= MIN_PRINTED_P_VALUE for ranges in key.method_ranges):
        limitations.append(Limitation.P_VALUE_BOUND)
    instructions = escape(get_precision_message(key))
    if len(slots) == 1:
        return AnswerLayout(slots, instructions, limitations)
    labels = (escape(gettext("Lower end:")), escape(gettext("Upper end:")))
    segments: list[str | Slot] = [f"{labels[0]} ", slots[0], f" {labels[1]} ", slots[1]]
    return AnswerLayout(segments, instructions, [*limitations, Limitation.SEPARATE_SCORES])


def _build_options_layout(key: OptionsKey, context: PartContext, *, is_multiple: bool = False) -> AnswerLayout:
    wrong_count = len(key.options) - len(key.correct_ids)
    answers = [
        ChoiceAnswer(
            context.render_text(f"options.{option.id}.text"),
            -1 / wrong_count if is_multiple and not (option.right or key.has_credits) else key.get_credit(option),
            # The feedback of a conditional option assumes that it is wrong.
            "" if option.right and option.conditional else context.render_text(f"options.{option.id}.feedback"),
        )
        for option in key.options
    ]
    return AnswerLayout(
        [Slot(ChoiceField(answers, is_multiple, key.dropdown))],
        escape(gettext("Choose all that apply. A wrong choice costs marks.")) if is_multiple else "",
        [Limitation.CARRY_FORWARD] if any(option.carried is not None for option in key.options) else [],
    )


def _build_sentence_layout(key: InterpretationKey, context: PartContext) -> AnswerLayout:
    blanks, instructions = {blank.id: blank for blank in key.blanks}, []
    segments: list[str | Slot] = [*BLANK.split(context.render_text("sentence"))]
    limitations: set[Limitation] = set()
    for number, name in enumerate(segments[1::2], start=1):
        blank = blanks[str(name)]
        inner_context = replace(context, text=context.text.get_subtree(f"blanks.{name}"))
        layout = create_layout("number" if blank.is_number else "choice", blank.key, inner_context)
        field = layout.slots[0].field
        segments[2 * number - 1] = Slot(
            replace(field, is_inline=True) if isinstance(field, ChoiceField) else field, blank.weight
        )
        limitations.update(layout.limitations)
        if layout.instructions:
            instructions.append(f"{escape(gettext('Blank %(number)s:') % {'number': number})} {layout.instructions}")
    return AnswerLayout(segments, " ".join(instructions), limitations)


def _build_text_layout(key: TextKey, context: PartContext) -> AnswerLayout:
    def escape_pattern(pattern: str) -> str:
        return pattern if key.matcher.wildcards else pattern.replace("*", r"\*")

    answers = [TextAnswer(escape_pattern(pattern), 1) for pattern in key.accepted]
    for mistake in key.mistakes:
        feedback = context.render_feedback("text", key, PartVerdict.incorrect(mistake.code))
        answers += [TextAnswer(escape_pattern(pattern), mistake.credit, feedback) for pattern in mistake.patterns]
    return AnswerLayout([Slot(TextField(answers, key.matcher.case_sensitive))], limitations=[Limitation.EXACT_TEXT])


def _build_text_rules_layout(key: TextRulesKey, context: PartContext) -> AnswerLayout:
    answers = [TextAnswer(r.pattern, r.credit, context.render_text(f"answers.{r.id}.feedback")) for r in key.rules]
    return AnswerLayout([Slot(TextField(answers, key.case_sensitive))])


def _build_number_rules_layout(key: NumberRulesKey, context: PartContext) -> AnswerLayout:
    answers = [
        NumberAnswer(rule.value, rule.tolerance, rule.credit, context.render_text(f"answers.{rule.id}.feedback"))
        for rule in key.rules
    ]
    units = Units(key.units, key.unit_penalty, key.unit_penalty_of == "maximum", key.unit_first, key.show_units)
    return AnswerLayout([Slot(NumberField(answers, units if key.units else None))])


def _build_matrix_layout(key: MatrixKey, context: PartContext) -> AnswerLayout:
    header = format_html_join("", "<th>{}</th>", ((name,) for name in key.data))
    rows = [
        format_html_join("", "<td>{}</td>", ((cell,) for cell in row)) for row in zip(*key.data.values(), strict=True)
    ]
    segments: list[str | Slot] = [f'<table><tr>{header}<th colspan="{len(key.entries[0])}"></th></tr>']
    for row, entries in zip(rows, key.entries, strict=True):
        segments.append(f"<tr>{row}")
        for entry in entries:
            segments += ["<td>", Slot(NumberField([NumberAnswer(round(entry, 12) + 0.0, key.tolerance, 1)])), "</td>"]
        segments.append("</tr>")
    instructions = ""
    if key.decimals:
        message = ngettext("Give at least %(count)s decimal.", "Give at least %(count)s decimals.", key.decimals)
        instructions = escape(message % {"count": key.decimals})
    preamble = f"<table><thead><tr>{header}</tr></thead>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"
    limitations = [Limitation.SEPARATE_SCORES]
    return AnswerLayout([*segments, "</table>"], instructions, limitations, preamble, len(rows) + 1, is_grid=True)


def _build_written_layout(key: WrittenKey, context: PartContext) -> AnswerLayout:
    if key.subject_part_id:
        return AnswerLayout(limitations=[Limitation.CODE])
    rubric = "".join(
        f"<li>{context.render_text(f'rubric.{name}.text')} ({Value(points).text(get_active_locale())})</li>"
        for name, points in key.criteria
    )
    return AnswerLayout([Slot(EssayField(f"<ul>{rubric}</ul>", key.file_types))], paper_line_count=ESSAY_LINE_COUNT)


def _build_formula_layout(key: FormulaKey, context: PartContext) -> AnswerLayout:
    widget_context = WidgetContext(context.question, context.text, None, "", "", get_active_locale())
    columns = get_kind("formula").get_widget_variables(key, widget_context)["columns"]
    preamble = format_html("<p>{} <code>{}</code></p>", gettext("Columns:"), columns)
    return AnswerLayout(limitations=[Limitation.FORMULA], paper_preamble=preamble, paper_line_count=1)


def _build_code_layout(key: CodeKey, _context: PartContext) -> AnswerLayout:
    starters: Sequence[tuple[str, str]] = [
        (LANGUAGE_LABELS[language], code.strip()) for language, code in key.starters.items() if code.strip()
    ]
    preamble = format_html_join("", "<p>{}</p><pre>{}</pre>", starters)
    return AnswerLayout(limitations=[Limitation.CODE], paper_preamble=preamble, paper_line_count=CODE_LINE_COUNT)


LAYOUT_BUILDERS: Mapping[str, Callable[[Any, PartContext], AnswerLayout]] = {
    "number": _build_numeric_layout,
    "interval": _build_numeric_layout,
    "choice": _build_options_layout,
    "multiple_choice": lambda key, context: _build_options_layout(key, context, is_multiple=True),
    "interpretation": _build_sentence_layout,
    "formula": _build_formula_layout,
    "matrix": _build_matrix_layout,
    "written": _build_written_layout,
    "code": _build_code_layout,
    "text": _build_text_layout,
    "number_rules": _build_number_rules_layout,
    "text_rules": _build_text_rules_layout,
}
