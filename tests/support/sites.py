"""A real site in a temporary directory, controlled through the `fitmark` command."""

import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import requests

from tests.support.servers import find_free_port, wait_until

# Starting R's server takes seconds, which tests that run no R need not pay.
WITHOUT_R = {"PATH": str(Path(sys.executable).parent)}


class Site:
    def __init__(self, home, **variables):
        self.home = home
        self.variables = variables
        self.program = [sys.executable, "-m", "fitmark"]
        self.port = find_free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._started = []

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for process in self._started:
            with suppress(psutil.NoSuchProcess):
                process.terminate()
        for process in self._started:
            process.wait(30)

    def get_environment(self):
        return os.environ | {"FITMARK_HOME": str(self.home), "FITMARK_WEB_PROCESSES": "1"} | self.variables

    def run_unchecked(self, *arguments, stdin=""):
        command = [*self.program, *map(str, arguments)]
        return subprocess.run(
            command, env=self.get_environment(), input=stdin, capture_output=True, text=True, timeout=600
        )

    def run(self, *arguments, stdin=""):
        result = self.run_unchecked(*arguments, stdin=stdin)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def run_python(self, code):
        return self.run("shell", "--no-imports", "--command", code).strip()

    def start(self, *arguments):
        with self.get_log_path().open("a") as log:
            command = [*self.program, *map(str, arguments)]
            process = psutil.Popen(command, env=self.get_environment(), stdout=log, stderr=log)
        self._started.append(process)
        return process

    def serve(self, command="serve", *options):
        process = self.start(command, "--port", self.port, *options)
        wait_until(lambda: process.poll() is not None or self.is_healthy())
        assert process.poll() is None, self.read_log()
        return process

    def is_healthy(self, path="/health"):
        try:
            return requests.get(self.url + path, timeout=60).ok
        except requests.ConnectionError:
            return False

    def get_child_process(self, name):
        """Returns the supervisor's latest "web server" or "grader" process."""
        started = wait_until(lambda: re.findall(rf"The {name} is process (\d+)\n", self.read_log()))
        return psutil.Process(int(started[-1]))

    def get_log_path(self):
        return self.home.with_name(f"{self.home.name}.log")

    def read_log(self):
        return self.get_log_path().read_text()


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
