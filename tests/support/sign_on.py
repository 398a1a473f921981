"""An OpenID Connect provider on loopback, with the site set to use it."""

from operator import attrgetter

import oidc_provider_mock
import pytest
from authlib.oauth2.rfc6749 import OAuth2Request

from fitmark.single_sign_on import read_oidc

CLAIMS = {"name": "Rosa Çelik", "preferred_username": "rosa", "email": "rosa@example.edu", "email_verified": True}


def build_oidc_settings(issuer):
    values = {"ISSUER": issuer, "CLIENT_ID": "fitmark", "CLIENT_SECRET": "secret", "NAME": "Tartu ID"}
    return read_oidc({f"FITMARK_OIDC_{name}": value for name, value in values.items()})


@pytest.fixture
def provider(settings, monkeypatch):
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    # oidc-provider-mock 0.4 reads these attributes, which authlib has moved to `request.payload`.
    for name in ("client_id", "data", "redirect_uri", "scope"):
        if not hasattr(OAuth2Request, name):
            monkeypatch.setattr(OAuth2Request, name, property(attrgetter(f"payload.{name}")), raising=False)
    users = [oidc_provider_mock.User(sub=subject, claims=CLAIMS) for subject in ("1001", "1002")]
    with oidc_provider_mock.run_server_in_thread(user_claims=users) as server:
        issuer = f"http://127.0.0.1:{server.server_port}"
        settings.OIDC = build_oidc_settings(issuer)
        yield issuer
