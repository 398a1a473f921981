"""Mail from the pages to a real SMTP server."""

import json
from datetime import datetime, timedelta

import pytest
from django.core import serializers
from django.test import Client
from django.urls import reverse

from courses.accounts.models import MailAddress, User
from courses.common.models import AddressCount
from courses.integrations.roster.links import create_links
from courses.integrations.roster.models import SignInLink
from courses.jobs.models import Job, State
from courses.mail.addresses import confirm_address, get_confirmed_address
from courses.mail.tokens import RESET_TOKENS
from courses.operations import rate_limits
from courses.operations.passwords import reset_password
from tests.support.factories import make_client
from tests.support.jobs import run_ready_jobs
from tests.support.mail import SITE_URL, get_link, run_delayed_jobs
from tests.support.staff import fetch_text, get_staff_url

ADDRESS = "ada@example.edu"
PASSWORD = "poisson deviance 1972"
NEW_PASSWORD = "quasi likelihood 1974"


@pytest.fixture
def user(learner, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    learner.user.set_password(PASSWORD)
    learner.user.save()
    return learner.user


@pytest.fixture
def confirmed_user(user):
    confirm_address(user, ADDRESS)
    return user


def get_path(message):
    link = get_link(message)
    assert link.startswith(f"{SITE_URL}/")
    return link.removeprefix(SITE_URL)


def post_reset(identifier, **headers):
    response = Client().post(reverse("request_reset"), {"identifier": identifier}, follow=True, **headers)
    run_ready_jobs()
    return response


def post_address(client, address=ADDRESS, password=PASSWORD, **fields):
    response = client.post(reverse("courses:mail_address"), {"address": address, "password": password, **fields})
    run_ready_jobs()
    return response


def dump_stored_rows():
    return serializers.serialize("json", [*Job.objects.all(), *AddressCount.objects.all()])


def test_an_address_is_confirmed_by_its_own_account_posting_the_link(mailbox, user, learner, other_learner):
    client = make_client(learner)
    post_address(client)
    assert mailbox.recipients == [ADDRESS]
    path = get_path(mailbox.messages[0])
    assert make_client(other_learner).post(path).status_code == 410
    assert Client().post(path).url.startswith(reverse("account_login"))
    assert client.get(path).status_code == 200
    assert get_confirmed_address(user) == ""
    client.post(path)
    assert get_confirmed_address(user) == ADDRESS
    assert client.post(path).status_code == 410


def test_a_link_cannot_confirm_a_later_address(mailbox, user, learner):
    client = make_client(learner)
    post_address(client)
    post_address(client, "victim@example.edu")
    assert client.post(get_path(mailbox.messages[0])).status_code == 410
    assert get_confirmed_address(user) == ""


@pytest.mark.parametrize(
    "fields",
    [{"password": "wrong"}, {"password": "wrong", "remove": ""}, {"address": "a@example.edu\r\nBcc: b@example.edu"}],
)
def test_edit_address_rejects_a_wrong_password_or_address(mailbox, confirmed_user, learner, fields):
    assert post_address(make_client(learner), **fields).context["form"].errors
    assert (mailbox.messages, list(MailAddress.objects.values_list("confirmed", "pending"))) == ([], [(ADDRESS, "")])


def test_confirmations_are_limited_for_each_address_and_account(mailbox, user, learner):
    client = make_client(learner)
    responses = [post_address(client) for _ in range(6)]
    assert len(mailbox.messages) == 3
    assert [response.status_code for response in responses] == [302] * 5 + [200]


def test_a_reset_link_works_once_and_is_stored_nowhere(mailbox, confirmed_user, learner):
    old_session = make_client(learner)
    post_reset(ADDRESS.upper(), HTTP_HOST="localhost")
    path = get_path(mailbox.messages[0])
    assert path.split("/")[-2] not in dump_stored_rows()
    assert ADDRESS not in dump_stored_rows()
    client = Client()
    assert client.get(path).status_code == 200
    assert client.post(path, {"password": "123"}).context["form"].errors
    assert client.post(path, {"password": NEW_PASSWORD}).status_code == 302
    assert User.objects.get(pk=confirmed_user.pk).check_password(NEW_PASSWORD)
    assert old_session.get(reverse("courses:account")).status_code == 302
    assert Client().post(path, {"password": PASSWORD}).status_code == 410


@pytest.mark.parametrize("cause", ["age", "address", "deactivation"])
def test_a_reset_link_is_revoked(mailbox, confirmed_user, monkeypatch, cause):
    post_reset(confirmed_user.username)
    if cause == "age":
        monkeypatch.setattr(RESET_TOKENS, "_now", lambda: datetime.now() + timedelta(minutes=61))
    elif cause == "address":
        confirm_address(confirmed_user, "new@example.edu")
    else:
        User.objects.update(is_active=False)
    assert Client().get(get_path(mailbox.messages[0])).status_code == 410


def test_a_reset_goes_only_to_a_confirmed_address_and_discloses_no_account(mailbox, user, learner, other_learner):
    User.objects.update(email="unverified@example.edu")
    learner.email = "roster@example.edu"
    learner.save()
    MailAddress.objects.create(user=user, pending="pending@example.edu")
    other_learner.user.set_unusable_password()
    other_learner.user.save()
    confirm_address(other_learner.user, "sso@example.edu")
    identifiers = [
        user.username,
        "nobody",
        *(f"{name}@example.edu" for name in ("unverified", "roster", "pending", "sso")),
    ]
    responses = [post_reset(identifier) for identifier in identifiers]
    assert mailbox.messages == []
    confirm_address(user, ADDRESS)
    responses.append(post_reset(user.username))
    assert mailbox.recipients == [ADDRESS]
    assert len({(*response.redirect_chain, *map(str, response.context["messages"])) for response in responses}) == 1
    assert Job.objects.count() == len(responses)


def test_resets_are_limited_for_each_address_and_client(mailbox, confirmed_user, monkeypatch):
    monkeypatch.setitem(rate_limits.MAX_COUNT_BY_ACTION, "password reset", 5)
    assert [post_reset(ADDRESS).status_code for _ in range(6)] == [200] * 5 + [429]
    assert len(mailbox.messages) == 3


def test_a_password_set_by_staff_removes_the_address(confirmed_user, learner, instructor):
    [(_, token)] = create_links([learner], instructor)
    Client().post(reverse("courses:follow_link", args=[token]), {"password": NEW_PASSWORD})
    assert not MailAddress.objects.exists()
    confirm_address(confirmed_user, ADDRESS)
    reset_password(confirmed_user)
    assert not MailAddress.objects.exists()


def test_sign_in_links_are_mailed_once_and_confirm_the_address(mailbox, course, instructor_client, user):
    course.title = "Sayılar\r\nBcc: spy@example.org"
    course.save()
    for name, address in [("Işık", "isik@example.edu"), ("Typo", "typo@example.edu"), ("No address", "")]:
        course.enrolments.create(name=name, email=address)
    for _ in range(2):
        instructor_client.post(get_staff_url("class_links"), {"mail": "missing"})
    assert "Waiting to be sent 2" in fetch_text(instructor_client, get_staff_url("class_links"))
    run_delayed_jobs()
    assert mailbox.recipients == ["isik@example.edu", "typo@example.edu"]
    assert mailbox.messages[0]["Subject"] == "Sayılar Bcc: spy@example.org: your sign-in link"
    assert "Bcc" not in mailbox.messages[0]
    path, mistyped_path = map(get_path, mailbox.messages)
    assert path.split("/")[-2] not in dump_stored_rows()
    Client().post(path, {"username": "isik", "password": NEW_PASSWORD})
    assert get_confirmed_address(User.objects.get(username="isik")) == "isik@example.edu"

    course.enrolments.filter(name="Typo").update(email="corrected@example.edu")
    assert Client().get(mistyped_path).status_code == 410
    instructor_client.post(get_staff_url("class_links"), {"mail": "missing"})
    run_delayed_jobs()
    assert mailbox.recipients[2:] == ["corrected@example.edu"]


def test_a_password_link_is_not_mailed_to_the_roster_address(mailbox, user, learner, instructor_client):
    learner.email = "roster@example.edu"
    learner.save()
    instructor_client.post(get_staff_url("personal_link", learner.pk), {"mail": ""})
    assert (run_delayed_jobs(), SignInLink.objects.count()) == (0, 0)


@pytest.mark.parametrize(("reply", "is_retried"), [("450 Greylisted", True), ("550 No such user", False)])
def test_only_a_temporary_refusal_is_retried(mailbox, course, instructor_client, reply, is_retried):
    member = course.enrolments.create(name="Ada", email=ADDRESS)
    mailbox.recipient_reply = reply
    instructor_client.post(get_staff_url("personal_link", member.pk), {"mail": ""})
    run_ready_jobs()
    assert not SignInLink.objects.exists()
    mailbox.recipient_reply = None
    run_delayed_jobs()
    assert len(mailbox.messages) == SignInLink.objects.count() == is_retried


def test_a_lasting_failure_is_reported_without_the_servers_reply(mailbox, confirmed_user):
    mailbox.data_reply = "554 The URL {link} is blocked"
    post_reset(ADDRESS)
    while run_delayed_jobs():
        pass
    failed = Job.objects.get(state=State.FAILED)
    assert failed.error_summary == "MailDeliveryError: SMTPDataError with code 554."
    assert SITE_URL not in dump_stored_rows()


def test_without_a_server_nothing_offers_mail(course, learner_client, instructor_client):
    course.enrolments.create(name="Ada", email=ADDRESS)
    assert "ask your instructor" in fetch_text(Client(), reverse("account_login"))
    assert "e-mail" not in fetch_text(learner_client, reverse("courses:account"))
    assert "e-mail" not in fetch_text(instructor_client, get_staff_url("class_links"))
    instructor_client.post(get_staff_url("class_links"), {"mail": "all"})
    assert not Job.objects.exists()


def test_the_personal_data_download_has_the_address(confirmed_user, learner):
    data = json.loads(make_client(learner).get(reverse("courses:my_data")).content)
    assert data["mail_address"] == {"confirmed": ADDRESS, "pending": ""}
