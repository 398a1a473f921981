"""Validates the displays and images in an exercise's text."""

import re
from collections.abc import Iterator, Mapping

from courses.content.displays.registry import DisplaySpec
from courses.content.file_reader import FileReader
from courses.content.images import ImageError, read_exercise_image
from courses.content.issues import format_suggestion
from grading.markup import find_displays, find_images, has_malformed_display

# The other texts are rendered within a heading, a sentence or a drop-down list.
EMBEDDING_PATH = re.compile(
    r"(?:parts\.[^.]+\.)?(?:prompt|solution|hints\.\d+|options\.[^.]+\.text|(?!rubric\.).*feedback)"
)


def find_embed_errors(
    reader: FileReader, lesson: str, specs: Mapping[str, DisplaySpec], path: str, markdown: str
) -> Iterator[str]:
    """`path` is that of `markdown` in its `ExerciseText`."""
    displays, images = find_displays(markdown), find_images(markdown)
    if has_malformed_display(markdown):
        yield 'a display is "::: show <name>", at most one paragraph of caption, and then ":::".'
    if (displays or images) and not EMBEDDING_PATH.fullmatch(path):
        yield "this text cannot contain a display or an image. Move it to the prompt."
    for name, caption in displays:
        if name not in specs:
            yield f'there is no display "{name}". {format_suggestion(name, list(specs))}'
        elif specs[name].kind_name == "formula_explorer":
            yield f'"{name}" is a formula_explorer, which only lesson.md can show. Use a "design" display here.'
        elif specs[name].kind_name == "plot" and not caption:
            yield f'"{name}" needs a caption, which is its text alternative. Write it before the closing ":::".'
    for source, alternative in images:
        if not alternative.strip():
            yield "an image needs a text alternative. Say what it shows, as in ![A crab](crab.png)."
        try:
            read_exercise_image(reader, lesson, source)
        except ImageError as error:
            yield str(error)
