import pytest

from tests.support.factories import get_correct_answers, make_assignment
from tests.support.staff import BASELINE, correct_course, get_score, get_staff_url, parse_main

BASELINE_YAML = "weight 0?\n    number: {model: by_weight, prediction: {weight: 0}"
NEW_NUMBERS_YAML = BASELINE_YAML.replace("0", "2")


@pytest.fixture
def item(course):
    return make_assignment(course, BASELINE, max_attempts=1).items.get()


def open_form(client, learner, item):
    """Returns a function that submits the answer which was correct when the page was rendered."""
    url = parse_main(client.get(get_staff_url("assignment", item.assignment_id))).select_one(".exercise form")["action"]
    answer = get_correct_answers(learner, item)["answer"].text
    return lambda: client.post(url, {"answer": answer, "token": "1"}, headers={"HX-Request": "true"})


def test_answer_to_replaced_numbers_is_rejected_and_uses_no_attempt(course, learner, learner_client, item):
    submit_form = open_form(learner_client, learner, item)
    correct_course(course, BASELINE_YAML, NEW_NUMBERS_YAML)
    assert "has changed since you opened it" in submit_form().text
    assert not learner.submissions.exists()
    open_form(learner_client, learner, item)()
    assert get_score(learner, BASELINE, item) == 1


def test_answer_is_graded_against_a_corrected_key(course, learner, learner_client, item):
    submit_form = open_form(learner_client, learner, item)
    correct_course(course, BASELINE_YAML, BASELINE_YAML.replace("weight: 0", "weight: 2"))
    assert submit_form().status_code == 200
    assert learner.submissions.get().status == "incorrect"


def test_retry_of_an_accepted_answer_receives_its_verdict(course, learner, learner_client, item):
    submit_form = open_form(learner_client, learner, item)
    submit_form()
    correct_course(course, BASELINE_YAML, NEW_NUMBERS_YAML)
    assert "Correct" in submit_form().text and learner.submissions.count() == 1
