"""Importing on the site, and what a learner then sees."""

import base64

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from courses.assessment.loading.loader import load_course
from courses.authoring.editing.drafts import Draft
from courses.authoring.editing.models import Revision, Step
from courses.authoring.importing.models import BankImport
from courses.content.models import StoredQuestion
from courses.content.queries import load_question
from courses.enrolment.models import Role
from tests.support.banks import create_bank, create_category, create_question, import_course
from tests.support.factories import make_client, make_enrolment
from tests.support.jobs import run_ready_jobs
from tests.support.pages import get_exercise_url, get_page_text
from tests.support.small_course import replace_in_file

BANK = create_bank(
    create_category("$course$/top/Poisson"), create_question("kept"), create_question("<b>lost", question_type="ddwtos")
)


def upload_bank(client, url, data=BANK, **fields):
    report_url = client.post(url, {"file": SimpleUploadedFile("bank.xml", data), **fields}).url
    assert b"<progress" in client.get(report_url).content
    run_ready_jobs()
    return report_url


def test_bank_goes_into_draft_as_staff_only_lesson(course, instructor, instructor_client):
    url = upload_bank(instructor_client, reverse("courses:import_bank", args=[course.slug]))
    assert b"&lt;b&gt;lost" in instructor_client.get(url).content
    [lesson] = [lesson for lesson in Draft(instructor).read_course().lessons if lesson.id == "poisson-2"]
    assert lesson.is_draft and [exercise.spec.id for exercise in lesson.exercises] == ["kept"]
    assert not course.lessons.filter(slug="poisson-2").exists()
    assert bytes(BankImport.objects.get().upload) == b""
    assert make_client(make_enrolment(course, Role.INSTRUCTOR)).get(url).status_code == 404


@pytest.mark.parametrize(
    "data, message", [(b"<quiz>", "not readable XML"), (create_bank(create_question(body="")), "No question could")]
)
def test_failed_import_leaves_draft_unchanged(course, instructor, instructor_client, data, message):
    url = upload_bank(instructor_client, reverse("courses:import_bank", args=[course.slug]), data)
    assert message in get_page_text(instructor_client.get(url))
    assert Draft(instructor).state.changed_paths == []


def test_bank_becomes_checked_new_course(instructor, instructor_client):
    instructor.user.can_create_courses = True
    instructor.user.save()
    fields = {"title": "Bank", "time_zone": "UTC", "language": "et"}
    url = upload_bank(instructor_client, reverse("courses:import_as_course"), **fields)
    revision = Revision.objects.get()
    assert revision.step == Step.READY
    assert reverse("courses:new_course_revision", args=[revision.pk]) in instructor_client.get(url).text


def create_replica(number):
    file = f'<file name="d.csv" encoding="base64">{base64.b64encode(f"data {number}".encode()).decode()}</file>'
    answer = f'<answer fraction="100"><text>{number}</text></answer>' + "<hint><text>Count.</text></hint>" * (
        number > 1
    )
    return create_question(
        f"R{number} Q1 : q", f'Replica {number} <a href="@@PLUGINFILE@@/d.csv">d</a>', answer, files=file
    )


def test_learner_gets_text_and_file_of_own_variant_only(db):
    files = import_course(create_bank(*map(create_replica, (1, 2, 3)))).source.files
    course = load_course(files)
    learner = make_enrolment(course)
    page = make_client(learner).get(reverse("courses:lesson", args=[course.slug, "questions"])).text
    assert [f"Replica {number}" in page for number in (1, 2, 3)] == [False, False, True]
    assert [base64.b64encode(f"data {n}".encode()).decode() in page for n in (1, 2, 3)] == [False, False, True]
    assert 'download="d.csv"' in page
    assert make_client(learner).get(get_exercise_url(learner, "questions/q", variant=1001)).status_code in (403, 404)

    original_ids = set(StoredQuestion.objects.values_list("pk", flat=True))
    load_course(replace_in_file(files, "questions/exercises.yaml", "Replica 2", "Reworded"), course)
    [changed] = StoredQuestion.objects.filter(exercise__course=course).exclude(pk__in=original_ids)
    assert (changed.variant, load_question(changed.pk).text["prompt"][:8]) == (1001, "Reworded")
