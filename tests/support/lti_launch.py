"""LTI launches from the fake LMS, with Django's test client as the browser."""

from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from bs4 import BeautifulSoup
from django.test import Client
from django.utils import timezone
from werkzeug import Request

from courses.integrations.lti.models import Member, Platform, ToolKey
from courses.jobs.models import Job
from tests.support.factories import make_client
from tests.support.jobs import run_ready_jobs
from tests.support.lms import INSTRUCTOR, FakeLms, get_key_pair
lazy from courses.integrations.lti import schedule


@pytest.fixture
def lms(course):
    lms = FakeLms()
    urls = {"auth_url": f"{lms.url}/auth", "token_url": f"{lms.url}/token", "key_set_url": f"{lms.url}/keys"}
    Platform.objects.create(name="Moodle", issuer=lms.url, client_id="fitmark", deployment_ids="1\r\n2", **urls)
    private, public = get_key_pair("site")
    ToolKey.objects.create(secret_pem=private, public_pem=public, signs_from=timezone.now() - timedelta(days=99))
    fetch_site_keys(lms)
    lms.enrol("john", "John Nelder", INSTRUCTOR)
    lms.enrol("rosa", "Rosa Çelik", email="rosa@example.edu", lis_person_sourcedid="00123")
    yield lms
    lms.stop()


@pytest.fixture
def link(lms, instructor):
    client = make_client(instructor)
    client.post(perform_launch(lms, client, "john").wsgi_request.path, {"course": instructor.course_id})
    return instructor.course.lms_links.get()


def fetch_site_keys(lms):
    lms.get_registration().set_tool_key_set(Client().get("/lti/keys/").json())


def build_signed_launch(lms, client, user_id, link="course", **options):
    """The form fields that the LMS's page would post."""
    url = client.post("/lti/login/", lms.build_login_fields(user_id, link)).url
    assert url.startswith(f"{lms.url}/auth?")
    return lms.authorize(Request.from_values(query_string=urlsplit(url).query), **options)


def post_launch(client, fields):
    """The post is cross-site, so a browser sends no cookies with it."""
    response = Client(enforce_csrf_checks=True).post("/lti/launch/", fields)
    return client.get(response.url, follow=True) if response.status_code == 303 else response


def perform_launch(lms, client, user_id, link="course", **options):
    return post_launch(client, build_signed_launch(lms, client, user_id, link, **options))


def add_links(lms, *targets):
    client = Client()
    page = client.post(perform_launch(lms, client, "john", "choose").wsgi_request.path, {"target": targets})
    token = BeautifulSoup(page.content, "html.parser").select_one(f'form[action="{lms.url}/chosen"] [name=JWT]')
    lms.accept_deep_links(token["value"])
    return token["value"]


def run_jobs(within=timedelta(seconds=10)):
    """Runs the jobs due `within` this time, and the jobs that they enqueue."""
    for _ in range(2):
        Job.objects.filter(not_before__lt=timezone.now() + within).update(not_before=None)
        run_ready_jobs()
        within = timedelta(seconds=10)
    assert not Job.objects.filter(failures__gt=0).values_list("error", flat=True)


def sync_roster_now(link):
    schedule.enqueue_sync(link)
    run_jobs()
    link.refresh_from_db()


def get_member_enrolment(user_id):
    return Member.objects.get(subject=user_id).enrolment
