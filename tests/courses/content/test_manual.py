"""The examples in the authors' manual work as they are printed."""

import re
from pathlib import Path

from courses.content.course_reader import read_course
from courses.content.displays.registry import DISPLAY_KINDS
from courses.content.files import CourseFiles
from courses.content.validation import validate_course
from tests.support.oracle import ORACLE_DIRECTORY
from tests.support.small_course import read_small_course

DOCS = Path(__file__).parents[3] / "docs"


def extract_examples(page):
    fences = re.findall(r"^```\w+ (\S+)\n(.*?)^```$", (DOCS / page).read_text(encoding="utf-8"), re.M | re.S)
    return {name: text.encode() for name, text in fences}


def build_tutorial_course():
    return CourseFiles(
        extract_examples("author-tutorial.md") | {"data/crab.csv": read_small_course().contents["data/crab.csv"]}
    )


def test_the_tutorials_course_passes():
    report = validate_course(build_tutorial_course(), None)
    assert (report.errors, report.warnings, report.variants) == ([], [], 21)


def test_the_manual_has_a_working_example_of_each_display():
    models = b"""models:
      crabs: {data: crab.csv, formula: sat ~ weight, family: poisson}
      larger: {data: crab.csv, formula: sat ~ weight + factor(spine), family: poisson}\n"""
    kind_names = set()
    examples = extract_examples("displays.md") | {"tests": extract_examples("hypothesis-tests.md")["displays"]}
    for name, example in examples.items():
        files = build_tutorial_course().with_file("counts/lesson.md", b"# Displays")
        files = files.with_file("counts/exercises.yaml", models + example if name.endswith("displays") else example)
        assert validate_course(files, None).errors == []
        kind_names |= {display.kind_name for display in read_course(files).lessons[0].spec.displays.values()}
    # These need a sandbox.
    assert kind_names | {"plot", "output"} == set(DISPLAY_KINDS)


def test_the_example_of_summaries_and_tests_passes():
    files = build_tutorial_course().with_file("counts/lesson.md", b"# Tests")
    files = files.with_file("counts/exercises.yaml", extract_examples("hypothesis-tests.md")["exercises.yaml"])
    for name in ("toothgrowth.csv", "birthwt.csv"):
        files = files.with_file(f"data/{name}", (ORACLE_DIRECTORY / "data" / name).read_bytes())
    report = validate_course(files, None)
    assert (report.errors, report.exercises) == ([], 5)
