"""The structure of a lesson's Markdown, and the errors that can be detected without its other files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from markdown_it.token import Token

from courses.content.issues import ValidationIssue, format_suggestion
from courses.content.markdown import (
    extract_plain_text,
    find_closing_index,
    find_images,
    get_container_args,
    get_lesson_parser,
    parse_sample_fence,
)
from grading.markup import create_environment

MAX_TITLE_LENGTH = 200
# Where # is typed with Option, the next space is often a no-break space, which turns the heading into a paragraph.
SPACE_AFTER_HASH = re.compile(r"^(#{1,6})\xa0", re.MULTILINE)


@dataclass(frozen=True)
class SampleCode:
    name: str
    language: str
    code: str
    line: int


@dataclass
class Outline:
    file: str
    markdown: str
    title: str = ""
    summary: str = ""  # Markdown
    anchors: dict[str, int] = field(default_factory=dict)  # these five map a name to its line
    exercises: dict[str, int] = field(default_factory=dict)
    displays: dict[str, int] = field(default_factory=dict)
    sample_references: dict[str, int] = field(default_factory=dict)
    images: dict[str, int] = field(default_factory=dict)
    preceding_anchors: dict[str, str] = field(default_factory=dict)  # by exercise
    samples: list[SampleCode] = field(default_factory=list)
    errors: list[ValidationIssue] = field(default_factory=list)

    def add_error(self, line: int, message: str) -> None:
        self.errors.append(ValidationIssue(self.file, line, message))

    def register_name(self, names: dict[str, int], noun: str, name: str, line: int) -> None:
        if names.setdefault(name, line) != line:
            self.add_error(line, f'the {noun} "{name}" stands on line {names[name]} too. Keep one.')


def read_outline(file: str, markdown: str) -> Outline:
    markdown = SPACE_AFTER_HASH.sub(r"\1 ", markdown)
    outline = Outline(file, markdown)
    tokens = get_lesson_parser().parse(markdown, create_environment({}, "en"))
    _read_title(outline, tokens)
    for index, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else 0
        if token.type == "heading_open" and index:
            outline.register_name(outline.anchors, "anchor", str(token.attrGet("id")), line)
            if token.tag == "h1":
                outline.add_error(line, "a lesson has one title. Start this heading with ##.")
        elif token.type == "directive":
            _read_directive(outline, token, line)
        elif sample := parse_sample_fence(token):
            _read_sample(outline, SampleCode(sample[1], sample[0], token.content, line))
        elif get_container_args(token):
            _read_container(outline, tokens[index : find_closing_index(tokens, index) + 1], line)
        for image in find_images(token):
            outline.images.setdefault(str(image.attrGet("src")), line)
            if not image.content.strip():
                outline.add_error(
                    line, "an image needs a text alternative. Say what it shows, as in ![A crab](crab.png)."
                )
        if token.level and (token.type == "directive" or parse_sample_fence(token)):
            outline.add_error(
                line, "an exercise or a sample cannot stand in a list, a quotation or a ::: box. Move it out."
            )
    return outline


def _read_title(outline: Outline, tokens: Sequence[Token]) -> None:
    if tokens and tokens[0].tag == "h1":
        outline.title = extract_plain_text(tokens[1])
    if not 0 < len(outline.title) <= MAX_TITLE_LENGTH:
        outline.add_error(
            1, f"a lesson starts with a title of at most {MAX_TITLE_LENGTH} characters. Write: # The title"
        )
    elif len(tokens) > 4 and tokens[3].type == "paragraph_open" and not find_images(tokens[4]):
        outline.summary = tokens[4].content


def _read_directive(outline: Outline, token: Token, line: int) -> None:
    if token.info == "exercise":
        outline.register_name(outline.exercises, "exercise", token.content, line)
        outline.preceding_anchors[token.content] = next(reversed(outline.anchors), "")
    elif token.info == "sample":
        outline.register_name(outline.sample_references, "sample", token.content, line)
    else:
        outline.add_error(line, f'there is no "@{token.info}". {format_suggestion(token.info, ["exercise", "sample"])}')


def _read_sample(outline: Outline, sample: SampleCode) -> None:
    for other in outline.samples:
        if (other.name, other.language) == (sample.name, sample.language):
            outline.add_error(sample.line, f'the sample "{sample.name}" stands on line {other.line} too. Rename one.')
    outline.samples.append(sample)


def _read_container(outline: Outline, tokens: Sequence[Token], line: int) -> None:
    match get_container_args(tokens[0]):
        case ["show", name]:
            outline.register_name(outline.displays, "display", name, line)
            if [token.type for token in tokens[1:-1]] != ["paragraph_open", "inline", "paragraph_close"]:
                hint = "Write one paragraph that says what it shows, and then ::: on a line of its own."
                outline.add_error(line, f'"{name}" needs a caption. {hint}')
        case ["note"]:
            if not tokens[-1].markup.startswith(":::"):
                outline.add_error(line, "this note is never closed. End it with ::: on a line of its own.")
        case arguments:
            outline.add_error(line, f'there is no "::: {" ".join(arguments)}". Write "::: show <name>" or "::: note".')
