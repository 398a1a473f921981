"""The three requests of a launch, which use first-party cookies only.

1. Login. The platform redirects here. We set a cookie and redirect back with a signed state and a nonce.
2. Launch. The platform posts a signed token. The request is cross-site and has no cookies, so we only verify the token,
store its claims under a new ticket, and redirect.
3. Entry. A top-level navigation, so the cookie is sent. It requires the ticket, known only to the browser that posted
the token, and the cookie, set only in the browser that started the login. This prevents both login CSRF and the
redemption of another user's launch.
"""

import secrets
from collections.abc import Mapping
from datetime import timedelta
from urllib.parse import urlencode

from django.conf import settings
from django.core import signing
from django.core.cache import cache
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from courses.common.external_urls import build_public_url
from courses.integrations.lti.errors import LaunchRejectedError
from courses.integrations.lti.messages import VerifiedLaunch
from courses.integrations.lti.models import Launch, Platform
lazy from courses.integrations.lti.verification import verify_launch

STATE_LIFETIME = timedelta(minutes=10)
# Time allowed to choose an account and sign in. The launch's role claim must not be trusted for longer.
PENDING_LAUNCH_LIFETIME = timedelta(minutes=30)
SALT = "lti-state"
MAX_FRAME_TARGET_COUNT = 20
USED_FRAME_TTL_SECONDS = 24 * 3600


def build_site_url(request: HttpRequest, name: str) -> str:
    return build_public_url(request, reverse(f"courses:{name}"))


def get_cookie_name(nonce: str) -> str:
    # The prefix prevents sibling subdomains from setting the cookie.
    return f"{'__Host-' if settings.SESSION_COOKIE_SECURE else ''}lti-{nonce}"


def find_platform(parameters: Mapping[str, str]) -> Platform:
    issuer, client_id = parameters.get("iss", ""), parameters.get("client_id", "")
    if not issuer or not parameters.get("login_hint"):
        raise LaunchRejectedError(_("This URL is for an LMS, such as Moodle or Canvas, to call."))
    matches = [
        platform
        for platform in Platform.objects.filter(is_active=True)
        if platform.issuer == issuer and client_id in ("", platform.client_id)
    ]
    if len(matches) > 1:
        matches = [platform for platform in matches if parameters.get("lti_deployment_id") in platform.deployments]
    if len(matches) != 1:
        message = _("No LMS is registered here with the issuer %(issuer)s and the client ID %(client)s.")
        raise LaunchRejectedError(message % {"issuer": issuer[:200], "client": client_id[:200] or "?"})
    return matches[0]


def start_login(request: HttpRequest, platform: Platform, parameters: Mapping[str, str], frame: str) -> HttpResponse:
    nonce = secrets.token_hex(16)
    query = {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": platform.client_id,
        "redirect_uri": build_site_url(request, "lti_launch"),
        "state": signing.dumps([platform.pk, nonce, frame], salt=SALT),
        "nonce": nonce,
    } | {name: parameters[name] for name in ("login_hint", "lti_message_hint") if name in parameters}
    response = HttpResponseRedirect(f"{platform.auth_url}{'&' if '?' in platform.auth_url else '?'}{urlencode(query)}")
    secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(
        get_cookie_name(nonce), "1", max_age=STATE_LIFETIME, secure=secure, httponly=True, samesite="Lax"
    )
    return response


def receive_launch(form_data: Mapping[str, str]) -> Launch:
    try:
        platform_id, nonce, frame = signing.loads(form_data.get("state", ""), salt=SALT, max_age=STATE_LIFETIME)
        platform = Platform.objects.get(pk=platform_id, is_active=True)
    except (signing.BadSignature, Platform.DoesNotExist) as error:
        raise LaunchRejectedError(_("The launch has expired, or did not begin at this site.")) from error
    if "error" in form_data:
        raise LaunchRejectedError(_("Your LMS did not sign you in (%(error)s).") % {"error": form_data["error"][:100]})
    verified_launch = verify_launch(platform, form_data.get("id_token", ""), nonce, frame)
    if frame:
        cache.set(f"lti-used-frame:{frame}", True, USED_FRAME_TTL_SECONDS)
    try:
        with transaction.atomic():
            Launch.objects.filter(received_at__lt=timezone.now() - 2 * STATE_LIFETIME).delete()
            return Launch.objects.create(
                nonce=nonce, ticket=secrets.token_hex(32), arrival_json=verified_launch.model_dump_json(by_alias=True)
            )
    except IntegrityError as error:
        raise LaunchRejectedError(_("This launch has been used already.")) from error


def redeem_ticket(request: HttpRequest, ticket: str) -> Launch:
    """The first attempt consumes `ticket`, even if it comes from the wrong browser."""
    pending = Launch.objects.filter(ticket=ticket, received_at__gt=timezone.now() - STATE_LIFETIME).exclude(
        arrival_json=""
    )
    launch = pending.first()
    if launch is None or not pending.update(arrival_json=""):
        raise LaunchRejectedError(_("This launch has been used already."))
    if get_cookie_name(launch.nonce) not in request.COOKIES:
        raise LaunchRejectedError(
            _("The launch did not begin in this browser, or the browser refuses this site's cookies.")
        )
    return launch


def store_pending_launch(request: HttpRequest, arrival_json: str) -> str:
    """Stores a verified launch in the session while the user completes forms. Returns the key for their URLs."""
    key = secrets.token_hex(8)
    request.session["lti"] = {"key": key, "arrival": arrival_json}
    return key


def get_pending_launch(request: HttpRequest, key: str) -> VerifiedLaunch:
    """`key` prevents a page from an earlier launch, open in another tab, from acting on a later one."""
    stored = request.session.get("lti")
    if stored and stored["key"] == key:
        verified_launch = VerifiedLaunch.model_validate_json(stored["arrival"])
        is_recent = timezone.now() - verified_launch.verified_at < PENDING_LAUNCH_LIFETIME
        if is_recent and Platform.objects.filter(pk=verified_launch.platform_id, is_active=True).exists():
            return verified_launch
    raise LaunchRejectedError(_("The launch has expired, or did not begin at this site."))


def clear_pending_launch(request: HttpRequest) -> None:
    request.session.pop("lti", None)


def record_frame_target(request: HttpRequest, frame: str, url: str) -> None:
    if frame:
        targets = [*request.session.get("lti_frame_targets", []), [frame, url]]
        request.session["lti_frame_targets"] = targets[-MAX_FRAME_TARGET_COUNT:]


def get_resume_url(request: HttpRequest, frame: str) -> str | None:
    """Where a repeated click on the button in `frame` leads, or None for the first click.

    Moodle accepts each `lti_message_hint` once, so a repeated click cannot start another launch.
    """
    if url := dict(request.session.get("lti_frame_targets", [])).get(frame):
        return url
    pending = request.session.get("lti")
    if pending and VerifiedLaunch.model_validate_json(pending["arrival"]).frame == frame:
        return reverse("courses:lti_arrive", args=[pending["key"]])
    if cache.get(f"lti-used-frame:{frame}"):
        raise LaunchRejectedError(_("This button has expired. Reload the page in your LMS."))
    return None
