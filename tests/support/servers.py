"""Real PostgreSQL and Redis servers on loopback. `TEST_DATABASE=postgresql pytest` runs the database tests there."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import psycopg
import pytest
import redis
from django.conf import settings

from fitmark.bootstrap import open_site
from tests.support.programs import require_program


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, timeout_seconds=60):
    """Return the condition's first true value."""
    deadline = time.monotonic() + timeout_seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not true after {timeout_seconds} s: {condition.__qualname__}"
        time.sleep(0.05)
    return value


class Server:
    stop_signal = signal.SIGTERM
    user_options = {}

    def __init__(self):
        self.port = find_free_port()
        self.directory = Path(tempfile.mkdtemp(prefix="fitmark-server-"))
        self.process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()
        shutil.rmtree(self.directory)

    def start(self):
        with (self.directory / "log").open("a") as log:
            self.process = subprocess.Popen(
                self.build_command(), cwd=self.directory, stdout=log, stderr=log, **self.user_options
            )
        wait_until(lambda: self.process.poll() is not None or self.is_ready())
        assert self.process.poll() is None, (self.directory / "log").read_text()

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait(30)


class Postgres(Server):
    # Fast shutdown, which disconnects clients.
    stop_signal = signal.SIGINT

    def __init__(self, is_durable=False):
        self.fsync = "on" if is_durable else "off"
        self.bin_directory = Path(require_program("initdb")).resolve().parent
        super().__init__()
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root.
            self.user_options = {"user": "nobody", "extra_groups": []}
            shutil.chown(self.directory, "nobody")
        initdb = [
            self.bin_directory / "initdb",
            "data",
            "-U",
            "fitmark",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-locale",
            "-N",
        ]
        subprocess.run(initdb, cwd=self.directory, check=True, stdout=subprocess.DEVNULL, **self.user_options)

    def build_command(self):
        address = ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        return [self.bin_directory / "postgres", "-D", "data", *address, f"--fsync={self.fsync}"]

    def url(self, name):
        return f"postgresql://fitmark@127.0.0.1:{self.port}/{name}"

    def is_ready(self):
        try:
            psycopg.connect(self.url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True

    def create_database(self):
        name = f"site_{uuid.uuid4().hex}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)


class Redis(Server):
    """Persistence is disabled."""

    def __init__(self):
        self.program = require_program("redis-server")
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def build_command(self):
        return [self.program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def is_ready(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def count_commands(self, name):
        with redis.Redis(port=self.port, host="127.0.0.1") as client:
            return client.info("commandstats").get(f"cmdstat_{name}", {}).get("calls", 0)


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


def is_postgresql():
    return "postgresql" in settings.DATABASES["default"]["ENGINE"]


@pytest.fixture(scope="session")
def django_db_setup(request, django_test_environment, django_db_blocker):
    """Creates the database as a new site would, in a temporary directory or on a temporary server."""
    if is_postgresql():
        server = request.getfixturevalue("postgres")
        settings.DATABASES["default"] |= {"PORT": server.port, "NAME": server.create_database().rpartition("/")[2]}
    assert is_postgresql() or settings.HOME.name.startswith("fitmark-tests-")
    with django_db_blocker.unblock():
        open_site()
