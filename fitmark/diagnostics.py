"""The read-only checks of `fitmark doctor`."""

import os
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from django.conf import settings
from django.core.mail import mailers
from django.db import DatabaseError, connection

from courses.accounts.models import User
from courses.common.external_urls import LOOPBACK_HOSTS
from courses.jobs.models import Job, State
from courses.jobs.reports import get_active_graders
from courses.mail.delivery import is_mail_enabled
from fitmark.bootstrap import (
    SiteError,
    check_database_compatibility,
    connect_database,
    get_error_summary,
    get_pending_migrations,
    has_database,
)
from fitmark.environment import read_environment
from grading.sandbox import Sandbox
lazy from courses.jobs.broker import check_broker

MIN_FREE_MIB = 500


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "note", "error"]
    subject: str
    text: str


def run_checks() -> Iterator[Finding]:
    yield check_home_directory()
    yield check_site_url()
    try:
        yield from check_database()
    except SiteError as error:
        yield Finding("error", "Database", str(error))
    except DatabaseError as error:
        yield Finding("error", "Database", f"It cannot be read: {get_error_summary(error)}.")
    if settings.BROKER_URL:
        yield check_broker_connection()
    yield check_mail_server()
    yield from check_sandbox()


def check_home_directory() -> Finding:
    home = settings.HOME
    if not home.exists():
        return Finding("ok", "Directory", f"{home} will be made by the first command that needs it.")
    if not home.is_dir():
        return Finding("error", "Directory", f"{home} is not a directory. Set FITMARK_HOME to one.")
    if not os.access(home, os.W_OK):
        return Finding("error", "Directory", f"{home} is not writable. Check its owner and mount options.")
    free_mib = shutil.disk_usage(home).free // 2**20
    if free_mib < MIN_FREE_MIB:
        return Finding("error", "Directory", f"Only {free_mib} MiB are free in {home}. Free some space.")
    if sys.platform != "win32" and home.stat().st_mode & 0o077:
        return Finding("note", "Directory", f"Other users can read {home}. Restrict it with: chmod 700 {home}")
    return Finding("ok", "Directory", f"{home}, with {free_mib / 1024:.1f} GiB free.")


def check_site_url() -> Finding:
    if not settings.SITE_URL:
        return Finding("note", "URL", "The site answers only to localhost. Set FITMARK_URL to publish it.")
    if not read_environment().uses_tls:
        return Finding("note", "URL", f"{settings.SITE_URL} has no TLS, so passwords cross the network in the clear.")
    return Finding("ok", "URL", settings.SITE_URL)


def check_database() -> Iterator[Finding]:
    if not has_database():
        yield Finding("ok", "Database", "There is none yet. `fitmark serve` will make one, in SQLite.")
        return
    connect_database()
    check_database_compatibility()
    name = f"{connection.display_name}, {connection.settings_dict['NAME']}"
    if pending := get_pending_migrations():
        yield Finding("note", "Database", f"{name}: {len(pending)} migrations will be applied at the next start.")
        return
    yield Finding("ok", "Database", name)
    if not User.objects.filter(is_superuser=True, is_active=True).exists():
        yield Finding("note", "Accounts", "There is no administrator. Make one with: fitmark user add NAME --admin")
    if grader_count := get_active_graders().count():
        yield Finding("ok", "Graders", f"{grader_count} running.")
    else:
        start_command = "fitmark worker" if settings.BROKER_URL else "fitmark serve"
        yield Finding("note", "Graders", f"None is running. `{start_command}` starts one.")
    if failed_count := Job.objects.filter(state=State.FAILED).count():
        yield Finding("error", "Jobs", f"{failed_count} failed repeatedly. See /status/ on the site.")


def check_broker_connection() -> Finding:

    try:
        check_broker()
    except Exception as error:
        return Finding("error", "Broker", f"CELERY_BROKER_URL cannot be reached: {error}")
    return Finding("ok", "Broker", "It answers.")


def check_mail_server() -> Finding:
    """Connects, negotiates TLS and authenticates. It sends no message."""
    if not is_mail_enabled():
        return Finding("ok", "Mail", "It is off. Set FITMARK_SMTP_URL and FITMARK_MAIL_FROM to send links and replies.")
    options = settings.MAILERS["default"]["OPTIONS"]
    server = f"{options['host']}:{options['port']}"
    try:
        with mailers.default:
            pass
    except OSError as error:
        return Finding("error", "Mail", f"{server} in FITMARK_SMTP_URL cannot be used: {error}")
    if not (options["use_tls"] or options["use_ssl"] or options["host"] in LOOPBACK_HOSTS):
        return Finding("note", "Mail", f"{server} has no TLS, so sign-in links cross the network in the clear.")
    return Finding("ok", "Mail", f"{server} answers. The sender is {settings.MAIL_FROM}.")


def check_sandbox() -> Iterator[Finding]:
    with Sandbox(hidden_paths=[settings.HOME]) as box:
        states = box.state()
    for language, state in states.items():
        if state.ready:
            text = f"{state.version} passed the sandbox's self-test, with {len(state.packages)} packages."
            yield Finding("ok", language.capitalize(), text)
        else:
            level: Literal["note", "error"] = "note" if state.cause in ("not-installed", "not-linux") else "error"
            yield Finding(level, language.capitalize(), f"{state.reason} {state.mend}")
