from datetime import UTC, datetime

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from courses.authoring.drafting import drafts
from courses.authoring.editing import jobs
from courses.authoring.editing.file_text import read_file_text
from courses.authoring.editing.forms import FAMILIES
from courses.authoring.editing.models import DraftFile, Revision
from courses.content.files import CourseFiles, read_zip
from courses.content.models import Course
from courses.content.queries import load_course_files
from courses.enrolment.models import Role
from courses.jobs.models import Job
from glmkit.models.registry import MODEL_TYPES
from tests.support.factories import make_assignment, make_client, make_enrolment, submit_answer
from tests.support.jobs import run_ready_jobs
from tests.support.small_course import read_small_course, replace_in_file
from tests.support.staff import BASELINE, RATE_RATIO, get_staff_url, get_text, parse_main

LESSON, EXERCISES = "challenger/lesson.md", "poisson/exercises.yaml"
NEW_COURSE = {"title": "Güz 2028", "time_zone": "Europe/Tallinn"}


def run_jobs_and_get_page(client, url):
    run_ready_jobs()
    assert not Job.objects.exclude(error="").exists()
    return parse_main(client.get(url, follow=True))


def save_file(client, path, text):
    return client.post(f"{get_staff_url('edit_file')}?file={path}", {"text": text.replace("\n", "\r\n")})


def post_edit(client, path, old, new):
    """Saves an edit of the first version to the client's draft, and returns the URL of its revision."""
    save_file(client, path, replace_in_file(read_small_course(), path, old, new).contents[path].decode())
    return client.post(get_staff_url("publish_draft")).url


def publish_revision(client, url):
    client.post(
        url, {"decision": "publish", "check": run_jobs_and_get_page(client, url).select_one("[name=check]")["value"]}
    )
    return run_jobs_and_get_page(client, url)


def read_current_file(path):
    return load_course_files(Course.objects.get(slug="small")).contents[path].decode()


@pytest.fixture
def creator_client(instructor):
    instructor.user.can_create_courses = True
    instructor.user.save()
    return make_client(instructor)


def test_a_typos_fix_is_shown_then_published_and_needs_no_code_run(instructor_client):
    url = post_edit(instructor_client, LESSON, "A logistic", "One logistic")
    page = run_jobs_and_get_page(instructor_client, url)
    assert page.ins.text == "+One logistic regression." and "Not tried" not in get_text(page)
    assert "One logistic" not in read_current_file(LESSON)
    publish_revision(instructor_client, url)
    assert "One logistic regression.\n" in read_current_file(LESSON)


@pytest.mark.needs("sandbox")
@pytest.mark.any_database
def test_an_edited_solution_is_run(instructor_client, sandbox):
    url = post_edit(instructor_client, EXERCISES, 'np.exp(model.params["weight"])', 'model.params["weight"]')
    run_ready_jobs(sandbox)
    assert "this solution is marked" in get_text(parse_main(instructor_client.get(url)))


@pytest.mark.any_database
def test_an_error_links_to_its_line_and_its_form_and_blocks_publishing(instructor_client):
    url = post_edit(instructor_client, EXERCISES, "{weight: 0}, digits", "{weight: 0}, digts")
    page = publish_revision(instructor_client, url)
    form_link, source_link = page.select(".validation-issues a")
    assert form_link["href"] == get_staff_url("edit_exercise", "poisson", "baseline")
    assert source_link.text == f"{EXERCISES}:25"
    assert "digts" in parse_main(instructor_client.get(source_link["href"])).textarea.text
    assert "digts" not in read_current_file(EXERCISES)


def test_a_changed_key_offers_a_regrade(learner, instructor_client):
    submit_answer(learner, BASELINE)
    url = post_edit(instructor_client, EXERCISES, "{weight: 0}", "{weight: 1}")
    assert "poisson/baseline : 1 submission." in get_text(run_jobs_and_get_page(instructor_client, url))
    assert publish_revision(instructor_client, url).select_one(f"form[action='{get_staff_url('remarking')}']")


def test_drafts_that_change_different_lines_are_merged_and_checked_again(course, instructor_client):
    colleague = make_client(make_enrolment(course, Role.INSTRUCTOR))
    colleague_url = post_edit(colleague, LESSON, "The fit.", "Their fit.")
    url = post_edit(instructor_client, LESSON, "Cold", "Icy")
    check = run_jobs_and_get_page(instructor_client, url).select_one("[name=check]")["value"]
    publish_revision(colleague, colleague_url)
    instructor_client.post(url, {"decision": "publish", "check": check})
    assert "The course has changed" in get_text(run_jobs_and_get_page(instructor_client, url))
    assert "Icy" not in read_current_file(LESSON)
    publish_revision(instructor_client, url)
    assert "Icy" in read_current_file(LESSON) and "Their fit." in read_current_file(LESSON)
    assert not DraftFile.objects.exists()


