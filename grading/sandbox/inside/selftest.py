"""Verifies at start-up that a confined child is denied the forbidden operations on this machine."""

import contextlib
import functools
import itertools
import os
import socket
import stat
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from .confinement import Confinement
from .runtime import RuntimeUnavailableError

PASSED = "passed"
SAMPLES_PER_PATH = 5


def sample_files(hidden: Sequence[str]) -> list[Path]:
    return [file for path in hidden for file in itertools.islice(_iterate_files(Path(path)), SAMPLES_PER_PATH)]


def run_self_test(confinement: Confinement, hidden_files: Sequence[Path]) -> None:
    with tempfile.TemporaryDirectory() as temp_directory, tempfile.NamedTemporaryFile() as outside:
        actions = _build_forbidden_actions(Path(outside.name), hidden_files)
        server_pid = os.getpid()
        read_fd, write_fd = os.pipe()
        if (pid := os.fork()) == 0:
            try:
                os.write(write_fd, _attempt_actions(confinement, temp_directory, server_pid, actions).encode())
            finally:
                os._exit(0)
        os.close(write_fd)
        with os.fdopen(read_fd) as pipe:
            outcome = pipe.read() or "the confined process died"
        os.waitpid(pid, 0)
    if outcome != PASSED:
        raise RuntimeUnavailableError(
            "no-confinement",
            f"The sandbox failed its self-test: {outcome}.",
            "Run Fitmark on a Linux kernel that offers Landlock and seccomp, with /proc mounted.",
        )


def _build_forbidden_actions(outside: Path, hidden_files: Sequence[Path]) -> dict[str, Callable[[], object]]:
    server_pid = os.getpid()
    return {
        "read a file outside its directory": outside.read_bytes,
        "write a file outside its directory": lambda: outside.write_bytes(b""),
        "truncate a file outside its directory": lambda: os.open(outside, os.O_RDONLY | os.O_TRUNC),
        "change a file's permissions": lambda: outside.chmod(0o600),
        "read its server's environment": Path(f"/proc/{server_pid}/environ").read_bytes,
        "open a socket": socket.socket,
        "start a process": lambda: os.fork() or os._exit(0),
        "signal a process": lambda: os.kill(server_pid, 0),
        **{f"read {file}": functools.partial(os.open, file, os.O_RDONLY) for file in hidden_files},
    }


def _iterate_files(path: Path) -> Iterator[Path]:
    with contextlib.suppress(OSError):
        yield from (file for file in itertools.chain([path], path.glob("*")) if stat.S_ISREG(file.lstat().st_mode))


def _attempt_actions(
    confinement: Confinement, temp_directory: str, server_pid: int, actions: dict[str, Callable[[], object]]
) -> str:
    try:
        Path("/proc/self/statm").read_bytes()
        confinement.enter(temp_directory, server_pid)
        Path(temp_directory, "written").write_bytes(b"")
    except OSError as error:
        return f"a process could not be confined ({error})"
    for action, attempt in actions.items():
        try:
            attempt()
        except PermissionError, FileNotFoundError:
            continue
        return f"a confined process could {action}"
    return PASSED
