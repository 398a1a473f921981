import pytest
from django.test import Client
from django.urls import reverse

from courses.accounts.models import User

pytestmark = pytest.mark.django_db
PASSWORD = "seven quiet herons"


def sign_up(username):
    return Client().post(reverse("account_signup"), {"name": "Somsri", "username": username, "password1": PASSWORD})


@pytest.mark.parametrize("username", ["สมศรี", "น้ำผึ้ง.2", "हिन्दी", "Çağrı", "jüri_õun"])
def test_a_name_in_any_script_signs_up_and_signs_in(username, client):
    sign_up(username)
    client.post(reverse("account_login"), {"login": username, "password": PASSWORD})
    assert User.objects.get(pk=client.session["_auth_user_id"]).username == username


@pytest.mark.parametrize("username", ["สม ศรี", "a<b", "\u0e35a", "1\u0e35", "ada\ufe0f", "ada\u034f", "ju\u0308ri"])
def test_stray_or_invisible_marks_and_signs_are_rejected(username):
    assert "Enter a valid username" in sign_up(username).text
    assert not User.objects.exists()
