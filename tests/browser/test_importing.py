from pathlib import Path

import pytest
from playwright.sync_api import expect

from courses.accounts.models import User
from tests.support.banks import DATA_DIRECTORY
from tests.support.browser import find_accessibility_violations, locate_exercise, locate_verdict
from tests.support.jobs import run_ready_jobs

pytestmark = pytest.mark.needs("chromium")


def test_instructor_starts_course_from_bank_and_answers_its_questions(live_server, client, new_page, settings):
    user = User.objects.create(username="lecturer", name="Lecturer", can_create_courses=True)
    client.force_login(user)
    page = new_page(viewport={"width": 390, "height": 800})
    session = client.cookies[settings.SESSION_COOKIE_NAME]
    page.context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])

    page.goto(f"{live_server.url}/new-course/")
    page.get_by_role("link", name="A Moodle question bank").click()
    page.get_by_label("Title").fill("Bank")
    page.get_by_label("Moodle XML file").set_input_files(DATA_DIRECTORY / "moodle-export.xml")
    page.get_by_role("button", name="Upload and import").dblclick()
    expect(page.get_by_role("progressbar")).to_be_visible()
    run_ready_jobs()
    expect(page.locator("main")).to_contain_text("“gapselect” is not supported")
    assert user.bank_imports.count() == 1
    page.get_by_role("link", name="Check and start the course").click()
    page.get_by_role("button", name="Start the course").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    run_ready_jobs()
    expect(page.get_by_role("heading", name="Published", exact=True)).to_be_visible()

    page.goto(f"{live_server.url}/c/bank/lessons/numbers/")
    mean = locate_exercise(page, "numbers/mean")
    expect(mean).to_contain_text("A visit costs $5 or $10")
    with page.expect_download() as download:
        mean.get_by_role("link", name="the waits").click()
    assert download.value.suggested_filename == "waits 1.csv"
    assert Path(download.value.path()).read_bytes() == b"wait;ward\n3,5;A\n"
    mean.get_by_role("textbox").fill("3.9")
    mean.get_by_role("textbox").press("Enter")
    expect(locate_verdict(mean)).to_contain_text("Close.")

    page.goto(f"{live_server.url}/c/bank/lessons/choices/")
    links = locate_exercise(page, "choices/links")
    for stem, label in [("Binomial", "logit"), ("Poisson", "log"), ("Negative binomial", "identity")]:
        links.get_by_role("combobox", name=stem, exact=True).select_option(label=label)
    links.locator("form button.primary").click()
    expect(locate_verdict(links)).to_contain_text("67%")
    assert find_accessibility_violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") == 390
