"""From a learner's request to a reply, an override or an acceptance."""

import json
import math
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from courses.assessment.attempts.models import Submission
from courses.assessment.exams.starting import start_instance
from courses.assessment.instances.models import AssignmentInstance
from courses.assessment.regrading import requests, services
from courses.assessment.regrading.models import Outcome, RegradeRequest, Remarking, Stage
from courses.assessment.scores.models import MarkChange
from courses.assessment.submissions.grading import grade_submission
from courses.assessment.submissions.models import Acceptance
from courses.jobs.models import Job
from courses.mail.addresses import confirm_address
from courses.operations.personal_data import erase_data, export_data, get_subject_by_account
from tests.support.factories import get_assigned_question, make_assignment, make_client, make_enrolment, submit_answer
from tests.support.jobs import run_ready_jobs
from tests.support.mail import SITE_URL, get_link, run_delayed_jobs
from tests.support.staff import (
    BASELINE,
    RATE_RATIO,
    correct_course,
    fetch_text,
    get_score,
    get_staff_url,
    get_text,
    parse_main,
)

LINK = "poisson/link"


def create_request(submission, message="I used another scale."):
    make_client(submission.enrolment).post(get_staff_url("request_regrade", submission.pk), {"message": message})
    return RegradeRequest.objects.filter(submission=submission).first()


def fetch_proposals(client, request):
    return client.get(get_staff_url("regrade_request", request.pk)).context["proposals"]


def preview_acceptance(client, request, index=0):
    form = {"proposal": fetch_proposals(client, request)[index].id, "reason": "The prompt was unclear."}
    response = client.post(get_staff_url("accept_answer", request.pk), form)
    run_ready_jobs()
    return response


def decide_regrade(client, decision="apply", sandbox=None):
    client.post(get_staff_url("remarking_decide", Remarking.objects.latest("pk").pk), {"decision": decision})
    run_ready_jobs(sandbox)


def regrade_exercise(client, course, slug):
    course.refresh_from_db()
    services.start_regrade(course, None, course.exercises.get(slug=slug))
    run_ready_jobs()
    decide_regrade(client)


def submit_slope(learner, item, digit_count=3):
    """Answers a question for a rate ratio with its logarithm."""
    key = get_assigned_question(learner, item).parts[0].key
    mistake = next(mistake for mistake in key.mistakes if mistake.code == "not-exponentiated")
    return submit_answer(learner, item, f"{mistake.values[0]:#.{digit_count}g}")


@pytest.fixture
def item(course):
    return make_assignment(course, RATE_RATIO).items.get()


@pytest.fixture
def learners(course, item):
    """Two learners with different variants."""
    by_variant = {}
    while len(by_variant) < 2:
        learner = make_enrolment(course, name=f"Learner {len(by_variant)}")
        by_variant.setdefault(get_assigned_question(learner, item).variant, learner)
    return list(by_variant.values())


