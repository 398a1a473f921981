"""Edge cases of the page scripts that the demo site does not cover."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import locate_exercise, locate_verdict
from tests.support.factories import make_assignment, submit_answer
from tests.support.staff import correct_course, get_staff_url

pytestmark = pytest.mark.needs("chromium")


@pytest.fixture
def visit(live_server, page, settings):
    def open_with_session(client, path):
        session = client.cookies[settings.SESSION_COOKIE_NAME]
        page.context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])
        page.goto(live_server.url + path)

    return open_with_session


def test_a_verdict_still_arrives_after_a_second_answer_is_rejected(course, learner, learner_client, page, visit):
    item = make_assignment(course, "poisson/fit", max_attempts=1).items.get()
    submit_answer(learner, item, "model = 1", language="python")
    polls = []
    page.route("**/verdict/", lambda route: polls.append(route))
    visit(learner_client, f"/c/small/assignments/{item.assignment_id}/")
    exercise = locate_exercise(page, "poisson/fit")
    exercise.get_by_role("button", name="Submit").dispatch_event("click")
    expect(exercise.get_by_role("alert")).to_contain_text("no attempts left")
    [poll] = polls
    poll.fulfill(body='<div data-region="result">Incorrect</div>')
    expect(locate_verdict(exercise)).to_have_text("Incorrect", timeout=10_000)


def test_a_formula_in_a_heading_does_not_stop_the_script(course, learner, instructor_client, page, visit):
    correct_course(course, "What is the slope?", r"What is $\beta_1$?")
    submission = submit_answer(learner, "poisson/steps")
    visit(instructor_client, get_staff_url("exercise_report", submission.exercise_id))
    expect(page.locator("h3 math")).to_be_visible()
    expect(page.get_by_role("button", name="Automatic")).to_have_attribute("aria-pressed", "true", timeout=10_000)
