import pytest
from playwright.sync_api import expect

from tests.support.browser import find_accessibility_violations
from tests.support.factories import make_assignment, make_enrolment, submit_answer
from tests.support.jobs import run_ready_jobs
from tests.support.staff import BASELINE, RATE_RATIO, correct_course, get_score, get_staff_url

pytestmark = pytest.mark.needs("chromium")


def test_an_instructor_views_and_corrects_scores_on_a_phone(
    live_server, course, instructor, instructor_client, new_page, settings
):
    instructor.user.is_superuser = True  # has the most header links
    instructor.user.save()
    item = make_assignment(course, BASELINE, points=2).items.get()
    learner = make_enrolment(course, section="Tuesday")
    for text in ("9.99", "8.88", "0.589"):
        submit_answer(learner, RATE_RATIO, text)
    submit_answer(learner, item)
    submit_answer(learner, "poisson/explain", "Heavier crabs have more.")
    page = new_page(viewport={"width": 390, "height": 800})
    session = instructor_client.cookies[settings.SESSION_COOKIE_NAME]
    page.context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])

    def check_page():
        page.wait_for_load_state()
        assert find_accessibility_violations(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") == 390

    def click_and_wait(name, role="link"):
        with page.expect_navigation():
            page.get_by_role(role, name=name).first.click()

    page.goto(live_server.url + get_staff_url("overview"))
    check_page()
    brand = page.locator(".brand").bounding_box()
    assert page.get_by_role("link", name="Site status").bounding_box()["y"] < brand["y"] + brand["height"]
    click_and_wait("100% did not exponentiate")
    page.get_by_text("100% did not exponentiate").click()
    check_page()
    click_and_wait("Ada Lovelace")
    page.get_by_text("Override this mark").click()
    page.get_by_label("Points, out of 1").fill("0.5")
    click_and_wait("Save the override", "button")
    check_page()
    assert get_score(learner, RATE_RATIO) == 0.5
    click_and_wait("Remove the override", "button")

    click_and_wait("Written answers")
    click_and_wait("In your own words")
    check_page()
    for radio_button in page.get_by_label("Met (1)", exact=True).all():
        radio_button.check()
    click_and_wait("Save and continue", "button")
    assert get_score(learner, "poisson/explain") == 1

    correct_course(course, "ratio: weight, digits: 3", "coefficient: weight, digits: 3")
    click_and_wait("Regrade")
    click_and_wait("See what would change", "button")
    run_ready_jobs()
    expect(page.get_by_role("heading", name="Ready to apply")).to_be_visible(timeout=30_000)
    check_page()
    click_and_wait("Apply the new verdicts", "button")
    run_ready_jobs()
    expect(page.get_by_text("The new verdicts have been applied.")).to_be_visible(timeout=30_000)
    click_and_wait("Gradebook")
    check_page()
    assert get_score(learner, RATE_RATIO) == 1
