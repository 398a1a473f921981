"""A project and a hand-in, from the learner's upload to the rubric, in Chromium."""

import pytest
from playwright.sync_api import expect

from courses.assessment.attempts.models import Submission
from courses.assessment.loading.loader import load_course
from courses.enrolment.models import Role
from tests.browser.test_scripts import visit  # noqa: F401
from tests.support.browser import find_accessibility_violations, locate_exercise
from tests.support.factories import make_client, make_enrolment
from tests.support.jobs import run_ready_jobs
from tests.support.notebooks import PYTHON_FIT, create_ipynb, create_markdown_cell
from tests.support.scripts import create_course_files
from tests.support.uploads import PROJECT_EXERCISES, PROJECT_LESSON, create_image_bytes

pytestmark = pytest.mark.needs("chromium", "sandbox")


def create_file(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def test_project_is_uploaded_checked_and_graded_by_rubric(transactional_db, page, visit, sandbox):  # noqa: F811
    course = load_course(create_course_files(PROJECT_EXERCISES, PROJECT_LESSON))
    visit(make_client(make_enrolment(course)), "/c/scripted/lessons/lesson/")
    project, report = (locate_exercise(page, f"lesson/{name}") for name in ("project", "report"))

    report.get_by_label("Attach files").set_input_files(
        [create_file("plot.png", create_image_bytes("png")), create_file("plot.svg", b"<svg/>")]
    )
    expect(report.get_by_text("plot.svg: This type of file is not accepted")).to_be_visible(timeout=30_000)
    page.reload()
    expect(report.get_by_role("button", name="Remove: plot.png")).to_be_visible(timeout=30_000)
    assert not find_accessibility_violations(page)

    # Submit is clicked while the upload is still in progress.
    held_routes = []
    page.route("**/upload/*", lambda route: held_routes.append(route))
    notebook = create_ipynb(
        create_markdown_cell("Heavier crabs attract more."), PYTHON_FIT, "print('Ratio', rate_ratio)"
    )
    project.get_by_label("Upload a notebook").set_input_files(create_file("crabs.ipynb", notebook.encode()))
    project.get_by_role("button", name="Submit").dblclick()
    expect(project.get_by_text("Uploading…")).to_be_visible()
    held_routes[0].continue_()
    expect(project.get_by_text("Received, and being marked")).to_be_visible(timeout=30_000)
    run_ready_jobs(sandbox)
    submission = Submission.objects.get()
    assert (submission.status, submission.score) == ("unmarked", 0.5)

    visit(make_client(make_enrolment(course, Role.ASSISTANT)), f"/c/scripted/teach/written/{submission.pk}/")
    preview = page.frame_locator("iframe")
    expect(preview.get_by_text("Heavier crabs attract more.")).to_be_visible(timeout=30_000)
    expect(preview.get_by_text("Ratio 1.80")).to_be_visible()
    assert page.frames[1].evaluate("origin") == "null"
    page.get_by_label("Partly").check()
    page.get_by_role("button", name="Save and continue").click()
    expect(page.get_by_text("is marked.")).to_be_visible(timeout=30_000)
    assert Submission.objects.get().score == 0.75
