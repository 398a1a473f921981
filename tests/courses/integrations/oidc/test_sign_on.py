import base64
import json
from urllib.parse import parse_qs

import pytest
import requests
from bs4 import BeautifulSoup
from django.test import Client

from courses.accounts.models import User
from fitmark.environment import InvalidSettingError
from fitmark.single_sign_on import read_oidc
from tests.support.pages import get_page_text
from tests.support.sign_on import build_oidc_settings, provider

__all__ = ["provider"]
pytestmark = pytest.mark.django_db

VALID_ENVIRONMENT = {
    "FITMARK_OIDC_ISSUER": "https://login.example.edu",
    "FITMARK_OIDC_CLIENT_ID": "fitmark",
    "FITMARK_OIDC_CLIENT_SECRET": "hunter2",
}


def get_callback_url(client, choice, **form):
    page = BeautifulSoup(client.post("/accounts/oidc/login/", form).content, "html.parser")
    response = requests.post(page.main.a["href"], choice, allow_redirects=False, timeout=30)
    assert response.is_redirect, response.text
    return response.headers["Location"]


def sign_in(subject, client=None, **form):
    client = client or Client()
    assert client.get(get_callback_url(client, {"sub": subject}, **form)).status_code == 302
    return User.objects.get(pk=client.session["_auth_user_id"])


def test_an_account_is_found_by_subject_and_never_by_email_or_username(provider):
    namesake = User.objects.create(username="rosa", email="rosa@example.edu")
    rosa = sign_in("1001")
    assert (rosa.name, rosa.has_usable_password()) == ("Rosa Çelik", False)
    assert sign_in("1001") == rosa
    assert len({namesake, rosa, sign_in("1002")}) == 3


def test_another_provider_inherits_no_account(provider, settings):
    rosa = sign_in("1001")
    settings.OIDC = build_oidc_settings(provider.replace("127.0.0.1", "localhost"))
    assert sign_in("1001") != rosa


def test_an_account_can_be_connected_by_its_owner(provider, learner, learner_client, client):
    assert client.post("/accounts/oidc/login/", {"connect": ""}).status_code == 403
    assert learner_client.get("/accounts/oidc/login/", {"connect": ""}).status_code == 405
    sign_in("1001", learner_client, connect="")
    assert sign_in("1001") == learner.user


def test_a_sign_in_returns_only_to_this_site(provider):
    for next_url, expected_url in [("/join/", "/join/"), ("https://elsewhere.example/", "/")]:
        client = Client()
        assert client.get(get_callback_url(client, {"sub": "1001"}, next=next_url)).url == expected_url


def test_a_failed_sign_in_shows_the_reason(provider, client, settings):
    assert "started in another browser" in get_page_text(client.get(get_callback_url(Client(), {"sub": "1001"})))
    denied = get_callback_url(client, {"action": "deny"})
    assert "cancelled or refused" in get_page_text(client.get(denied))
    settings.OIDC = build_oidc_settings(f"{provider}/no-such-realm")
    assert "could not be reached" in get_page_text(client.post("/accounts/oidc/login/"))
    assert not User.objects.exists()


@pytest.fixture
def intercept_requests(monkeypatch):
    """Routes each outgoing request through `handle(request, send)`, to imitate other providers."""

    def install(handle):
        send = requests.Session.send

        def intercept(session, request, **options):
            return handle(request, lambda: send(session, request, **options))

        monkeypatch.setattr(requests.Session, "send", intercept)

    return install


def build_json_response(body, status=200):
    response = requests.Response()
    response.status_code, response._content = status, json.dumps(body).encode()
    response.headers["Content-Type"] = "application/json"
    return response


BASIC, POST = "client_secret_basic", "client_secret_post"


@pytest.mark.parametrize(
    ("supported", "registered", "expected"),
    [
        ([POST, BASIC], BASIC, [BASIC]),
        (None, BASIC, [BASIC]),
        ([POST], POST, [POST]),
        ([POST, BASIC], POST, [BASIC, POST]),
    ],
)
def test_client_authentication_follows_provider_metadata(
    provider, settings, intercept_requests, supported, registered, expected
):
    settings.OIDC |= {"secret": "a+b/c"}
    used_methods = []

    def handle(request, send):
        if request.url.endswith("openid-configuration"):
            return build_json_response(send().json() | {"token_endpoint_auth_methods_supported": supported})
        if not request.url.endswith("/token"):
            return send()
        if header := request.headers.get("Authorization"):
            assert base64.b64decode(header.removeprefix("Basic ")) == b"fitmark:a%2Bb%2Fc"
        else:
            assert parse_qs(request.body)["client_secret"] == ["a+b/c"]
        used_methods.append(BASIC if header else POST)
        if used_methods[-1] != registered:
            return build_json_response({"error": "invalid_client"}, 401)
        # The mock provider accepts only Basic from an unregistered client.
        request.prepare_body(
            {name: value for name, value in parse_qs(request.body).items() if "client" not in name}, None
        )
        request.prepare_auth(("fitmark", "secret"))
        return send()

    intercept_requests(handle)
    sign_in("1001")
    assert used_methods == expected


def test_name_is_read_from_id_token_when_userinfo_omits_it(provider, intercept_requests):
    intercept_requests(
        lambda request, send: build_json_response({"sub": "1001"}) if request.url.endswith("/userinfo") else send()
    )
    assert sign_in("1001").name == "Rosa Çelik"


def test_sign_on_is_disabled_by_default(client):
    assert read_oidc({}) == {}
    assert "oidc" not in client.get("/accounts/login/").text
    assert client.post("/accounts/oidc/login/").status_code == 404


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"FITMARK_OIDC_CLIENT_SECRET": ""}, "also needs FITMARK_OIDC_CLIENT_SECRET"),
        ({"FITMARK_OIDC_ISSUER": "http://login.example.edu"}, "https:// URL"),
        ({"FITMARK_OIDC_ISSUER": "login.example.edu"}, "https:// URL"),
        ({"FITMARK_OIDC_ISSUER": "https://login.example.edu/.well-known/openid-configuration"}, "without /.well-known"),
        ({"FITMARK_OIDC_ISSUER": "https://login.microsoftonline.com/common/v2.0"}, "TENANT-ID/v2.0"),
    ],
)
def test_a_invalid_setting_names_its_cause(change, cause):
    with pytest.raises(InvalidSettingError, match=cause):
        read_oidc(VALID_ENVIRONMENT | change)
