"""Uploads, discards and deletions that could lose data, and changes whose effect must be reported."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from courses.accounts.models import User
from courses.assessment.attempts.models import Submission
from courses.assessment.loading.loader import apply_plan, load_course
from courses.assessment.manual_grading.overrides import set_override
from courses.authoring.editing.models import DraftFile
from courses.authoring.editing.stale_uploads import find_stale_files
from courses.authoring.writing.forms import MAX_SOURCE_BYTES
from courses.content.models import Course, StoredQuestion
from courses.content.queries import load_course_files
from courses.enrolment.models import Role
from tests.courses.authoring.editing.test_revisions import (
    EXERCISES,
    LESSON,
    NEW_COURSE,
    post_edit,
    publish_revision,
    read_current_file,
    run_jobs_and_get_page,
    save_file,
)
from tests.support.factories import get_small_plan, make_assignment, make_client, make_enrolment, submit_answer
from tests.support.small_course import read_small_course, replace_in_file
from tests.support.staff import BASELINE, RATE_RATIO, get_staff_url, get_text, parse_main


@pytest.fixture
def colleague(course):
    return make_enrolment(course, Role.INSTRUCTOR, "Robert Wedderburn")


def upload_files(client, files):
    return client.post(get_staff_url("content"), {"file": SimpleUploadedFile("course.zip", files.to_zip())}).url


def post_decision(client, url, decision):
    client.post(
        url, {"decision": decision, "check": run_jobs_and_get_page(client, url).select_one("[name=check]")["value"]}
    )
    return run_jobs_and_get_page(client, url)


@pytest.mark.parametrize(("decision", "is_edit_kept"), [("merge", True), ("overwrite", False)])
def test_zip_from_an_older_download_conflicts_until_resolved(colleague, instructor_client, decision, is_edit_kept):
    publish_revision(make_client(colleague), post_edit(make_client(colleague), LESSON, "Cold", "Icy"))
    url = upload_files(instructor_client, replace_in_file(read_small_course(), EXERCISES, "The link", "A link"))
    page = publish_revision(instructor_client, url)
    assert page.ins.text == "+# Icy launches" and "A link" not in read_current_file(EXERCISES)
    post_decision(instructor_client, url, decision)
    publish_revision(instructor_client, url)
    assert "A link" in read_current_file(EXERCISES) and ("Icy" in read_current_file(LESSON)) == is_edit_kept


def test_find_stale_files_compares_each_file_with_its_history(course, instructor, colleague):
    original = read_small_course()
    current = replace_in_file(original, LESSON, "Cold", "Icy").with_file("notes.md", b"Notes")
    load_course(current, course, author=colleague.user)

    def find_paths(upload, author=instructor):
        return {
            file.path: file.is_edited
            for file in find_stale_files(upload, load_course_files(course), course, author.user_id)
        }

    assert find_paths(replace_in_file(current, LESSON, "The fit.", "My fit.")) == {}
    assert find_paths(replace_in_file(original, LESSON, "The fit.", "My fit.")) == {LESSON: True, "notes.md": False}
    same_line_edit = replace_in_file(current, LESSON, "Icy", "Frozen")
    assert find_paths(same_line_edit) == {LESSON: True} and find_paths(same_line_edit, colleague) == {}


def test_upload_discarded_by_a_colleague_is_kept_for_its_author(colleague, instructor_client):
    url = upload_files(instructor_client, replace_in_file(read_small_course(), LESSON, "Cold", "Icy"))
    colleague_client = make_client(colleague)
    colleague_client.post(url, {"decision": "discard"})
    assert url not in colleague_client.get(get_staff_url("content")).text
    assert url in instructor_client.get(get_staff_url("content")).text
    page = run_jobs_and_get_page(instructor_client, url)
    assert "Robert Wedderburn discarded" in get_text(page)
    instructor_client.post(url, {"decision": "resume"})
    publish_revision(instructor_client, url)
    assert "Icy" in read_current_file(LESSON)


@pytest.mark.any_database
def test_editor_accepts_text_up_to_its_limit_and_returns_longer_text(instructor_client):
    url = f"{get_staff_url('edit_file')}?file=data/large.csv"
    text = "1\r\n" * (MAX_SOURCE_BYTES // 2)
    assert instructor_client.post(url, {"text": text}).status_code == 302
    assert len(DraftFile.objects.get().content) == MAX_SOURCE_BYTES
    page = parse_main(instructor_client.post(url, {"text": text + "last"}))
    assert "up to 3 MiB" in get_text(page.select_one(".errorlist")) and page.textarea.text.endswith("last")


@pytest.mark.any_database
def test_course_from_a_zip_starts_private(instructor, instructor_client):
    User.objects.update(can_create_courses=True)
    form = NEW_COURSE | {"file": SimpleUploadedFile("course.zip", read_small_course().to_zip())}
    url = instructor_client.post("/new-course/?from=zip", form).url
    assert "starts private" in get_text(run_jobs_and_get_page(instructor_client, url))
    publish_revision(instructor_client, url)
    assert not Course.objects.get(slug="guz-2028").is_public


@pytest.mark.parametrize("should_redraw", [True, False])
@pytest.mark.any_database
def test_data_correction_reaches_resamples_only_if_redrawn(instructor_client, should_redraw):
    resamples = StoredQuestion.objects.filter(is_current=True, variant__gt=0, exercise__slug=RATE_RATIO)
    url = post_edit(instructor_client, "data/crab.csv", "8,1,3.05,28.3", "8,1,3.05,28.37")
    assert "keep its values: poisson/rate-ratio, poisson/steps." in get_text(
        run_jobs_and_get_page(instructor_client, url)
    )
    if should_redraw:
        assert "drawn again from the new data" in get_text(post_decision(instructor_client, url, "redraw"))
    publish_revision(instructor_client, url)
    assert "28.37" in read_current_file("data/crab.csv")
    assert resamples.filter(body__contains="28.37").exists() == should_redraw


@pytest.mark.any_database
def test_unlisted_lesson_is_checked_and_can_still_be_published(instructor_client):
    def check_file(path, text):
        save_file(instructor_client, path, text)
        url = instructor_client.post(get_staff_url("publish_draft")).url
        page_text = get_text(run_jobs_and_get_page(instructor_client, url))
        publish_revision(instructor_client, url)
        assert read_current_file(path) == text
        return page_text

    assert "must be fixed" not in check_file("week-3/lesson.md", "# Week 3\n\nText.\n")
    assert "week-3/exercises.yaml:1" in check_file("week-3/exercises.yaml", "exercsies: []\n")


def test_delete_course_needs_its_slug_and_leaves_accounts_and_other_courses(
    course, learner, instructor, instructor_client
):
    other_course = apply_plan(get_small_plan(), "other")
    other_submission = submit_answer(make_enrolment(other_course), BASELINE)
    item = make_assignment(course, RATE_RATIO).items.get()
    submit_answer(learner, item)
    set_override(learner, item.exercise, item, 0.5, "", instructor.user)
    assert "nothing was deleted" in get_text(
        parse_main(instructor_client.post(get_staff_url("delete_course"), {"slug": "other"}))
    )
    assert "is deleted" in instructor_client.post(get_staff_url("delete_course"), {"slug": "small"}, follow=True).text
    assert Course.objects.get() == other_course and Submission.objects.get() == other_submission
    assert User.objects.filter(pk=learner.user_id).exists()