@pytest.mark.parametrize(("decision", "expected_title"), [("keep", "Icy"), ("discard", "Frozen")])
def test_drafts_that_change_one_line_conflict_until_resolved(course, instructor_client, decision, expected_title):
    colleague, changes_url = make_client(make_enrolment(course, Role.INSTRUCTOR)), get_staff_url("draft_changes")
    save_file(instructor_client, "notes.md", "Notes")
    post_edit(instructor_client, LESSON, "Cold", "Icy")
    publish_revision(colleague, post_edit(colleague, LESSON, "Cold", "Frozen"))
    page = parse_main(instructor_client.post(get_staff_url("publish_draft"), follow=True))
    assert [line.text for line in page.select("ins")] == ["+# Frozen launches", "+# Icy launches", "+Notes"]
    instructor_client.post(changes_url, {decision: LESSON, "seen": page.select_one("[name=seen]")["value"]})
    publish_revision(instructor_client, instructor_client.post(get_staff_url("publish_draft")).url)
    assert read_current_file(LESSON).startswith(f"# {expected_title}") and read_current_file("notes.md") == "Notes"


def test_an_edit_after_the_check_is_neither_published_unchecked_nor_lost(instructor_client):
    url = post_edit(instructor_client, LESSON, "Cold", "Icy")
    check = run_jobs_and_get_page(instructor_client, url).select_one("[name=check]")["value"]
    instructor_client.post(url, {"decision": "publish", "check": check})
    save_file(instructor_client, "notes.md", "Notes")
    assert "notes.md" in get_text(run_jobs_and_get_page(instructor_client, url))
    assert Course.objects.get().version == 1 and DraftFile.objects.count() == 2


def test_a_pending_edit_of_an_earlier_release_moves_to_the_draft(course, instructor, instructor_client):
    fields = {"origin": "edit", "step": "faulty", "name": LESSON, "given": b"# Kept", "base_version": 1}
    revision = course.revisions.create(author=instructor.user, **fields)
    response = instructor_client.post(get_staff_url("revision", revision.pk), {"decision": "move"}, follow=True)
    assert parse_main(response).ins.text == "+# Kept" and not Revision.objects.exists()


def test_an_empty_course_opens_at_its_first_steps(creator_client):
    url = creator_client.post("/new-course/?from=empty", NEW_COURSE).url
    assert run_jobs_and_get_page(creator_client, url).select_one(".first-steps [type=file]")


def test_an_upload_that_would_undo_a_later_edit_is_shown_again_before_it_does(instructor_client):
    downloaded = read_zip(instructor_client.get(get_staff_url("download_course", 1)).content)
    assert downloaded == read_small_course()
    upload = SimpleUploadedFile("course.zip", replace_in_file(downloaded, EXERCISES, "The link", "A link").to_zip())
    url = instructor_client.post(get_staff_url("content"), {"file": upload}).url
    publish_revision(instructor_client, post_edit(instructor_client, LESSON, "Cold", "Icy"))
    page = publish_revision(instructor_client, url)
    assert (
        "older download" in get_text(page)
        and "+# Icy launches" in get_text(page)
        and "Icy" in read_current_file(LESSON)
    )


@pytest.mark.parametrize("is_same_grader", [True, False])
def test_a_new_course_is_published_with_the_variants_that_were_checked(creator_client, monkeypatch, is_same_grader):
    form = NEW_COURSE | {"file": SimpleUploadedFile("course.zip", read_small_course().to_zip())}
    url = creator_client.post("/new-course/?from=zip", form).url
    page = run_jobs_and_get_page(creator_client, url)
    checked_secret = Revision.objects.get().report["new_secret"]
    if is_same_grader:
        monkeypatch.setattr(jobs, "plan_load", lambda *arguments: pytest.fail("The course was built again."))
    else:
        monkeypatch.setattr(jobs, "_plan_cache", {})
    publish_revision(creator_client, url)
    assert Course.objects.get(slug="guz-2028").secret == checked_secret not in str(page)


def test_a_file_that_is_no_zip_is_named(creator_client):
    form = NEW_COURSE | {"file": SimpleUploadedFile("notes.zip", b"notes")}
    url = creator_client.post("/new-course/?from=zip", form).url
    assert "notes.zip : this is not a readable zip" in get_text(run_jobs_and_get_page(creator_client, url))


