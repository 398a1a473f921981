"""Every URL receives the same POST twice. The table is in tests/support/routes.py."""

import re
from concurrent.futures import ThreadPoolExecutor
from http.cookies import SimpleCookie
from threading import Event

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, connections, transaction
from django.http import HttpResponse
from django.test import Client, RequestFactory
from django.urls import reverse
from django.utils.crypto import get_random_string

from courses.accounts.models import User
from courses.common import idempotency
from courses.common.models import CacheEntry
from courses.integrations.lti.keys import get_signing_key
from courses.integrations.roster.links import create_links
from tests.courses.test_permissions import WRITE_PATTERN, site  # noqa: F401
from tests.support.routes import ROUTES
from tests.support.staff import get_staff_url

PASSWORD = "a long phrase of words"
# Valid bodies for forms whose row in ROUTES is a GET.
FORM_BODIES = {
    "account_signup": {"name": "New", "username": "newcomer", "password1": PASSWORD},
    "follow_link": {"username": "newcomer", "password": PASSWORD},
    "account": {"name": "Renamed", "code_language": "r"},
    "new_course": {"title": "Autumn", "time_zone": "UTC"},
    "written_answer": {"answer-met-direction": "1", "answer-met-scale": "1", "verdict": "{verdict}"},
    "new_assignment": {
        "title": "Homework 2",
        "late_days": "0",
        "late_percent_per_day": "0",
        "counting": "best",
        "feedback_release": "at-once",
        "solution_release": "never",
        "use-{exercise}": "on",
        "points-{exercise}": "1",
    },
}
ROLES = ["instructor", "administrator", "learner", "anonymous"]


def create_form_body(**fields):
    """The fields of a freshly rendered page."""
    return {"csrfmiddlewaretoken": get_random_string(64), **fields}


def post_and_record_writes(client, url, body):
    tables = set()

    def record_writes(execute, sql, *arguments):
        tables.update(WRITE_PATTERN.findall(sql))
        return execute(sql, *arguments)

    with connection.execute_wrapper(record_writes):
        response = client.post(url, body)
    return (response.status_code, response.get("Location"), response.content), tables - {"cacheentry"}


def test_duplicate_post_to_any_route_writes_nothing_and_gets_the_first_response(site):  # noqa: F811
    get_signing_key()
    ids = site.ids | {"verdict": site.learner.submissions.get(pk=site.ids["written"]).verdicts.get().pk}
    failures, writing_routes = [], set()
    for name, route in ROUTES.items():
        if not (route.allowed and route.checks_csrf):
            continue
        role = (
            "anonymous" if name in ("account_signup", "follow_link") else min(route.allowed & {*ROLES}, key=ROLES.index)
        )
        full_name, has_course = site.urls[name]
        arguments = {key: value.format(**ids) for key, value in route.arguments.items()}
        path = reverse(full_name, kwargs=arguments | ({"course": ids["course"]} if has_course else {}))
        url = f"{path}?{route.query.format(**ids)}"
        fields = FORM_BODIES.get(name, route.form)
        body = create_form_body(**{key.format(**ids): value.format(**ids) for key, value in fields.items()})
        site.client.cookies = SimpleCookie(site.sessions[role])
        with transaction.atomic():
            first, first_writes = post_and_record_writes(site.client, url, body)
            second, second_writes = post_and_record_writes(site.client, url, body)
            transaction.set_rollback(True)
        if first_writes:
            writing_routes.add(name)
        if second_writes or (first != second if first[0] < 400 else first[0] != second[0]):
            failures.append((name, first[0], second[0], second_writes))
    assert failures == []
    assert {*FORM_BODIES, "submit", "new_person", "class_links", "edit_file", "account_logout"} <= writing_routes


@pytest.mark.parametrize("has_first_cookies", [True, False])
def test_duplicate_use_of_a_link_signs_in_whether_or_not_the_first_cookies_arrived(instructor, has_first_cookies):
    [(_, token)] = create_links([instructor.course.enrolments.create(name="Ada")], instructor)
    client, url = Client(enforce_csrf_checks=True), reverse("courses:follow_link", args=[token])
    csrf_token = re.search(r'csrfmiddlewaretoken" value="(\w+)', client.get(url).text)[1]
    body = {"csrfmiddlewaretoken": csrf_token, "username": "ada", "password": PASSWORD}
    original_cookies = SimpleCookie({name: morsel.value for name, morsel in client.cookies.items()})
    client.post(url, body)
    if not has_first_cookies:
        client.cookies = original_cookies
    assert "You are signed in as ada" in client.get(client.post(url, body)["Location"]).text
    assert client.cookies["sessionid"]["httponly"] and User.objects.filter(username="ada").count() == 1


def test_response_is_not_replayed_after_sign_out(instructor, instructor_client):
    instructor.course.enrolments.create(name="Ada")
    body = create_form_body()
    assert b"Ada" in instructor_client.post(get_staff_url("class_links"), body).content
    instructor_client.logout()
    assert instructor_client.post(get_staff_url("class_links"), body).url.startswith(reverse("account_login"))


def test_another_page_or_another_file_is_not_a_duplicate(course, instructor_client):
    body = create_form_body()
    for fields, content in [(body, b"1"), (body, b"1"), (body, b"2"), (create_form_body(), b"2")]:
        instructor_client.post(get_staff_url("content"), fields | {"file": SimpleUploadedFile("course.zip", content)})
    assert [bytes(revision.given) for revision in course.revisions.order_by("pk")] == [b"1", b"2", b"2"]


def test_script_request_does_not_use_the_cache(course, learner_client):
    url = reverse("courses:submit", args=["small", course.exercises.get(slug="poisson/baseline").pk])
    assert learner_client.post(url, {"answer": "1"}, headers={"HX-Request": "true"}).status_code == 200
    assert not CacheEntry.objects.exists()


@pytest.mark.parametrize(("first_status", "expected_call_count"), [(200, 1), (500, 2)])
def test_concurrent_duplicate_waits_and_runs_only_if_the_first_failed(
    transactional_db, monkeypatch, first_status, expected_call_count
):
    has_started, is_waiting, calls, body = Event(), Event(), [], create_form_body()
    wait_for_record = idempotency._wait_for_record
    monkeypatch.setattr(idempotency, "_wait_for_record", lambda key: is_waiting.set() or wait_for_record(key))

    def run_view(request):
        calls.append(request)
        has_started.set()
        assert is_waiting.wait(30)
        return HttpResponse("done", status=first_status)

    def send_request():
        try:
            return idempotency.IdempotencyMiddleware(run_view)(RequestFactory().post("/", body)).content
        finally:
            connections.close_all()

    with ThreadPoolExecutor() as executor:
        first = executor.submit(send_request)
        assert has_started.wait(30)
        assert executor.submit(send_request).result() == first.result() == b"done"
    assert len(calls) == expected_call_count
