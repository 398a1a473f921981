from datetime import timedelta

import pytest

from courses.accounts.models import User
from courses.assessment.attempts.models import Submission
from courses.assessment.scores.models import Score
from courses.assessment.submissions.grading import grade_submission
from courses.jobs.models import Job, State
from courses.jobs.runner import claim_job, execute_job
from courses.operations.simulation import jobs
from courses.operations.simulation.names import NAMES
from courses.operations.simulation.profiles import generate_profile
from tests.support.jobs import run_ready_jobs
from tests.support.staff import fetch_text, get_staff_url


@pytest.fixture(autouse=True)
def no_delays(monkeypatch):
    monkeypatch.setattr(jobs, "START_DELAY", timedelta())
    monkeypatch.setattr(jobs, "IDLE_TO_BUSY_RATIO", 0)


def test_the_class_is_graded_by_the_real_grader_and_has_no_accounts(course, instructor_client):
    jobs.start_simulation(course, size=12)
    assert not Submission.objects.exists()
    assert "still at work" in fetch_text(instructor_client, get_staff_url("overview"))
    run_ready_jobs()
    assert set(Job.objects.values_list("state", flat=True)) == {State.DONE}
    assert course.enrolments.filter(is_simulated=True, user=None, name__startswith="Simulated ").count() == 12
    assert User.objects.count() == 1
    assert {"correct", "incorrect"} <= set(Submission.objects.values_list("status", flat=True))
    assert all(
        grade_submission(submission, None)[1].status == submission.status for submission in Submission.objects.all()
    )
    assert Score.objects.filter(is_late=True).exists()
    for page in ("overview", "gradebook", "exercise_reports", "exports"):
        assert "12 of these learners are simulated" in fetch_text(instructor_client, get_staff_url(page))


def test_starting_again_or_repeating_a_job_adds_nothing(course):
    jobs.start_simulation(course, size=3)
    jobs.start_simulation(course, size=3)
    for handler in (jobs.plan_class, jobs.simulate_learner):
        job = claim_job()
        handler(job, None)
        stored = Submission.objects.count()
        execute_job(job, None)
        assert Submission.objects.count() == stored
    run_ready_jobs()
    jobs.start_simulation(course, size=3)
    assert (Job.objects.count(), course.enrolments.count(), course.assignments.count()) == (4, 3, 1)


def test_the_class_has_absent_inactive_and_late_learners():
    profiles = [generate_profile(number) for number in range(len(NAMES))]
    assert len(set(NAMES)) == 60
    assert any(not profile.progress for profile in profiles)
    assert any(profile.inactive_days > 7 for profile in profiles)
    assert any(profile.is_late for profile in profiles)
