"""Displays inside an exercise, in Chromium."""

import pytest
from playwright.sync_api import expect

from courses.assessment.loading.loader import load_course
from tests.browser.test_scripts import visit  # noqa: F401
from tests.support.browser import find_accessibility_violations
from tests.support.displays import create_course_files
from tests.support.factories import make_assignment, make_client, make_enrolment

pytestmark = pytest.mark.needs("chromium")

EXERCISES = """
models:
  line: {data: crab.csv, formula: sat ~ weight, family: poisson}
displays:
  bins: {histogram: {data: crab.csv, column: weight}}
  boxes: {box_plot: {data: crab.csv, column: weight, by: color}}
  counts: {cross_table: {data: crab.csv, rows: color, columns: spine, blank: {"2": [Total]}}}
  gaps: {summary: {model: line, blank: {weight: [statistic]}}}
  slide: {prediction_explorer: {model: line, x: weight}}
exercises:
  - id: read
    prompt: '::: show counts :::'
    hints: ['::: show slide :::']
    parts:
      - {id: z, prompt: 'What is (a)? ::: show gaps :::', number: {model: line, statistic: weight}}
      - id: kind
        prompt: Which compares groups?
        choice: {options: {a: {text: '::: show bins :::'}, b: {text: '::: show boxes :::', right: true}}}
"""


def test_displays_in_an_assignment_work_on_a_phone(transactional_db, page, visit):  # noqa: F811
    course = load_course(create_course_files(EXERCISES))
    assignment = make_assignment(course, "one/read")
    page.set_viewport_size({"width": 360, "height": 740})
    visit(make_client(make_enrolment(course)), f"/c/figures/assignments/{assignment.pk}/")
    page.get_by_role("img", name="Box plot.").click()
    expect(page.get_by_role("radio", name="Box plot.")).to_be_checked()
    assert page.locator(".display img").evaluate_all("images => images.map(image => image.naturalWidth)") == [350, 350]
    page.get_by_role("button", name="hint").click()
    expect(page.locator('[data-reading="fitted"]')).to_contain_text(".", timeout=30_000)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert find_accessibility_violations(page) == []
