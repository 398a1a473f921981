"""The site is at localhost, and the LMS and OIDC provider at 127.0.0.1, so the browser treats them as cross-site."""

import pytest
from playwright.sync_api import expect

from courses.integrations.lti.models import Delivery
from tests.support.browser import NEW_PASSWORD, find_accessibility_violations, locate_exercise, locate_verdict
from tests.support.factories import make_assignment, make_enrolment
from tests.support.lti_launch import link, lms, run_jobs
from tests.support.sign_on import provider
from tests.support.staff import RATE_RATIO

__all__ = ["link", "lms", "provider"]
pytestmark = pytest.mark.needs("chromium")


def open_from_frame(page, lms, user_id, link):
    page.goto(f"{lms.url}/cookie-frame")
    assert page.frame("probe").inner_text("body") == "[]", "This browser does not block third-party cookies."
    page.goto(f"{lms.url}/course?user={user_id}&link={link}")
    with page.context.expect_page() as popup_info:
        page.frame_locator("iframe").get_by_role("link", name="Open Fitmark").click()
    return popup_info.value


def click_button(page, name):
    page.get_by_role("main").get_by_role("button", name=name, exact=True).click()


def check_page(page, heading):
    page.get_by_role("heading", name=heading, level=1).wait_for()
    page.wait_for_load_state()
    assert find_accessibility_violations(page) == []


def test_a_course_is_run_from_the_frames_of_an_lms(new_page, live_server, lms, instructor):
    lms.login_url = f"{live_server.url}/lti/login/"
    lms.get_registration().set_tool_key_set(None).set_tool_key_set_url(f"{live_server.url}/lti/keys/")
    make_assignment(instructor.course, RATE_RATIO, points=5, uses_variants=False)
    instructor.user.set_password(NEW_PASSWORD)
    instructor.user.is_superuser = True
    instructor.user.save()

    lms_page = new_page()
    instructor_page = open_from_frame(lms_page, lms, "john", "choose")
    click_button(instructor_page, "Sign in to my account")
    instructor_page.fill("[name=login]", instructor.user.username)
    instructor_page.fill("[name=password]", NEW_PASSWORD)
    click_button(instructor_page, "Sign in")
    check_page(instructor_page, "Connect a course")
    instructor_page.get_by_role("radio").check()
    click_button(instructor_page, "Connect")
    check_page(instructor_page, "Add to your LMS")
    instructor_page.get_by_label("Homework").check()
    click_button(instructor_page, "Add")
    lms_page.frame_locator("iframe").get_by_text("The links are added.").wait_for()

    make_enrolment(instructor.course, name="Joined With A Code")
    learner = open_from_frame(new_page(), lms, "rosa", 0)
    check_page(learner, "Choose your account")
    click_button(learner, "I am new to Fitmark")
    exercise = locate_exercise(learner, RATE_RATIO)
    exercise.get_by_role("textbox").fill("1.803")
    exercise.get_by_role("button", name="Submit").click()
    expect(locate_verdict(exercise)).to_contain_text("Correct", timeout=30_000)
    run_jobs()
    assert lms.get_scores("rosa") == [(5, 5)]

    Delivery.objects.update(is_sent=False, failures=2, error=f"{lms.url}/columns/0/scores answered 503")
    for path, heading in [
        ("/c/small/teach/lms/", "Your LMS"),
        ("/lti/platforms/", "LMS platforms"),
        ("/lti/platforms/new/", "Register a platform"),
        ("/lti/login/", "could not be opened"),
    ]:
        instructor_page.goto(live_server.url + path)
        check_page(instructor_page, heading)


def test_frame_button_survives_a_double_click_and_works_again(page, live_server, lms, link):
    lms.login_url = f"{live_server.url}/lti/login/"
    page.goto(f"{lms.url}/course?user=rosa&link=course")
    button = page.frame_locator("iframe").get_by_role("link", name="Open Fitmark")
    for click_count in (2, 1):
        with page.context.expect_page() as popup_info:
            button.click(click_count=click_count)
        popup_info.value.wait_for_url(f"{live_server.url}/c/small/")
        assert len(page.context.pages) == 2
        popup_info.value.close()
        page.wait_for_timeout(1000)


def test_oidc_sign_in_works_under_the_csp(page, live_server, provider):
    # The mock provider's page links a stylesheet on an external host.
    page.route(lambda url: not url.startswith((live_server.url, provider)), lambda route: route.abort())
    page.goto(f"{live_server.url}/accounts/login/?next=/account/")
    check_page(page, "Sign in")
    click_button(page, "Sign in with Tartu ID")
    page.get_by_role("button", name="1001").click()
    check_page(page, "Your account")
    expect(page.get_by_label("Full name")).to_have_value("Rosa Çelik")
