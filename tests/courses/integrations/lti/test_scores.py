from datetime import timedelta
from decimal import Decimal

import pytest
from django.test import Client
from django.utils import timezone

from courses.assessment.assignments.models import Release
from courses.assessment.manual_grading.overrides import remove_override, set_dropped, set_override
from courses.assessment.regrading import services as rounds
from courses.assessment.scores.services import rebuild_scores
from courses.integrations.lti import keys, schedule, service_client
from courses.integrations.lti.models import Delivery, LineItem, ToolKey
from courses.jobs.models import Job, State
from tests.support.factories import make_assignment, submit_answer
from tests.support.lti_launch import (
    add_links,
    fetch_site_keys,
    get_member_enrolment,
    perform_launch,
    run_jobs,
    sync_roster_now,
)
from tests.support.staff import BASELINE, RATE_RATIO, correct_course, fetch_text, get_staff_url

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def homework(lms, link):
    assignment = make_assignment(link.course, RATE_RATIO, BASELINE, points=5, uses_variants=False, late_days=2)
    add_links(lms, assignment.pk)
    perform_launch(lms, Client(), "rosa", 0)
    run_jobs()
    return assignment


def override_score(user_id, item, fraction):
    set_override(get_member_enrolment(user_id), item.exercise, item, fraction, "", None)
    run_jobs()


def retry_deliveries():
    Delivery.objects.update(due_at=timezone.now())
    run_jobs(within=timedelta(minutes=3))


def test_the_total_is_sent_again_after_every_kind_of_change(lms, homework):
    rosa, (ratio, baseline) = get_member_enrolment("rosa"), homework.items.all()
    assert lms.scores == []
    submit_answer(rosa, ratio, "1.80", now=homework.due_at + timedelta(hours=1))
    run_jobs()
    assert lms.get_scores("rosa") == [(4.5, 10)]
    assert lms.scores[0]["gradingProgress"] == "FullyGraded"

    homework.extensions.create(enrolment=rosa, due_at=homework.due_at + timedelta(days=1))
    rebuild_scores(homework.course)
    run_jobs()
    override_score("rosa", baseline, 0.5)
    correct_course(homework.course, "ratio: weight, digits: 3", "coefficient: weight, digits: 3")
    regrade = rounds.start_regrade(homework.course, None, None)
    run_jobs()
    rounds.apply_regrade(regrade.pk, None)
    run_jobs()
    set_dropped(ratio.exercise, ratio, True, "", None)
    run_jobs()
    baseline.points = 8
    baseline.save()
    run_jobs()
    sync_roster_now(rosa.lms_members.get().link)
    assert lms.get_scores("rosa") == [(4.5, 10), (5, 10), (7.5, 10), (2.5, 10), (2.5, 5), (4, 8)]
    assert lms.requested_scopes.count("score") == 1


def test_zero_is_sent_and_a_score_that_is_removed_is_cleared(lms, homework):
    item = homework.items.first()
    override_score("rosa", item, 0)
    remove_override(get_member_enrolment("rosa"), item.exercise, item, None)
    run_jobs()
    assert lms.get_scores("rosa") == [(0, 10), (None, None)]


def test_scores_wait_for_the_last_extension_and_then_are_sent_automatically(
    lms, homework, instructor_client, monkeypatch
):
    homework.feedback_release = Release.AFTER_CLOSE
    homework.save()
    homework.extensions.create(enrolment=get_member_enrolment("rosa"), due_at=homework.due_at + timedelta(days=1))
    submit_answer(get_member_enrolment("rosa"), homework.items.first())
    run_jobs()
    assert "Withheld until" in fetch_text(instructor_client, get_staff_url("lms"))
    Job.objects.filter(kind=schedule.SYNC_JOB).delete()
    for days, expected_scores in [(2.9, []), (3.1, [(5, 10)])]:
        monkeypatch.setattr(timezone, "now", lambda days=days: homework.due_at + timedelta(days=days))
        run_jobs()
        assert lms.get_scores("rosa") == expected_scores


def test_failures_are_shown_and_retried_with_backoff(lms, homework, assistant_client):
    lms.error_statuses["/columns/0"] = 503
    override_score("rosa", homework.items.first(), 1)
    assert "1 mark has not reached your LMS" in fetch_text(assistant_client, get_staff_url("overview"))
    backoffs = []
    for _ in range(3):
        job = Job.objects.get(kind=schedule.SEND_SCORES_JOB, state=State.QUEUED)
        backoffs.append(round((job.not_before - timezone.now()) / timedelta(seconds=30)))
        assert "answered 503" in fetch_text(assistant_client, get_staff_url("lms"))
        if len(backoffs) == 3:
            lms.error_statuses.clear()
        retry_deliveries()
    assert backoffs == [1, 2, 4]
    assert lms.get_scores("rosa") == [(5, 10)]
    assert "answered 503" not in fetch_text(assistant_client, get_staff_url("lms"))


