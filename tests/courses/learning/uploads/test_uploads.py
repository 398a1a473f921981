import base64
import json
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from courses.assessment.attempts.models import Submission
from courses.assessment.loading.loader import load_course
from courses.assessment.regrading import services as regrading
from courses.assessment.uploads import storage
from courses.assessment.uploads.models import Upload
from courses.content.issues import CourseValidationError
from courses.operations import personal_data
from tests.support.exams import ExamClient, make_exam
from tests.support.factories import get_assigned_question, make_assignment, make_client, make_enrolment
from tests.support.jobs import run_ready_jobs
from tests.support.notebooks import PYTHON_FIT, create_ipynb
from tests.support.scripts import create_course_files
from tests.support.staff import correct_course
from tests.support.uploads import PROJECT_EXERCISES, PROJECT_LESSON, create_image_bytes, submit_file

FIT = "poisson/fit"


def get_url(enrolment, name, slug=FIT, **arguments):
    exercise = enrolment.course.exercises.get(slug=slug)
    return reverse(f"courses:{name}", kwargs={"course": enrolment.course.slug, "pk": exercise.pk, **arguments})


def post_file(enrolment, filename, content, slug=FIT, query=""):
    form = {"part": "answer", "file": SimpleUploadedFile(filename, content)}
    return make_client(enrolment).post(get_url(enrolment, "upload", slug) + query, form)


def post_references(enrolment, references, slug=FIT):
    return make_client(enrolment).post(get_url(enrolment, "submit", slug), {"answer.files": json.dumps(references)})


@pytest.mark.parametrize(
    ("filename", "content", "expected_message"),
    [
        ("work.html", b"<p>", ".ipynb, .Rmd, .qmd, .R, .py"),
        ("work.pdf", b"%PDF-1.4", "not accepted here"),
        ("work.ipynb", b'{"cells": [', "not a complete Jupyter notebook"),
        ("work.R", b"", "no Python or R code"),
        ("work.ipynb", b" " * (20 * 2**20 + 1), "20 MiB"),
    ],
    ids=lambda value: value[:12],
)
def test_upload_is_rejected_with_the_cause(learner, filename, content, expected_message):
    response = post_file(learner, filename, content)
    assert response.status_code == 400
    assert expected_message in response.json()["problem"]
    assert not Upload.objects.exists()


def test_quota_ignores_duplicates_and_expired_uploads(learner, monkeypatch):
    monkeypatch.setattr(storage, "MAX_TOTAL_COUNT", 2)
    submit_file(learner, FIT, "submitted.py", "1")
    assert post_file(learner, "a.py", b"1").json() == post_file(learner, "a.py", b"1").json()
    assert "limit of 2 files" in post_file(learner, "b.py", b"1").json()["problem"]
    Upload.objects.update(uploaded_at=timezone.now() - timedelta(days=31))
    post_file(learner, "b.py", b"1")
    assert set(Upload.objects.values_list("filename", flat=True)) == {"submitted.py", "b.py"}


def test_upload_obeys_the_assignment_rules(course, learner):
    submission = submit_file(learner, FIT, "practice.py", "1")
    item = make_assignment(course, FIT, max_attempts=1).items.get()
    client, query = make_client(learner), f"?item={item.pk}"
    file_url = reverse("courses:submitted_file", args=[course.slug, submission.pk, Upload.objects.get().pk])
    assert "cannot be practised" in post_file(learner, "a.py", b"1").json()["problem"]
    assert client.get(file_url).status_code == 404
    assert client.get(get_url(learner, "starter", suffix="Rmd")).status_code == 403
    assert post_file(learner, "a.py", b"1", query=query).status_code == 200
    submit_file(learner, item, "a.py", "1")
    assert "no attempts left" in post_file(learner, "b.py", b"1", query=query).json()["problem"]


