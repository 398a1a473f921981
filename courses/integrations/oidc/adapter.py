"""Single sign-on through allauth, with the one provider that the operator's settings name."""

import hashlib
import json
import logging
from typing import Any
from urllib.parse import quote

import jwt
import requests
from allauth.account.utils import get_next_redirect_url
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter, get_adapter
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialLogin
from allauth.socialaccount.providers.base import AuthProcess, ProviderException
from allauth.socialaccount.providers.oauth2.client import OAuth2Client, OAuth2Error
from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from courses.accounts.models import User

logger = logging.getLogger(__name__)

PROVIDER_ID = "university"
# KeyError means that a field is missing from the provider's discovery document.
PROVIDER_ERRORS = (requests.RequestException, jwt.PyJWTError, KeyError)


class Client(OpenIDConnectOAuth2Adapter):
    # `get_access_token_data` selects the method.
    basic_auth = False

    def get_callback_url(self, request: HttpRequest, app: SocialApp) -> str:
        return request.build_absolute_uri(reverse("oidc_callback"))

    def get_access_token_data(
        self, request: HttpRequest, app: SocialApp, client: OAuth2Client, pkce_code_verifier: str | None = None
    ) -> dict[str, Any]:
        """Prefers `client_secret_basic`, the default both for providers and for registered clients."""
        methods = self.openid_config.get("token_endpoint_auth_methods_supported") or ["client_secret_basic"]
        if "client_secret_basic" in methods:
            # RFC 6749, section 2.3.1, requires URL encoding, which allauth omits.
            client.basic_auth = True
            client.consumer_key, client.consumer_secret = quote(app.client_id, safe=""), quote(app.secret, safe="")
            try:
                return super().get_access_token_data(request, app, client, pkce_code_verifier)
            except OAuth2Error as error:
                # The metadata describes the provider, and this client may be registered for the other method.
                if "client_secret_post" not in methods or "_client" not in str(error):
                    raise
        client.basic_auth, client.consumer_key, client.consumer_secret = False, app.client_id, app.secret
        return super().get_access_token_data(request, app, client, pkce_code_verifier)


class Provider(OpenIDConnectProvider):
    oauth2_adapter_class = Client

    def get_default_scope(self) -> list[str]:
        return ["openid", "profile"]

    def extract_uid(self, data: dict[str, Any]) -> str:
        """Includes the issuer, so that another provider's subjects never match these accounts."""
        token = data.get("id_token", {})
        if not token.get("sub") or token["sub"] != data["userinfo"].get("sub"):
            raise ProviderException("The ID token is missing, or its `sub` differs from that of the userinfo.")
        return hashlib.sha256(json.dumps([token["iss"], token["sub"]]).encode()).hexdigest()

    def extract_email_addresses(self, data: dict[str, Any]) -> list[Any]:
        """Empty, so that an e-mail address can neither match an account nor block a new one."""
        return []

    def extract_extra_data(self, data: dict[str, Any]) -> dict[str, Any]:
        return {}

    def extract_common_fields(self, data: dict[str, Any]) -> dict[str, Any]:
        """Some providers, such as AD FS, put the names in the ID token only."""
        claims = data["id_token"] | {name: value for name, value in data["userinfo"].items() if value}
        return super().extract_common_fields({"userinfo": claims}) | {"email": None}


class Adapter(DefaultSocialAccountAdapter):
    def get_provider(self, request: HttpRequest, provider: str, client_id: str | None = None) -> Provider:
        app = SocialApp(
            provider=Provider.id,
            provider_id=PROVIDER_ID,
            client_id=settings.OIDC["client_id"],
            secret=settings.OIDC["secret"],
            settings={"server_url": settings.OIDC["issuer"], "oauth_pkce_enabled": True},
        )
        return Provider(request, app)

    def populate_user(self, request: HttpRequest, sociallogin: SocialLogin, data: dict[str, Any]) -> User:
        user: User = super().populate_user(request, sociallogin, data)
        user.name = (data["name"] or user.get_full_name())[:200]
        return user

    def get_connect_redirect_url(self, request: HttpRequest, socialaccount: SocialAccount) -> str:
        return reverse("courses:account")

    def on_authentication_error(
        self, request: HttpRequest, provider: Provider, exception: Any = None, **kwargs: Any
    ) -> None:
        if request.GET.get("error") == Client.login_cancelled_error:
            raise ImmediateHttpResponse(render(request, "courses/oidc/failed.html", {"is_cancelled": True}, status=401))
        raise ImmediateHttpResponse(render_failure(request, exception or request.GET.get("error")))


def redirect_to_provider(request: HttpRequest, is_connecting: bool) -> HttpResponse:
    process = AuthProcess.CONNECT if is_connecting else AuthProcess.LOGIN
    provider = get_adapter().get_provider(request, PROVIDER_ID)
    try:
        return provider.redirect(request, process, get_next_redirect_url(request))
    except PROVIDER_ERRORS as error:
        return render_failure(request, error)


def finish_sign_in(request: HttpRequest) -> HttpResponse:
    try:
        return OAuth2CallbackView.adapter_view(Client(request, PROVIDER_ID))(request)
    except PROVIDER_ERRORS as error:
        return render_failure(request, error)


def render_failure(request: HttpRequest, cause: object) -> HttpResponse:
    """An empty `cause` means that this browser did not start the sign-in."""
    if cause:
        logger.warning("Single sign-on at %s failed: %r", settings.OIDC["issuer"], cause)
    return render(request, "courses/oidc/failed.html", {"is_stale": not cause}, status=502 if cause else 401)
