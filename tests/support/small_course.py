"""A fast-loading course with the kinds of exercise that the site's tests need."""

from functools import cache
from pathlib import Path

from courses.content.files import read_directory

COURSE_DIRECTORY = Path(__file__).with_name("small")


@cache
def read_small_course():
    return read_directory(COURSE_DIRECTORY)


def replace_in_file(files, path, old, new):
    text = files.contents[path].decode()
    assert old in text, f"{path} has no {old!r}"
    return files.with_file(path, text.replace(old, new, 1).encode())