def test_a_score_that_timed_out_but_arrived_is_not_rejected_as_old(lms, homework, monkeypatch):
    override_score("rosa", homework.items.first(), 0.2)
    with monkeypatch.context() as patch:
        patch.setattr(service_client, "TIMEOUT_SECONDS", 0.5)
        lms.delay_seconds = 5
        override_score("rosa", homework.items.first(), 1)
    assert "did not answer within" in Delivery.objects.get().error
    lms.delay_seconds = 0
    retry_deliveries()
    assert Delivery.objects.get().is_sent
    assert lms.get_scores("rosa")[-1] == (5, 10)


def test_one_rejected_score_blocks_no_other_and_a_deleted_column_is_removed(lms, link, homework):
    lms.enrol("ada", "Ada")
    sync_roster_now(link)
    rosa = lms.users.pop("rosa")
    item = homework.items.first()
    set_override(get_member_enrolment("rosa"), item.exercise, item, 1, "", None)
    override_score("ada", item, 1)
    assert (lms.get_scores("rosa"), lms.get_scores("ada")) == ([], [(5, 10)])
    lms.users["rosa"] = rosa
    lms.columns.clear()
    retry_deliveries()
    sync_roster_now(link)
    assert not LineItem.objects.exists()


@pytest.mark.parametrize(
    ("product", "points", "expected_maximum"),
    [("moodle", "12.5", 13), ("moodle", "120", 100), ("moodle", "0.25", 1), ("canvas", "120.5", 120.5)],
)
def test_column_maximum_is_one_that_the_platform_accepts(lms, link, product, points, expected_maximum):
    lms.product = product
    assignment = make_assignment(link.course, RATE_RATIO, points=Decimal(points))
    add_links(lms, assignment.pk)
    run_jobs()
    override_score("rosa", assignment.items.get(), 1)
    assert lms.columns["0"]["scoreMaximum"] == expected_maximum
    assert lms.get_scores("rosa") == [(float(points), float(points))]


def test_locked_grade_delays_no_other_learner(lms, link, homework):
    lms.enrol("ada", "Ada")
    sync_roster_now(link)
    lms.locked_user_ids.update({"rosa"})
    item = homework.items.first()
    set_override(get_member_enrolment("rosa"), item.exercise, item, 1, "", None)
    override_score("ada", item, 1)
    assert lms.get_scores("ada") == [(5, 10)]
    assert dict(Delivery.objects.values_list("member__subject", "failures")) == {"rosa": 1, "ada": 0}


def test_delivery_error_includes_the_status_line(lms, homework):
    del lms.users["rosa"]
    override_score("rosa", homework.items.first(), 1)
    assert Delivery.objects.get().error.endswith("Incorrect score received")


def test_canvas_records_one_submission_at_the_time_of_the_answer(lms, homework):
    lms.product = "canvas"
    ratio, baseline = homework.items.all()
    override_score("rosa", baseline, 0.2)
    assert lms.submission_times == {}
    answered_at = timezone.now().replace(microsecond=0) - timedelta(minutes=5)
    submit_answer(get_member_enrolment("rosa"), ratio, now=answered_at)
    run_jobs()
    override_score("rosa", baseline, 1)
    assert lms.get_scores("rosa") == [(1, 10), (6, 10), (10, 10)]
    assert lms.submission_times == {"rosa": [answered_at]}


def test_tokens_are_accepted_by_a_moodle_with_a_slow_clock(lms, link):
    lms.clock_lag_seconds = 30
    assignment = make_assignment(link.course, RATE_RATIO)
    add_links(lms, assignment.pk)
    run_jobs()
    override_score("rosa", assignment.items.get(), 1)
    assert lms.get_scores("rosa") == [(1, 1)]


def test_columns_are_found_on_any_page_without_a_launch(lms, link):
    assignments = [make_assignment(link.course, RATE_RATIO) for _ in range(3)]
    add_links(lms, *[assignment.pk for assignment in assignments])
    run_jobs()
    override_score("rosa", assignments[2].items.get(), 1)
    assert lms.get_scores("rosa") == [(1, 1)]


def test_a_new_key_is_published_before_it_signs_and_the_old_one_after(lms, homework):
    old = keys.get_signing_key()
    keys.rotate_keys()
    assert (keys.get_signing_key(), len(keys.build_key_set()["keys"])) == (old, 2)
    fetch_site_keys(lms)
    new = ToolKey.objects.exclude(pk=old.pk)
    new.update(signs_from=timezone.now())
    assert (keys.get_signing_key(), len(keys.build_key_set()["keys"])) == (new.get(), 2)
    override_score("rosa", homework.items.first(), 1)
    assert lms.get_scores("rosa") == [(5, 10)]
    new.update(signs_from=timezone.now() - timedelta(days=8))
    [published] = keys.build_key_set()["keys"]
    assert set(published) == {"kty", "kid", "n", "e", "alg", "use"}


def test_a_course_with_no_lms_costs_one_read_and_no_job(learner, django_assert_num_queries):
    item = make_assignment(learner.course, RATE_RATIO).items.get()
    submit_answer(learner, item)
    with django_assert_num_queries(1):
        schedule.enqueue_item_scores([item.pk])
    assert not Job.objects.exists()
