"""Double clicks, lost connections, reloads and deadlines must lose nothing, and must not misattribute a verdict."""

import re
from datetime import timedelta
from threading import Event

import pytest
from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from courses.assessment.manual_grading.overrides import set_override
from courses.assessment.submissions.grading import record_verdict
from courses.authoring.editing.models import DraftFile
from courses.common.idempotency import IdempotencyMiddleware
from courses.integrations.roster.links import create_links, find_valid_link
from grading.core.verdicts import PartVerdict, Status, Verdict
from tests.browser.test_scripts import visit  # noqa: F401
from tests.support.browser import NEW_PASSWORD, find_accessibility_violations, locate_exercise, locate_verdict, sign_in
from tests.support.factories import make_assignment, submit_answer
from tests.support.staff import BASELINE, RATE_RATIO, correct_course, get_score, get_staff_url

pytestmark = pytest.mark.needs("chromium")
expect.set_options(timeout=60_000)

LESSON_PATH = "/c/small/lessons/poisson/"
UNSENT_NOTE = "The answer above has not been submitted."
# Two separate clicks, 350 ms apart, from inside the page: Playwright would wait for the first navigation.
CLICK_TWICE = "button => { button.click(); setTimeout(() => button.click(), 350); }"


@pytest.fixture
def open_page(visit):  # noqa: F811
    return visit


def click_submit(exercise):
    # Playwright would wait for aria-disabled to clear, but a user can click regardless.
    exercise.get_by_role("button", name="Submit", exact=True).click(force=True)


@pytest.fixture
def click_twice(monkeypatch):
    """Clicks again while the server holds its response to the first click, as on a slow network."""
    call_middleware, post_paths, has_duplicate = IdempotencyMiddleware.__call__, [], Event()

    def delay_first_response(middleware, request):
        response = call_middleware(middleware, request)
        if request.method == "POST":
            post_paths.append(request.path)
            has_duplicate.wait(30) if len(post_paths) == 1 else has_duplicate.set()
        return response

    monkeypatch.setattr(IdempotencyMiddleware, "__call__", delay_first_response)
    yield lambda button: button.evaluate(CLICK_TWICE)
    assert len(post_paths) == 2


def test_second_click_on_submit_uses_no_attempt(course, learner, learner_client, page, open_page):
    assignment = make_assignment(course, BASELINE, max_attempts=9)
    open_page(learner_client, f"/c/small/assignments/{assignment.pk}/")
    exercise = locate_exercise(page, BASELINE)
    for attempt_count, gap_milliseconds in enumerate([0, 100, 350], 1):
        exercise.get_by_role("textbox").fill(f"{attempt_count}.111")
        click_submit(exercise)
        page.wait_for_timeout(gap_milliseconds)
        click_submit(exercise)
        expect(exercise.locator("[data-submit]")).to_have_attribute("aria-disabled", "false")
        assert learner.submissions.count() == attempt_count
    exercise.get_by_role("textbox").fill("0.652")
    exercise.get_by_role("button", name="Submit").dblclick(delay=100)
    expect(locate_verdict(exercise)).to_contain_text("Correct")
    assert learner.submissions.count() == 4


def test_double_click_creates_one_enrolment(click_twice, course, instructor_client, page, open_page):
    open_page(instructor_client, get_staff_url("new_person"))
    page.get_by_label("Full name").fill("Ronald Fisher")
    click_twice(page.locator("main button.primary"))
    expect(page.get_by_text("Ronald Fisher is saved.")).to_be_visible()
    assert course.enrolments.filter(name="Ronald Fisher").count() == 1


def test_double_click_on_a_sign_in_link_signs_in(click_twice, instructor, live_server, page):
    [(_, token)] = create_links([instructor.course.enrolments.create(name="Ada")], instructor)
    page.goto(live_server.url + reverse("courses:follow_link", args=[token]))
    page.get_by_label("Username").fill("ada")
    page.get_by_label("New password").fill(NEW_PASSWORD)
    click_twice(page.get_by_role("button", name="Make my account"))
    expect(page.get_by_text("You are signed in as ada.")).to_be_visible()


