import pytest

from courses.enrolment.models import Enrolment, Role
from tests.support.factories import make_client
from tests.support.pages import get_page_text

NEWCOMER = {"name": "Çağla Öz", "username": "cagla", "password1": "a long phrase of words"}


def test_signing_up_with_a_code_gives_a_learners_enrolment(course, client):
    client.post("/accounts/signup/", NEWCOMER | {"code": course.join_code})
    enrolment = Enrolment.objects.get()
    assert (enrolment.name, enrolment.role, enrolment.email, enrolment.user.username) == (
        "Çağla Öz",
        Role.LEARNER,
        "",
        "cagla",
    )


def test_a_code_is_read_in_any_case_and_spacing_and_joining_twice_changes_nothing(course, client):
    client.post("/accounts/signup/", NEWCOMER)
    code = f" {course.join_code[:4]}-{course.join_code[4:]} ".lower()
    assert client.post("/join/?next=https://elsewhere.example/", {"code": code}).url == "/c/small/"
    assert client.post("/join/?next=/c/small/review/", {"code": code}).url == "/c/small/review/"
    assert Enrolment.objects.count() == 1


@pytest.mark.parametrize(("code", "reason"), [("WRONG", "No course has this code"), (None, "takes no new learners")])
def test_a_code_that_does_not_work_shows_the_reason(course, client, code, reason):
    course.is_joinable = False
    course.save()
    assert reason in get_page_text(client.post("/accounts/signup/", NEWCOMER | {"code": code or course.join_code}))


def test_a_deactivated_enrolment_is_not_reactivated_by_the_code(course, learner):
    learner.is_active = False
    learner.save()
    client = make_client(learner)
    assert "was deactivated" in get_page_text(client.post("/join/", {"code": course.join_code}))
    assert client.get("/c/small/review/").status_code == 404


def test_signup_with_a_code_skips_the_join_page_once(course, client):
    lesson_url = "/c/small/lessons/poisson/"
    form = {"name": "Ada", "username": "ada", "password1": "a long phrase of words", "code": course.join_code}
    response = client.post("/accounts/signup/", form | {"next": f"/join/?next={lesson_url}"}, follow=True)
    assert response.redirect_chain[-1][0] == lesson_url
    assert client.get("/join/").status_code == 200
