from datetime import datetime

import pytest
from bs4 import BeautifulSoup
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from courses.jobs.models import GraderReport
from tests.support.factories import get_assigned_question, make_assignment, submit_answer
from tests.support.pages import get_exercise_url, get_page_text

LESSON_URL = "/c/small/lessons/poisson/"
PUBLIC_URLS = ["/c/small/", LESSON_URL, "/c/small/data/crab/", "/c/small/data/crab.csv"]


@pytest.mark.parametrize("url", PUBLIC_URLS)
def test_only_a_public_course_can_be_read_without_an_account(course, client, url):
    assert client.get(url).status_code == 200
    course.is_public = False
    course.save()
    assert client.get(url).url == f"/accounts/login/?next={url}"


def test_answering_and_running_code_need_an_enrolment(course, learner, client):
    assert "Sign in to answer" in get_page_text(client.get(LESSON_URL))
    for url in (get_exercise_url(learner, "poisson/baseline", "submit"), f"{LESSON_URL}run/"):
        assert client.post(url).url.startswith("/accounts/login/")


def test_a_learner_resumes_with_their_answer_restored(learner, learner_client):
    learner_client.get(LESSON_URL)
    submit_answer(learner, "poisson/baseline", "0.652")
    course_page = learner_client.get("/c/small/")
    link = BeautifulSoup(course_page.content, "html.parser").select_one("a.primary")["href"]
    assert link == f"{LESSON_URL}#exercise-poisson-baseline"
    assert "Solved: 1 of 6" in get_page_text(course_page)
    card = BeautifulSoup(learner_client.get(LESSON_URL).content, "html.parser").find(id="exercise-poisson-baseline")
    assert (card.find(attrs={"name": "answer"})["value"], card.select_one(".verdict strong").text) == (
        "0.652",
        "Correct",
    )


def test_a_lesson_takes_a_constant_number_of_queries(learner, learner_client):
    def count_queries_after_answering(*slugs):
        for slug in slugs:
            submit_answer(learner, slug)
        learner_client.get(LESSON_URL)
        with CaptureQueriesContext(connection) as queries:
            learner_client.get(LESSON_URL)
        return len(queries)

    baseline_count = count_queries_after_answering("poisson/baseline")
    assert (
        count_queries_after_answering("poisson/rate-ratio", "poisson/link", "poisson/steps", "poisson/baseline")
        == baseline_count
        < 15
    )


def test_a_due_time_is_given_in_the_courses_zone_with_the_instant_for_the_browser(course, learner_client):
    course.time_zone = "Asia/Bangkok"
    course.save()
    make_assignment(course, "poisson/baseline", due_at=datetime.fromisoformat("2027-03-01T10:30Z"))
    due = BeautifulSoup(learner_client.get("/c/small/").content, "html.parser").time
    assert (due["datetime"], due.text) == ("2027-03-01T10:30:00+00:00", "March 1, 2027, 5:30 p.m. +07")


def test_a_lesson_with_no_translation_says_which_language_it_is_in(course, client):
    def get_language_and_notice_count(lesson):
        page = client.get(f"/c/small/lessons/{lesson}/", headers={"Accept-Language": "tr"})
        soup = BeautifulSoup(page.content, "html.parser")
        return soup.h1["lang"], len(soup.select(".lesson-head .notice"))

    assert (get_language_and_notice_count("poisson"), get_language_and_notice_count("challenger")) == (
        ("tr", 0),
        ("en", 1),
    )


def test_a_language_that_cannot_run_is_named_with_what_to_install(learner_client):
    state = {"ready": False, "cause": "not-installed", "reason": "R is missing.", "mend": "apt install r-base-core"}
    GraderReport.objects.create(name="grader", slots=1, languages={"r": state}, seen_at=timezone.now())
    page = get_page_text(learner_client.get(LESSON_URL))
    assert "R code cannot be run" in page
    assert "apt install r-base-core" in page


def test_the_data_offered_with_a_variant_are_those_it_is_graded_on(course, learner, learner_client):
    assignment = make_assignment(course, "poisson/rate-ratio")
    page = BeautifulSoup(learner_client.get(f"/c/small/assignments/{assignment.pk}/").content, "html.parser")
    view, download = (learner_client.get(link["href"]) for link in page.select(".exercise-data a"))
    assert "your own data" in get_page_text(view)
    assert download.text == get_assigned_question(learner, assignment.items.get()).tables["crab"]
    assert download.text != learner_client.get("/c/small/data/crab.csv").text


def test_a_dropped_exercise_is_excluded_from_the_total(course, learner, learner_client):
    assignment = make_assignment(course, "poisson/baseline", "poisson/link", points=2.5)
    submit_answer(learner, assignment.items.first(), "0.652")
    assert "Points: 2.50 of 5 " in get_page_text(learner_client.get("/c/small/"))
    assignment.items.filter(position=1).update(is_dropped=True)
    assert "Points: 2.50 of 2.50 " in get_page_text(learner_client.get("/c/small/"))
