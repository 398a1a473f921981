"""The owner's handle on one language's fork server. The protocol is described in inside/fork_server.py."""

import contextlib
import json
import os
import site
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from grading.sandbox.directories import create_server_directory
from grading.sandbox.errors import SandboxFailure, SandboxUnavailable
from grading.sandbox.languages import build_server_command

PACKAGE_DIRECTORY = Path(__file__).resolve().parent
FITMARK_PACKAGES = ("fitmark", "courses", "grading", "glmkit", "fixtures")
LIBRARY_VARIABLES = ("LD_LIBRARY_PATH", "R_LIBS", "R_LIBS_SITE", "R_LIBS_USER")
START_TIMEOUT_SECONDS = 300
RESPONSE_TIMEOUT_SECONDS = 60
STOP_TIMEOUT_SECONDS = 10


def _find_library_directories() -> list[str]:
    """Where this interpreter finds installed packages; a checkout on its path is not among them."""
    candidates = [
        *site.getsitepackages(),
        *(path for path in sys.path if Path(path).name in {"site-packages", "dist-packages"}),
    ]
    return [str(Path(path).resolve()) for path in dict.fromkeys(candidates) if Path(path).is_dir()]


def _get_fitmark_paths(libraries: Sequence[str]) -> list[Path]:
    root = PACKAGE_DIRECTORY.parents[1]
    return [root / package for package in FITMARK_PACKAGES] if str(root) in libraries else [root]


def _build_environment(directory: Path) -> dict[str, str]:
    """Built from an allow-list, because every child can read it."""
    return {
        "PATH": os.defpath,
        "HOME": str(directory),
        "TMPDIR": str(directory),
        "LANG": "C.UTF-8",
        "TZ": "UTC",
        "NO_COLOR": "1",
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        # Threads do not survive a fork, and each one's arena would count against the memory limit.
        "OPENBLAS_NUM_THREADS": "1",
        "OMP_NUM_THREADS": "1",
        "MKL_NUM_THREADS": "1",
        "MALLOC_ARENA_MAX": "1",
        "R_LIBS_USER": os.path.expanduser("~/R/%p-library/%v"),  # noqa: PTH111  (Path.home() fails without a home)
        **{name: os.environ[name] for name in LIBRARY_VARIABLES if name in os.environ},
    }


class Server:
    def __init__(self, language: str, hidden_paths: Sequence[Path]) -> None:
        command = build_server_command(language)
        libraries = _find_library_directories()
        hidden = [str(path) for path in (*hidden_paths, *_get_fitmark_paths(libraries))]
        self._lock = threading.Lock()
        with contextlib.ExitStack() as resources:
            try:
                self._start_process(command, resources)
            except OSError as error:
                raise SandboxFailure(f"The {language} sandbox could not be started: {error}") from error
            handshake = self._send_request({"libraries": libraries, "hidden": hidden}, timeout=START_TIMEOUT_SECONDS)
            if "unavailable" in handshake:
                raise SandboxUnavailable(*handshake["unavailable"])
            self._resources = resources.pop_all()
        self.version: str = handshake["version"]
        self.packages: tuple[str, ...] = tuple(handshake["packages"])

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def fork_child(self, pipes: Sequence[int], warm_ups: Sequence[str]) -> tuple[int, Path]:
        """Return a new child's pid and temporary directory. The pid is not reused until `kill_child` is called."""
        response = self._send_request({"fork": list(warm_ups)}, pipes)
        return response["pid"], Path(response["scratch"])

    def kill_child(self, pid: int) -> None:
        # If the server has exited, so has the child.
        with contextlib.suppress(OSError):
            self._control.send(json.dumps({"end": pid}).encode())

    def stop(self) -> None:
        with self._lock:
            self._resources.close()

    def _start_process(self, command: list[str], resources: contextlib.ExitStack) -> None:
        directory = resources.enter_context(create_server_directory())
        self._log = resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._control, server_socket = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        resources.enter_context(self._control)
        with server_socket:
            self._process = subprocess.Popen(
                command,
                stdin=server_socket.fileno(),
                stdout=self._log,
                stderr=self._log,
                cwd=PACKAGE_DIRECTORY,
                env=_build_environment(directory),
                # A separate process group does not receive Ctrl-C. A separate session would get its own scheduler
                # autogroup, which would cancel the children's low priority.
                process_group=0,
            )
        resources.callback(self._shut_down)

    def _shut_down(self) -> None:
        self._control.close()
        try:
            self._process.wait(STOP_TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def _send_request(
        self, message: object, pipes: Sequence[int] = (), timeout: float = RESPONSE_TIMEOUT_SECONDS
    ) -> Any:
        with self._lock:
            if self._log.closed:
                raise SandboxFailure("The sandbox's server was stopped.")
            with contextlib.suppress(OSError):
                self._control.settimeout(timeout)
                socket.send_fds(self._control, [json.dumps(message).encode()], pipes)
                if response := self._control.recv(2**17):
                    return json.loads(response)
            # A late response would be read as the response to the next request.
            self._process.kill()
            self._process.wait()
            self._log.seek(0)
            log_tail = self._log.read()[-2000:].decode(errors="replace").strip()
            raise SandboxFailure(f"The sandbox's server stopped. {log_tail}".strip())
