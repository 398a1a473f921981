"""The data files from which scripts generate tables."""

import pytest

from courses.assessment.loading.load_plan import plan_load
from courses.assessment.loading.loader import apply_plan
from courses.content.queries import get_lesson_tables
from courses.enrolment.models import Role
from grading.sources.scripts.runner import use_sandbox
from tests.support.factories import make_client, make_enrolment
from tests.support.scripts import create_course_files

EXERCISES = """
    scripts:
      s:
        data: [population.csv, shared.csv]
        tables: [unlabelled]
        r: unlabelled <- population["y"]; x <- mean(population$y)
    exercises:
      - {id: e, script: s, prompt: Compute it., number: {variable: x}}
      - {id: f, prompt: Compute it., number: {model: m, coefficient: (Intercept)}}
    models:
      m: {data: shared.csv, formula: y ~ 1}
"""


@pytest.mark.needs("sandbox", "R")
def test_learners_cannot_read_a_file_that_only_generates_tables(db, sandbox):
    files = create_course_files(EXERCISES, population="y,label\n2,a\n3,b\n7,a\n", shared="y\n2\n3\n7\n")
    with use_sandbox(sandbox):
        course = apply_plan(plan_load(files))
    learner_client = make_client(make_enrolment(course))
    instructor_client = make_client(make_enrolment(course, Role.INSTRUCTOR, "Grace Hopper"))
    assert learner_client.get("/c/scripted/data/population.csv").status_code == 404
    assert "population" not in learner_client.get("/c/scripted/").text
    assert list(get_lesson_tables(course.lessons.get(), "en")[0]) == ["shared"]
    assert learner_client.get("/c/scripted/data/shared.csv").status_code == 200
    assert instructor_client.get("/c/scripted/data/population.csv").status_code == 200
