import json

import pytest
from click.testing import CliRunner
from django.apps import apps
from django.contrib.auth import authenticate
from django.db import models

from courses.accounts.models import User
from courses.assessment.scores.models import MarkChange
from courses.enrolment.models import Enrolment
from fitmark.cli import main
from tests.support.factories import submit_answer

NUMBER = "poisson/baseline"

pytestmark = pytest.mark.django_db


def invoke_user_command(*arguments, stdin=None):
    return CliRunner().invoke(main, ["user", *arguments], input=stdin, catch_exceptions=False)


def dump_database():
    return json.dumps([list(model.objects.values()) for model in apps.get_models()], default=str)


def test_the_first_administrator_can_sign_in_and_get_a_new_password():
    first = invoke_user_command("add", "ada", "--admin").stdout.split()[-1]
    ada = authenticate(username="ada", password=first)
    assert (ada.is_superuser, ada.can_create_courses) == (True, True)
    second = invoke_user_command("password", "Ada").stdout.split()[-1]
    assert [authenticate(username="ada", password=password) for password in (first, second)] == [None, ada]


def test_somebody_can_be_allowed_to_create_courses_and_nothing_more():
    invoke_user_command("add", "bob")
    invoke_user_command("change", "bob", "--create-courses")
    assert invoke_user_command("list").stdout == "bob\t''\tcreates courses\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["add", "ADA", "--admin"], "already has an account"),
        (["add", "two words"], "valid username"),
        (["password", "nobody"], "No account has the username nobody"),
        (["erase", "--roster", "", "--yes"], "No class list"),
    ],
)
def test_a_wrong_name_changes_nothing(arguments, cause):
    User.objects.create(username="ada")
    before = dump_database()
    result = invoke_user_command(*arguments)
    assert (result.exit_code, cause in result.output) == (1, True)
    assert dump_database() == before


def test_an_export_holds_one_users_submissions_and_no_credential(learner, other_learner):
    submit_answer(learner, NUMBER, "12.345")
    submit_answer(other_learner, NUMBER, "67.891")
    text = invoke_user_command("export", learner.user.username).stdout
    data = json.loads(text)
    assert {"courses.user", "courses.enrolment", "courses.storedverdict", "courses.score"} <= set(data)
    [submission] = data["courses.submission"]
    assert (submission["exercise__slug"], "12.345" in submission["answers"]) == (NUMBER, True)
    assert not any(word in text for word in ["67.891", "Pascal", "password"])


def test_erasure_leaves_no_trace_of_one_user_and_all_of_the_others(learner, other_learner):
    submit_answer(other_learner, NUMBER, "67.891")
    before = dump_database()
    submit_answer(learner, NUMBER, "12.345")
    assert invoke_user_command("erase", learner.user.username, stdin="n\n").exit_code == 1
    assert "12.345" in dump_database()

    invoke_user_command("erase", learner.user.username, stdin="y\n")
    after = dump_database()
    assert not any(word in after for word in ["12.345", "Lovelace"])
    assert all(after.count(word) == before.count(word) > 0 for word in ["67.891", "Pascal"])


def test_erasing_a_member_of_staff_keeps_the_audit_trail(learner, instructor):
    submit_answer(learner, NUMBER)
    assert MarkChange.objects.update(actor=instructor.user) == 1
    invoke_user_command("erase", instructor.user.username, "--yes")
    assert MarkChange.objects.get().actor is None


def test_an_enrolment_that_nobody_has_claimed_can_be_erased(course):
    Enrolment.objects.create(course=course, name="Never Came", email="Never@example.edu")
    invoke_user_command("erase", "--roster", "never@example.edu", "--yes")
    assert "Never" not in dump_database()


def test_no_table_can_block_an_erasure():
    keys = [
        field for model in apps.get_models() for field in model._meta.fields if field.related_model in (User, Enrolment)
    ]
    assert {key.remote_field.on_delete for key in keys} == {models.CASCADE, models.SET_NULL}
