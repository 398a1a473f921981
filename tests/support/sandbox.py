import contextlib
import os
import pickle
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

import psutil
import pytest

from grading.sandbox import Sandbox

CHECKOUT = Path(__file__).parents[2]
NOBODY_UID = 65534
PYTHON = pytest.param("python", marks=pytest.mark.needs("sandbox"))
R = pytest.param("r", marks=pytest.mark.needs("sandbox", "R"))


@pytest.fixture(scope="session")
def sandbox():
    """One sandbox for the whole session, since a server takes seconds to start. Mark its users `needs("sandbox")`."""
    with Sandbox() as shared:
        yield shared


class HostedSandbox:
    """A sandbox whose owner is another process: see sandbox_host.py."""

    def __init__(self, hidden=(), environment=None, packages=CHECKOUT, python=sys.executable, **options):
        path = os.pathsep.join([str(packages), sysconfig.get_path("purelib")])
        self.process = subprocess.Popen(
            [python, "-P", Path(__file__).with_name("sandbox_host.py"), *hidden],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"PATH": os.environ["PATH"], "PYTHONPATH": path, **(environment or {})},
            **options,
        )

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.communicate()

    def send(self, method, *arguments):
        pickle.dump((method, arguments), self.process.stdin)
        self.process.stdin.flush()

    def receive(self):
        result = pickle.load(self.process.stdout)
        if isinstance(result, Exception):
            raise result
        return result

    def run(self, job):
        self.send("run", job)
        return self.receive()


def get_unprivileged_user_options():
    """Popen options for starting this Python as nobody, who may be unable to read root's home directory."""
    identity = {"user": NOBODY_UID, "group": NOBODY_UID, "extra_groups": []}
    for python in (sys.executable, Path(sys.executable).resolve()):
        try:
            subprocess.run([python, "-c", f"open({__file__!r})"], check=True, capture_output=True, **identity)
        except OSError, subprocess.CalledProcessError:
            continue
        return {"python": python, **identity}
    reason = "an ordinary user cannot read this checkout or its Python"
    raise (pytest.fail if os.environ.get("CI") else pytest.skip).Exception(reason)


def wait_until(predicate):
    deadline = time.monotonic() + 60
    while not (result := predicate()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def find_child_with_file(owner_pid, name):
    """The confined descendant of `owner_pid` whose temporary directory contains the file `name`."""

    def find_child():
        for process in psutil.Process(owner_pid).children(recursive=True):
            with contextlib.suppress(psutil.Error):
                if Path(process.cwd(), name).exists():
                    return process
        return None

    return wait_until(find_child)


def make_python_param(*row):
    return pytest.param("python", *row, marks=PYTHON.marks)


def make_r_param(*row):
    return pytest.param("r", *row, marks=R.marks)
