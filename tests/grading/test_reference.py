"""The examples and tables of docs/kinds.md, docs/keys.md and docs/marking.md."""

import re
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from grading.building import build_questions, compute_lesson_values
from grading.feedback import get_all_diagnoses, get_feedback
from grading.grader import grade_answers
from grading.kinds import KIND_NAMES
from grading.quantities.spec import SUBJECTS, QuantitySpec
from grading.samples import generate_sample_answers
from grading.specs import LessonSpec
from grading.widgets import render_part, render_prompt, render_solution
from tests.courses.content.test_manual import extract_examples
from tests.support.questions import load_table

DOCS = Path(__file__).parents[2] / "docs"
PAGES = "".join((DOCS / name).read_text(encoding="utf-8") for name in ("kinds.md", "keys.md"))
BLOCKS = re.findall(r"```yaml\n(.*?)```", PAGES, re.DOTALL)
SHARED, QUANTITIES, *EXAMPLES = map(YAML(typ="safe").load, BLOCKS)
TABLES = {model["data"]: load_table(model["data"]) for model in SHARED["models"].values()}


def test_every_subject_has_an_example_that_can_be_computed():
    lesson = LessonSpec(models=SHARED["models"], values=SHARED["values"] | QUANTITIES["values"])
    # test_extended_summaries.py builds this example.
    exercises = YAML(typ="safe").load(extract_examples("extended-models.md")["extended-models"])["exercises"]
    numbers = [QuantitySpec(**exercise["number"]) for exercise in exercises if "number" in exercise]
    subjects = {spec.subject for spec in [*lesson.values.values(), *numbers]}
    assert subjects == set(SUBJECTS) - {"variable"}  # see scripts.md
    assert compute_lesson_values(lesson, TABLES)["ten_colder"].text() == "10.2"


def test_every_kind_but_code_has_an_example():
    exercises = [exercise for example in EXAMPLES for exercise in LessonSpec(**SHARED, **example).exercises]
    assert {part.kind_name for exercise in exercises for part in exercise.all_parts} == set(KIND_NAMES) - {"code"}


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example["exercises"][0]["id"])
def test_an_example_is_built_rendered_and_graded(example):
    lesson = LessonSpec(**SHARED, **example)
    texts = {f"lesson/{exercise.id}": exercise.text for exercise in lesson.exercises}
    for question in build_questions("lesson", lesson, TABLES, "secret"):
        text = texts[question.exercise]
        rendered = [render_prompt(question, text), *(render_part(question, part, text) for part in question.parts)]
        assert "{{" not in "".join([*rendered, render_solution(question, text)])
        for sample in generate_sample_answers(question):
            verdict = grade_answers(question, sample.answers)
            assert sample.find_mismatch(verdict) is None
            assert all(get_feedback(verdict, question, text))


def test_the_codes_in_the_manual_exist():
    section = (DOCS / "marking.md").read_text(encoding="utf-8").split("## Diagnoses")[1].split("## Parts")[0]
    assert set(re.findall(r"`([a-z-]+)`", section)) <= set(get_all_diagnoses())
