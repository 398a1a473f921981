"""Reads and validates the operator's settings from environment variables."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, unquote, urlsplit

import environ
import platformdirs
from django.core.exceptions import ImproperlyConfigured

from grading.core.spelling import find_closest_name

VARIABLES = [
    "FITMARK_HOME",
    "FITMARK_URL",
    "FITMARK_PROXY_COUNT",
    "FITMARK_SECRET_KEY",
    "FITMARK_LOG_LEVEL",
    "FITMARK_WEB_PROCESSES",
    "FITMARK_GRADER_SLOTS",
    "FITMARK_LEASE_SECONDS",
    "FITMARK_OIDC_ISSUER",
    "FITMARK_OIDC_CLIENT_ID",
    "FITMARK_OIDC_CLIENT_SECRET",
    "FITMARK_OIDC_NAME",
    "FITMARK_SMTP_URL",
    "FITMARK_MAIL_FROM",
]
LOG_LEVELS = ["DEBUG", "INFO", "WARNING", "ERROR"]
# What a browser can send as the host, and Django will accept.
HOST = re.compile(r"([a-z0-9-]+(\.[a-z0-9-]+)*|\[[a-f0-9:.]+\])(:\d+)?")


class InvalidSettingError(ImproperlyConfigured):
    pass


@dataclass(frozen=True)
class Environment:
    home: Path
    url: SplitResult | None
    proxy_count: int
    secret_key: str
    postgresql: dict[str, Any] | None
    broker_url: str
    log_level: str
    web_processes: int
    grader_slots: int
    lease_seconds: int

    @property
    def uses_tls(self) -> bool:
        return self.url is not None and self.url.scheme == "https"

    @property
    def secret_file(self) -> Path:
        return self.home / "secret-key"

    @property
    def sqlite_file(self) -> Path:
        return self.home / "fitmark.sqlite3"


def read_environment(variables: Mapping[str, str] = os.environ) -> Environment:
    # Values from an environment file may have trailing spaces or CRLF line endings.
    variables = {name: value.strip() for name, value in variables.items()}
    check_variable_names(variables)
    url = parse_site_url(variables.get("FITMARK_URL", ""))
    database = parse_database_url(variables.get("DATABASE_URL", ""))
    core_count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return Environment(
        home=get_home_directory(variables),
        url=url,
        proxy_count=parse_integer(variables, "FITMARK_PROXY_COUNT", 1 if url and url.scheme == "https" else 0, 0, 9),
        secret_key=validate_secret_key(variables.get("FITMARK_SECRET_KEY", "")),
        postgresql=database,
        broker_url=validate_broker_url(variables.get("CELERY_BROKER_URL", ""), has_postgresql=database is not None),
        log_level=parse_log_level(variables.get("FITMARK_LOG_LEVEL") or "INFO"),
        web_processes=parse_integer(variables, "FITMARK_WEB_PROCESSES", min(core_count, 8), 1, 128),
        grader_slots=parse_integer(variables, "FITMARK_GRADER_SLOTS", min(core_count + 1, 9), 1, 128),
        lease_seconds=parse_integer(variables, "FITMARK_LEASE_SECONDS", 20, 1, 3600),
    )


def get_home_directory(variables: Mapping[str, str] = os.environ) -> Path:
    text = variables.get("FITMARK_HOME", "").strip() or platformdirs.user_data_dir("fitmark", appauthor=False)
    directory = os.path.expanduser(text)  # noqa: PTH111
    # systemd and Docker do no shell expansion, so an empty site would be created under the literal name.
    if directory.startswith(("~", "$", '"', "'")):
        raise InvalidSettingError(f"FITMARK_HOME is {text}. Give the absolute path, with no quotes or variables.")
    return Path(directory).absolute()


def check_variable_names(variables: Mapping[str, str]) -> None:
    supported = {name.removeprefix("FITMARK_"): name for name in VARIABLES} | {
        "DATABASE_URL": "DATABASE_URL",
        "BROKER_URL": "CELERY_BROKER_URL",
    }
    for name in variables:
        if name.startswith("FITMARK_") and name not in VARIABLES:
            closest = find_closest_name(name.removeprefix("FITMARK_"), supported, cutoff=0.75)
            if closest:
                raise InvalidSettingError(f"{name} is not a setting. Did you mean {supported[closest]}?")


def parse_integer(variables: Mapping[str, str], name: str, default: int, minimum: int, maximum: int) -> int:
    text = variables.get(name) or str(default)
    if not (text.isdecimal() and len(text) < 9 and minimum <= int(text) <= maximum):
        raise InvalidSettingError(f'{name} must be a whole number from {minimum} to {maximum}, not "{text}".')
    return int(text)


def split_url(name: str, text: str, schemes: list[str], example: str) -> SplitResult:
    # Error messages omit the value, because it may contain a password.
    try:
        url = urlsplit(text)
        _ = url.port
    except ValueError:
        raise InvalidSettingError(
            f"{name} has a bad host or port. Write it like {example}, and percent-encode any / ? # or @ in a password."
        ) from None
    if url.scheme not in schemes:
        raise InvalidSettingError(f"{name} must start with {schemes[0]}://, like {example}.")
    return url


def parse_site_url(text: str) -> SplitResult | None:
    if not text:
        return None
    example = "https://stats.example.edu"
    url = split_url("FITMARK_URL", text.lower().rstrip("/"), ["https", "http"], example)
    if not url.hostname or url.path or url.query or url.fragment or url.username:
        raise InvalidSettingError(f"FITMARK_URL must be a URL with no path, like {example}.")
    if not HOST.fullmatch(url.netloc):
        raise InvalidSettingError(
            f"FITMARK_URL must name one host, like {example}. Write a name with other letters in its xn-- form."
        )
    return url


def parse_database_url(text: str) -> dict[str, Any] | None:
    if not text:
        return None
    example = "postgresql://fitmark:PASSWORD@db.example.edu/fitmark"
    split_url("DATABASE_URL", text, ["postgresql", "postgres"], f"{example}. Without it the site uses SQLite")
    database: dict[str, Any] = environ.Env.db_url_config(text)
    if not database.get("NAME"):
        raise InvalidSettingError(f"DATABASE_URL names no database. Write it like {example}.")
    # A password with an unescaped / is parsed as port and database name, and error messages include the name.
    if "@" in database["NAME"] and not database["USER"]:
        raise InvalidSettingError("DATABASE_URL cannot be read. In its password, percent-encode any / ? # or @.")
    # For a Unix socket, the host is its percent-encoded directory.
    return database | {"HOST": unquote(database["HOST"])}


def validate_broker_url(text: str, has_postgresql: bool) -> str:
    if text:
        example = "redis://broker.example.edu:6379/0 (Valkey too)"
        if not re.fullmatch(r"/?\d*", split_url("CELERY_BROKER_URL", text, ["redis", "rediss"], example).path):
            raise InvalidSettingError(f"CELERY_BROKER_URL must end with a database's number, like {example}.")
        if not has_postgresql:
            raise InvalidSettingError("CELERY_BROKER_URL needs DATABASE_URL: workers share PostgreSQL with the site.")
    return text


def validate_secret_key(text: str) -> str:
    if text and (len(text) < 50 or len(set(text)) < 5):
        raise InvalidSettingError("FITMARK_SECRET_KEY must be at least 50 random characters. Try: openssl rand -hex 32")
    return text


def parse_log_level(text: str) -> str:
    if text.upper() not in LOG_LEVELS:
        raise InvalidSettingError(f'FITMARK_LOG_LEVEL must be one of {", ".join(LOG_LEVELS)}, not "{text}".')
    return text.upper()
