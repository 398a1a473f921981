from datetime import timedelta

import pytest
from bs4 import BeautifulSoup
from django.urls import reverse
from django.utils import timezone

from courses.assessment.attempts.models import Submission
from courses.assessment.scores.models import Override
from courses.assessment.scores.services import refresh_scores
from courses.assessment.submissions import limits
from courses.common.connection_pool import RECEIVED_AT
from tests.support.factories import make_assignment, make_client, submit_answer
from tests.support.jobs import run_ready_jobs
from tests.support.pages import HTMX_HEADERS, get_exercise_url, get_page_text, post_answer


def test_a_verdict_names_the_mistake_and_not_the_key(learner, learner_client):
    response = get_page_text(post_answer(learner_client, learner, "poisson/rate-ratio", "0.589"))
    assert "Incorrect" in response
    assert "exponentiat" in response
    assert "1.80" not in response


def test_a_duplicate_is_stored_once_but_a_new_answer_with_an_old_token_is_not_lost(learner, learner_client):
    for text in ("0.5", "0.5", "0.652"):
        post_answer(learner_client, learner, "poisson/baseline", text)
    assert Submission.objects.count() == 2


def test_without_scripts_the_form_redirects_to_the_submissions_page(learner, learner_client):
    url = get_exercise_url(learner, "poisson/baseline", "submit")
    page = learner_client.post(url, {"answer": "<b>0.652"}, follow=True)
    assert "<b>0.652" in get_page_text(page)


def test_a_submission_received_before_the_deadline_is_on_time_however_long_it_waited(course, learner, learner_client):
    due_at = timezone.now() - timedelta(seconds=5)
    item = make_assignment(course, "poisson/baseline", due_at=due_at).items.get()
    url = get_exercise_url(learner, item, "submit")
    assert learner_client.post(url, {"answer": "0.652"}).status_code == 409
    learner_client.post(url, {"answer": "0.652"}, **{RECEIVED_AT: due_at})
    assert Submission.objects.get().received_at == due_at


def test_the_preview_is_alike_for_correct_and_incorrect_answers_and_stores_nothing(learner, learner_client):
    url = get_exercise_url(learner, "poisson/baseline", "reading")
    previews = [learner_client.post(url, {"answer": text}).json()["answer"] for text in ("0.652", "0.123", "1 +")]
    assert previews[:2] == [{"read_as": "0.652", "problem": ""}, {"read_as": "0.123", "problem": ""}]
    assert previews[2]["problem"]
    assert not Submission.objects.exists()


def test_hints_come_one_at_a_time(learner, learner_client):
    responses = [
        learner_client.get(get_exercise_url(learner, "poisson/rate-ratio", "hint", number=number))
        for number in (1, 2, 3)
    ]
    assert ["Show another hint" in get_page_text(response) for response in responses[:2]] == [True, False]
    assert responses[2].status_code == 403


def test_a_hint_requested_after_the_session_has_expired_reloads_the_page(learner, client):
    htmx = HTMX_HEADERS | {"HX-Current-URL": "http://testserver/c/small/lessons/poisson/"}
    response = client.get(get_exercise_url(learner, "poisson/rate-ratio", "hint"), headers=htmx, follow=True)
    assert (response.headers.get("HX-Refresh"), response.content) == ("true", b"")


def test_a_submissions_page_does_not_link_to_a_lesson_that_is_a_draft_again(course, learner, learner_client):
    url = f"/c/small/submissions/{submit_answer(learner, 'poisson/baseline').pk}/"
    assert "Go to the exercise" in get_page_text(learner_client.get(url))
    course.lessons.update(is_draft=True)
    assert "Go to the exercise" not in get_page_text(learner_client.get(url))


@pytest.mark.parametrize(
    ("texts", "status"), [([], 403), (["1.11", "2.22", "?"], 403), (["1.11"] * 3, 200), (["1.803"], 200)]
)
def test_in_practice_the_solution_follows_a_correct_answer_or_three_attempts(learner, learner_client, texts, status):
    for text in texts:
        submit_answer(learner, "poisson/rate-ratio", text)
    response = learner_client.get(get_exercise_url(learner, "poisson/rate-ratio", "solution"))
    assert (response.status_code, "1.80" in get_page_text(response)) == (status, status == 200)
    assert learner_client.get(get_exercise_url(learner, "poisson/rate-ratio", "solution", variant=1)).status_code == 403


def test_history_pages_through_every_submission(learner, learner_client):
    for number in range(11):
        submit_answer(learner, "poisson/baseline", f"0.1{number:02}")
    first, second = (
        get_page_text(learner_client.get(get_exercise_url(learner, "poisson/baseline", "history", page=number)))
        for number in (1, 2)
    )
    assert ("0.110" in first, "0.100" in first, "0.100" in second) == (True, False, True)


def test_an_override_shows_its_comment_to_the_learner(learner, learner_client):
    submission = submit_answer(learner, "poisson/baseline", "0.3")
    Override.objects.create(enrolment=learner, exercise=submission.exercise, fraction=0.5, comment="Good <method>.")
    refresh_scores([(learner.pk, submission.exercise_id)], "override")
    for url in (f"/c/small/submissions/{submission.pk}/", "/c/small/lessons/poisson/"):
        assert "A teacher has set your mark to 50%. Good <method>." in get_page_text(learner_client.get(url))


def test_the_rate_limit_is_per_learner(learner, other_learner, learner_client, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SUBMISSIONS_PER_MINUTE", 2)
    monkeypatch.setattr(limits, "MAX_RUNS_PER_MINUTE", 1)
    submit_statuses = [
        post_answer(learner_client, learner, "poisson/baseline", "0.3", token=token).status_code for token in "abc"
    ]
    run_statuses = [learner_client.post(get_exercise_url(learner, "poisson/fit", "run")).status_code for _ in range(2)]
    assert (submit_statuses, run_statuses) == ([200, 200, 429], [200, 429])
    assert post_answer(make_client(other_learner), other_learner, "poisson/baseline", "0.3").status_code == 200


def test_an_answer_past_the_size_limit_is_rejected_with_the_limit(learner, learner_client):
    response = post_answer(learner_client, learner, "poisson/baseline", "1" * 100_001)
    assert (response.status_code, "100000" in get_page_text(response), Submission.objects.count()) == (409, True, 0)


@pytest.mark.needs("sandbox")
@pytest.mark.parametrize(("source", "field"), [("exercise", "answer"), ("sample", "sample")])
def test_run_shows_output_to_its_owner_alone_and_submits_nothing(learner, other_learner, sandbox, source, field):
    client = make_client(learner)
    url = get_exercise_url(learner, "poisson/fit", "run") if source == "exercise" else "/c/small/lessons/poisson/run/"
    code = {f"{field}.language": "python", f"{field}.python": "print('<rows>', len(crab))"}
    poll_url = BeautifulSoup(client.post(url, code, headers=HTMX_HEADERS).content, "html.parser").div["data-poll"]
    run_ready_jobs(sandbox)
    assert get_page_text(client.get(poll_url)) == "<rows> 173"
    assert make_client(other_learner).get(poll_url).status_code == 404
    assert not Submission.objects.exists()


@pytest.mark.parametrize("page", ["verdict", "submission"])
def test_a_number_too_large_for_the_database_is_not_found(learner_client, page):
    assert learner_client.get(reverse(f"courses:{page}", args=["small", 2**64])).status_code == 404
