"""A term from roster to export. R gives the mean of sat ~ weight as 0.6515 at 0 kg and 1.1746 at 1 kg."""

import csv
from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from tests.support.browser import NEW_PASSWORD, find_accessibility_violations, locate_exercise, locate_verdict, sign_in
from tests.support.jobs import run_ready_jobs

pytestmark = pytest.mark.needs("chromium")

ROSTER_CSV = "Güz dönemi\nÖğrenci No;Adı;Soyadı;Şube\n007;Çağrı;Işık;A\n008;Gül;Şahin;B\n009;;;B\n".encode("cp1254")


def click_and_wait(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=True).first.click()


def follow_links(page, *links):
    for name in links:
        click_and_wait(page, name, "link")


def check_page(page):
    assert find_accessibility_violations(page) == []


def download_rows(page, control):
    with page.expect_download() as download:
        control.click()
    with download.value.path().open(encoding="utf-8-sig") as file:
        return {row["Student ID"]: row for row in csv.DictReader(file)}


def format_future_time(hours):
    return f"{timezone.now() + timedelta(hours=hours):%Y-%m-%dT%H:%M}"


def import_roster(page):
    follow_links(page, "Roster", "Import a class list")
    page.get_by_label("Class list").set_input_files({"name": "sinif.csv", "mimeType": "text/csv", "buffer": ROSTER_CSV})
    page.get_by_label("Language of the spreadsheet").select_option("tr")
    click_and_wait(page, "Show the preview")
    expect(page.get_by_role("alert")).to_contain_text("Line 5: This row has no name")
    check_page(page)
    click_and_wait(page, "Import")
    check_page(page)
    follow_links(page, "Sign-in links")
    return download_rows(page, page.get_by_role("button", name="Download the missing links"))


def create_assignment(page):
    follow_links(page, "Assignments", "New assignment")
    page.get_by_label("Title").fill("Homework")
    page.locator("summary").first.click()
    page.get_by_role("checkbox", name="The baseline").check()
    page.get_by_label("Points for The baseline").fill("10")
    page.get_by_label("Due", exact=True).fill(format_future_time(-2))
    page.get_by_label("Days to accept late work").fill("3")
    page.get_by_label("Percent lost for each late day").fill("10")
    check_page(page)
    click_and_wait(page, "Save")


def submit_late_answer(page, link):
    page.goto(link)
    check_page(page)
    page.get_by_label("Username").fill("cagri")
    page.get_by_label("New password").fill(NEW_PASSWORD)
    click_and_wait(page, "Make my account")
    with page.expect_navigation():
        page.get_by_role("link", name="Homework").first.click()
    exercise = locate_exercise(page, "poisson/baseline")
    exercise.get_by_role("textbox").fill("0.652")
    exercise.get_by_role("button", name="Submit").click()
    expect(locate_verdict(exercise)).to_contain_text("Correct")


def grant_extension(page):
    follow_links(page, "Assignments", "Extensions")
    page.get_by_label("Learner").select_option(label="Çağrı Işık (007)")
    page.get_by_label("New due time").fill(format_future_time(24))
    click_and_wait(page, "Save the extension")
    check_page(page)


def correct_key(page):
    follow_links(page, "Content")
    check_page(page)
    page.get_by_label("More actions: Counting crabs").click()
    follow_links(page, "Edit the exercises as YAML")
    source = page.locator("textarea.source").input_value()
    page.get_by_role("textbox", name="Source").press("Control+A")
    page.keyboard.press("Delete")
    page.keyboard.insert_text(source.replace("{weight: 0}, digits", "{weight: 1}, digts"))
    expect(page.get_by_text("Saved in your draft")).to_be_visible()
    click_and_wait(page, "Check and publish")
    run_ready_jobs()
    follow_links(page, "poisson/exercises.yaml:25")
    expect(page.get_by_role("textbox", name="Source")).to_be_focused()
    check_page(page)
    for _ in "ts: 3}":
        page.keyboard.press("Backspace")
    page.keyboard.insert_text("its: 3}")
    expect(page.get_by_text("Saved in your draft")).to_be_visible()
    for button in ("Check and publish", "Publish", "See whose marks would change", "Apply the new verdicts"):
        click_and_wait(page, button)
        run_ready_jobs()
    expect(page.get_by_text("The new verdicts have been applied")).to_be_visible()


def override_score(page, url):
    page.goto(url)
    page.get_by_text("Override this mark").click()
    page.locator("form input[type=number], form input[inputmode]").first.fill("7")
    page.locator("textarea").fill("Right for the question as it was asked.")
    click_and_wait(page, "Save the override")


def test_a_term_from_roster_to_export(live_server, course, instructor, new_page):
    instructor.user.set_password(NEW_PASSWORD)
    instructor.user.save()
    staff_base_url, page, learner_page = f"{live_server.url}/c/small/teach/", new_page(), new_page()

    def get_exported_total():
        page.goto(f"{staff_base_url}gradebook/export/")
        rows = download_rows(page, page.locator("[href*='/export/csv/'], [formaction*='/export/csv/']").first)
        assert {student_id: row["Name"] for student_id, row in rows.items()} == {
            "007": "Çağrı Işık",
            "008": "Gül Şahin",
        }
        return float(rows["007"]["Homework total (out of 10)"])

    sign_in(page, live_server.url, instructor.user.username, NEW_PASSWORD)
    page.goto(staff_base_url)
    links = import_roster(page)
    create_assignment(page)
    submit_late_answer(learner_page, links["007"]["Link"])
    assert get_exported_total() == 9
    grant_extension(page)
    assert get_exported_total() == 10
    correct_key(page)
    assert get_exported_total() == 0
    submission = course.enrolments.get(student_id="007").submissions.get()
    override_score(page, f"{staff_base_url}gradebook/submissions/{submission.pk}/")
    assert get_exported_total() == 7
    learner_page.reload()
    expect(learner_page.get_by_role("main")).to_contain_text("Right for the question as it was asked.")
    expect(learner_page.get_by_role("main")).to_contain_text("7 of 10")
