from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from tests.support.browser import find_accessibility_violations
from tests.support.factories import make_assignment, make_enrolment, submit_answer
from tests.support.jobs import run_ready_jobs
from tests.support.staff import BASELINE, RATE_RATIO, correct_course, get_staff_url

pytestmark = pytest.mark.needs("chromium")


def test_an_instructor_must_confirm_before_attempts_or_scores_are_reduced(
    live_server, course, learner, instructor_client, new_page, settings
):
    make_enrolment(course)
    exam = make_assignment(course, RATE_RATIO)
    exam.extensions.create(enrolment=learner, due_at=timezone.now() + timedelta(days=3), extra_attempts=2)
    submit_answer(learner, BASELINE)
    correct_course(
        course,
        "0?\n    number: {model: by_weight, prediction: {weight: 0}",
        "2?\n    number: {model: by_weight, prediction: {weight: 2}",
    )
    page = new_page(viewport={"width": 390, "height": 800})
    session = instructor_client.cookies[settings.SESSION_COOKIE_NAME]
    page.context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])

    def check_page(expected_text):
        expect(page.locator("main")).to_contain_text(expected_text)
        assert find_accessibility_violations(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") == 390

    page.goto(live_server.url + get_staff_url("extensions", exam.pk))
    page.get_by_label("Learner").select_option(str(learner.pk))
    page.get_by_label("Extra attempts").fill("1")
    page.get_by_role("button", name="Save the extension").click()
    check_page("already has more extra attempts")
    page.get_by_label("Save it even so").check()
    page.get_by_role("button", name="Save the extension").click()
    expect(page.locator("main")).to_contain_text("is saved")
    assert exam.extensions.exclude(due_at=None).get().extra_attempts == 1

    page.goto(live_server.url + get_staff_url("remarking"))
    check_page("Corrected exercises")
    page.get_by_label("Also lower marks").first.check()
    with page.expect_navigation():
        page.get_by_role("button", name="See what would change").click()
    run_ready_jobs()
    page.reload()
    check_page("now prints other numbers")
