from datetime import timedelta
from urllib.parse import urlsplit

import jwt
import pytest
from django.test import Client
from django.utils import timezone
from werkzeug import Request

from courses.accounts.models import User
from courses.assessment.manual_grading.overrides import set_override
from courses.enrolment.models import Role
from courses.integrations.lti import handshake
from courses.integrations.lti.messages import LmsUser
from courses.integrations.lti.models import Identity, Link, Platform
from tests.support.factories import make_assignment, make_client, make_enrolment
from tests.support.lms import ASSISTANT, CLAIM, INSTRUCTOR, LEARNER, get_key_pair
from tests.support.lti_launch import (
    add_links,
    build_signed_launch,
    get_member_enrolment,
    perform_launch,
    post_launch,
    sync_roster_now,
)
from tests.support.pages import get_page_text
from tests.support.staff import RATE_RATIO, get_score


def get_signed_in_user(client):
    return User.objects.filter(pk=client.session.get("_auth_user_id")).first()


def assert_rejected(client, response, reason):
    assert (response.status_code, get_signed_in_user(client)) == (403, None)
    assert reason in get_page_text(response)


def test_a_launch_signs_in_by_issuer_and_subject_and_never_by_email(lms, link, client):
    namesake = User.objects.create(username="rosa.celik", name="Rosa Çelik", email="rosa@example.edu")
    assert perform_launch(lms, client, "rosa").wsgi_request.path == "/c/small/"
    enrolment = get_member_enrolment("rosa")
    assert (enrolment.name, enrolment.student_id, enrolment.role) == ("Rosa Çelik", "00123", Role.LEARNER)
    assert get_signed_in_user(client) == enrolment.user != namesake
    assert not enrolment.user.has_usable_password()

    lms.enrol("rosa", "Rosa Kaya", email="other@example.edu")
    lms.enrol("impostor", "Rosa Çelik", email="rosa@example.edu", lis_person_sourcedid="00123")
    second_client, impostor = Client(), Client()
    perform_launch(lms, second_client, "rosa")
    perform_launch(lms, impostor, "impostor")
    assert get_signed_in_user(second_client) == enrolment.user != get_signed_in_user(impostor)
    assert get_member_enrolment("impostor") != enrolment


@pytest.mark.any_database
def test_invalid_launches_are_rejected(lms, link, client):
    for options, reason in [
        ({"lifetime_seconds": -60}, "has expired"),
        ({"claims": {"aud": "another-tool"}}, "meant for another tool"),
        ({"claims": {"aud": ["fitmark", "another-tool"], "azp": "another-tool"}}, "meant for another tool"),
        ({"claims": {"iss": "https://elsewhere.example"}}, "meant for another tool"),
        ({"claims": {f"{CLAIM}deployment_id": "3"}}, "deployment 3 is not registered"),
        ({"claims": {f"{CLAIM}version": "1.1"}}, "not a valid LTI 1.3 message"),
        ({"claims": {f"{CLAIM}context": None}}, "not a valid LTI 1.3 message"),
        ({"claims": {"sub": ""}}, "not a valid LTI 1.3 message"),
        ({"claims": {f"{CLAIM}roles": []}}, "does not list you"),
        ({"claims": {f"{CLAIM}deployment_id": "2"}}, "An instructor must first"),
    ]:
        assert_rejected(client, perform_launch(lms, client, "rosa", **options), reason)


@pytest.mark.any_database
def test_incorrectly_signed_launches_are_rejected(lms, link, client):
    fields = build_signed_launch(lms, client, "rosa")
    claims = jwt.decode(fields["id_token"], options={"verify_signature": False})
    header = {"kid": jwt.get_unverified_header(fields["id_token"])["kid"]}
    for token, reason in [
        (jwt.encode(claims, get_key_pair("second")[0], "RS256", header), "not signed with a key of your LMS"),
        (jwt.encode(claims, None, "none", header), "not a valid"),
        (jwt.encode(claims, "a shared secret" * 3, "HS256", header), "not a valid"),
        ("not a token", "not a valid"),
        (build_signed_launch(lms, client, "rosa")["id_token"], "does not belong to this sign-in"),
    ]:
        assert_rejected(client, post_launch(client, fields | {"id_token": token}), reason)
    assert_rejected(client, post_launch(client, fields | {"state": "made-up"}), "did not begin at this site")


def test_a_launch_works_once_and_expires(lms, link, client, monkeypatch):
    fields = build_signed_launch(lms, client, "rosa")
    cookies = dict(client.cookies)
    assert post_launch(client, fields).status_code == 200
    copy = Client()
    copy.cookies.load({name: cookie.value for name, cookie in cookies.items()})
    assert_rejected(copy, post_launch(copy, fields), "used already")

    fields = build_signed_launch(lms, copy, "rosa")
    monkeypatch.setattr(handshake, "STATE_LIFETIME", timedelta(seconds=-1))
    assert_rejected(copy, post_launch(copy, fields), "has expired")


