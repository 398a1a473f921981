from datetime import timedelta

import pytest
from django.test import Client

from courses.enrolment.models import Role
from courses.integrations.lti.models import Identity
from tests.support.factories import submit_answer
from tests.support.lms import ASSISTANT, CLAIM, INSTRUCTOR, LEARNER
from tests.support.lti_launch import get_member_enrolment, perform_launch, run_jobs, sync_roster_now
from tests.support.staff import RATE_RATIO, fetch_text, get_score, get_staff_url


def get_active_names(link):
    return set(link.course.enrolments.filter(is_active=True).values_list("name", flat=True))


def test_every_page_is_read_and_a_second_sync_changes_nothing(lms, link):
    lms.enrol("a", "Gertrude Cox", INSTRUCTOR, ASSISTANT)
    lms.enrol("b", None, given_name="Jüri", family_name="Õun\0")
    lms.enrol("c", "Suspended", status="Inactive")
    lms.enrol("d", "On The Last Page")
    run_jobs()
    assert get_active_names(link) == {"John Nelder", "Rosa Çelik", "Gertrude Cox", "Jüri Õun", "On The Last Page"}
    assert get_member_enrolment("a").role == Role.ASSISTANT
    assert lms.requested_scopes == ["contextmembership.readonly", "lineitem.readonly"]
    before = list(link.course.enrolments.order_by("pk").values())
    sync_roster_now(link)
    assert list(link.course.enrolments.order_by("pk").values()) == before


def test_a_departed_member_keeps_their_work_and_may_come_back(lms, link, learner):
    client = Client()
    client.post(perform_launch(lms, client, "rosa").wsgi_request.path, {"new": ""})
    submit_answer(get_member_enrolment("rosa"), RATE_RATIO)
    rosa = lms.users.pop("rosa")
    run_jobs(within=timedelta(minutes=61))
    assert get_active_names(link) == {"John Nelder", learner.name}
    assert client.get("/c/small/review/").status_code == 404
    lms.users["rosa"] = rosa
    run_jobs(within=timedelta(minutes=61))
    assert get_member_enrolment("rosa").is_active
    assert get_score(get_member_enrolment("rosa"), RATE_RATIO) == 1


def test_a_partial_roster_or_an_empty_one_deactivates_no_enrolment(lms, link, instructor_client):
    lms.enrol("c", "On The Second Page")
    sync_roster_now(link)
    all_names = get_active_names(link)
    lms.error_statuses["/members?page=1"] = 500
    sync_roster_now(link)
    assert "answered 500 INTERNAL SERVER ERROR Out of order" in fetch_text(instructor_client, get_staff_url("lms"))
    lms.users.clear()
    sync_roster_now(link)
    assert "lists nobody" in link.sync_error
    assert get_active_names(link) == all_names


def test_a_course_keeps_its_last_instructor_and_manual_roles(lms, link):
    sync_roster_now(link)
    link.course.enrolments.filter(student_id="00123").update(role=Role.ASSISTANT)
    del lms.users["john"]
    lms.users["rosa"]["name"] = "Rosa Kaya"
    sync_roster_now(link)
    assert get_member_enrolment("john").is_active
    assert (get_member_enrolment("rosa").role, get_member_enrolment("rosa").name) == (Role.ASSISTANT, "Rosa Kaya")


@pytest.mark.parametrize(
    ("imported", "is_matched"),
    [
        ({"student_id": "00123"}, True),
        ({"email": "ROSA@example.edu"}, True),
        ({"student_id": "123"}, False),
        ({"email": "rosa@example.edu", "student_id": "00999"}, False),
        ({"email": "rosa@example.edu", "role": Role.INSTRUCTOR}, False),
        ({}, False),
    ],
)
def test_an_imported_enrolment_is_matched_only_by_platform_identifiers(lms, link, imported, is_matched):
    enrolment = link.course.enrolments.create(name="Rosa Çelik", **imported)
    sync_roster_now(link)
    assert (get_member_enrolment("rosa") == enrolment) == is_matched


def test_a_user_known_from_another_course_keeps_the_enrolment_that_they_joined(lms, link, learner):
    Identity.objects.create(issuer=lms.url, subject="rosa", user=learner.user)
    sync_roster_now(link)
    assert get_member_enrolment("rosa") == learner


def launch_in_section(lms, link, *roles):
    """Launches as Rosa from a second LMS course that is linked to the same Fitmark course."""
    section, _ = link.course.lms_links.get_or_create(platform=link.platform, deployment_id="1", context_id="section")
    claims = {f"{CLAIM}context": {"id": "section"}, f"{CLAIM}roles": roles}
    perform_launch(lms, Client(), "rosa", claims=claims)
    return section.members.get().enrolment


def test_an_assistant_who_left_and_comes_back_as_a_learner_of_another_section_is_a_learner(lms, link):
    lms.enrol("rosa", "Rosa Çelik", INSTRUCTOR, ASSISTANT)
    sync_roster_now(link)
    del lms.users["rosa"]
    sync_roster_now(link)
    lms.enrol("rosa", "Rosa Çelik")
    enrolment = launch_in_section(lms, link, LEARNER)
    assert (enrolment.is_active, enrolment.role) == (True, Role.LEARNER)


@pytest.mark.parametrize(
    ("previous_role", "manual_role", "role"),
    [(ASSISTANT, None, Role.LEARNER), (LEARNER, Role.ASSISTANT, Role.ASSISTANT)],
)
def test_a_departed_member_of_one_section_loses_only_the_role_that_it_gave(lms, link, previous_role, manual_role, role):
    lms.enrol("rosa", "Rosa Çelik", previous_role)
    sync_roster_now(link)
    enrolment = launch_in_section(lms, link, LEARNER)
    enrolment.role = manual_role or enrolment.role
    assert enrolment.role == Role.ASSISTANT
    enrolment.save()
    del lms.users["rosa"]
    sync_roster_now(link)
    enrolment.refresh_from_db()
    assert (enrolment.is_active, enrolment.role) == (True, role)


def test_the_highest_role_among_sections_applies(lms, link):
    lms.enrol("rosa", "Rosa Çelik", INSTRUCTOR)
    sync_roster_now(link)
    assert [launch_in_section(lms, link, role).role for role in (LEARNER, ASSISTANT)] == [Role.INSTRUCTOR] * 2
