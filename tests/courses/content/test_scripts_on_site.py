"""A course with a script, from loading to a learner's pages and the editor."""

import pytest
from bs4 import BeautifulSoup
from django.core.cache import caches
from django.urls import reverse

from courses.assessment.loading.loader import apply_plan, plan_load
from courses.content.models import StoredQuestion
from courses.content.queries import load_question
from courses.enrolment.models import Role
from grading.sources.scripts.runner import use_sandbox
from tests.support.factories import get_assigned_question, make_assignment, make_client, make_enrolment
from tests.support.jobs import run_ready_jobs
from tests.support.pages import HTMX_HEADERS, get_exercise_url, get_page_text
from tests.support.scripts import create_course_files
from tests.support.small_course import replace_in_file

pytestmark = [pytest.mark.needs("sandbox", "R"), pytest.mark.any_database]

EXERCISES = """
    scripts:
      s:
        tables: [d]
        r: |
          d <- data.frame(x = round(rnorm(12, 50, 9), 1)) # PRIVATE
          answers <- data.frame(PRIVATE = mean(d$x))
          key <- mean(d$x)
          unit <- "<b>kg</b>"
          print("PRIVATE")
    exercises:
      - id: e
        script: s
        prompt: Store the mean in {{ unit }}.
        code: {checks: [{variable: m, number: {variable: key}}], solution: {r: m <- mean(d$x)}}
        variants: {count: 1}
"""
FILES = create_course_files(EXERCISES, "@exercise e")


@pytest.fixture
def scripted_course(db, sandbox):
    caches["local"].clear()
    load_question.cache_clear()
    with use_sandbox(sandbox):
        return apply_plan(plan_load(FILES))


def test_learner_gets_the_table_and_nothing_else_of_the_script(scripted_course, sandbox):
    learner = make_enrolment(scripted_course)
    client, item = make_client(learner), make_assignment(scripted_course, "lesson/e").items.get()
    base_url, _, query = get_exercise_url(learner, item).partition("?")
    page = client.get(f"{base_url}?{query}").text
    assert "Store the mean in &lt;b&gt;kg&lt;/b&gt;." in page
    assert "PRIVATE" not in page + "".join(StoredQuestion.objects.values_list("body", flat=True))
    assert get_assigned_question(learner, item).tables["d"] in client.get(f"{base_url}data/d.csv?{query}").text
    assert client.get(f"{base_url}data/d/?{query}").status_code == 200
    assert client.get(f"{base_url}data/answers.csv?{query}").status_code == 404

    code = {"answer.language": "r", "answer.r": "cat(ls(), list.files(), length(ls('tables')))"}
    response = client.post(get_exercise_url(learner, item, "run"), code, headers=HTMX_HEADERS)
    run_ready_jobs(sandbox)
    assert get_page_text(client.get(BeautifulSoup(response.content, "html.parser").div["data-poll"])) == "d d.csv 1"


@pytest.mark.parametrize(
    ("old", "new", "data_changes"),
    [("Store the", "Save the", []), ("key <- mean", "key <- median", [False]), ("rnorm(12", "rnorm(13", [True])],
)
def test_load_reports_what_an_edit_changes(scripted_course, sandbox, old, new, data_changes):
    with use_sandbox(sandbox):
        plan = plan_load(replace_in_file(FILES, "lesson/exercises.yaml", old, new), scripted_course)
    assert [change.data_changed for change in plan.keys] == data_changes


def test_editor_shows_the_error_of_a_script(scripted_course, sandbox):
    client = make_client(make_enrolment(scripted_course, Role.INSTRUCTOR))
    text = FILES.contents["lesson/exercises.yaml"].decode().replace("key <- mean", "key <- maen")
    edit_url = reverse("courses:edit_file", args=[scripted_course.slug])
    client.post(f"{edit_url}?file=lesson/exercises.yaml", {"text": text})
    revision_url = client.post(reverse("courses:publish_draft", args=[scripted_course.slug])).url
    run_ready_jobs(sandbox)
    assert 'failed in variant 0: could not find function "maen"' in get_page_text(client.get(revision_url))