@pytest.mark.any_database
def test_a_launch_that_waits_for_a_sign_in_is_not_renewed_by_it(lms, link, learner, client, monkeypatch):
    page, start = perform_launch(lms, client, "rosa").wsgi_request.path, timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: start + timedelta(minutes=20))
    page = client.post(page, {"other": ""}).url.partition("?next=")[2]
    assert "Choose your account" in get_page_text(client.get(page))
    monkeypatch.setattr(timezone, "now", lambda: start + timedelta(minutes=40))
    assert_rejected(client, client.post(page, {"new": ""}), "has expired")


@pytest.mark.any_database
def test_a_waiting_launch_ends_when_its_platform_is_turned_off(lms, link, learner, client):
    page = perform_launch(lms, client, "rosa").wsgi_request.path
    Platform.objects.update(is_active=False)
    assert_rejected(client, client.post(page, {"new": ""}), "has expired")


@pytest.mark.any_database
def test_a_launch_finishes_only_in_the_browser_that_began_it(lms, link, client):
    other = Client()
    entry = other.post("/lti/launch/", build_signed_launch(lms, client, "rosa")).url
    assert_rejected(other, other.get(entry), "did not begin in this browser")
    assert_rejected(client, client.get(entry), "used already")


def test_unknown_and_disabled_platforms_are_rejected(lms, client):
    assert_rejected(client, client.get("/lti/login/"), "for an LMS")
    fields = lms.build_login_fields("rosa")
    assert_rejected(client, client.get("/lti/login/", fields | {"client_id": "other"}), "No LMS is registered")
    Platform.objects.update(is_active=False)
    assert_rejected(client, client.get("/lti/login/", fields), "No LMS is registered")


@pytest.mark.any_database
def test_the_platform_may_change_its_key(lms, link, client):
    lms.use_key("second")
    perform_launch(lms, client, "rosa")
    assert get_signed_in_user(client) == get_member_enrolment("rosa").user


@pytest.mark.any_database
def test_a_key_set_that_is_down_is_reported(lms, client):
    lms.error_statuses["/keys"] = 503
    assert_rejected(client, perform_launch(lms, client, "john"), "keys of your LMS could not be fetched")


@pytest.mark.parametrize(
    ("roles", "role"),
    [
        ([LEARNER], Role.LEARNER),
        (["Instructor"], Role.INSTRUCTOR),
        ([INSTRUCTOR, ASSISTANT], Role.ASSISTANT),
        ([LEARNER, "http://purl.imsglobal.org/vocab/lis/v2/institution/person#Instructor"], Role.LEARNER),
        (["http://purl.imsglobal.org/vocab/lis/v2/system/person#Administrator"], None),
        (["http://purl.imsglobal.org/vocab/lis/v2/membership#Mentor"], None),
        (["http://purl.imsglobal.org/vocab/lis/v2/membership/Learner#Instructor"], Role.LEARNER),
    ],
)
def test_only_roles_in_the_course_count(roles, role):
    assert LmsUser(user_id="1", roles=roles).role == role


def test_only_an_instructor_on_both_sides_can_link_a_course(lms, course, assistant_client, instructor_client):
    lms.enrol("tutor", "A Tutor", INSTRUCTOR, ASSISTANT)
    for client, user_id in [(assistant_client, "john"), (instructor_client, "tutor"), (Client(), "john")]:
        client.post(perform_launch(lms, client, user_id).wsgi_request.path, {"course": course.pk})
    assert not Link.objects.exists()
    assert not Identity.objects.exists()

    page = perform_launch(lms, instructor_client, "john").wsgi_request.path
    assert "Statistics 101 is connected" in get_page_text(
        instructor_client.post(page, {"course": course.pk}, follow=True)
    )
    assert Identity.objects.get().user == get_signed_in_user(instructor_client)


def test_a_known_instructor_needs_no_password_to_link_another_course(lms, link, instructor, client):
    page = perform_launch(lms, client, "john", claims={f"{CLAIM}context": {"id": "evening-class"}}).wsgi_request.path
    client.post(page, {"course": link.course_id})
    assert {course_link.title for course_link in instructor.course.lms_links.all()} == {
        "Statistics 101",
        "evening-class",
    }
    assert instructor.lms_members.count() == 2


