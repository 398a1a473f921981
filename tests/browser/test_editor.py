"""The code editor in isolation, under a strict content security policy."""

import pytest
from django.contrib.staticfiles import finders
from playwright.sync_api import expect

from grading.kinds.code.editor import render_editor, render_output
from tests.support.browser import find_accessibility_violations

pytestmark = pytest.mark.needs("chromium")

SOURCES = {"python": '\nimport numpy as np  # arrays\nx = np.exp(1.5, "a")', "r": 'if (TRUE) x <- exp(1.5, "a")  # e'}
PAGE = """<!doctype html><html lang="en"><title>Editor</title>
<link rel="stylesheet" href="/courses/site.css"><link rel="stylesheet" href="/courses/components.css">
<link rel="stylesheet" href="/grading/code.css"><script type="module" src="/grading/code.js"></script>
<main><h1>Editor</h1>{filler}<form>{editor}<button type="reset" data-run>Run</button></form>{output}</main></html>"""


def open_editor(page, filler=""):
    """Serve all requests from a mock route, and return the list of fetched paths."""
    html = PAGE.format(filler=filler, editor=render_editor("a", "a", SOURCES), output=render_output("[1] 2", []))
    fetched_paths = []

    def handle_route(route):
        fetched_paths.append(path := route.request.url.split("/", 3)[3])
        if path:
            route.fulfill(path=finders.find(path))
        else:
            route.fulfill(
                body=html, content_type="text/html", headers={"Content-Security-Policy": "default-src 'self'"}
            )

    page.route("**/*", handle_route)
    page.goto("http://127.0.0.1/")
    page.evaluate(
        """() => {
          window.heard = [];
          document.addEventListener("input", (event) => heard.push(event.target.name));
          document.querySelector("[data-run]").onclick = (event) => { event.preventDefault(); heard.push("run"); };
        }"""
    )
    return fetched_paths


def locate_editor(page, language="Python"):
    return page.locator(".cm-content").and_(page.get_by_role("textbox", name=f"{language} code"))


def test_the_bundle_is_fetched_only_when_an_editor_nears_the_viewport(page):
    fetched_paths = open_editor(page, filler="<p>Text</p>" * 200)
    # IntersectionObserver fires after the next frame; the delay lets any resulting fetch arrive.
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done, 500)))")
    assert "grading/code.js" in fetched_paths and "grading/codemirror.js" not in fetched_paths
    page.get_by_role("button", name="Run").scroll_into_view_if_needed()
    expect(locate_editor(page)).to_be_visible()


def test_the_editor_and_its_textarea_stay_synchronised(page):
    open_editor(page)
    textarea = page.locator("[name='a.python']")
    locate_editor(page).click()
    page.keyboard.press("Control+End")
    page.keyboard.type("\nprint(x)")
    expect(textarea).to_have_value(SOURCES["python"] + "\nprint(x)")
    assert "a.python" in page.evaluate("heard")

    textarea.evaluate("field => { field.value = 'draft = 1'; field.dispatchEvent(new Event('input')); }")
    expect(locate_editor(page)).to_have_text("draft = 1")
    page.get_by_role("button", name="Restore the starting code").click()
    expect(textarea).to_have_value(SOURCES["python"])
    page.keyboard.press("Control+z")
    expect(textarea).to_have_value("draft = 1")


def test_the_keyboard_chooses_a_language_runs_and_leaves(page):
    open_editor(page)
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    expect(locate_editor(page, "R")).to_be_visible()
    page.keyboard.press("Tab")
    expect(locate_editor(page, "R")).to_be_focused()
    page.keyboard.press("Control+Enter")
    assert page.evaluate("heard") == ["a.language", "run"]
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Restore the starting code")).to_be_focused()


def test_a_swapped_form_gets_one_working_editor(page):
    open_editor(page)
    expect(locate_editor(page)).to_be_visible()
    form = page.locator("form")
    form.evaluate("(form, html) => form.innerHTML = html", render_editor("a", "a", SOURCES))
    locate_editor(page).fill("swapped")
    expect(page.locator("[name='a.python']")).to_have_value("swapped")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_no_violations(new_page, scheme):
    page = new_page(color_scheme=scheme)
    open_editor(page)
    expect(locate_editor(page).locator(".tok-keyword").first).to_be_visible()
    assert find_accessibility_violations(page) == []
