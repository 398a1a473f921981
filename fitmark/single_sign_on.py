"""The operator's settings for OpenID Connect."""

import os
import re
from collections.abc import Mapping

from courses.common.external_urls import is_secure_url
from fitmark.environment import InvalidSettingError

REQUIRED_VARIABLES = {
    "issuer": "FITMARK_OIDC_ISSUER",
    "client_id": "FITMARK_OIDC_CLIENT_ID",
    "secret": "FITMARK_OIDC_CLIENT_SECRET",
}
NAME_VARIABLE = "FITMARK_OIDC_NAME"


def read_oidc(variables: Mapping[str, str] = os.environ) -> dict[str, str]:
    """Empty when single sign-on is off."""
    names = REQUIRED_VARIABLES | {"name": NAME_VARIABLE}
    values = {key: variables.get(name, "").strip() for key, name in names.items()}
    set_names = [names[key] for key, value in values.items() if value]
    if not set_names:
        return {}
    if missing := [name for key, name in REQUIRED_VARIABLES.items() if not values[key]]:
        raise InvalidSettingError(f"{set_names[0]} is set, so single sign-on also needs {' and '.join(missing)}.")
    issuer = values["issuer"].rstrip("/")
    if not is_secure_url(issuer) or any(part in issuer for part in ("?", "#", "/.well-known/")):
        raise InvalidSettingError(
            "FITMARK_OIDC_ISSUER must be the provider's https:// URL without /.well-known/..., "
            "like https://login.example.edu/realms/university."
        )
    if re.match(r"https://login\.microsoftonline\.com/(common|organizations)(/|$)", issuer, re.IGNORECASE):
        raise InvalidSettingError(
            f"FITMARK_OIDC_ISSUER={issuer} is a multi-tenant endpoint, whose metadata names no real issuer. "
            "Use https://login.microsoftonline.com/TENANT-ID/v2.0 with your directory (tenant) ID."
        )
    return values | {"issuer": issuer}
