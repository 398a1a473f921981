"""Helpers that request and parse staff pages."""

import csv
import io

from bs4 import BeautifulSoup
from django.urls import reverse

lazy from courses.assessment.loading.loader import load_course
lazy from courses.assessment.scores.models import Score
lazy from courses.content.queries import load_course_files
lazy from tests.support.small_course import replace_in_file

RATE_RATIO = "poisson/rate-ratio"
BASELINE = "poisson/baseline"


def get_staff_url(name, *arguments):
    return reverse(f"courses:{name}", args=["small", *arguments])


def get_score_url(name, enrolment, target):
    """`target` is an exercise's slug, for practice, or an assignment's item."""
    if isinstance(target, str):
        return f"{get_staff_url(name, enrolment.pk)}?exercise={enrolment.course.exercises.get(slug=target).pk}"
    return f"{get_staff_url(name, enrolment.pk)}?exercise={target.exercise_id}&item={target.pk}"


def parse_main(response):
    assert response.status_code in (200, 400)
    return BeautifulSoup(response.content, "html.parser").main


def get_text(element):
    return " ".join(element.get_text(" ").split())


def fetch_text(client, url, **parameters):
    return get_text(parse_main(client.get(url, parameters or None)))


def get_table_rows(response, selector="table"):
    return [
        [get_text(cell) for cell in row.select("th, td")] for row in parse_main(response).select(f"{selector} tbody tr")
    ]


def fetch_export(client, name="csv", **parameters):
    content = client.get(get_staff_url("export", name), parameters).content
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def get_score(enrolment, slug, item=None):
    return Score.objects.get(enrolment=enrolment, exercise__slug=slug, item=item).fraction


def correct_course(course, old, new):
    """Load an edit of the Poisson lesson's exercises."""
    load_course(replace_in_file(load_course_files(course), "poisson/exercises.yaml", old, new), course)


def post_manual_grade(client, submission, direction, scale, comment="", verdict=None):
    form = {"answer-met-direction": direction, "answer-met-scale": scale, "answer-comment": comment}
    verdict_id = verdict or submission.verdicts.latest("pk").pk
    return client.post(get_staff_url("written_answer", submission.pk), form | {"verdict": verdict_id})