def test_an_acceptance_by_diagnosis_is_previewed_audited_and_lasting(
    course, item, learners, instructor, instructor_client
):
    request = create_request(submit_slope(learners[0], item))
    other_request = create_request(submit_slope(learners[1], item))
    imprecise, unrelated, during, later = (make_enrolment(course, name=name) for name in "ABCD")
    assert submit_slope(imprecise, item, 1).diagnosis == "not-exponentiated"
    submit_answer(unrelated, item, "77.7")
    by_diagnosis, by_answer = fetch_proposals(instructor_client, request)
    assert [submission.enrolment for submission in by_diagnosis.submissions] == learners
    assert [submission.enrolment for submission in by_diagnosis.near_misses] == [imprecise]
    assert [submission.enrolment for submission in by_answer.submissions] == learners[:1]
    key = get_assigned_question(learners[0], item).parts[0].key.values[0]
    page = parse_main(instructor_client.get(get_staff_url("regrade_request", request.pk)))
    assert get_text(page.select_one("#key")) == f"{key:#.3g}"

    preview_url = preview_acceptance(instructor_client, request).url
    assert "2 Marks that go up" in fetch_text(instructor_client, preview_url)
    assert submit_slope(during, item).score == get_score(learners[0], RATE_RATIO, item) == 0
    decide_regrade(instructor_client)
    assert submit_slope(later, item).score == 1

    def get_scores():
        return [get_score(learner, RATE_RATIO, item) for learner in (*learners, during, later, imprecise, unrelated)]

    assert get_scores() == [1, 1, 1, 1, 0, 0]
    changes = MarkChange.objects.filter(cause="acceptance").values_list("before", "after", "actor", "comment")
    assert list(changes) == [(0, 1, instructor.user_id, "The prompt was unclear.")] * 3
    assert set(RegradeRequest.objects.values_list("outcome", "reply")) == {("accepted", "The prompt was unclear.")}
    learner_page = fetch_text(make_client(learners[1]), get_staff_url("request_regrade", other_request.submission_id))
    assert "Your teachers have accepted this answer." in learner_page

    correct_course(course, "ratio: weight, digits: 3", "ratio: weight, digits: 3, allow_arithmetic: false")
    regrade_exercise(instructor_client, course, RATE_RATIO)
    assert get_scores() == [1, 1, 1, 1, 0, 0]
    assert "has been corrected since" in fetch_text(instructor_client, get_staff_url("regrade_requests"))

    instructor_client.post(get_staff_url("withdraw_acceptance", Acceptance.objects.get().pk))
    run_ready_jobs()
    assert get_scores() == [1, 1, 1, 1, 0, 0]
    decide_regrade(instructor_client)
    assert get_scores() == [0] * 6
    assert learners[0].submissions.get().diagnosis == "not-exponentiated"
    assert MarkChange.objects.filter(cause="acceptance-withdrawn").count() == 4
    assert submit_slope(later, item).score == 0


def test_an_accepted_number_holds_only_where_the_key_is_the_same(item, learners, instructor_client):
    preview_acceptance(instructor_client, create_request(submit_answer(learners[0], item, "77.7")))
    decide_regrade(instructor_client)
    assert [submit_answer(learners[0], item, text).score for text in ("77.72", "77.9")] == [1, 0]
    assert submit_answer(learners[1], item, "77.7").score == 0


def test_an_accepted_option_survives_a_rename(course, learner, other_learner, instructor_client):
    preview_acceptance(instructor_client, create_request(submit_answer(learner, LINK, "logit")))
    decide_regrade(instructor_client)
    correct_course(course, "logit: {text: The logit", "identity: {text: None}\n        odds: {text: The logit")
    regrade_exercise(instructor_client, course, LINK)
    assert get_score(learner, LINK) == 1
    assert [submit_answer(other_learner, LINK, option).score for option in ("identity", "odds")] == [0, 1]


def test_an_accepted_part_leaves_the_others_and_their_requests(learner, other_learner, course, instructor_client):
    item = make_assignment(course, "poisson/steps", uses_variants=False).items.get()
    submissions = [submit_answer(row, item, {"slope": "7.77", "ratio": "88.8"}) for row in (learner, other_learner)]
    request, other_request = map(create_request, submissions)
    preview_acceptance(instructor_client, request)
    decide_regrade(instructor_client)
    assert [get_score(row, "poisson/steps", item) for row in (learner, other_learner)] == [0.5, 0.5]
    assert dict(RegradeRequest.objects.values_list("pk", "outcome")) == {
        request.pk: "accepted",
        other_request.pk: "open",
    }


def test_code_is_accepted_by_a_checks_diagnosis_without_running_again(learner, instructor_client, sandbox):
    starter = get_assigned_question(learner, "poisson/fit").parts[0].key.starters["python"]
    code = starter + '\nmodel = smf.glm("sat ~ weight", data=crab, family=sm.families.Poisson()).fit()\nrate_ratio = {}'
    submission = submit_answer(learner, "poisson/fit", code.format('model.params["weight"]'), language="python")
    run_ready_jobs(sandbox)
    assert learner.submissions.get().diagnosis == "not-exponentiated"
    preview_acceptance(instructor_client, create_request(submission))
    decide_regrade(instructor_client)
    assert get_score(learner, "poisson/fit") == 1
    slope = math.log(get_assigned_question(learner, "poisson/fit").parts[0].key.checks[1].visible.numeric.values[0])
    later = [
        submit_answer(learner, "poisson/fit", code.format(value), language="python")
        for value in ("model.params.iloc[1]", "model.aic", f"{slope:.8f}")
    ]
    run_ready_jobs(sandbox)
    assert [learner.submissions.get(pk=row.pk).score for row in later] == [1, 0.5, 0.5]
    assert learner.submissions.get(pk=later[-1].pk).diagnosis == "not-exponentiated"


