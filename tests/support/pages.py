"""Helpers that request and parse learner pages through Django's test client."""

from bs4 import BeautifulSoup
from django.urls import reverse

from tests.support.factories import get_exercise_and_item

HTMX_HEADERS = {"HX-Request": "true"}


def get_page_text(response):
    return " ".join(BeautifulSoup(response.content, "html.parser").get_text(" ").split())


def get_exercise_url(enrolment, target, name="exercise", **query):
    exercise, item = get_exercise_and_item(enrolment, target)
    query |= {"item": item.pk} if item else {}
    return reverse(f"courses:{name}", args=[enrolment.course.slug, exercise.pk], query=query)


def post_answer(client, enrolment, target, text, token="token", **query):
    return client.post(
        get_exercise_url(enrolment, target, "submit", **query), {"answer": text, "token": token}, headers=HTMX_HEADERS
    )
