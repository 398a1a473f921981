"""A short text answer, in Chromium."""

import pytest
from playwright.sync_api import expect

from courses.assessment.loading.loader import load_course
from tests.browser.test_scripts import visit  # noqa: F401
from tests.support.browser import find_accessibility_violations
from tests.support.factories import make_client, make_enrolment
from tests.support.scripts import create_course_files

pytestmark = pytest.mark.needs("chromium")

EXERCISES = """
exercises:
  - id: link
    prompt: Name the canonical link of the binomial family.
    text: {accept: [logit, log-odds], mistakes: {odds: {match: odds, credit: 0.5, feedback: Take the *logarithm*.}}}
"""


def test_a_text_is_answered_by_keyboard_on_a_phone(transactional_db, page, visit):  # noqa: F811
    course = load_course(create_course_files(EXERCISES, "## Links\n\n@exercise link"))
    page.set_viewport_size({"width": 360, "height": 740})
    visit(make_client(make_enrolment(course)), "/c/scripted/lessons/lesson/")
    answer = page.get_by_role("textbox", name="Your answer")
    answer.fill("Odds")
    answer.press("Enter")
    expect(page.get_by_text("Take the logarithm.")).to_be_visible(timeout=30_000)
    assert not find_accessibility_violations(page)
    answer.fill("Log Odds")
    answer.press("Enter")
    expect(page.get_by_text("That is right.")).to_be_visible(timeout=30_000)