@pytest.mark.parametrize(("decision", "expected_score"), [("accept", 1), ("withdraw", 0)])
def test_a_submission_follows_an_acceptance_that_changes_while_it_is_graded(
    item, learners, instructor_client, monkeypatch, decision, expected_score
):
    preview_acceptance(instructor_client, create_request(submit_slope(learners[0], item)))
    if decision == "withdraw":
        decide_regrade(instructor_client)
        instructor_client.post(get_staff_url("withdraw_acceptance", Acceptance.objects.get().pk))
        run_ready_jobs()

    def grade_then_apply_regrade(*arguments):
        result = grade_submission(*arguments)
        decide_regrade(instructor_client)
        return result

    monkeypatch.setattr("courses.assessment.submissions.services.grade_submission", grade_then_apply_regrade)
    submit_slope(learners[1], item)
    assert [get_score(learner, RATE_RATIO, item) for learner in learners] == [expected_score] * 2


def test_a_discarded_or_blocked_acceptance_changes_nothing(learner, other_learner, instructor_client):
    request, other_request = (create_request(submit_answer(row, BASELINE, "7.77")) for row in (learner, other_learner))
    preview_acceptance(instructor_client, request)
    assert "A regrade is in progress" in get_text(parse_main(preview_acceptance(instructor_client, other_request)))
    assert Acceptance.objects.count() == 1
    decide_regrade(instructor_client, "discard")
    assert Remarking.objects.get().stage == Stage.DISCARDED
    assert submit_answer(learner, BASELINE, "7.77").score == get_score(learner, BASELINE) == 0
    assert set(RegradeRequest.objects.values_list("outcome", flat=True)) == {Outcome.OPEN}


def test_an_assistant_replies_or_overrides_but_not_over_a_colleague(learner, learner_client, assistant_client):
    request = create_request(submit_answer(learner, BASELINE, "7.77"))
    url = get_staff_url("regrade_request", request.pk)
    assert "I used another scale." in fetch_text(assistant_client, get_staff_url("regrade_requests"))
    seen = {"seen_reply": assistant_client.get(url).context["reply_fingerprint"]}
    assistant_client.post(url, seen | {"reply": "Show your working."})
    assert "Show your working." in fetch_text(learner_client, get_staff_url("own_regrade_requests"))
    override = {"override": "", "points": "0.5", "comment": "Half."}
    assert "Somebody else has changed this" in get_text(parse_main(assistant_client.post(url, seen | override)))
    assert get_score(learner, BASELINE) == 0
    assistant_client.post(url, override)
    assert get_score(learner, BASELINE) == 0.5
    assert MarkChange.objects.get(cause="override").comment == "Half."
    assert RegradeRequest.objects.values_list("outcome", "reply").get() == ("overridden", "Half.")
    assert not Job.objects.exists()


def test_requests_are_limited(learner, monkeypatch):
    monkeypatch.setattr(requests, "MAX_OPEN_REQUESTS", 1)
    first, second = (submit_answer(learner, BASELINE, "7.77") for _ in range(2))
    assert create_request(submit_answer(learner, BASELINE)) is None
    assert create_request(first, "x" * 2001) is None
    assert create_request(first, "First").message == create_request(first, "Again").message == "First"
    assert create_request(second) is None


def test_a_withheld_verdict_cannot_be_probed_by_a_request(course, learner, learner_client):
    assignment = make_assignment(course, BASELINE, feedback_release="after-close")
    submissions = [submit_answer(learner, assignment.items.get(), text) for text in (None, "7.77")]
    pages = {fetch_text(learner_client, get_staff_url("request_regrade", row.pk)) for row in submissions}
    assert len(pages) == 1
    assert [create_request(row) for row in submissions] == [None, None]
    submission_url = get_staff_url("submission", submissions[1].pk)
    assert "My answer was right" not in fetch_text(learner_client, submission_url)
    Submission.objects.update(received_at=timezone.now() - timedelta(days=2))
    course.assignments.update(due_at=timezone.now() - timedelta(days=1))
    assert "My answer was right" in fetch_text(learner_client, submission_url)
    assert create_request(submissions[1])


