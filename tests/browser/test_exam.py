from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from courses.assessment.exams.closing import close_expired_instances
from tests.support.browser import append_code, find_accessibility_violations, locate_exercise
from tests.support.exams import BASELINE, ExamClient, make_exam

pytestmark = pytest.mark.needs("chromium")


def test_an_exam_survives_a_second_device_a_lost_connection_and_expiry(
    live_server, course, learner, instructor_client, new_page, settings
):
    student = ExamClient(learner, make_exam(course, BASELINE, "poisson/fit", start_code="OWL"))

    def open_page(client, name, **options):
        page, session = new_page(**options), client.cookies[settings.SESSION_COOKIE_NAME]
        page.context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(live_server.url + student.get_url(name))
        return page

    def type_answer(page, text, expected_message):
        locate_exercise(page, BASELINE).locator("[name=answer]").fill(text)
        expect(locate_exercise(page, BASELINE)).to_contain_text(expected_message, timeout=15_000)

    phone = open_page(student.client, "assignment", viewport={"width": 390, "height": 800})
    phone.get_by_label("Start code").fill("owl")
    assert find_accessibility_violations(phone) == []
    with phone.expect_navigation():
        phone.get_by_role("button", name="Start the exam").click()
    expect(phone.get_by_role("timer")).to_contain_text("0:29:")
    laptop = open_page(student.client, "assignment")

    code = locate_exercise(phone, "poisson/fit")
    append_code(code, "python", "model = 1")
    code.locator('[data-code-language][value="r"]').check()
    type_answer(phone, "1.111", "Saved")
    type_answer(laptop, "2.222", "changed in another window")
    assert "1.111" in student.get_row(BASELINE).answers
    laptop.get_by_role("button", name="Save this answer").click()
    expect(laptop.locator("#exam")).to_contain_text("All changes are saved")
    assert "2.222" in student.get_row(BASELINE).answers
    assert "model = 1" in student.get_row("poisson/fit").answers
    assert find_accessibility_violations(phone) == []
    assert phone.evaluate("document.documentElement.scrollWidth") == 390

    laptop.route("**/exam-answers/**", lambda route: route.abort())
    type_answer(laptop, "3.333", "cannot be reached")
    laptop.reload()
    laptop.unroute("**/exam-answers/**")
    expect(laptop.locator("#exam")).to_contain_text("All changes are saved", timeout=15_000)
    assert "3.333" in student.get_row(BASELINE).answers

    live_page = open_page(instructor_client, "live_exam")
    expect(live_page.locator("tbody")).to_contain_text("In progress")
    assert find_accessibility_violations(live_page) == []

    student.exam.instances.update(deadline_at=timezone.now() - timedelta(seconds=4))
    type_answer(laptop, "4.444", "this change was not saved")
    close_expired_instances()
    assert "3.333" in learner.submissions.get(exercise__slug=BASELINE).answers
