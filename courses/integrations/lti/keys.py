"""The site's signing keys. Platforms cache the key set, so a key is published before and after its active period."""

import time
from datetime import timedelta
from functools import lru_cache
from typing import Any

from django.db import transaction
from django.utils import timezone
lazy import jwt
lazy from cryptography.hazmat.primitives.asymmetric import rsa
lazy from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
)
lazy from pylti1p3.registration import Registration

from courses.integrations.lti.models import Platform, ToolKey

ACTIVATION_DELAY = timedelta(days=1)
RETENTION_PERIOD = timedelta(days=7)
BACKDATE_SECONDS = 60
TOKEN_LIFETIME_SECONDS = 300


def _generate_key(activation_delay: timedelta = timedelta()) -> ToolKey:
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    return ToolKey(
        secret_pem=key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode(),
        public_pem=key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode(),
        signs_from=timezone.now() + activation_delay,
    )


def get_signing_key() -> ToolKey:
    key = ToolKey.objects.filter(signs_from__lte=timezone.now()).order_by("signs_from").last()
    if key is None:
        key = _generate_key()
        key.save()
    return key


def get_published_keys() -> list[ToolKey]:
    get_signing_key()
    keys = ToolKey.objects.order_by("signs_from")
    oldest_retained = keys.filter(signs_from__lte=timezone.now() - RETENTION_PERIOD).last()
    return list(keys.filter(signs_from__gte=oldest_retained.signs_from) if oldest_retained else keys)


def build_key_set() -> dict[str, Any]:
    return {"keys": [Registration.get_jwk(key.public_pem) for key in get_published_keys()]}


def rotate_keys() -> None:
    retained_ids = [key.pk for key in get_published_keys() if key.signs_from <= timezone.now()]
    _replace_keys(retained_ids, _generate_key(ACTIVATION_DELAY))


def revoke_and_replace_keys() -> None:
    """Takes effect immediately, for a compromised key."""
    _replace_keys([], _generate_key())


@transaction.atomic
def _replace_keys(retained_ids: list[int], key: ToolKey) -> None:
    ToolKey.objects.exclude(pk__in=retained_ids).delete()
    key.save()


@lru_cache(maxsize=1)
def _load_private_key(secret_pem: str) -> Any:
    """Cached because loading validates the key, which is far slower than signing."""
    return jwt.Key.load(secret_pem, "RS256")


def get_validity_claims() -> dict[str, int]:
    """`iat` is backdated because Moodle allows no leeway, and rejects a token from a clock that is ahead of its own."""
    now = int(time.time())
    return {"iat": now - BACKDATE_SECONDS, "exp": now + TOKEN_LIFETIME_SECONDS}


def build_registration(platform: Platform) -> Registration:
    key = get_signing_key()
    return (
        Registration()
        .set_issuer(platform.issuer)
        .set_client_id(platform.client_id)
        .set_auth_token_url(platform.token_url)
        .set_auth_audience(platform.token_audience)
        .set_tool_private_key(_load_private_key(key.secret_pem))
        .set_tool_public_key(key.public_pem)
    )