def test_double_click_downloads_working_links(click_twice, course, instructor_client, page, open_page):
    course.enrolments.create(name="Ada")
    open_page(instructor_client, get_staff_url("class_links"))
    with page.expect_download() as download:
        click_twice(page.get_by_role("button", name="Download the missing links"))
    assert find_valid_link(re.search(r"/([\w-]{32})/", download.value.path().read_text())[1])


def test_repeat_after_another_action_does_not_replay_revoked_links(
    course, instructor, instructor_client, page, open_page
):
    create_links([course.enrolments.create(name="Ada")], instructor)
    course.enrolments.create(name="Blaise")
    open_page(instructor_client, get_staff_url("class_links"))
    page.on("dialog", lambda dialog: dialog.accept())
    for label in ("Download the missing links", "Replace all links"):
        with page.expect_download():
            page.get_by_role("button", name=label).click()
    page.get_by_role("button", name="Download the missing links").click()
    expect(page.get_by_text("Everybody has a link already")).to_be_visible()


def test_answer_corrected_while_offline_replaces_the_pending_one(course, learner, learner_client, page, open_page):
    assignment = make_assignment(course, "poisson/link", max_attempts=1, feedback_release="after-close")
    open_page(learner_client, f"/c/small/assignments/{assignment.pk}/")
    exercise = locate_exercise(page, "poisson/link")
    page.context.set_offline(True)
    for option in ("The logit", "The log"):
        exercise.get_by_label(option, exact=True).check()
        click_submit(exercise)
        expect(exercise).to_contain_text("cannot be reached")
    page.context.set_offline(False)
    expect(exercise.get_by_text("Your answer is saved")).to_be_visible()
    assert learner.submissions.get().status == "correct"


def test_pending_answer_is_sent_after_a_reload(learner, learner_client, page, open_page):
    open_page(learner_client, LESSON_PATH)
    exercise = locate_exercise(page, BASELINE)
    page.route("**/submit/*", lambda route: route.abort())
    exercise.get_by_role("textbox").fill("0.652")
    click_submit(exercise)
    page.reload()
    expect(exercise).to_contain_text("cannot be reached")
    page.unroute("**/submit/*")
    expect(locate_verdict(exercise)).to_contain_text("Correct")
    assert learner.submissions.count() == 1


def test_verdict_is_hidden_while_the_form_shows_another_answer(learner, learner_client, page, open_page):
    submit_answer(learner, BASELINE, "0.652")
    open_page(learner_client, LESSON_PATH)
    exercise = locate_exercise(page, BASELINE)
    verdict, note = exercise.get_by_text("Correct", exact=True), exercise.get_by_text(UNSENT_NOTE)
    expect(verdict).to_be_visible()
    exercise.get_by_role("textbox").fill("9.9")
    page.reload()
    expect(note).to_be_visible()
    expect(verdict).to_be_hidden()
    assert find_accessibility_violations(page) == []
    exercise.get_by_role("textbox").fill("0.652")
    expect(verdict).to_be_visible()
    expect(note).to_be_hidden()


def test_override_replaces_the_verdict_and_code_output_survives_a_reload(
    learner, instructor, learner_client, page, open_page
):
    set_override(learner, submit_answer(learner, BASELINE, "9.999").exercise, None, 1, "", instructor.user)
    submission = submit_answer(learner, "poisson/fit", "oops", language="python")
    verdict = Verdict.from_parts([PartVerdict(Status.INCORRECT, id="answer", output="NameError: oops")])
    record_verdict(submission, submission.question_id, verdict, "submission")
    open_page(learner_client, LESSON_PATH)
    expect(locate_exercise(page, BASELINE).get_by_text("set your mark to 100%")).to_be_visible()
    expect(locate_exercise(page, BASELINE).get_by_text("Incorrect", exact=True)).to_be_hidden()
    expect(locate_exercise(page, "poisson/fit").get_by_text("NameError: oops")).to_be_visible()
    expect(locate_exercise(page, "poisson/fit").get_by_text(UNSENT_NOTE)).to_be_hidden()


