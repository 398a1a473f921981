"""Verifies a launch's ID token.

Uses PyJWT, because pylti1p3 skips the audience check, accepts replayed tokens, and needs a third-party cookie.
"""

import logging
from typing import Any

import jwt
from django.core.cache import caches
from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic import ValidationError

from courses.integrations.lti.errors import LaunchRejectedError
from courses.integrations.lti.messages import Claims, VerifiedLaunch, format_first_error, parse_lms_user
from courses.integrations.lti.models import Platform
from courses.integrations.lti.service_client import ServiceError, fetch_key_set

logger = logging.getLogger(__name__)

CLOCK_SKEW_SECONDS = 30
KEY_SET_TTL_SECONDS = 600
MIN_REFETCH_INTERVAL_SECONDS = 5
MAX_TOKEN_LENGTH = 100_000


def verify_launch(platform: Platform, id_token: str, nonce: str, frame: str) -> VerifiedLaunch:
    token = _decode_token(platform, id_token)
    audiences = token["aud"] if isinstance(token["aud"], list) else [token["aud"]]
    if token.get("azp", audiences[0] if len(audiences) == 1 else None) != platform.client_id:
        raise LaunchRejectedError(_("The launch was meant for another tool."))
    if token["nonce"] != nonce:
        raise LaunchRejectedError(_("The launch does not belong to this sign-in."))
    try:
        claims, lms_user = Claims.model_validate(token), parse_lms_user(token)
    except ValidationError as error:
        raise _build_malformed_error(format_first_error(error)) from error
    if claims.deployment_id not in platform.deployments:
        message = _("The deployment %(id)s is not registered. An administrator of this site can add it.")
        raise LaunchRejectedError(message % {"id": claims.deployment_id})
    return VerifiedLaunch(
        platform_id=platform.pk, verified_at=timezone.now(), person=lms_user, claims=claims, frame=frame
    )


def _build_malformed_error(detail: object) -> LaunchRejectedError:
    return LaunchRejectedError(
        _("The launch is not a valid LTI 1.3 message from a course (%(fault)s).") % {"fault": detail}
    )


def _decode_token(platform: Platform, id_token: str) -> dict[str, Any]:
    if len(id_token) > MAX_TOKEN_LENGTH:
        raise _build_malformed_error(f"id_token > {MAX_TOKEN_LENGTH}")
    try:
        token = _decode_with_keys(_get_platform_keys(platform), platform, id_token)
        # The platform may have rotated its key. Rate-limited, so that forged launches cannot flood it.
        if token is None and caches["local"].add(f"lti-refetch:{platform.pk}", True, MIN_REFETCH_INTERVAL_SECONDS):
            token = _decode_with_keys(_get_platform_keys(platform, force_refresh=True), platform, id_token)
    except (jwt.ExpiredSignatureError, jwt.ImmatureSignatureError) as error:
        raise LaunchRejectedError(_("The launch has expired, or the two servers' clocks disagree.")) from error
    except (jwt.InvalidAudienceError, jwt.InvalidIssuerError) as error:
        raise LaunchRejectedError(_("The launch was meant for another tool.")) from error
    except jwt.PyJWTError as error:
        raise _build_malformed_error(error) from error
    except ServiceError as error:
        logger.warning("Fetching the key set of %s failed: %s", platform, error)
        raise LaunchRejectedError(
            _("The keys of your LMS could not be fetched, so the launch could not be checked.")
        ) from error
    if token is None:
        raise LaunchRejectedError(_("The launch is not signed with a key of your LMS."))
    return token


def _get_platform_keys(platform: Platform, force_refresh: bool = False) -> list[Any]:
    cache_key = f"lti-keys:{platform.pk}"
    url, keys = caches["local"].get(cache_key, ("", []))
    if force_refresh or url != platform.key_set_url:
        keys = fetch_key_set(platform)
        caches["local"].set(cache_key, (platform.key_set_url, keys), KEY_SET_TTL_SECONDS)
    return keys


def _decode_with_keys(keys: list[Any], platform: Platform, id_token: str) -> dict[str, Any] | None:
    key_id = jwt.get_unverified_header(id_token).get("kid")
    for key in keys:
        if isinstance(key, dict) and key.get("kty") == "RSA" and key_id in (None, key.get("kid")):
            try:
                return jwt.decode(
                    id_token,
                    jwt.PyJWK(key, "RS256"),
                    algorithms=["RS256"],
                    audience=platform.client_id,
                    issuer=[platform.issuer],
                    leeway=CLOCK_SKEW_SECONDS,
                    options={"require": ["exp", "iat", "sub", "nonce"]},
                )
            except jwt.InvalidSignatureError:
                continue
    return None
