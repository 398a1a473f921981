import errno
import os
import socket
import subprocess
import sys

import psycopg
import pytest
from click.testing import CliRunner
from django.db import DatabaseError, OperationalError

from fitmark import diagnostics
from fitmark.cli import main
from tests.support.servers import find_free_port
from tests.support.sites import Site


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path / "site")


def test_help_lists_the_commands_without_loading_the_heavy_libraries(site):
    command = [sys.executable, "-X", "importtime", "-m", "fitmark", "--help"]
    result = subprocess.run(command, env=site.get_environment(), capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"django.db", "numpy", "pydantic"}
    assert {"demo", "serve", "worker", "backup", "restore", "doctor"} <= set(result.stdout.split())
    assert not site.home.exists()


def test_a_site_behind_tls_passes_the_deployment_checks_and_they_make_no_directory(site):
    site.variables["FITMARK_URL"] = "https://stats.example.edu"
    assert "no issues" in site.run("check", "--deploy", "--fail-level", "WARNING")
    assert not site.home.exists()


def run_expecting_failure(site, *arguments):
    result = site.run_unchecked(*arguments)
    assert result.returncode != 0
    assert "Traceback" not in result.stderr
    return result.stderr


@pytest.mark.parametrize("command", ["demo", "serve"])
def test_a_port_in_use_is_named_before_anything_is_set_up(site, command):
    with socket.create_server(("127.0.0.1", site.port)):
        assert f"Port {site.port} is in use" in run_expecting_failure(site, command, "--port", site.port)
    assert not site.home.exists()


@pytest.mark.parametrize("command", ["serve", "migrate"])
def test_a_bad_setting_stops_a_command_with_its_cause(site, command):
    site.variables["FITMARK_GRADER_SLOTS"] = "many"
    assert "FITMARK_GRADER_SLOTS must be a whole number" in run_expecting_failure(site, command)


def test_a_database_that_is_unreachable_is_named_without_its_password(site):
    site.variables["DATABASE_URL"] = f"postgresql://fitmark:hunter2@127.0.0.1:{find_free_port()}/fitmark"
    message = run_expecting_failure(site, "serve", "--port", 0)
    assert "DATABASE_URL cannot be opened" in message
    assert "hunter2" not in message


@pytest.mark.needs("postgres")
@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("latin", "OWNER latin ENCODING LATIN1 TEMPLATE template0", "is in LATIN1"),
        ("guest", "", "cannot be set up: permission denied for schema public."),
    ],
)
def test_a_database_that_was_misconfigured_is_rejected_at_the_start(site, postgres, name, options, cause):
    with psycopg.connect(postgres.url("postgres"), autocommit=True) as server:
        server.execute(f"CREATE USER {name}")
        server.execute(f"CREATE DATABASE {name} {options}")
    with psycopg.connect(postgres.url(name)) as database:
        # As it is from PostgreSQL 15 on.
        database.execute("REVOKE CREATE ON SCHEMA public FROM PUBLIC")
    site.variables["DATABASE_URL"] = postgres.url(name).replace("fitmark@", f"{name}@")
    assert cause in run_expecting_failure(site, "user", "list")


def create_failing_stub(error):
    def fail():
        raise error

    return fail


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (OperationalError("database or disk is full"), "Error: The database failed: database or disk is full.\n"),
        (OSError(errno.ENOSPC, "No space left"), "Error: A file cannot be written: No space left.\n"),
        (KeyError("a bug, which keeps its traceback"), ""),
    ],
)
def test_a_full_disk_is_named_in_one_line(monkeypatch, error, message):
    monkeypatch.setattr("fitmark.commands.user.open_site", create_failing_stub(error))
    assert CliRunner().invoke(main, ["user", "list"]).stderr == message


def test_the_doctor_reports_a_read_only_directory_and_a_damaged_database(monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    monkeypatch.setattr(diagnostics, "has_database", lambda: True)
    monkeypatch.setattr(
        diagnostics, "connect_database", create_failing_stub(DatabaseError("database disk image is malformed"))
    )
    monkeypatch.setattr(diagnostics, "check_sandbox", list)
    directory, database = (finding.text for finding in diagnostics.run_checks() if finding.level == "error")
    assert "is not writable" in directory
    assert "malformed" in database


def test_creating_a_site_is_logged_since_the_directory_may_be_the_wrong_one(site):
    assert f"Made a new site in the database {site.home}" in site.run_unchecked("user", "list").stderr


def test_a_directory_that_cannot_be_created_is_named(site):
    site.home.write_text("a file")
    assert f"{site.home}: File exists" in run_expecting_failure(site, "serve", "--port", 0)


def test_a_misspelt_command_gets_a_suggestion(site):
    assert "Did you mean serve?" in run_expecting_failure(site, "srve")


def test_there_is_no_backup_of_a_site_that_is_not_there(site, tmp_path):
    assert "There is no site" in run_expecting_failure(site, "backup", tmp_path / "backup.zip")
    assert list(tmp_path.iterdir()) == []
