"""The operator's settings for outgoing mail."""

import os
from collections.abc import Mapping
from email.utils import parseaddr
from typing import Any
from urllib.parse import unquote

from courses.common.external_urls import LOOPBACK_HOSTS
from fitmark.environment import InvalidSettingError, split_url

EXAMPLE_URL = "smtp://USER:PASSWORD@mail.example.edu:587"
DEFAULT_PORTS = {"smtp": 587, "smtps": 465, "smtp+plain": 25}
TIMEOUT_SECONDS = 10
# allauth must not try a server on localhost.
DISABLED_MAILER = {"BACKEND": "django.core.mail.backends.dummy.EmailBackend"}


def read_mail_settings(variables: Mapping[str, str] = os.environ) -> tuple[dict[str, Any], str]:
    """Returns the default entry of `MAILERS`, and the sender's address, which is empty when mail is off."""
    values = {
        name: variables.get(name, "").strip() for name in ("FITMARK_SMTP_URL", "FITMARK_MAIL_FROM", "FITMARK_URL")
    }
    url_text, sender, _site_url = values.values()
    if not url_text and not sender:
        return DISABLED_MAILER, ""
    # Links in mail are built from FITMARK_URL alone, never from a request's Host header.
    if missing := [name for name, value in values.items() if not value]:
        set_name = "FITMARK_SMTP_URL" if url_text else "FITMARK_MAIL_FROM"
        raise InvalidSettingError(f"{set_name} is set, so mail also needs {' and '.join(missing)}.")
    if not sender.isprintable() or not all(parseaddr(sender)[1].partition("@")):
        raise InvalidSettingError("FITMARK_MAIL_FROM must be one address, like Statistics <stats@example.edu>.")
    return {"BACKEND": "django.core.mail.backends.smtp.EmailBackend", "OPTIONS": _parse_smtp_url(url_text)}, sender


def _parse_smtp_url(text: str) -> dict[str, Any]:
    url = split_url("FITMARK_SMTP_URL", text, list(DEFAULT_PORTS), EXAMPLE_URL)
    if not url.hostname or url.path.strip("/") or url.query or url.fragment or bool(url.username) != bool(url.password):
        raise InvalidSettingError(
            f"FITMARK_SMTP_URL must be like {EXAMPLE_URL}, with both a user and a password or neither. "
            "Percent-encode any / ? # or @ in them."
        )
    if url.scheme == "smtp+plain" and url.password and url.hostname not in LOOPBACK_HOSTS:
        raise InvalidSettingError("FITMARK_SMTP_URL would send its password unencrypted. Use smtp:// or smtps://.")
    return {
        "host": url.hostname,
        "port": url.port or DEFAULT_PORTS[url.scheme],
        "username": unquote(url.username or ""),
        "password": unquote(url.password or ""),
        "use_tls": url.scheme == "smtp",
        "use_ssl": url.scheme == "smtps",
        "timeout": TIMEOUT_SECONDS,
    }