def test_a_signed_in_account_is_connected_only_when_its_user_says_so(lms, link, learner, learner_client):
    sync_roster_now(link)
    set_override(get_member_enrolment("rosa"), link.course.exercises.get(slug=RATE_RATIO), None, 0.5, "", None)
    page = perform_launch(lms, learner_client, "rosa")
    assert f"Use the account {learner.user.username}" in get_page_text(page)
    assert not learner.user.lms_identities.exists()
    learner_client.post(page.wsgi_request.path, {"connect": ""})
    assert (get_member_enrolment("rosa"), get_member_enrolment("rosa").student_id) == (learner, "00123")
    assert link.course.enrolments.filter(role=Role.LEARNER).count() == 1
    assert get_score(learner, RATE_RATIO) == 0.5

    lms.enrol("next", "Next At This Computer")
    page = perform_launch(lms, learner_client, "next").wsgi_request.path
    assert "belongs to somebody else" in get_page_text(learner_client.post(page, {"connect": ""}))
    learner_client.post(page, {"new": ""})
    assert get_signed_in_user(learner_client) == get_member_enrolment("next").user != learner.user


def test_a_matched_enrolment_never_opens_its_account_without_a_sign_in(lms, link, client):
    claimed = make_enrolment(link.course, student_id="00123")
    page = perform_launch(lms, client, "rosa").wsgi_request.path
    for choice in ("new", "connect"):
        assert "Sign in to it once" in get_page_text(client.post(page, {choice: ""}))
    assert get_signed_in_user(client) is None

    owner_client = make_client(claimed)
    owner_client.post(perform_launch(lms, owner_client, "rosa").wsgi_request.path, {"connect": ""})
    perform_launch(lms, client, "rosa")
    assert get_signed_in_user(client) == claimed.user


def test_a_enrolment_or_account_deactivated_here_stays_deactivated(lms, link, client):
    perform_launch(lms, Client(), "rosa")
    link.course.enrolments.filter(role=Role.LEARNER).update(is_active=False)
    sync_roster_now(link)
    assert_rejected(client, perform_launch(lms, client, "rosa"), "enrolment in this course was deactivated")
    User.objects.update(is_active=False)
    assert_rejected(client, perform_launch(lms, client, "rosa"), "account on this site has been closed")


def test_a_deactivated_accounts_enrolment_does_not_pass_to_a_new_account(lms, link, client):
    perform_launch(lms, Client(), "rosa")
    closed = get_member_enrolment("rosa").user
    User.objects.filter(pk=closed.pk).update(is_active=False)
    client.force_login(User.objects.create(username="rosa.again"))
    page = perform_launch(lms, client, "rosa").wsgi_request.path
    assert "account on this site has been closed" in get_page_text(client.post(page, {"connect": ""}))
    assert get_member_enrolment("rosa").user == closed


def test_a_name_that_the_platform_gave_is_not_the_learners_to_change(lms, link, client):
    lms.enrol("ada", "Ada Lovelace")
    perform_launch(lms, client, "ada")
    client.post("/account/", {"name": "Rosa Çelik", "language": "", "code_language": "r"})
    assert (get_member_enrolment("ada").name, get_signed_in_user(client).name) == ("Ada Lovelace", "Rosa Çelik")


def test_a_deep_link_leads_to_its_assignment(lms, link, client):
    assignment = make_assignment(link.course, RATE_RATIO, points=4)
    token = jwt.decode(add_links(lms, assignment.pk, "course"), options={"verify_signature": False})
    assert (token["iss"], token["aud"], token[f"{CLAIM}deployment_id"]) == ("fitmark", [lms.url], "1")
    assert token["https://purl.imsglobal.org/spec/lti-dl/claim/data"] == {"slot": 7}
    assert [item.get("lineItem", {}).get("scoreMaximum") for item in lms.links] == [4, None]
    assert perform_launch(lms, client, "rosa", 0).context["assignment"] == assignment
    assert perform_launch(lms, client, "rosa", 1).wsgi_request.path == "/c/small/"
    assert "Only an instructor" in get_page_text(perform_launch(lms, client, "rosa", "choose"))
    assignment.delete()
    assert "an assignment that this course does not have" in get_page_text(perform_launch(lms, client, "rosa", 0))


def test_repeated_frame_click_resumes_without_another_launch(lms, link, learner, client):
    fields = lms.build_login_fields("rosa") | {"frame": "f" * 32}
    query = urlsplit(client.get("/lti/login/", fields).url).query
    account_path = post_launch(client, lms.authorize(Request.from_values(query_string=query))).wsgi_request.path
    assert client.get("/lti/login/", fields).url == account_path
    client.post(account_path, {"new": ""})
    assert client.get("/lti/login/", fields).url == "/c/small/"
    client.logout()
    assert_rejected(client, client.get("/lti/login/", fields), "Reload the page in your LMS")
