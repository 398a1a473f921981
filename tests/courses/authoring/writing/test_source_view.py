import pytest
from bs4 import BeautifulSoup

from courses.authoring.builder import dispatch
from courses.authoring.builder.tasks import run_task
from courses.authoring.editing.drafts import Draft
from tests.support.small_course import read_small_course, replace_in_file
from tests.support.staff import get_staff_url, get_text, parse_main

LESSON, EXERCISES = "poisson/lesson.md", "poisson/exercises.yaml"
JSON_HEADERS = {"Accept": "application/json"}


@pytest.fixture
def fetch_preview(instructor, instructor_client, monkeypatch):
    monkeypatch.setattr(dispatch.PREVIEW_PROCESS, "run_task", lambda task_input: run_task(task_input, None))

    def fetch(path, old, new):
        Draft(instructor).write_file(path, replace_in_file(read_small_course(), path, old, new).contents[path])
        return instructor_client.post(get_staff_url("preview_file"), {"file": path}).json()

    return fetch


def test_preview_renders_maths_displays_images_and_exercises_of_the_draft(instructor, fetch_preview):
    Draft(instructor).write_file("poisson/crab.png", b"crab")
    result = fetch_preview(LESSON, "## Effects", "![A crab](crab.png) <b>bold</b>\n\n## Effects")
    page = BeautifulSoup(result["html"], "html.parser")
    assert result["issues"] == [] and not page.b
    assert "0.5893" in page.math.text  # coef(glm(sat ~ weight, poisson, crab)) in R
    assert [image["src"][:14] for image in page.select("img")] == ["data:image/svg", "data:image/png"]
    assert len(page.select(".exercise .prose")) == 12
    assert result["names"]["coefficients"] == ["(Intercept)", "weight"] and "width" in result["names"]["columns"]


@pytest.mark.parametrize(
    ("path", "old", "new", "expected_line"),
    [
        (LESSON, "{{ n }}", "{{ nn }}", 3),
        (LESSON, "# Counting crabs\n", "", 1),
        (LESSON, "@exercise fit", "::: show\n:::", 21),
        (LESSON, "@exercise fit", "![A crab](missing.png)", 21),
        (LESSON, "Satellites against weight, with the fitted mean.\n", "", 17),
        (EXERCISES, "{weight: 0}", "{weight: 0", 25),
        (EXERCISES, "{weight: 0}", "{wieght: 0}", 25),
    ],
)
def test_preview_reports_an_error_by_line_and_still_renders_the_rest(fetch_preview, path, old, new, expected_line):
    result = fetch_preview(path, old, new)
    assert [(issue["file"], issue["line"]) for issue in result["issues"]] == [(path, expected_line)]
    assert "Which link does the model use?" in result["html"] and "A Poisson regression of" in result["html"]


def test_stale_save_is_rejected_until_repeated_deliberately(instructor, instructor_client):
    url = get_staff_url("edit_lesson", "poisson")
    seen = parse_main(instructor_client.get(url)).select_one("[name=seen]")["value"]
    instructor_client.post(url, {"text": "# First tab", "seen": seen}, headers=JSON_HEADERS)
    page = parse_main(instructor_client.post(url, {"text": "# Second tab", "seen": seen}))
    assert "nothing was saved" in get_text(page) and "# Second tab" in page.textarea.text
    response = instructor_client.post(url, {"text": "# Second tab", "seen": seen}, headers=JSON_HEADERS)
    assert response.status_code == 409 and Draft(instructor).read_text(LESSON) == "# First tab"
    instructor_client.post(url, {"text": "# Second tab", "seen": page.select_one("[name=seen]")["value"]})
    assert Draft(instructor).read_text(LESSON) == "# Second tab"