def test_another_variant_keeps_unsent_work_in_linked_exercises(course, learner_client, page, open_page):
    correct_course(course, "variants: {count: 3, data: resample}", "variants: {same_as: rate-ratio}")
    open_page(learner_client, LESSON_PATH)
    linked_exercise = locate_exercise(page, "poisson/steps")
    linked_exercise.get_by_role("textbox").first.fill("0.58")
    locate_exercise(page, RATE_RATIO).get_by_role("button", name="Try another variant").click()
    expect(linked_exercise).to_contain_text("Your unsent answer is kept")
    page.reload()
    expect(linked_exercise).to_contain_text("Your own data")
    expect(linked_exercise.get_by_role("textbox").first).to_have_value("0.58")


def test_long_written_answer_is_reported_and_not_truncated(learner_client, page, open_page):
    open_page(learner_client, LESSON_PATH)
    exercise, text = locate_exercise(page, "poisson/explain"), "word " * 2001
    exercise.get_by_role("textbox").focus()
    page.keyboard.insert_text(text)
    click_submit(exercise)
    expect(locate_verdict(exercise)).to_contain_text("too long")
    expect(exercise.get_by_role("textbox")).to_have_value(text)


def test_open_page_detects_the_deadline_and_confirms_a_late_attempt(course, learner, learner_client, page, open_page):
    due_at = (timezone.now() + timedelta(hours=1)).replace(second=0, microsecond=0)
    assignment = make_assignment(course, BASELINE, due_at=due_at, late_days=2, late_percent_per_day=20, counting="last")
    item = assignment.items.get()
    submission = submit_answer(learner, item, now=timezone.now() - timedelta(hours=2))
    page.clock.install()
    open_page(learner_client, f"/c/small/assignments/{assignment.pk}/")
    exercise = locate_exercise(page, BASELINE)
    exercise.get_by_role("textbox").fill("0.6515")
    # The server's clock is real, so the deadline is moved back to match the browser's.
    course.assignments.update(due_at=submission.received_at + timedelta(hours=1))
    page.clock.fast_forward("01:02:00")
    expect(exercise).to_contain_text("An answer now loses 20%")
    expect(page.locator("#assignment-state")).to_contain_text("Accepting late work")
    click_submit(exercise)
    expect(exercise.get_by_role("alert")).to_contain_text("The last attempt counts")
    assert get_score(learner, BASELINE, item) == 1
    exercise.get_by_role("button", name="Submit late").click()
    expect(locate_verdict(exercise)).to_contain_text("received late")
    assert get_score(learner, BASELINE, item) == 0.8


@pytest.mark.parametrize("uses_another_tab", [True, False])
def test_edit_survives_signing_in_again(instructor, live_server, page, uses_another_tab):
    instructor.user.set_password(NEW_PASSWORD)
    instructor.user.save()
    credentials = (live_server.url, instructor.user.username, NEW_PASSWORD)
    editor_url = f"{live_server.url}{get_staff_url('edit_file')}?file=poisson/lesson.md"
    sign_in(page, *credentials)
    page.goto(editor_url)
    editor = page.get_by_role("textbox", name="Source")
    expect(page.locator(".cm-content")).to_be_visible()
    page.context.clear_cookies(name="sessionid")
    editor.press("Control+A")
    editor.press("Delete")
    page.keyboard.insert_text("# An hour's work")
    expect(page.get_by_text("Not saved yet")).to_be_visible()
    if uses_another_tab:
        sign_in(page.context.new_page(), *credentials)
    else:
        page.once("dialog", lambda dialog: dialog.accept())
        sign_in(page, *credentials)
        page.goto(editor_url)
        expect(page.get_by_text("has been restored")).to_be_visible()
    expect(page.get_by_text("Saved in your draft")).to_be_visible()
    assert bytes(DraftFile.objects.get().content) == b"# An hour's work"
