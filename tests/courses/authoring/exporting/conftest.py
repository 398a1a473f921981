from functools import cache
from pathlib import Path

import pytest

from courses.authoring.exporting.banks import create_directory_bank
from courses.content.builder import build_course
from courses.content.course_reader import read_course
from courses.content.files import read_directory


@cache
def build_bank():
    source = read_course(read_directory(Path(__file__).with_name("course")))
    built = build_course(source, "", {})
    assert built.errors == []
    return create_directory_bank(source, built, "en")


@pytest.fixture(scope="session")
def bank():
    return build_bank()
