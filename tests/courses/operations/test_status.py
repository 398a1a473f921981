from datetime import timedelta

import pytest
from django.utils import timezone

from courses.assessment.submissions import grading, services
from courses.content.models import Course
from courses.enrolment.models import Role
from courses.jobs import sweep
from courses.jobs.models import GraderReport, Job, State
from courses.jobs.queue import enqueue_job
from tests.support import job_kinds
from tests.support.factories import make_assignment, make_client, make_enrolment, submit_answer
from tests.support.jobs import run_ready_jobs

NUMBER_EXERCISE = "poisson/baseline"


def break_grading(patch):
    def raise_error(*args):
        raise ZeroDivisionError("<b>our fault</b>")

    patch.setattr(services, "grade_submission", raise_error)
    patch.setattr(grading, "grade_submission", raise_error)


@pytest.fixture
def failed_submission(learner, monkeypatch):
    """A correct answer, on the only allowed attempt, whose grading job failed on every retry."""
    item = make_assignment(learner.course, NUMBER_EXERCISE, max_attempts=1).items.get()
    with monkeypatch.context() as patch:
        break_grading(patch)
        submission = submit_answer(learner, item, now=timezone.now() - timedelta(minutes=1))
        sweep.recover_jobs()
        sweep.recover_jobs()
        while run_ready_jobs():
            Job.objects.filter(state=State.QUEUED).update(not_before=None)
    return submission


def test_staff_see_failed_jobs_and_can_retry_them(failed_submission, learner, assistant_client):
    assert (Job.objects.get().state, learner.score_set.get().attempts) == (State.FAILED, 0)
    page = assistant_client.get("/status/").text
    assert all(text in page for text in [NUMBER_EXERCISE, "Ada Lovelace", "ZeroDivisionError: &lt;b&gt;our fault"])
    assert "Traceback" not in page

    assistant_client.post(f"/status/retry/{Job.objects.get().pk}/")
    run_ready_jobs()
    failed_submission.refresh_from_db()
    assert (failed_submission.status, learner.score_set.get().fraction) == ("correct", 1)


def test_a_submission_whose_job_failed_is_retried_automatically(failed_submission):
    sweep.recover_jobs()
    assert run_ready_jobs() == 0
    Job.objects.update(not_before=timezone.now())
    sweep.recover_jobs()
    run_ready_jobs()
    failed_submission.refresh_from_db()
    assert failed_submission.status == "correct"


def test_learners_and_the_staff_of_other_courses_cannot_see_failed_jobs(failed_submission, learner_client, client):
    stranger = make_client(
        make_enrolment(Course.objects.create(slug="other", title="Other"), Role.INSTRUCTOR, "Somebody")
    )
    assert "Lovelace" not in stranger.get("/status/").text
    for reader, status in [(client, 302), (learner_client, 403), (stranger, 302)]:
        assert reader.post("/status/retry/").status_code == status
    assert learner_client.get("/status/").status_code == 403
    assert Job.objects.get().state == State.FAILED


def test_the_page_gives_the_queue_the_times_and_the_sandbox(instructor_client):
    now = timezone.now()
    for ms in (10, 30, 500):
        enqueue_job(job_kinds.ECHO)
        Job.objects.filter(state=State.QUEUED).update(
            state=State.DONE, created_at=now, started_at=now, finished_at=now + timedelta(milliseconds=ms)
        )
    enqueue_job(job_kinds.ECHO)
    languages = {"r": {"ready": False, "reason": "R is not installed.", "mend": "Install it."}}
    GraderReport.objects.create(name="lab:1", slots=2, languages=languages, seen_at=now)
    response = instructor_client.get("/status/")
    running = response.context["timings"].running
    assert (response.context["depth"]["live"], running.median_ms, running.p95_ms) == (1, 30, 500)
    assert "R is not installed. Install it." in response.text


def test_health_distinguishes_a_site_that_accepts_answers_from_one_that_also_grades_them(client, db, settings):
    settings.SECURE_SSL_REDIRECT = True

    def get_statuses():
        return [client.get(path, HTTP_HOST="web-1").status_code for path in ("/health", "/health/grading")]

    GraderReport.objects.create(name="lab:1", slots=2, seen_at=timezone.now() - timedelta(minutes=5))
    assert get_statuses() == [200, 503]
    GraderReport.objects.update(seen_at=timezone.now())
    assert get_statuses() == [200, 200]


def test_a_learners_own_download_has_their_answers_and_no_score(learner, other_learner, learner_client):
    submit_answer(learner, NUMBER_EXERCISE, "12.345")
    submit_answer(other_learner, NUMBER_EXERCISE, "67.891")
    response = learner_client.get("/account/data/")
    assert [submission["exercise"] for submission in response.json()["submissions"]] == [NUMBER_EXERCISE]
    assert "12.345" in response.text
    assert not any(word in response.text for word in ["67.891", "correct", "score"])