def test_reference_must_be_to_the_learners_own_file(learner, other_learner):
    reference = post_file(other_learner, "a.py", b"1").json()
    for references in ([reference], [{"id": 2**70, "filename": "a.py"}], "text"):
        assert post_references(learner, references).status_code == 409
    assert not Submission.objects.exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_script_is_decoded(learner, encoding):
    post_references(learner, [post_file(learner, "a.R", "größe <- 1\r\n".encode(encoding)).json()])
    answer = json.loads(Submission.objects.get().answers)["answer"]
    assert (answer["text"], answer["language"]) == ("größe <- 1\n", "r")


def test_starter_has_the_learners_data_and_no_solution(learner):
    text = make_client(learner).get(get_url(learner, "starter", suffix="ipynb")).text
    assert "Fit `model` to `crab`" in text
    assert get_assigned_question(learner, FIT).tables["crab"].split()[-1] in text
    assert "glm(" not in text


def test_uploads_are_exported_and_erased(learner):
    submit_file(learner, FIT, "a.py", "x = 'ş'")
    expected = base64.b64encode("x = 'ş'".encode()).decode()
    subject = personal_data.get_subject_by_account(learner.user)
    assert personal_data.export_data(subject)["courses.upload"][0]["content"] == expected
    assert make_client(learner).get(reverse("courses:my_data")).json()["files"][0]["base64"] == expected
    personal_data.erase_data(subject)
    assert not Upload.objects.exists()


@pytest.mark.needs("sandbox")
def test_regrade_runs_the_uploaded_file_again(course, learner, sandbox):
    slope = "rate_ratio = model.params['weight']"
    submission = submit_file(learner, FIT, "a.ipynb", create_ipynb("%%bash\nls", PYTHON_FIT, slope))
    run_ready_jobs(sandbox)
    assert Submission.objects.get().score == 0.5
    correct_course(
        course, "number: {model: by_weight, ratio: weight}}", "number: {model: by_weight, coefficient: weight}}"
    )
    regrade = regrading.start_regrade(course, None, submission.exercise)
    run_ready_jobs(sandbox)
    regrading.apply_regrade(regrade.pk, None)
    run_ready_jobs(sandbox)
    assert Submission.objects.get().score == 1


def test_hand_in_is_checked_by_content_and_waits_for_its_rubric(db):
    learner = make_enrolment(load_course(create_course_files(PROJECT_EXERCISES, PROJECT_LESSON)))
    slug, pdf = "lesson/report", create_image_bytes("pdf")
    assert "not a PDF or an image" in post_file(learner, "a.png", b"<svg onload='a()'/>", slug).json()["problem"]
    references = [post_file(learner, f"{index}.pdf", pdf, slug).json() for index in range(11)]
    assert "The limit is 10" in post_references(learner, references, slug).text
    post_references(learner, references[:2], slug)
    submission = Submission.objects.get()
    assert submission.status == "unmarked"
    urls = [
        reverse("courses:submitted_file_preview", args=["scripted", submission.pk, references[index]["id"]])
        for index in (1, 2)
    ]
    attached, unattached = map(make_client(learner).get, urls)
    assert (attached.content, attached["Content-Type"], unattached.status_code) == (pdf, "application/pdf", 404)


def test_rubric_must_name_a_code_part(db):
    with pytest.raises(CourseValidationError, match="Code parts: analysis"):
        load_course(create_course_files(PROJECT_EXERCISES.replace("of: analysis", "of: analyses"), PROJECT_LESSON))


def test_exam_submits_the_saved_file_and_then_accepts_no_upload(course, learner):
    exam = ExamClient(learner, make_exam(course, FIT))
    query = f"?item={exam.exam.items.get().pk}"
    assert post_file(learner, "a.py", b"x = 0", query=query).status_code == 404
    exam.start()
    reference = post_file(learner, "a.py", b"x = 1", query=query).json()
    exam.save({"answer.files": json.dumps([reference])}, FIT)
    exam.finish()
    assert json.loads(Submission.objects.get().answers)["answer"] == {
        "text": "x = 1",
        "language": "python",
        "attachments": [reference],
    }
    assert post_file(learner, "a.py", b"x = 2", query=query).status_code in (404, 409)
    assert Upload.objects.count() == 1
