import pytest
from playwright.sync_api import expect

from courses.authoring.editing.drafts import Draft
from tests.support.browser import find_accessibility_violations
from tests.support.staff import get_staff_url

pytestmark = pytest.mark.needs("chromium")


def test_author_clicks_a_number_and_edits_its_exercise(live_server, instructor, instructor_client, new_page, settings):
    page = new_page(viewport={"width": 390, "height": 800})
    session = instructor_client.cookies[settings.SESSION_COOKIE_NAME]
    page.context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])

    def wait_for_preview():
        page.wait_for_selector('[data-preview-pane][aria-busy="false"]')

    def check_page():
        assert find_accessibility_violations(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") == 390

    page.goto(live_server.url + get_staff_url("build_data", "data/crab.csv"), timeout=90_000)
    page.get_by_role("button", name="Make questions from this table").click()
    page.get_by_label("Formula").fill("sat ~ weight")
    page.get_by_label("Family").select_option(label="poisson")
    expect(page.locator("[data-result]:not([inert])")).to_contain_text("poisson family", timeout=30_000)
    page.get_by_role("button", name="Coefficient of weight").dblclick()
    page.wait_for_selector('[data-questions][aria-busy="false"]')
    page.get_by_label("width", exact=True).check()
    wait_for_preview()
    check_page()

    # R: coef(summary(glm(sat ~ weight, poisson, crab)))["weight", ] starts with 0.5893041 and 0.06501715.
    page.get_by_role("link", name="Coefficient of weight").click()
    expect(page.locator("[data-key]")).to_have_text("0.589", timeout=30_000)
    page.get_by_label("Quantity").select_option(label="Std. error")
    expect(page.locator("[data-key]")).to_have_text("0.0650", timeout=30_000)
    page.get_by_label("Your answer").fill("0.065")
    page.get_by_role("button", name="Try this answer").click()
    expect(page.locator(".verdict")).to_contain_text("Correct", timeout=30_000)
    check_page()

    page.get_by_label("The learner answers with").select_option(label="One of several options")
    page.get_by_label("Text", exact=True).first.wait_for()
    page.get_by_role("button", name="Undo").click()
    page.get_by_role("link", name="YAML").click()
    page.wait_for_url("**/edit/**")
    document = Draft(instructor).read_yaml("crab/exercises.yaml")
    [exercise] = document["exercises"]
    assert exercise["number"] == {"model": "model1", "standard_error": "weight"}
    assert [model["formula"] for model in document["models"].values()] == ["sat ~ weight", "sat ~ weight + width"]
