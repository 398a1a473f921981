from datetime import timedelta

import pytest
from bs4 import BeautifulSoup
from django.urls import reverse
from django.utils import timezone

from tests.support.factories import make_assignment, submit_answer
from tests.support.staff import BASELINE

pytestmark = pytest.mark.any_database


def create_overdue_item(course, learner, earlier_answer, **policy):
    due_at = timezone.now() - timedelta(hours=1)
    policy = {"due_at": due_at, "late_days": 2, "late_percent_per_day": 20, "counting": "last"} | policy
    item = make_assignment(course, BASELINE, **policy).items.get()
    submit_answer(learner, item, earlier_answer, now=due_at - timedelta(hours=1))
    return f"{reverse('courses:submit', args=['small', item.exercise_id])}?item={item.pk}"


@pytest.mark.parametrize(
    ("earlier_answer", "policy", "expected_status"),
    [
        ("0.652", {}, 409),
        ("9.999", {}, 302),
        ("0.652", {"counting": "best"}, 302),
        ("0.652", {"late_percent_per_day": 0}, 302),
        ("0.652", {"feedback_release": "after-close"}, 409),
        ("9.999", {"feedback_release": "after-close"}, 409),
    ],
)
def test_submit_asks_for_confirmation_if_the_score_may_fall(
    course, learner, learner_client, earlier_answer, policy, expected_status
):
    url = create_overdue_item(course, learner, earlier_answer, **policy)
    assert learner_client.post(url, {"answer": "0.652"}).status_code == expected_status
    assert learner.submissions.count() == (1 if expected_status == 409 else 2)


def test_confirmation_page_carries_the_answer_without_javascript(course, learner, learner_client):
    url = create_overdue_item(course, learner, "0.652")
    page = BeautifulSoup(learner_client.post(url, {"answer": "0.65"}).content, "html.parser").main
    learner_client.post(url, {field["name"]: field["value"] for field in page.select("[name]")})
    assert '"0.65"' in learner.submissions.latest("pk").answers
