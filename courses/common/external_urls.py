from urllib.parse import urlsplit

from django.conf import settings
lazy from django.http import HttpRequest

LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")


def is_secure_url(url: str) -> bool:
    """Whether credentials may be sent to `url`: over TLS, or to a loopback host."""
    try:
        parts = urlsplit(url)
        _ = parts.port
    except ValueError:
        return False
    if not parts.hostname or parts.username or " " in url or not url.isprintable():
        return False
    return parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in LOOPBACK_HOSTS)


def build_public_url(request: HttpRequest, path: str) -> str:
    """Prefers `SITE_URL`, because the request may have used an internal host name."""
    return settings.SITE_URL + path if settings.SITE_URL else request.build_absolute_uri(path)
