"""Edits the title and the `@exercise` lines of a lesson's Markdown."""

import re

from courses.content.outline import read_outline

TITLE_LINE = re.compile(r"\A\s*#[ \xa0]+(.*)")


def get_title(markdown: str) -> str:
    return match[1].strip() if (match := TITLE_LINE.match(markdown)) else ""


def set_title(markdown: str, title: str) -> str:
    heading = f"# {' '.join(title.split())}"
    if match := TITLE_LINE.match(markdown):
        return heading + markdown[match.end() :]
    return f"{heading}\n\n{markdown}" if markdown else f"{heading}\n"


def find_exercise_lines(markdown: str) -> dict[str, int]:
    """By exercise id, the 1-based line number. An `@exercise` in a code block is not a directive."""
    return read_outline("", markdown).exercises if "@exercise" in markdown else {}


def replace_exercise(markdown: str, exercise_id: str, new_ids: list[str]) -> str:
    lines = markdown.split("\n")
    if number := find_exercise_lines(markdown).get(exercise_id):
        lines[number - 1] = "\n\n".join(f"@exercise {new_id}" for new_id in new_ids)
        if not new_ids and number > 1 and not lines[number - 2].strip():
            del lines[number - 2 : number]
    return "\n".join(lines)


def swap_exercises(markdown: str, first_id: str, second_id: str) -> str:
    """If only one has a line, the other takes that line, and the former gets a new line at the end."""
    lines, numbers = markdown.split("\n"), find_exercise_lines(markdown)
    for old_id, new_id in ((first_id, second_id), (second_id, first_id)):
        if old_id in numbers:
            lines[numbers[old_id] - 1] = f"@exercise {new_id}"
            if new_id not in numbers:
                lines += [""] * bool(lines[-1]) + [f"@exercise {old_id}", ""]
    return "\n".join(lines)
