import csv
import io
from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from courses.accounts.models import User
from courses.content.models import Course
from courses.enrolment.models import Enrolment, Role
from courses.integrations.roster.links import create_links
from courses.integrations.roster.models import SignInLink
from tests.support.factories import make_client, submit_answer
from tests.support.staff import BASELINE, get_score, get_staff_url

PASSWORD = {"password": "a long phrase of words"}


@pytest.fixture
def unclaimed_enrolment(course):
    return course.enrolments.create(name="Ada King", student_id="007")


def create_link_url(enrolment, issuer):
    [(_, token)] = create_links([enrolment], issuer)
    return reverse("courses:follow_link", args=[token])


def join_another_course(user):
    Enrolment.objects.create(course=Course.objects.create(slug="other"), user=user, name="Ada", is_active=False)


DISQUALIFYING_CHANGES = [
    join_another_course,
    lambda user: user.socialaccount_set.create(provider="university", uid="1"),
    lambda user: user.lms_identities.create(issuer="https://lms.example.edu", subject="1"),
    lambda user: User.objects.filter(pk=user.pk).update(is_superuser=True),
    lambda user: User.objects.filter(pk=user.pk).update(can_create_courses=True),
    lambda user: User.objects.filter(pk=user.pk).update(password="!unusable"),
    lambda user: user.enrolments.update(role=Role.INSTRUCTOR),
]


def test_a_link_creates_an_account_once_and_opening_it_consumes_nothing(client, unclaimed_enrolment, instructor):
    url = create_link_url(unclaimed_enrolment, instructor)
    assert url.split("/")[2] not in str(list(SignInLink.objects.values()))
    assert [client.get(url).status_code for _ in range(2)] == [200, 200]
    assert client.post(url, {"username": "ada", "password": "123"}).status_code == 200
    assert client.post(url, {"username": instructor.user.username.upper(), **PASSWORD}).status_code == 200
    assert client.post(url, {"username": "ada", **PASSWORD}, follow=True).request["PATH_INFO"] == "/c/small/"
    assert Enrolment.objects.get(user__username="ada") == unclaimed_enrolment
    assert Client().post(url, {"username": "eve", **PASSWORD}).status_code == 410


def test_a_link_adds_the_enrolment_to_the_account_that_is_signed_in(client, unclaimed_enrolment, instructor):
    client.force_login(account := User.objects.create(username="ada"))
    client.post(create_link_url(unclaimed_enrolment, instructor))
    assert account.enrolments.get() == unclaimed_enrolment


def test_a_learner_who_self_enrolled_keeps_their_work_on_following_their_link(unclaimed_enrolment, instructor, learner):
    submit_answer(learner, BASELINE)
    make_client(learner).post(create_link_url(unclaimed_enrolment, instructor))
    assert (learner.user.enrolments.get().student_id, get_score(learner, BASELINE)) == ("007", 1)


def test_an_instructor_who_tries_a_learners_link_neither_consumes_it_nor_loses_their_enrolment(
    unclaimed_enrolment, instructor
):
    url = create_link_url(unclaimed_enrolment, instructor)
    assert b"another enrolment" in make_client(instructor).post(url).content
    assert Client().get(url).status_code == 200


@pytest.mark.parametrize(
    "change",
    [
        lambda row, issuer: SignInLink.objects.update(expires_at=timezone.now() - timedelta(seconds=1)),
        lambda row, issuer: create_link_url(row, issuer),
        lambda row, issuer: Enrolment.objects.filter(pk=row.pk).update(is_active=False),
        lambda row, issuer: Enrolment.objects.filter(pk=row.pk).update(role=Role.INSTRUCTOR),
        lambda row, issuer: Enrolment.objects.filter(pk=row.pk).update(user=User.objects.create(username="ada")),
        lambda row, issuer: Enrolment.objects.filter(pk=issuer.pk).update(role=Role.ASSISTANT),
    ],
    ids=["expired", "replaced", "deactivated", "promoted", "claimed", "maker demoted"],
)
def test_a_link_stops_working(client, unclaimed_enrolment, instructor, change):
    url = create_link_url(unclaimed_enrolment, instructor)
    change(unclaimed_enrolment, instructor)
    assert client.post(url, {"username": "eve", **PASSWORD}).status_code == 410


def test_a_new_password_signs_out_whoever_had_the_old_one(client, learner, instructor, learner_client):
    client.post(create_link_url(learner, instructor), PASSWORD)
    assert User.objects.get(pk=learner.user_id).check_password(PASSWORD["password"])
    assert [browser.get(get_staff_url("review")).status_code for browser in (client, learner_client)] == [200, 302]


@pytest.mark.parametrize("change_account", DISQUALIFYING_CHANGES)
def test_an_account_that_has_outside_access_gets_no_password_link_and_an_earlier_one_is_revoked(
    client, learner, instructor, change_account
):
    url = create_link_url(learner, instructor)
    change_account(learner.user)
    assert client.post(url, PASSWORD).status_code == 410
    with pytest.raises(ValidationError):
        create_link_url(Enrolment.objects.get(pk=learner.pk), instructor)


def test_the_class_file_has_working_links_for_learners_only_and_a_second_one_revokes_none(
    client, course, unclaimed_enrolment, instructor_client
):
    def download():
        content = instructor_client.post(get_staff_url("class_links")).content.decode("utf-8-sig")
        return {line["Name"]: line["Link"] for line in csv.DictReader(io.StringIO(content))}

    course.enrolments.create(name="Gertrude", role=Role.ASSISTANT)
    first = download()
    course.enrolments.create(name="=Late")
    assert (list(first), list(download())) == (["Ada King"], ["'=Late"])
    assert client.get(first["Ada King"]).status_code == 200
