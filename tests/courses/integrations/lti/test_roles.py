import pytest
from django.test import Client

from courses.enrolment.models import Role
from tests.support.factories import make_client
from tests.support.lms import ASSISTANT, INSTRUCTOR, LEARNER, TEST_USER
from tests.support.lti_launch import get_member_enrolment, perform_launch, run_jobs, sync_roster_now
from tests.support.pages import get_page_text


@pytest.fixture(autouse=True)
def initial_sync(link):
    sync_roster_now(link)


def collect_roles(lms, link, user_id):
    """The user's role after each step of two launch and sync cycles. None stands for a closed enrolment."""
    roles = []
    for step in [lambda: perform_launch(lms, Client(), user_id), lambda: sync_roster_now(link)] * 2:
        step()
        enrolment = get_member_enrolment(user_id)
        roles.append(enrolment.role if enrolment.is_active else None)
    return roles


def set_role(user_id, role):
    enrolment = get_member_enrolment(user_id)
    enrolment.role = role
    enrolment.save()


@pytest.mark.parametrize("is_synced_first", [True, False])
def test_non_editing_teacher_is_always_an_assistant(lms, link, is_synced_first):
    lms.enrol_non_editing_teacher("nina", "Nina")
    if is_synced_first:
        sync_roster_now(link)
    assert collect_roles(lms, link, "nina") == [Role.ASSISTANT] * 4
    set_role("nina", Role.LEARNER)
    assert collect_roles(lms, link, "nina") == [Role.LEARNER] * 4


def test_manual_role_survives_launches_with_any_role(lms, link):
    lms.enrol_non_editing_teacher("nina", "Nina")
    sync_roster_now(link)
    set_role("nina", Role.INSTRUCTOR)
    for launch_role in (INSTRUCTOR, LEARNER):
        lms.launch_roles["nina"] = [launch_role]
        assert collect_roles(lms, link, "nina") == [Role.INSTRUCTOR] * 4


def test_non_editing_teacher_who_becomes_a_student_is_demoted_by_a_launch(lms, link):
    lms.enrol_non_editing_teacher("nina", "Nina")
    collect_roles(lms, link, "nina")
    lms.launch_roles.clear()
    assert collect_roles(lms, link, "nina") == [Role.LEARNER] * 4


@pytest.mark.parametrize(("is_listed", "expected"), [(True, Role.INSTRUCTOR), (False, Role.ASSISTANT)])
def test_teacher_or_manager_keeps_their_role_after_switching_role(lms, link, is_listed, expected):
    (lms.enrol if is_listed else lms.add_unlisted_user)("mia", "Mia", INSTRUCTOR)
    perform_launch(lms, Client(), "mia")
    run_jobs()
    assert collect_roles(lms, link, "mia") == [expected] * 4
    lms.launch_roles["mia"] = [LEARNER]
    assert collect_roles(lms, link, "mia") == [expected] * 4
    assert "you keep your staff role" in get_page_text(perform_launch(lms, Client(), "mia"))


def test_roster_demotes_and_removes_a_teacher(lms, link):
    lms.enrol("mia", "Mia", INSTRUCTOR)
    collect_roles(lms, link, "mia")
    lms.enrol("mia", "Mia", LEARNER)
    sync_roster_now(link)
    assert get_member_enrolment("mia").role == Role.LEARNER
    lms.enrol("mia", "Mia", INSTRUCTOR)
    assert collect_roles(lms, link, "mia")[-1] == Role.INSTRUCTOR
    del lms.users["mia"]
    sync_roster_now(link)
    assert not get_member_enrolment("mia").is_active


@pytest.mark.parametrize(
    ("roles", "expected"),
    [([ASSISTANT, INSTRUCTOR], Role.ASSISTANT), ([INSTRUCTOR, ASSISTANT, INSTRUCTOR], Role.INSTRUCTOR)],
)
def test_canvas_teacher_who_is_also_a_ta_is_an_instructor(lms, link, client, roles, expected):
    lms.product, lms.custom_fields = "canvas", client.get("/lti/canvas.json").json()["custom_fields"]
    lms.enrol("mia", "Mia", *roles)
    assert collect_roles(lms, link, "mia") == [expected] * 4


def test_canvas_test_student_gets_a_simulated_enrolment(lms, link, instructor):
    lms.product = "canvas"
    lms.add_unlisted_user("test", "Test Student", LEARNER, TEST_USER)
    assert perform_launch(lms, make_client(instructor), "test").wsgi_request.path == "/c/small/"
    assert collect_roles(lms, link, "test") == [Role.LEARNER] * 4
    assert get_member_enrolment("test").is_simulated
    assert get_member_enrolment("test").user != instructor.user


@pytest.mark.parametrize("student_id", ["$Person.sourcedId", "N/A"])
def test_placeholder_student_id_is_neither_stored_nor_matched(lms, link, client, student_id):
    imported = link.course.enrolments.create(name="Another Learner", student_id=student_id)
    lms.enrol("ada", "Ada", lis_person_sourcedid=student_id)
    perform_launch(lms, client, "ada")
    assert get_member_enrolment("ada") != imported
    assert get_member_enrolment("ada").student_id == ""
