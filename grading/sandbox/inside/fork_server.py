"""The fork server: loads a language once, then forks a confined child for each run.

Its standard input is a socket from its owner, carrying one JSON object a message:

    {"libraries": [...], "hidden": [...]}           -> {"version", "packages"} or {"unavailable": [cause, reason, fix]}
    {"fork": [warm-ups]}, with the child's pipes    -> {"pid", "scratch"}
    {"end": pid}                                    -> nothing

A child is reaped only after its "end", so until then its id names no other process. When the socket closes, the
server ends its children, removes their directories and exits.
"""

import gc
import importlib
import json
import os
import select
import shutil
import signal
import socket
import sys
import tempfile
from pathlib import Path

from .lifecycle import run_child
from .memory import prepare_memory_for_fork
from .read_access import find_readable_paths
from .runtime import Json, Runtime, RuntimeUnavailableError

# These need the libraries that `_initialize_server` adds to sys.path. It uses them all before the first fork.
lazy from .confinement import Confinement, check_kernel
lazy from .selftest import run_self_test, sample_files

REAP_SECONDS = 0.05


def serve(language: str) -> None:
    control = socket.socket(fileno=os.dup(0))
    with Path(os.devnull).open("r+b") as devnull:
        os.dup2(devnull.fileno(), 0)
        os.dup2(devnull.fileno(), 1)
    directory = Path.home()
    os.chdir(directory)
    try:
        runtime, confinement = _initialize_server(language, json.loads(control.recv(2**17)))
    except RuntimeUnavailableError as error:
        control.send(json.dumps({"unavailable": error.args}).encode())
    else:
        control.send(json.dumps({"version": runtime.version, "packages": runtime.packages}).encode())
        ForkServer(runtime, confinement).serve(control)
    finally:
        shutil.rmtree(directory, ignore_errors=True)
    # Skip interpreter finalization, which would keep the owner waiting.
    os._exit(0)


def _initialize_server(language: str, settings: Json) -> tuple[Runtime, Confinement]:
    sys.path[:] = [*sys.path[1:], *settings["libraries"]]
    check_kernel()
    # Loading creates little garbage, and collecting it would take a tenth of the time.
    gc.disable()
    runtime = importlib.import_module(f".{language}.runtime", __package__).load()
    hidden_files = sample_files(settings["hidden"])
    confinement = Confinement(find_readable_paths([*sys.path, *runtime.readable], settings["hidden"]), Path.home())
    run_self_test(confinement, hidden_files)
    prepare_memory_for_fork()
    return runtime, confinement


class ForkServer:
    def __init__(self, runtime: Runtime, confinement: Confinement) -> None:
        self._runtime = runtime
        self._confinement = confinement
        self._temp_directories: dict[int, str] = {}
        self._killed_pids: set[int] = set()

    def serve(self, control: socket.socket) -> None:
        try:
            while True:
                if select.select([control], [], [], REAP_SECONDS if self._killed_pids else None)[0]:
                    message, pipes, _, _ = socket.recv_fds(control, 2**12, 3)
                    if not message:
                        return
                    self._handle_request(json.loads(message), pipes, control)
                self._reap_children(os.WNOHANG)
        finally:
            for pid in self._temp_directories:
                self._kill_child(pid)
            self._reap_children(0)

    def _handle_request(self, request: Json, pipes: list[int], control: socket.socket) -> None:
        if "end" in request:
            self._kill_child(request["end"])
            return
        temp_directory = tempfile.mkdtemp(prefix="run-")
        server_pid = os.getpid()
        pid = os.fork()
        if pid == 0:
            run_child(self._runtime, self._confinement, server_pid, temp_directory, pipes, request["fork"])
        self._temp_directories[pid] = temp_directory
        control.send(json.dumps({"pid": pid, "scratch": temp_directory}).encode())
        for pipe in pipes:
            os.close(pipe)

    def _kill_child(self, pid: int) -> None:
        os.kill(pid, signal.SIGKILL)
        self._killed_pids.add(pid)

    def _reap_children(self, options: int) -> None:
        for pid in [pid for pid in self._killed_pids if os.waitpid(pid, options)[0]]:
            self._killed_pids.remove(pid)
            shutil.rmtree(self._temp_directories.pop(pid), ignore_errors=True)
