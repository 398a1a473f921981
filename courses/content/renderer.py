"""Renders a stored lesson as HTML, split into blocks at each exercise and sample."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Any

from django.urls import reverse
from django.utils.safestring import SafeString
from markdown_it.token import Token

from courses.content.displays.html import DisplayId, format_data_url, render_display
from courses.content.displays.schemas import DisplayData, FormulaExplorer, Picture, deserialize_display, is_explorer
from courses.content.images import get_image_name
from courses.content.markdown import (
    extract_plain_text,
    find_closing_index,
    find_images,
    get_container_args,
    get_lesson_parser,
    parse_sample_fence,
)
from courses.content.models import StoredDisplay
from courses.content.pages import Block, ExerciseBlock, Heading, ProseBlock, RenderedLesson, SampleBlock
from grading.core.languages import get_language
from grading.markup import create_environment
from grading.numbers.notation import Value

TITLE_TOKEN_COUNT = 3


def render_lesson(
    course: str | None,
    lesson: str,
    page: Mapping[str, Any],
    displays: Mapping[str, StoredDisplay],
    text_language: str,
    language: str,
) -> RenderedLesson:
    """Without a `course`, the lesson is not stored, so its images and figures are embedded as data URLs."""
    values = {name: Value(**value) for name, value in page["values"].items()}
    renderer = _Renderer(create_environment(values, language))
    tokens = get_lesson_parser().parse(page["markdown"][text_language], renderer.environment)
    for image in (image for token in tokens for image in find_images(token)):
        name = get_image_name(str(image.attrGet("src")))
        if course:
            url = reverse("courses:display_picture", args=[course, lesson, name])
            image.attrSet("src", f"{url}?edition={displays[name].digest[:16]}")
        else:
            picture = deserialize_display(displays[name].body) if name in displays else None
            image.attrSet("src", format_data_url(picture) if isinstance(picture, Picture) else "data:,")
    samples = {name: SampleBlock(name, code) for name, code in page["samples"].items()}
    remaining_blocks: dict[tuple[str, str], Block] = {("sample", name): sample for name, sample in samples.items()}
    remaining_blocks |= {("exercise", name): ExerciseBlock(f"{lesson}/{name}") for name in page["exercises"]}
    body = list(_expand_displays(tokens[TITLE_TOKEN_COUNT:], renderer, displays, course, lesson))
    blocks: list[Block] = []
    for block_key, token_group in groupby(body, _get_block_key):
        if block_key is None:
            blocks.append(ProseBlock(renderer.render_html(list(token_group))))
        elif block_key in remaining_blocks:
            blocks.append(remaining_blocks.pop(block_key))
    blocks += [block for block in remaining_blocks.values() if isinstance(block, ExerciseBlock)]
    contents = [
        Heading(str(token.attrGet("id")), renderer.render_html([inline]), int(token.tag[1]))
        for token, inline in pairwise(body)
        if token.type == "heading_open" and token.tag in ("h2", "h3")
    ]
    has_explorers = any(token.meta.get("is_explorer") for token in body)
    title = extract_plain_text(tokens[1])
    return RenderedLesson(
        text_language, title, tuple(contents), tuple(blocks), samples, tuple(page["tables"]), has_explorers
    )


@dataclass(frozen=True)
class _Renderer:
    environment: dict[str, Any]

    def render_html(self, tokens: Sequence[Token]) -> SafeString:
        parser = get_lesson_parser()
        return SafeString(parser.renderer.render(tokens, parser.options, self.environment))


@lru_cache(maxsize=32)
def _embed_display(body: str, caption: SafeString, name: str, _language: str) -> SafeString:
    """Cached because a preview is rendered after every edit. A formula explorer needs a URL, so it shows its grid."""
    display = deserialize_display(body)
    assert isinstance(display, DisplayData)
    return render_display(display.grid if isinstance(display, FormulaExplorer) else display, caption, f"display-{name}")


def _get_block_key(token: Token) -> tuple[str, str] | None:
    if token.type == "directive":
        return token.info, token.content
    sample = parse_sample_fence(token)
    return ("sample", sample[1]) if sample else None


def _expand_displays(
    tokens: Sequence[Token], renderer: _Renderer, displays: Mapping[str, StoredDisplay], course: str | None, lesson: str
) -> Iterator[Token]:
    index = 0
    while index < len(tokens):
        match get_container_args(tokens[index]):
            case ["show", name]:
                if (row := displays.get(name)) and isinstance(display := deserialize_display(row.body), DisplayData):
                    # A draft's display may not have its caption yet.
                    content = tokens[index : find_closing_index(tokens, index)]
                    caption = renderer.render_html([token for token in content if token.type == "inline"][:1])
                    html = (
                        render_display(display, caption, f"display-{name}", DisplayId(course, lesson, name), row.digest)
                        if course
                        else _embed_display(row.body, caption, name, get_language())
                    )
                    yield Token("html_block", "", 0, content=html, meta={"is_explorer": is_explorer(display)})
                index = find_closing_index(tokens, index)
            case _:
                yield tokens[index]
        index += 1