@pytest.mark.parametrize(
    ("weeks", "due_at", "is_published"), [(26, datetime(2027, 8, 2, 20, 59, tzinfo=UTC), True), ("", None, False)]
)
def test_a_copy_has_the_assignments_but_no_enrolments_and_a_new_secret(
    course, learner, creator_client, weeks, due_at, is_published
):
    times = {"opens_at": datetime(2027, 1, 25, tzinfo=UTC), "due_at": datetime(2027, 2, 1, 23, 59, tzinfo=UTC)}
    make_assignment(course, RATE_RATIO, points=5, **times)
    url = creator_client.post("/new-course/?from=copy", NEW_COURSE | {"source": course.pk, "weeks_later": weeks}).url
    assert "Your course is ready" in get_text(run_jobs_and_get_page(creator_client, url))
    copy = Course.objects.get(slug="guz-2028")
    homework = copy.assignments.get()
    assert (homework.due_at, homework.is_published, homework.items.get().points) == (due_at, is_published, 5)
    assert homework.items.get().exercise.course == copy and copy.enrolments.get().is_instructor
    assert copy.secret != course.secret and not copy.is_public


def test_only_course_creators_start_courses_and_only_from_courses_that_they_teach(creator_client, learner_client):
    assert learner_client.post("/new-course/", NEW_COURSE).status_code == 403
    creator_client.post("/new-course/?from=copy", NEW_COURSE | {"source": Course.objects.create(slug="other").pk})
    assert not Revision.objects.exists()


def test_a_course_is_drafted_from_data_and_a_wrong_formula_needs_no_second_upload(creator_client, monkeypatch):
    monkeypatch.setattr(drafts, "VARIANT_COUNT", 2)
    model = {"formula": "failure ~ temprature", "family": "binomial", "language": "en"}
    data = SimpleUploadedFile("flights.csv", read_small_course().contents["data/challenger.csv"])
    url = creator_client.post("/new-course/?from=data", NEW_COURSE | model | {"file": data}).url
    assert "temprature" in get_text(run_jobs_and_get_page(creator_client, url).select_one("[role=alert]"))
    creator_client.post(url, model | {"formula": "failure ~ temperature"})
    form = parse_main(creator_client.get(publish_revision(creator_client, url).select_one("a.primary")["href"]))
    assert len(form.select(".pick [checked]")) == Course.objects.get(slug="guz-2028").exercises.count() > 5


def test_a_draft_names_the_columns_that_it_omits_and_publishes_those_requested(creator_client, monkeypatch):
    monkeypatch.setattr(drafts, "VARIANT_COUNT", 2)
    rows = "".join(f"{x},{x * 7 % 5},p{x},s{x % 2},{x % 3}\n" for x in range(12))
    data = SimpleUploadedFile("trial.csv", f'dose,y,patient,"site, ward",age\n{rows}'.encode())
    model = {"formula": "y ~ dose", "family": "gaussian", "language": "en", "keep": "agee"}
    url = creator_client.post("/new-course/?from=data", NEW_COURSE | model | {"file": data}).url
    assert 'no column "agee"' in get_text(run_jobs_and_get_page(creator_client, url).select_one("[role=alert]"))
    creator_client.post(url, model | {"keep": 'age, "site, ward",'})
    assert "does not use them: patient." in get_text(run_jobs_and_get_page(creator_client, url))
    csv = read_zip(bytes(Revision.objects.get().drafted), "draft.zip").contents["data/trial.csv"]
    assert csv.splitlines()[0] == b"dose,y,site_ward,age"


@pytest.mark.parametrize(("path", "language"), [("a/lesson.tr.md", "en"), ("data/iller.2024.csv", "tr")])
def test_the_editor_opens_a_file_in_the_code_page_that_a_load_reads_it_in(path, language):
    assert read_file_text(CourseFiles({path: "Iğdır".encode("cp1254")}), path, language) == "Iğdır"


def test_the_form_offers_every_family():
    assert set(FAMILIES) == {family for model_type in MODEL_TYPES for family in model_type.links}


def test_settings_change_the_zone_and_the_code(course, instructor_client):
    instructor_client.post(get_staff_url("course_settings"), {"title": "Autumn", "time_zone": "Asia/Bangkok"})
    instructor_client.post(get_staff_url("course_settings"), {"new_code": ""})
    saved = Course.objects.get()
    assert (saved.time_zone, saved.is_public, saved.is_joinable) == ("Asia/Bangkok", False, False)
    assert saved.join_code != course.join_code


def test_a_stale_settings_form_does_not_make_a_private_course_public_again(course, instructor_client):
    url, form = get_staff_url("course_settings"), {"title": "Autumn", "time_zone": "UTC", "is_public": "on"}
    Course.objects.update(is_public=True)
    fingerprint = parse_main(instructor_client.get(url)).select_one("[name=seen]")["value"]
    Course.objects.update(is_public=False)
    page = parse_main(instructor_client.post(url, form | {"seen": fingerprint}))
    assert "nothing was saved" in get_text(page) and page.select_one("[name=title]")["value"] == "Autumn"
    assert not Course.objects.get().is_public
    instructor_client.post(url, form | {"seen": page.select_one("[name=seen]")["value"]})
    assert Course.objects.get().is_public
