from bs4 import BeautifulSoup

from tests.support.factories import submit_answer
from tests.support.staff import correct_course, parse_main


def test_recurring_mistakes_come_first_and_link_to_the_paragraph_that_teaches_them(
    learner, other_learner, learner_client
):
    for text in ("0.589", "0.5893", "1.803"):
        submit_answer(learner, "poisson/rate-ratio", text)
    submit_answer(learner, "challenger/p-29f", "0.0002")
    submit_answer(other_learner, "challenger/p-29f", "0.0002")
    cards = BeautifulSoup(learner_client.get("/c/small/review/").content, "html.parser").select(".mistake")
    assert [[badge.text for badge in card.select(".badge")] for card in cards] == [
        ["2 times", "Right since"],
        ["1 time"],
    ]
    lesson, anchor = cards[0].select("a")[-1]["href"].split("#")
    assert BeautifulSoup(learner_client.get(lesson).content, "html.parser").find(id=anchor).name == "h2"


def test_incorrect_choices_in_different_exercises_keep_their_own_advice(course, learner, learner_client):
    choice_yaml = (
        "choice: {options: {a: {text: Positive, right: true}, b: {text: Zero, feedback: A mean is positive.}}}"
    )
    correct_course(course, "number: {model: by_weight, prediction: {weight: 0}, digits: 3}", choice_yaml)
    submit_answer(learner, "poisson/link", "logit")
    submit_answer(learner, "poisson/baseline", "b")
    cards = parse_main(learner_client.get("/c/small/review/")).select(".mistake")
    assert [(card.p.text, card.a.text) for card in cards] == [
        ("A mean is positive.", "The baseline"),
        ("That one is for probabilities.", "The link"),
    ]
