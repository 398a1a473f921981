"""Render a question as HTML that needs none of the site's styles, scripts or URLs."""

import base64
import re
from dataclasses import dataclass, field

from django.template.loader import render_to_string
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext

from courses.authoring.exporting.banks import ImageLoader
from courses.authoring.exporting.fields import ExportedPart, ExportedQuestion
from courses.authoring.exporting.layouts import PartContext, create_layout
from courses.authoring.exporting.limitations import Limitation
from courses.content.displays.html import (
    FIGURE_SIZES,
    build_grid_context,
    describe_chart,
    extract_text,
    format_data_url,
)
from courses.content.displays.schemas import Chart, Grid, ImageReference, Output, Picture, deserialize_display
from courses.content.displays.svg import render_standalone_svg
from grading import markup, widgets
from grading.core.exercise_text import ExerciseText
from grading.feedback import get_active_locale, render_message
from grading.numbers.notation import Value, uses_decimal_comma
from grading.questions import Part, Question

_MACRO = re.compile(rf"\\({'|'.join(markup.MATH_MACROS)})(?![A-Za-z])")
_DECIMAL_POINT = re.compile(r"(?<=\d)\.(?=\d)")


@dataclass
class PortableRenderer:
    """Implements `markup.EmbedRenderer`. Images and attachments are data URLs."""

    load_image: ImageLoader
    uses_latex: bool  # otherwise MathML
    limitations: set[Limitation] = field(default_factory=set)

    def render_math(self, latex: str, *, is_display: bool) -> str | None:
        if not self.uses_latex:
            return None
        latex = _MACRO.sub(lambda match: markup.MATH_MACROS[match[1]], latex.strip())
        if uses_decimal_comma(get_active_locale()):
            latex = _DECIMAL_POINT.sub("{,}", latex)
        return rf"\[{escape(latex)}\]" if is_display else rf"\({escape(latex)}\)"

    def render_display(self, body: str, caption: SafeString) -> str:
        display, alternative = deserialize_display(body), extract_text(caption)
        match display:
            case ImageReference():
                image = self.load_image(display.stored_name)
                return render_file(image, caption) if image else caption
            case Chart():
                svg = base64.b64encode(render_standalone_svg(display, *FIGURE_SIZES["wide"]).encode()).decode()
                description = escape(f"{describe_chart(display)} {alternative}".strip())
                html = render_file(Picture(media_type="image/svg+xml", base64=svg), description)
            case Picture():
                html = render_file(display, caption)
            case Grid():
                context = build_grid_context(display) | {"alternative": alternative or gettext("Table")}
                html = mark_safe(render_to_string("courses/displays/grid.html", context).strip())
            case Output():
                html = format_html("<pre>{}</pre>", display.text)
            case _:
                self.limitations.add(Limitation.EXPLORER)
                return caption
        return format_html(
            "<figure>{}{}</figure>", html, caption and format_html("<figcaption>{}</figcaption>", caption)
        )


def render_file(file: Picture, caption: SafeString) -> SafeString:
    if file.file_name:
        return format_html('<a download="{}" href="{}">{}</a>', file.file_name, format_data_url(file), caption)
    return format_html('<img src="{}" alt="{}">', format_data_url(file), extract_text(caption))


def render_question(
    question: Question, exercise_text: ExerciseText, load_image: ImageLoader, *, uses_latex: bool
) -> ExportedQuestion:
    """In the active language."""
    text, renderer = question.get_text(exercise_text), PortableRenderer(load_image, uses_latex)
    with markup.use_embed_renderer(renderer):
        return ExportedQuestion(
            widgets.render_prompt(question, text),
            [_render_part(question, part, text) for part in question.parts],
            [widgets.render_hint(question, text, index) for index in range(len(text.hints))],
            widgets.render_solution(question, text),
            renderer.limitations,
        )


def _render_part(question: Question, part: Part, text: ExerciseText) -> ExportedPart:
    locale, part_text = get_active_locale(), text.get_part(part.id)
    key = part.kind.format_key(part.key, part_text, locale)
    return ExportedPart(
        widgets.render_part_prompt(question, part, text),
        part.weight / sum(other.weight for other in question.parts),
        create_layout(part.kind_name, part.key, PartContext(question, part_text)),
        render_message(key.text(locale) if isinstance(key, Value) else key, question),
    )