@pytest.mark.parametrize("cause", ["feedback", "unpublished", "practice lock"])
def test_a_reply_is_withheld_with_the_verdict(course, learner, learner_client, instructor_client, mailbox, cause):
    confirm_address(learner.user, "ada@example.edu")
    target = BASELINE if cause == "practice lock" else make_assignment(course, BASELINE).items.get()
    request = create_request(submit_answer(learner, target, "7.77"))
    instructor_client.post(get_staff_url("regrade_request", request.pk), {"reply": "The key is 0.652."})
    if cause == "practice lock":
        make_assignment(course, BASELINE)
    else:
        course.assignments.update(
            **{"feedback_release": "after-close"} if cause == "feedback" else {"is_published": False}
        )
    assert run_ready_jobs() == 1
    assert mailbox.messages == []
    urls = [get_staff_url("request_regrade", request.submission_id), get_staff_url("own_regrade_requests")]
    for url in [*urls, reverse("courses:my_data")]:
        assert b"0.652" not in learner_client.get(url).content
        assert b"eplied" not in learner_client.get(url).content


def test_a_withheld_reply_is_mailed_once_after_its_release(course, learner, mailbox):
    confirm_address(learner.user, "ada@example.edu")
    request = create_request(submit_answer(learner, make_assignment(course, BASELINE).items.get(), "7.77"))
    course.assignments.update(feedback_release="after-close")
    for reply in ("First draft.", "Use the log link."):
        requests.resolve_request(request, Outcome.REPLIED, reply, None)
        run_delayed_jobs()
    assert mailbox.messages == []
    course.assignments.update(feedback_release="at-once")
    run_delayed_jobs()
    [message] = mailbox.messages
    assert "Use the log link." in message.get_content()
    assert run_delayed_jobs() == 0


def test_only_a_confirmed_address_gets_the_text_of_a_reply(course, learner, instructor_client, mailbox):
    confirm_address(learner.user, "ada@example.edu")
    for row in (learner, make_enrolment(course, email="roster@example.edu"), make_enrolment(course)):
        request = create_request(submit_answer(row, BASELINE, "7.77"))
        for _ in range(2):
            instructor_client.post(get_staff_url("regrade_request", request.pk), {"reply": "Use the log link."})
    run_ready_jobs()
    assert mailbox.recipients == ["ada@example.edu", "roster@example.edu"]
    assert ["Use the log link." in message.get_content() for message in mailbox.messages] == [True, False]
    assert get_link(mailbox.messages[0]) == SITE_URL + get_staff_url("request_regrade", learner.submissions.get().pk)


def test_erasure_removes_the_request_and_retains_the_acceptance(course, learner, other_learner, instructor_client):
    preview_acceptance(instructor_client, create_request(submit_answer(learner, BASELINE, "7.77")))
    decide_regrade(instructor_client)
    subject = get_subject_by_account(learner.user)
    assert "I used another scale." in json.dumps(export_data(subject), default=str)
    erase_data(subject)
    assert not RegradeRequest.objects.exists()
    assert submit_answer(other_learner, BASELINE, "7.77").score == 1
    course.delete()
    assert not Acceptance.objects.exists()


def test_an_exam_only_exercise_is_disputed_after_the_exam_without_being_shown(course, learner, learner_client):
    assignment = make_assignment(course, BASELINE)
    submission = submit_answer(learner, assignment.items.get(), "7.77")
    assignment.time_limit_minutes = 60
    assignment.save()
    course.exercises.filter(slug=BASELINE).update(is_exam_only=True)
    start_instance(learner, assignment, timezone.now())
    assert create_request(submission) is None
    yesterday = timezone.now() - timedelta(days=1)
    course.assignments.update(due_at=yesterday)
    Submission.objects.update(received_at=yesterday)
    AssignmentInstance.objects.update(deadline_at=yesterday, closed_at=yesterday)
    url = get_staff_url("request_regrade", submission.pk)
    assert url in learner_client.get(get_staff_url("assignment", assignment.pk)).text
    assert create_request(submission)
    for page in (fetch_text(learner_client, url), fetch_text(learner_client, get_staff_url("own_regrade_requests"))):
        assert "I used another scale." in page
        assert not any(text in page for text in ("baseline", "weight 0", "7.77"))
