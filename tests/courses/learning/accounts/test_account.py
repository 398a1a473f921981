import pytest
from django.template.loader import render_to_string

from courses.integrations.roster.services import record_listings
from tests.support.factories import make_client, make_enrolment


def test_the_selected_language_follows_the_account_to_another_browser(learner, learner_client):
    assert learner_client.post("/account/language/", {"language": "th", "next": "/c/small/"}).url == "/c/small/"
    assert '<html lang="th"' in make_client(learner).get("/").text
    assert learner_client.post("/account/language/", {"language": "xx"}).status_code == 400


@pytest.mark.parametrize(("student_id", "name"), [("", "Ada King"), ("007", "Ada Lovelace")])
def test_a_new_name_reaches_the_gradebook_unless_a_roster_gave_the_old_one(course, student_id, name):
    enrolment = make_enrolment(course, student_id=student_id)
    make_client(enrolment).post("/account/", {"name": "Ada King", "language": "", "code_language": "r"})
    enrolment.refresh_from_db()
    enrolment.user.refresh_from_db()
    assert (enrolment.name, enrolment.user.name, enrolment.user.code_language) == (name, "Ada King", "r")


def test_a_name_from_a_roster_of_names_alone_stays(learner, learner_client):
    record_listings([learner])
    learner_client.post("/account/", {"name": "Blaise Pascal", "language": "", "code_language": "r"})
    learner.refresh_from_db()
    assert (learner.name, learner.user.name) == ("Ada Lovelace", "Blaise Pascal")


def test_the_page_for_server_errors_needs_neither_a_request_nor_the_database():
    assert "Something went wrong on our side" in render_to_string("500.html")


def test_the_account_page_asks_for_a_sign_in_first(learner_client, client):
    assert 'name="login"' in client.get("/account/", follow=True).text
    assert 'value="Ada Lovelace"' in learner_client.get("/account/").text
