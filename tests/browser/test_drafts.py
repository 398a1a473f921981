import pytest
from playwright.sync_api import expect

from courses.authoring.builder.process import PREVIEW_PROCESS
from courses.authoring.builder.tasks import run_task
from courses.authoring.editing.drafts import Draft
from tests.browser.test_scripts import visit  # noqa: F401
from tests.support.browser import find_accessibility_violations
from tests.support.staff import get_staff_url

pytestmark = pytest.mark.needs("chromium")
expect.set_options(timeout=60_000)


def test_author_reorders_writes_and_fixes_a_draft(instructor, instructor_client, page, visit, monkeypatch):  # noqa: F811
    monkeypatch.setattr(PREVIEW_PROCESS, "run_task", lambda task_input: run_task(task_input, None))
    visit(instructor_client, get_staff_url("content"))
    page.get_by_role("button", name="Move up: The link").click()
    expect(page.get_by_role("button", name="Check and publish")).to_be_visible()
    expect(page.get_by_role("button", name="Move up: The link")).to_be_focused()
    page.get_by_label("More actions: Counting crabs").click()
    page.get_by_role("link", name="Edit the exercises as YAML").click()
    expect(page.locator(".draft-preview .exercise")).to_have_count(6)
    editor = page.get_by_role("textbox", name="Source")
    editor.press("Control+End")
    page.keyboard.insert_text("  - {id: new, prompt: A, number: {model: by_weight, ")
    for typed, completed in [("coef", "coefficient"), ("we", "weight")]:
        page.keyboard.type(typed)
        page.get_by_role("option", name=completed, exact=True).click()
    page.keyboard.insert_text(", digts: 3}}")
    expect(page.locator(".issue-list")).to_contain_text('Did you mean "digits"?')
    expect(page.locator(".cm-lint-marker-error")).to_have_count(1)
    page.get_by_role("link", name="Content").last.click()
    page.get_by_role("link", name="Counting crabs").click()
    editor.press("Control+End")
    page.get_by_role("button", name="Maths").click()
    page.get_by_label("Picture").set_input_files(
        {"name": "a dot.svg", "mimeType": "image/svg+xml", "buffer": b'<svg xmlns="http://www.w3.org/2000/svg"/>'}
    )
    expect(page.locator(".draft-preview").get_by_alt_text("What it shows.")).to_be_attached()
    assert find_accessibility_violations(page) == []
    draft = Draft(instructor)
    assert draft.read_yaml("poisson/exercises.yaml", ("exercises", "new", "number", "coefficient")) == "weight"
    assert "$\\hat\\beta_1$\n\n![What it shows.](a-dot.svg)" in draft.read_text("poisson/lesson.md")
